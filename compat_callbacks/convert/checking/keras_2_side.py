"""Runs a model of Keras 2 on TensorFlow 2 with tf-keras, as `old_side.py` runs an older one.

A copy runs as a script under `run --tensorflow VERSION`, which gives tf-keras that release's behaviour. With
`unpack` in its task, it only writes the weights of a `.keras` file or a SavedModel as an HDF5 file.
"""

import importlib
import json
import os
from typing import Any

import numpy as np
import tensorflow as tf

from compat_callbacks.convert.checking import old_side
from compat_callbacks.kept.registry import saved_name


def _of_keras(module: str) -> Any:
    return importlib.import_module(f"tf_keras.src.{module}")


def _custom_objects(task: dict[str, Any], members: dict[str, Any]) -> dict[str, Any]:
    """The user's objects, under the names that they have in the file."""
    bare = {name: name.rpartition(">")[2] for name in task["custom_objects"]}
    found = {name: members.get(own) for name, own in bare.items() if not name.startswith(saved_name(""))}
    return {name: value for name, value in found.items() if callable(value)}


def _model(task: dict[str, Any], members: dict[str, Any]) -> Any:
    """As from an HDF5 file. Safe mode would refuse the `Lambda` layers, whose functions are ours by now."""
    described = _of_keras("saving.legacy.saved_model.json_utils").decode(json.dumps(task["model"]))
    unsafe = _of_keras("saving.serialization_lib").SafeModeScope(False)
    shared: dict[int | None, Any] = {}

    def once(deserialize: Any, spec: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Only the loaders of whole files would heed the mark of a shared layer."""
        number = spec.get("shared_object_id")
        if number is None or number not in shared:
            shared[number] = deserialize(spec, *args, **kwargs)
        return shared[number]

    sharing = old_side.wrapped([(_of_keras("layers"), "deserialize")], once)
    with unsafe, sharing, old_side.loading_functions(tf.keras, members, is_trusted=False):
        return tf.keras.models.model_from_config(described, _custom_objects(task, members))


def _restore_early_attention() -> None:
    """`MultiHeadAttention` began to read the masks of its inputs, and to pass one on, in 2.10."""
    attention = _of_keras("layers.attention.multi_head_attention").MultiHeadAttention
    # Before 2.5 it saved no shapes.
    shapes, from_config = dict.fromkeys(("query_shape", "key_shape", "value_shape")), attention.from_config
    attention.from_config = staticmethod(lambda config: from_config({**shapes, **config}))
    attention._compute_attention_mask = lambda *args, attention_mask=None, **kwargs: attention_mask
    attention.compute_mask = lambda *args, **kwargs: None


def _built_optimizer(saved: dict[str, Any], model: Any, custom: dict[str, Any]) -> Any:
    name, is_legacy = saved["class_name"], "use_ema" not in saved["config"]
    config = {key: value for key, value in saved["config"].items() if key != "is_legacy_optimizer"}
    stock = importlib.import_module("tf_keras.optimizers" + ".legacy" * is_legacy)
    own = custom.get(name) or tf.keras.utils.get_registered_object(name) or getattr(stock, name)
    optimizer = own.from_config(config, custom)
    (optimizer._create_all_weights if is_legacy else optimizer.build)(model.trainable_variables)
    return optimizer


def _state_of(optimizer: Any) -> list[Any]:
    return list(optimizer.variables())


def _saved_order(layer: Any) -> list[Any]:
    """The words of a lookup are no variables, and travel apart."""
    tables = [each for each in layer._flatten_layers() if hasattr(each, "get_vocabulary")]
    apart = {id(weight) for table in tables for weight in table.weights}
    return [each for each in layer.trainable_weights + layer.non_trainable_weights if id(each) not in apart]


def _read_arrays(group: Any) -> list[np.ndarray]:
    return [
        np.asarray(group[name])
        for name in _of_keras("saving.legacy.hdf5_format").load_attributes_from_hdf5_group(
            group, "weight_names"
        )
    ]


def _loaded(task: dict[str, Any], members: dict[str, Any]) -> tuple[Any, list[Any]]:
    """The model, and its variables in the order of the file."""
    import h5py

    model, hdf5 = _model(task, members), _of_keras("saving.legacy.hdf5_format")
    for layer in model._flatten_layers():
        if layer.name in task["vocabularies"]:
            layer.set_vocabulary(**task["vocabularies"][layer.name])
    without_words = old_side.wrapped([(hdf5, "_legacy_weights")], lambda _, layer: _saved_order(layer))
    with h5py.File(task["weights"], "r") as file, without_words:
        hdf5.load_weights_from_hdf5_group(file.get("model_weights", file), model)
    return model, [variable for layer in model.layers for variable in _saved_order(layer)]


def _train(task: dict[str, Any], members: dict[str, Any], arrays: list[Any]) -> tuple[float, list[Any]]:
    import h5py

    training, custom = task["training"], _custom_objects(task, members)
    model, variables = _loaded(task, members)
    optimizer = _built_optimizer(training["optimizer"], model, custom)
    if training["has_state"]:
        with h5py.File(task["weights"], "r") as file:
            optimizer.set_weights(_read_arrays(file["optimizer_weights"]))
        if hasattr(optimizer, "_u_product"):
            steps, count = int(optimizer.iterations), len(model.trainable_variables)
            optimizer._u_product.assign(old_side.nadam_product(optimizer.beta_1, steps, count))
    with tf.keras.utils.custom_object_scope(custom):
        losses = [
            tf.keras.losses.deserialize(saved) if isinstance(saved, dict) else custom.get(saved, saved)
            for saved in training["losses"]
        ]
    weights = training["loss_weights"] and old_side.as_outputs(model, training["loss_weights"])
    model.compile(optimizer, old_side.as_outputs(model, losses), loss_weights=weights, run_eagerly=True)
    count, before = len(model.inputs), [variable.numpy() for variable in variables]
    given = iter(arrays[count:])
    targets = [next(given) if loss else np.zeros(training["samples"]) for loss in losses]
    loss = old_side.train_eagerly(
        model, [each[: training["samples"]] for each in arrays[:count]], targets if any(losses) else None
    )
    return loss, [variable.numpy() - before[place] for place, variable in enumerate(variables)]


def _check(task: dict[str, Any], members: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    model, _ = _loaded(task, members)
    outputs, layers = old_side.predict_eagerly(model, arrays[: len(model.inputs)])
    found = {"outputs": outputs, "layers": layers}
    return (
        {**found, **old_side.attempted_step(lambda: _train(task, members, arrays))}
        if task["training"]
        else found
    )


def _restore_archive(model: Any, folder: str) -> list[np.ndarray]:
    """Gives the optimizer's state."""
    saving = _of_keras("saving.saving_lib")
    weights = saving.H5IOStore(os.path.join(folder, "model.weights.h5"), mode="r")
    assets = saving.DiskIOStore(os.path.join(folder, "assets"), mode="r")
    saving._load_state(model, weights, assets, inner_path="", visited_trackables=set())
    state = weights.h5_file.get("optimizer/vars", {})
    return [np.asarray(state[str(place)]) for place in range(len(state))]


def _restore_checkpoint(model: Any, folder: str, optimizer: Any) -> list[np.ndarray]:
    """Gives as much of the optimizer's state as the checkpoint has."""
    state = _state_of(optimizer) if optimizer else []
    _blank([*model.weights, *state])
    model.optimizer = optimizer
    tf.train.Checkpoint(model).read(os.path.join(folder, "variables", "variables")).expect_partial()
    if missing := [weight.name for weight in model.weights if _is_blank(weight)]:
        raise ValueError(f"the checkpoint has no numbers for {missing[0]}")
    return [variable.numpy() for variable in state if not _is_blank(variable)]


def _blank(weights: list[Any]) -> None:
    """A checkpoint skips what it lacks in silence."""
    for weight in weights:
        if isinstance(weight, tf.Variable) and weight.dtype.is_floating:
            weight.assign(weight * np.nan)


def _is_blank(weight: Any) -> bool:
    is_float = isinstance(weight, tf.Variable) and weight.dtype.is_floating
    return bool(is_float and weight.shape.num_elements() and np.isnan(weight.numpy()).all())


def _vocabulary_of(layer: Any) -> dict[str, Any]:
    lookup = getattr(layer, "_lookup_layer", layer)
    if not lookup.lookup_table.size():
        raise ValueError(f"the words of the layer {layer.name!r} are not in the file, or in no known place")
    found = {"vocabulary": np.array(layer.get_vocabulary(), object).tolist()}
    if lookup.output_mode == "tf_idf":
        found["idf_weights"] = lookup.idf_weights.numpy().tolist()
    return found


def _unpack(task: dict[str, Any], members: dict[str, Any]) -> None:
    import h5py

    model, hdf5, source = _model(task, members), _of_keras("saving.legacy.hdf5_format"), task["unpack"]
    if os.path.isdir(os.path.join(source, "variables")):
        saved, custom = task["training"], _custom_objects(task, members)
        optimizer = saved and _built_optimizer(saved["optimizer_config"], model, custom)
        state = _restore_checkpoint(model, source, optimizer)
    else:
        state = _restore_archive(model, source)

    def write(group: Any, arrays: list[np.ndarray]) -> None:
        names = [f"{place}:0" for place in range(len(arrays))]
        hdf5.save_attributes_to_hdf5_group(group, "weight_names", [name.encode() for name in names])
        for place, name in enumerate(names):
            group[name] = arrays[place]

    with h5py.File(task["weights"], "w") as file:
        weights, layers = (
            file.create_group("model_weights"),
            [each for each in model.layers if _saved_order(each)],
        )
        weights.attrs.update(keras_version="2.15.0", backend="tensorflow")
        hdf5.save_attributes_to_hdf5_group(weights, "layer_names", [each.name.encode() for each in layers])
        for layer in layers:
            write(weights.create_group(layer.name), [weight.numpy() for weight in _saved_order(layer)])
        # An optimizer that has taken no step has only its count of them.
        if len(state) > 1 or (state and state[0]):
            write(file.create_group("optimizer_weights"), state)
        tables = [each for each in old_side.leaves(model) if hasattr(each, "get_vocabulary")]
        file["vocabularies"] = json.dumps(
            {each.name: _vocabulary_of(each) for each in tables}, default=np.generic.item
        )


def run(task: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    if not task["attention_reads_masks"]:
        _restore_early_attention()
    members = old_side.members_of(task["module"], tf.keras, task["is_ported"]) if task["module"] else {}
    if "unpack" in task:
        _unpack(task, members)
        return {"outputs": [], "layers": []}
    return _check(task, members, arrays)


if __name__ == "__main__":
    old_side.serve(run)
