"""Runs an old model with the old libraries' own loaders. It knows nothing of the conversion.

A copy runs as a script: under `run`, or on the real TensorFlow 1.15. So it keeps to Python 3.7, and imports
from this package only what `run` alone needs. The new side uses its probes too.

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
def fixed_noise() -> Iterator[None]:
    """Makes TensorFlow draw the same numbers in any release, so that a layer that samples can be compared."""
    import tensorflow as tf

    def draw(is_uniform: bool, shape: Any, *args: Any, **kwargs: Any) -> Any:
        places = tf.range(tf.reduce_prod(tf.cast(shape, tf.int32)))
        fractions = (tf.cast(places % 101 * 37 % 101, kwargs.get("dtype") or args[0]) + 0.5) / 101
        return tf.reshape(fractions if is_uniform else 4 * fractions - 2, shape)

    originals = [
        (module, name, getattr(module, name))
        for path, module in list(sys.modules.items())
        if path.startswith("tensorflow")
        for name in _RANDOM_OPS.get(path.rpartition(".")[2], ())
    ]
    for module, name, _ in originals:
        setattr(module, name, functools.partial(draw, "uniform" in name))
    try:
        yield
    finally:
        for module, name, original in originals:
            setattr(module, name, original)


class _Joined:
    """Has the attributes of several objects."""

    def __init__(self, *owners: Any) -> None:
        self._owners = owners

    def __getattr__(self, name: str) -> Any:
        owner = next((each for each in self._owners if hasattr(each, name)), self._owners[-1])
        return getattr(owner, name)


def _members(path: str, keras: Any, is_ported: bool) -> dict[str, Any]:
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


def _replace_function_loader(keras: Any, members: dict[str, Any], is_trusted: bool) -> None:
    import tensorflow as tf

    def load(original: Any, saved: Any, *args: Any, **kwargs: Any) -> Any:
        if is_trusted:
            usual = {"K": keras.backend, "backend": keras.backend, "keras": keras, "tf": tf, "np": np}
            return original(saved, globs={**usual, "math": importlib.import_module("math"), **members})
        if saved[0] == "supplied":
            return members[saved[1]]
        from compat_callbacks.lambdas.formulas import Formula

        return Formula(saved[1]).as_function(keras.backend)

    for name, module in list(sys.modules.items()):
        if "keras" in name and "func_load" in getattr(module, "__dict__", ()):
            vars(module)["func_load"] = functools.partial(load, module.func_load)


def _load_keras_model(task: dict[str, Any], keras: Any) -> Any:
    keras.backend.set_floatx(task["floatx"])
    keras.backend.set_learning_phase(0)
    if task["image_ordering"]:
        keras.backend.set_image_dim_ordering(task["image_ordering"])
    members = _members(task["module"], keras, task["is_ported"]) if task["module"] else {}
    _replace_function_loader(keras, members, task["runs_bytecode"])
    custom = {name: members[name] for name in task["custom_objects"] if name in members}
    model = keras.models.model_from_json(json.dumps(task["model"]), custom)
    model.load_weights(task["weights"])
    if task["image_ordering"] and task["is_from_theano"]:
        # Keras 1 left this to its users.
        for layer in leaves(model):
            if "volution" in type(layer).__name__:
                kernel, *others = layer.get_weights()
                first = 2 if getattr(layer, "dim_ordering", "tf") == "th" else 0
                layer.set_weights([np.flip(kernel, tuple(range(first, first + kernel.ndim - 2))), *others])
    return model


def _run_keras_model(
    task: dict[str, Any], inputs: list[Any]
) -> tuple[list[Any], list[tuple[str, list[Any]]]]:
    import tensorflow as tf

    if task["is_tf_keras"]:
        keras = tf.keras
    else:
        import keras  # type: ignore[no-redef]
    with fixed_noise():
        model = _load_keras_model(task, keras)
        probes = probe_layers(model)
        fresh = [
            keras.layers.Input(batch_shape=tuple(each.shape.as_list()), dtype=each.dtype.name)
            for each in model.inputs
        ]
        model(fresh if len(fresh) > 1 else fresh[0])
    size = model.inputs[0].shape.as_list()[0] or BATCH_SIZE
    tensors = [tensor for _, own in probes for tensor in own]
    values = iter(keras.backend.function(fresh, tensors)([each[:size] for each in inputs]))
    layers = [(name, [next(values) for _ in own]) for name, own in probes]
    return tf.nest.flatten(model.predict(inputs, batch_size=size)), layers


def _run_graph(task: dict[str, Any], inputs: list[Any]) -> tuple[list[Any], list[tuple[str, list[Any]]]]:
    import tensorflow.compat.v1 as tf

    with tf.Graph().as_default(), tf.Session() as session:
        with open(task["graph"], "rb") as file:
            tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
        if task["restore"]:
            session.run(*task["restore"])
        feeds = {name: inputs[place] for place, name in enumerate(task["inputs"])}
        # Twice, to show any state that a call changes.
        return [
            value for _ in range(2) for value in session.run(task["outputs"], {**feeds, **task["fixed"]})
        ], []


def main(folder: str) -> None:
    with open(os.path.join(folder, "task.json"), encoding="utf-8") as file:
        task = json.load(file)
    with np.load(os.path.join(folder, "inputs.npz")) as saved:
        inputs = [saved[f"arr_{place}"] for place in range(len(saved.files))]
    outputs, layers = (_run_graph if "graph" in task else _run_keras_model)(task, inputs)
    arrays = [*outputs, *(array for _, own in layers for array in own)]
    np.savez(
        os.path.join(folder, "results.npz"),
        *(np.asarray(np.asarray(a).tolist()) if np.asarray(a).dtype == object else a for a in arrays),
    )
    with open(os.path.join(folder, "layers.json"), "w", encoding="utf-8") as file:
        json.dump({"outputs": len(outputs), "layers": [(name, len(own)) for name, own in layers]}, file)


if __name__ == "__main__":
    main(sys.argv[1])
