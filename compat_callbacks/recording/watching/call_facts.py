"""What a call of a model's method shows that its source does not."""

from __future__ import annotations

from typing import Any, Dict, Mapping

import numpy as np

Facts = Dict[str, object]
_DEFAULT_BATCH_SIZE = 32
_MANY_STEPS = 100


def of_compile(model: Any, arguments: Mapping[str, Any]) -> Facts:
    facts: Facts = {"frozen_batch_norms": _frozen_batch_norms(model)}
    if isinstance(arguments.get("optimizer"), str):
        facts["optimizer_name"] = arguments["optimizer"].lower()
    outputs = getattr(model, "outputs", None)
    if not outputs:  # it will be built from its first batch
        return facts
    last_layers = [output._keras_history[0] for output in outputs]
    shapes = [output.shape.as_list() for output in outputs if output.shape.rank]
    facts.update(outputs=len(outputs), masks_its_output=_masks_its_output(outputs))
    if len(shapes) == len(outputs) and all(shape[-1] for shape in shapes):
        facts.update(output_width=max(shape[-1] for shape in shapes), output_rank=min(map(len, shapes)))
    if len(outputs) == 1:
        facts["last_activation"] = _activation(last_layers[0])
    return facts


def _masks_its_output(outputs: list[Any]) -> bool:
    if any(getattr(output, "_keras_mask", None) is not None for output in outputs):
        return True
    # Standalone Keras keeps the masks on the nodes.
    histories = (output._keras_history for output in outputs)
    nodes = [(getattr(layer, "_inbound_nodes", ())[node], index) for layer, node, index in histories]
    return any(
        hasattr(node, "output_masks") and node.output_masks[index] is not None for node, index in nodes
    )


def _activation(layer: Any) -> str:
    while getattr(layer, "layers", None):
        layer = layer.layers[-1]
    return getattr(getattr(layer, "activation", type(layer)), "__name__", "").lower()


def _frozen_batch_norms(layer: Any, is_frozen: bool = False) -> int:
    is_frozen = is_frozen or not layer.trainable
    inner = getattr(layer, "layers", None) or filter(None, [getattr(layer, "layer", None)])
    return (is_frozen and hasattr(layer, "moving_mean")) + sum(
        _frozen_batch_norms(each, is_frozen) for each in inner
    )


def of_data(arguments: Mapping[str, Any]) -> Facts:
    """For `fit`, `evaluate`, `predict` and their kin."""
    data = arguments.get("generator", arguments.get("x"))
    steps = arguments.get("steps_per_epoch") or arguments.get("steps")
    facts: Facts = {}
    if hasattr(data, "on_epoch_end"):
        facts["batches"] = len(data)
        if steps:
            facts.update(steps=float(steps), runs_past_the_end=bool(steps > len(data)))
        if isinstance(getattr(data, "batch_size", None), int):
            facts["batch_size"] = data.batch_size
    elif _arrays(data):
        size = int(arguments.get("batch_size") or _DEFAULT_BATCH_SIZE)
        facts.update(batch_size=size, is_one_batch=len(_arrays(data)[0]) <= size)
        counts = _sample_counts(data, arguments)
        facts["has_unequal_batches"] = any(count > size and count % size for count in counts)
        epochs = int(arguments.get("epochs") or arguments.get("nb_epoch") or 1)
        if -(-len(_arrays(data)[0]) // size) * epochs >= _MANY_STEPS:
            facts["has_many_steps"] = True
    facts.update(_of_lists(arguments))
    weights = _arrays(arguments.get("sample_weight"))
    classes = arguments.get("class_weight")
    if classes is not None:
        is_by_output = isinstance(classes, list) and any(isinstance(each, dict) for each in classes)
        facts["class_weight"] = "dictionary" if isinstance(classes, dict) or is_by_output else "other"
        values = classes.values() if isinstance(classes, dict) else ()
        weights += [np.atleast_1d(value) for value in values if np.isscalar(value)]
    if weights:
        facts["has_zero_weights"] = any(not array.all() for array in weights)
    return facts


def _of_lists(arguments: Mapping[str, Any]) -> Facts:
    given = {name: arguments.get(name) for name in "xy"}
    if isinstance(arguments.get("validation_data"), (list, tuple)):
        given.update(zip(("validation_x", "validation_y"), arguments["validation_data"]))
    lists = {name: values for name, values in given.items() if isinstance(values, list) and values}
    return {f"{name}_lists_numbers": np.isscalar(values[0]) for name, values in lists.items()}


def of_targets(arguments: Mapping[str, Any]) -> Facts:
    """These belong to the model's `compile`, where the losses and metrics are named."""
    targets = _arrays(arguments.get("y"))
    facts: Facts = {
        "has_flat_targets": any(array.ndim == 1 for array in targets),
        "has_float_targets": all(array.dtype.kind == "f" for array in targets),
    }
    return facts if targets else {}


def _sample_counts(data: Any, arguments: Mapping[str, Any]) -> list[int]:
    """Those to train on, and those to validate on."""
    total = len(_arrays(data)[0])
    trained = int(total * (1 - (arguments.get("validation_split") or 0)))
    given = arguments.get("validation_data")
    validated = _arrays(given[0])[:1] if isinstance(given, (tuple, list)) and given else []
    return [trained, total - trained, *map(len, validated)]


def _arrays(data: Any) -> list[np.ndarray]:
    parts = (
        list(data.values()) if isinstance(data, dict) else data if isinstance(data, (list, tuple)) else [data]
    )
    arrays = [getattr(part, "values", part) if hasattr(part, "iloc") else part for part in parts[:100]]
    return arrays if all(isinstance(array, np.ndarray) and array.ndim for array in arrays) else []
