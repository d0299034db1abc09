"""Compares what two saved models do besides their weights: their activations, pooling and merging.

The training proved the models that ran. This tells if a file holds another, such as one without its softmax.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ....recording.hooks import PACKAGE
from .outcome import DiffersError, NotComparedError

_ACTIVATIONS = {"ReLU": "relu", "Softmax": "softmax", "LeakyReLU": "leaky_relu", "ELU": "elu"}
_WITHOUT_WEIGHTS = re.compile(
    r"(Global)?(Max|Average)Pooling\dD|(UpSampling|ZeroPadding|Cropping)\dD|Rescaling|Permute|RepeatVector"
    r"|Add|Subtract|Multiply|Average|Maximum|Minimum|Concatenate|Dot|Masking"
)
_CODE = re.compile(r"\w*Lambda|TensorFlowOpLayer|Merge")
_KEPT = f"{PACKAGE}>"
_MODELS = ("Sequential", "Model", "Functional")


def compare_layers(a: dict[str, Any], b: dict[str, Any]) -> None:
    layers = [list(_layers(description)) for description in (a, b)]
    if not all(layers):  # a subclass is described by its code
        return
    in_a, in_b = (Counter(effect for layer in side for effect in _effects(layer)) for side in layers)
    has_lambda = [any(_CODE.fullmatch(layer["class_name"]) for layer in side) for side in layers]
    has_code = [any(map(_is_code, side)) for side in layers]
    for side, more in (("A", in_a - in_b), ("B", in_b - in_a)):
        if more:
            detail = f"{side}'s model has {' and '.join(more)} where the other's has not"
            if any(has_code):
                raise NotComparedError(f"{detail}, unless a layer with code of its own does the same")
            raise DiffersError(detail)
    if any(has_lambda) and not all(has_code):
        raise NotComparedError(f"only {'AB'[has_code[1]]}'s model has a layer with code of its own")
    if None not in (outputs := [_outputs(a), _outputs(b)]) and outputs[0] != outputs[1]:
        raise DiffersError("the number of outputs is {} in A and {} in B".format(*outputs))


def _layers(model: dict[str, Any]) -> Iterator[dict[str, Any]]:
    config = model["config"]
    inner = config if isinstance(config, list) else config.get("layers") or [config.get("layer")]
    for layer in (layer for layer in inner if isinstance(layer, dict) and "class_name" in layer):
        yield layer
        yield from _layers(layer)


def _effects(layer: dict[str, Any]) -> Iterator[str]:
    kind, config = layer["class_name"], layer["config"]
    # A cell's activations may be described in the layer or in the cell.
    if isinstance(config, dict) and "return_sequences" not in config:
        activation = _ACTIVATIONS.get(kind, config.get("activation"))
        function = activation.get("config") if isinstance(activation, dict) else activation
        if isinstance(function, str) and function.startswith(_KEPT):  # it keeps the old one
            activation = function.removeprefix(_KEPT)
        if isinstance(activation, str) and activation != "linear":
            yield activation.replace("swish", "silu")
    if _WITHOUT_WEIGHTS.fullmatch(kind):
        yield kind


def _is_code(layer: dict[str, Any]) -> bool:
    module = layer.get("module", "keras.layers") or ""
    is_own = not re.fullmatch(r"(tf_)?keras(\.layers|\.src\.(models|layers|engine)\..*)?", module)
    has_function = isinstance(layer["config"], dict) and isinstance(layer["config"].get("activation"), dict)
    return bool(
        _CODE.fullmatch(layer["class_name"])
        or has_function
        or (is_own and layer["class_name"] not in _MODELS)
    )


def _outputs(model: dict[str, Any]) -> int | None:
    if model["class_name"] == "Sequential":
        return 1
    outputs = model["config"].get("output_layers")
    return (
        None
        if not outputs
        else 1
        if isinstance(outputs, list) and isinstance(outputs[0], str)
        else len(outputs)
    )
