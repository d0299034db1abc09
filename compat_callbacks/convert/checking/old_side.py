"""Runs an old model with the old libraries' own loaders. It knows nothing of the conversion.

A copy runs as a script: under `run`, or on the real TensorFlow 1.15. So it keeps to Python 3.7, and imports
from this package only what `run` alone needs. The new side uses its probes too.

A Keras model predicts, and then takes one training step if the task has one.

    python old_side.py FOLDER    # reads task.json and inputs.npz, and writes results.npz and layers.json
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import json
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

BATCH_SIZE = 32
_VALUES_PER_PROBE = 2048
_STRIDE = 1_000_003  # a prime, so that the probes meet all channels and rows
_RANDOM_OPS = {
    "gen_random_ops": ("random_standard_normal", "random_uniform", "truncated_normal"),
    "gen_stateless_random_ops_v2": (
        "stateless_random_normal_v2",
        "stateless_random_uniform_v2",
        "stateless_truncated_normal_v2",
    ),
}


def leaves(model: Any) -> Iterator[Any]:
    # Before Keras 2.2 a Sequential held a model.
    for layer in (vars(model).get("model") or model).layers:
        yield from leaves(layer) if hasattr(layer, "predict") else [layer]


def probe_layers(model: Any) -> list[tuple[str, list[Any]]]:
    """Fills the list with a few values of each output of each layer that is called from now on."""
    import tensorflow as tf

    probes = []

    def some_values(tensor: Any) -> Any:
        flat = tf.reshape(tensor, [-1])
        size = tf.cast(tf.size(flat), tf.int64)
        return tf.gather(flat, tf.range(tf.minimum(size, _VALUES_PER_PROBE)) * _STRIDE % tf.maximum(size, 1))

    def probed(layer: Any) -> Callable[..., Any]:
        call = layer.call

        @functools.wraps(call)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            outputs = call(*args, **kwargs)
            # An old Lambda also calls itself on a placeholder, to learn its shape.
            if sys._getframe(1).f_code.co_name not in ("compute_output_shape", "get_output_shape_for"):
                probes.append((layer.name, [some_values(output) for output in tf.nest.flatten(outputs)]))
            return outputs

        return wrapper

    for layer in {id(layer): layer for layer in leaves(model)}.values():
        vars(layer)["call"] = probed(layer)
    return probes


@contextlib.contextmanager
def wrapped(places: list[tuple[Any, str]], wrapper: Callable[..., Any]) -> Iterator[None]:
    """`wrapper` gets the original function before its arguments."""
    originals = [(owner, name, getattr(owner, name)) for owner, name in places]
    for owner, name, original in originals:
        setattr(owner, name, functools.partial(wrapper, original))
    try:
        yield
    finally:
        for owner, name, original in originals:
            setattr(owner, name, original)


def _in_keras(name: str) -> list[tuple[Any, str]]:
    modules = [module for path, module in list(sys.modules.items()) if "keras" in path]
    return [(module, name) for module in modules if name in getattr(module, "__dict__", ())]


def fixed_noise() -> contextlib.AbstractContextManager[None]:
    """Makes TensorFlow draw the same numbers in any release, so that a layer that samples can be compared."""
    import tensorflow as tf

    def draw(original: Any, shape: Any, *args: Any, **kwargs: Any) -> Any:
        places = tf.range(tf.reduce_prod(tf.cast(shape, tf.int32)))
        fractions = (tf.cast(places % 101 * 37 % 101, kwargs.get("dtype") or args[0]) + 0.5) / 101
        return tf.reshape(fractions if "uniform" in original.__name__ else 4 * fractions - 2, shape)

    places = [
        (module, name)
        for path, module in list(sys.modules.items())
        if path.startswith("tensorflow")
        for name in _RANDOM_OPS.get(path.rpartition(".")[2], ())
    ]
    return wrapped(places, draw)


def _as_given(model: Any, end: str, items: list[Any]) -> Any:
    import tensorflow as tf

    # A Sequential has one of each, and may not know them.
    structure = None if hasattr(model, "add") else getattr(model, end)
    is_nested = len(items) > 1 or isinstance(structure, dict)
    return tf.nest.pack_sequence_as(structure, items) if is_nested else items[0]


def as_outputs(model: Any, items: list[Any]) -> Any:
    """One item for each output, in the list or dictionary that the model gives."""
    return _as_given(model, "output", items)


def predict_eagerly(model: Any, arrays: list[Any]) -> tuple[list[Any], list[tuple[str, list[Any]]]]:
    """The outputs, and the probes of the first batch."""
    import tensorflow as tf

    size = model.inputs[0].shape[0] or BATCH_SIZE

    def batch(rows: slice) -> Any:
        return _as_given(model, "input", [tf.constant(each[rows]) for each in arrays])

    own_calls = [(layer, vars(layer).get("call")) for layer in leaves(model)]
    with fixed_noise():
        probes = probe_layers(model)
        try:
            model(batch(slice(size)), training=False)
        finally:
            for layer, call in own_calls:
                vars(layer).pop("call", None)
                vars(layer).update({"call": call} if call else {})
        for layer in leaves(model):
            if getattr(layer, "stateful", False):
                layer.reset_states()
        outputs = tf.nest.flatten(model.predict(batch(slice(None)), batch_size=size, verbose=0))
    return outputs, [(name, [value.numpy() for value in values]) for name, values in probes]


def train_eagerly(model: Any, inputs: list[Any], targets: list[Any] | None) -> float:
    import tensorflow as tf

    batch = _as_given(model, "input", [tf.constant(each) for each in inputs])
    with fixed_noise():
        logs = model.train_on_batch(batch, targets and as_outputs(model, targets), return_dict=True)
    return float(logs["loss"])


class _Joined:
    """Has the attributes of several objects."""

    def __init__(self, *owners: Any) -> None:
        self._owners = owners

    def __getattr__(self, name: str) -> Any:
        owner = next((each for each in self._owners if hasattr(each, name)), self._owners[-1])
        return getattr(owner, name)


def members_of(path: str, keras: Any, is_ported: bool) -> dict[str, Any]:
    """The user's module. A ported one gets the old Keras, with stand-ins for a few of today's names."""
    import tensorflow as tf

    registering = types.SimpleNamespace(register_keras_serializable=lambda *args, **kwargs: lambda made: made)
    functions = _Joined(getattr(tf.experimental, "numpy", None), keras.backend, tf.nn, tf.math, tf)
    layer = getattr(keras.layers, "Layer", None)
    today = types.SimpleNamespace(
        ops=functions, saving=registering, Layer=layer, utils=_Joined(registering, keras.utils)
    )

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        root, *rest = name.split(".")
        if not is_ported or root not in ("keras", "tf_keras"):
            return __import__(name, globals, locals, fromlist, level)
        return functools.reduce(getattr, rest if fromlist else [], _Joined(today, keras))

    sys.path.insert(0, os.path.dirname(path))
    members = {
        "__name__": "custom_objects",
        "__file__": path,
        "__builtins__": {**vars(builtins), "__import__": import_},
    }
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), members)
    return members


def loading_functions(
    keras: Any, members: dict[str, Any], is_trusted: bool
) -> contextlib.AbstractContextManager[None]:
    import tensorflow as tf

    def load(original: Any, saved: Any, *args: Any, **kwargs: Any) -> Any:
        if is_trusted:
            usual = {"K": keras.backend, "backend": keras.backend, "keras": keras, "tf": tf, "np": np}
            return original(saved, globs={**usual, "math": importlib.import_module("math"), **members})
        if saved[0] == "supplied":
            return members[saved[1]]
        from compat_callbacks.lambdas.formulas import Formula

        return Formula(saved[1]).as_function(keras.backend)

    return wrapped(_in_keras("func_load"), load)


def _load_keras_model(
    task: dict[str, Any], keras: Any, members: dict[str, Any], is_training: bool
) -> tuple[Any, list[Any]]:
    """The model, and its variables in the order of the file."""
    # The recurrent layers of 2.3 fail on a constant phase. It feeds the phase itself.
    if task["is_tf_keras"] or not keras.__version__.startswith("2.3"):
        keras.backend.set_learning_phase(int(is_training))
    text = json.dumps(task["model"])
    if is_training:
        # The first step starts from zeros either way, and a kept state would race with the gradients.
        text = text.replace('"stateful": true', '"stateful": false')
    with loading_functions(keras, members, task["runs_bytecode"]):
        model = keras.models.model_from_json(text, _custom_objects(task, members))
    variables = {}

    def record(assign: Any, pairs: Any) -> None:
        variables.update({id(variable): variable for variable, _ in pairs})
        assign(pairs)

    with wrapped(_in_keras("batch_set_value"), record):
        model.load_weights(task["weights"])
    if task["image_ordering"] and task["is_from_theano"]:
        # Keras 1 left this to its users.
        for layer in leaves(model):
            if "volution" in type(layer).__name__:
                kernel, *others = layer.get_weights()
                first = 2 if getattr(layer, "dim_ordering", "tf") == "th" else 0
                layer.set_weights([np.flip(kernel, tuple(range(first, first + kernel.ndim - 2))), *others])
    return model, list(variables.values())


def _custom_objects(task: dict[str, Any], members: dict[str, Any]) -> dict[str, Any]:
    return {name: members[name] for name in task["custom_objects"] if name in members}


def _compile(model: Any, training: dict[str, Any], keras: Any, custom: dict[str, Any]) -> None:
    def loss_of(saved: Any) -> Any:
        return (
            keras.losses.deserialize(saved, custom) if isinstance(saved, dict) else custom.get(saved, saved)
        )

    for layer in model.layers:
        if layer.name in training["frozen"]:
            layer.trainable = False
    read = getattr(keras.optimizers, "deserialize", None) or keras.optimizers.optimizer_from_config
    losses = [loss_of(saved) for saved in training["losses"]]
    model.compile(read(training["optimizer"], custom), losses, loss_weights=training["loss_weights"])


@contextlib.contextmanager
def _resumed(optimizer: Any, variables: list[Any], task: dict[str, Any], keras: Any) -> Iterator[None]:
    """Gives the optimizer its state when the step is built, and makes the step read before it writes.

    The old one read the weights and the count of steps while it changed them.
    """
    import tensorflow as tf

    training = task["training"]

    def with_state(get_updates: Any, *args: Any, **kwargs: Any) -> Any:
        if training["sorted_by"]:
            # As the release that saved the file did, which may be older than this one.
            names = {id(variable): training["sorted_by"][place] for place, variable in enumerate(variables)}
            (args[0] if args else kwargs["params"]).sort(key=lambda variable: names[id(variable)])
        updates = get_updates(*args, **kwargs)
        if training["has_state"]:
            _restore_optimizer(optimizer, task["weights"], keras)
        return updates

    def together(get_gradients: Any, loss: Any, weights: Any) -> Any:
        return tf.tuple(get_gradients(loss, weights), control_inputs=[loss])

    def add(update_add: Any, variable: Any, increment: Any) -> Any:
        return update_add(variable, 0 if variable is getattr(optimizer, "iterations", None) else increment)

    with contextlib.ExitStack() as stack:
        stack.enter_context(wrapped([(optimizer, "get_updates")], with_state))
        stack.enter_context(wrapped([(optimizer, "get_gradients")], together))
        stack.enter_context(wrapped([(keras.backend, "update_add")], add))
        yield


def _restore_optimizer(optimizer: Any, path: str, keras: Any) -> None:
    import h5py

    with h5py.File(path, "r") as file:
        group = file["optimizer_weights"]
        state = [np.asarray(group[name]) for name in group.attrs["weight_names"]]
    optimizer.set_weights(state)
    product = getattr(optimizer, "m_schedule", None)
    if product is not None and not any(product is each for each in optimizer.weights):
        # Nadam did not save it, but it follows from the count of steps.
        beta, value = float(keras.backend.get_value(optimizer.beta_1)), 1.0
        for step in range(1, min(int(state[0]), 1000) + 1):
            value *= beta * (1 - 0.96 ** (step * optimizer.schedule_decay) / 2)
        keras.backend.set_value(product, value)


def nadam_product(beta: float, steps: int, weights: int) -> float:
    """That of the momentums, which the Nadam of 2.11 and later did not save, and advanced for each weight."""
    return float(np.prod(beta * (1 - 0.96 ** np.arange(1, min(steps, 1000) + 1) / 2)) ** weights)


def _train(
    task: dict[str, Any], keras: Any, members: dict[str, Any], arrays: list[Any]
) -> tuple[float, list[Any]]:
    """The loss of one step, and its update of each saved weight."""
    training = task["training"]
    keras.backend.clear_session()
    with fixed_noise():
        model, variables = _load_keras_model(task, keras, members, is_training=True)
        _compile(model, training, keras, _custom_objects(task, members))
        # Copies, since TensorFlow may lend its own memory.
        before = [np.array(value) for value in keras.backend.batch_get_value(variables)]
        count = len(model.inputs)
        batch = [each[: training["samples"]] for each in arrays[:count]]
        with _resumed(model.optimizer, variables, task, keras):
            loss = np.ravel(model.train_on_batch(batch, arrays[count:] or None))[0]
    after = keras.backend.batch_get_value(variables)
    return float(loss), [value - before[place] for place, value in enumerate(after)]


def _run_keras_model(task: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    """`arrays` are the inputs, and then the targets of the training step."""
    import tensorflow as tf

    if task["is_tf_keras"]:
        keras = tf.keras
    else:
        import keras  # type: ignore[no-redef]
    keras.backend.set_floatx(task["floatx"])
    if task["image_ordering"]:
        keras.backend.set_image_dim_ordering(task["image_ordering"])
    members = members_of(task["module"], keras, task["is_ported"]) if task["module"] else {}
    found = _predict(task, keras, members, arrays)
    if not task["is_tf_keras"]:
        found["keras"] = keras.__version__
    if task["training"]:
        found.update(attempted_step(lambda: _train(task, keras, members, arrays)))
    return found


def attempted_step(train: Callable[[], tuple[float, list[Any]]]) -> dict[str, Any]:
    try:
        loss, updates = train()
    except Exception as error:  # Keras's, TensorFlow's, or that of the user's code
        return {"failure": f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"}
    return {"loss": loss, "updates": updates}


def _predict(task: dict[str, Any], keras: Any, members: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    import tensorflow as tf

    with fixed_noise():
        model, _ = _load_keras_model(task, keras, members, is_training=False)
        inputs = arrays[: len(model.inputs)]
        size = model.inputs[0].shape.as_list()[0] or BATCH_SIZE
        # Before the second call, whose updates of a kept state would need the fresh inputs.
        outputs = tf.nest.flatten(model.predict(inputs, batch_size=size))
        for layer in leaves(model):
            if getattr(layer, "stateful", False):
                layer.reset_states()
        probes = probe_layers(model)
        fresh = [
            keras.layers.Input(batch_shape=tuple(each.shape.as_list()), dtype=each.dtype.name)
            for each in model.inputs
        ]
        model(fresh if len(fresh) > 1 else fresh[0])
    tensors = [tensor for _, own in probes for tensor in own]
    values = iter(keras.backend.function(fresh, tensors)([each[:size] for each in inputs]))
    layers = [(name, [next(values) for _ in own]) for name, own in probes]
    return {"outputs": outputs, "layers": layers}


def _run_graph(task: dict[str, Any], inputs: list[Any]) -> dict[str, Any]:
    import tensorflow.compat.v1 as tf

    with tf.Graph().as_default(), tf.Session() as session:
        with open(task["graph"], "rb") as file:
            tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
        if task["restore"]:
            session.run(*task["restore"])
        feeds = {name: inputs[place] for place, name in enumerate(task["inputs"])}
        # Twice, to show any state that a call changes.
        outputs = [
            value for _ in range(2) for value in session.run(task["outputs"], {**feeds, **task["fixed"]})
        ]
    return {"outputs": outputs, "layers": []}


def _run(task: dict[str, Any], inputs: list[Any]) -> dict[str, Any]:
    return (_run_graph if "graph" in task else _run_keras_model)(task, inputs)


def main(folder: str, run: Callable[[dict[str, Any], list[Any]], dict[str, Any]] = _run) -> None:
    with open(os.path.join(folder, "task.json"), encoding="utf-8") as file:
        task = json.load(file)
    with np.load(os.path.join(folder, "inputs.npz")) as saved:
        inputs = [saved[f"arr_{place}"] for place in range(len(saved.files))]
    found = run(task, inputs)
    outputs, layers = found["outputs"], found["layers"]
    arrays = [*outputs, *(array for _, own in layers for array in own), *found.get("updates", ())]
    np.savez(
        os.path.join(folder, "results.npz"),
        *(np.asarray(np.asarray(a).tolist()) if np.asarray(a).dtype == object else a for a in arrays),
    )
    with open(os.path.join(folder, "layers.json"), "w", encoding="utf-8") as file:
        counts = {"outputs": len(outputs), "layers": [(name, len(own)) for name, own in layers]}
        json.dump({**counts, **{key: found.get(key) for key in ("keras", "loss", "failure")}}, file)


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


def serve(run: Callable[[dict[str, Any], list[Any]], dict[str, Any]] = _run) -> None:
    threading.Thread(target=_end_with_input, daemon=True).start()
    main(sys.argv[1], run)


if __name__ == "__main__":
    serve()
