"""Rewrites what Keras 1 saved, and the `Merge` layer that outlived it, as Keras 2.2 would describe it."""

from typing import Any

from ...old_apis.keywords import KERAS1_KEYWORDS, KERAS1_VALUES, KERNEL_SIDES
from .files import Spec, specs_in
from .lambda_layers import FORMULA

_CLASSES = {
    **{f"{atrous}Convolution{rank}D": f"Conv{rank}D" for atrous in ("", "Atrous") for rank in (1, 2, 3)},
    "Deconvolution2D": "Conv2DTranspose",
    "SeparableConvolution2D": "SeparableConv2D",
    "TimeDistributedDense": "Dense",
}
_MERGES = {"sum": "Add", "mul": "Multiply", "ave": "Average", "max": "Maximum"}
_INITIALIZERS = {"uniform": "random_uniform", "normal": "random_normal", "zero": "zeros", "one": "ones"}
_CONSTRAINT_KEYS = {"m": "max_value", "low": "min_value", "high": "max_value"}
_COSINE = """def cosine(x, axes):
    squares = K.batch_dot(x[0], x[0], axes) * K.batch_dot(x[1], x[1], axes)
    return K.expand_dims(K.batch_dot(x[0], x[1], axes) / K.maximum(K.sqrt(squares), K.epsilon()), 1)"""
# Marks a recurrent layer that kept each gate's weights apart.
SPLIT_GATES = "split_gates"


def image_ordering(model: Spec) -> str:
    """Padding, cropping and upsampling did not save theirs."""
    configs = (spec["config"] for spec in specs_in(model) if isinstance(spec["config"], dict))
    return next((config["dim_ordering"] for config in configs if "dim_ordering" in config), "tf")


def modernize(model: Spec, is_keras_1: bool) -> None:
    ordering = image_ordering(model)
    for spec in list(specs_in(model)):
        if spec["class_name"] == "Sequential" and isinstance(spec["config"], list):
            spec["config"] = {"name": spec.get("name"), "layers": spec["config"]}
        elif is_keras_1 and spec["class_name"] not in ("Model", "Merge"):
            _modernize_layer(spec, ordering)
    for spec in specs_in(model):
        if spec["class_name"] == "Sequential" and "layers" in _first_merge(spec):
            _join_branches(spec)
    for spec in list(specs_in(model)):
        if spec["class_name"] == "Merge" and "mode_type" in spec["config"]:
            _replace_merge(spec)


def _modernize_layer(spec: Spec, ordering: str) -> None:
    name = spec["class_name"] = str(_CLASSES.get(spec["class_name"], spec["class_name"]))
    config = spec["config"]
    if "input_dtype" in config:
        config["dtype"] = config.pop("input_dtype")
    # LocallyConnected layers had the keywords of convolutions.
    like = name.replace("LocallyConnected", "Conv")
    if like not in KERAS1_KEYWORDS:
        return
    if "dim_ordering" in KERAS1_KEYWORDS[like]:
        config.setdefault("dim_ordering", ordering)
    if like in KERNEL_SIDES:
        config["kernel_size"] = [config.pop(side) for side in KERNEL_SIDES[like]]
    if name in ("LSTM", "GRU", "ConvLSTM2D"):
        spec[SPLIT_GATES] = config.get("consume_less") != "gpu"
    if "forget_bias_init" in config:
        config["unit_forget_bias"] = config.pop("forget_bias_init") == "one"
    if "atrous_rate" in config:
        config["dilation_rate"] = config.pop("atrous_rate")
    if name == "ZeroPadding2D" and not isinstance(config["padding"], dict) and len(config["padding"]) == 4:
        config["padding"] = [config["padding"][:2], config["padding"][2:]]
    if name == "BatchNormalization" and config.get("mode") == 0:
        del config["mode"]
    unused = ["input_length", "output_shape", "consume_less", *(["input_dim"] * (name != "Embedding"))]
    unused += ["init"] * (name == "SeparableConv2D") + ["dropout"] * (not config.get("dropout"))
    for key in unused:
        config.pop(key, None)
    for old, new in KERAS1_KEYWORDS[like].items():
        if old in config:
            value = config.pop(old)
            config[new] = KERAS1_VALUES[old].get(value, value) if old in KERAS1_VALUES else value
    for key, value in config.items():
        if value and key.endswith(("_initializer", "_regularizer", "_constraint")):
            config[key] = _modern_object(value)


def _modern_object(value: Any) -> Any:
    if isinstance(value, str):
        return _INITIALIZERS.get(value, value)
    config = {_CONSTRAINT_KEYS.get(key, key): item for key, item in value.items() if key != "name"}
    is_penalty = value["name"] in ("L1L2Regularizer", "WeightRegularizer", "ActivityRegularizer")
    return {"class_name": "L1L2" if is_penalty else value["name"], "config": config}


def _first_merge(sequential: Spec) -> dict[str, Any]:
    first: Spec = next(iter(sequential["config"]["layers"]), {})
    return first["config"] if first.get("class_name") == "Merge" else {}


def _join_branches(model: Spec) -> None:
    """A `Sequential` that began by merging others becomes one graph, in the order of its saved weights."""
    layers: dict[str, Spec] = {}
    inputs: list[Any] = []

    def add(spec: Spec, sources: list[Any]) -> list[Any]:
        name = spec["config"].get("name") or f"model_{len(layers)}"
        nodes = layers.setdefault(name, {**spec, "name": name, "inbound_nodes": []})["inbound_nodes"]
        nodes += [sources] if sources else []
        return [name, max(len(nodes) - 1, 0), 0]

    def chain(branch: Spec) -> list[Any]:
        if branch["class_name"] != "Sequential":
            raise ValueError(f"a Sequential merges a {branch['class_name']}")
        first, *others = branch["config"]["layers"]
        if merge := _first_merge(branch):
            sources = [chain(each) for each in merge.pop("layers")]
        else:
            config = {key: first["config"].get(key) for key in ("batch_input_shape", "dtype")}
            sources = [
                add(
                    {"class_name": "InputLayer", "config": {**config, "name": f"input_{len(inputs) + 1}"}}, []
                )
            ]
            inputs.extend(sources)
        last = sources[0] if first["class_name"] == "InputLayer" else add(first, sources)
        for layer in others:
            last = add(layer, [last])
        return last

    outputs = [chain(model)]
    graph = {"layers": list(layers.values()), "input_layers": inputs, "output_layers": outputs}
    model.update(class_name="Model", config={"name": model["config"].get("name"), **graph})


def _replace_merge(spec: Spec) -> None:
    old = spec["config"]
    mode = old["mode"]
    config: dict[str, Any]
    if old["mode_type"] != "raw":
        name, config = "Lambda", {**old, "function": mode}
    elif mode == "cos":
        name, config = "Lambda", {"function": [FORMULA, _COSINE], "arguments": {"axes": old["dot_axes"]}}
    elif mode == "dot":
        name, config = "Dot", {"axes": old["dot_axes"]}
    elif mode == "concat":
        name, config = "Concatenate", {"axis": old["concat_axis"]}
    else:
        name, config = _MERGES[mode], {}
    spec.update(class_name=name, config={**config, "name": old["name"]})
