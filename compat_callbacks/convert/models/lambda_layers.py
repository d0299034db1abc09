"""Takes all bytecode out of a model's description, and writes the layers that were code as formulas."""

import ast
import copy
import inspect
import re
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import json_format

from ...lambdas import recovery
from ...lambdas.decompiling import literal
from ...lambdas.errors import MissingValuesError, UnreadableError
from ...lambdas.formulas import Formula
from .files import OldModel, Spec, specs_in
from .supplied import Supplied

# What stands in the place of `[code, defaults, closure]`, in its first item. The second is a text or a name.
FORMULA, SUPPLIED = "formula", "supplied"
_FUNCTION_KEYS = {
    "Lambda": ("function", "output_shape", "mask"),
    "Merge": ("mode", "output_shape", "output_mask"),
}


def without_bytecode(old: OldModel, supplied: Supplied, notes: list[str]) -> Spec:
    model = copy.deepcopy(old.spec)
    for spec in list(specs_in(model)):
        config = spec["config"]
        for key in _FUNCTION_KEYS.get(spec["class_name"], ()):
            if config.get(f"{key}_type") in ("lambda", "function"):
                replacement = _replacement(config, key, old, supplied, notes)
                config[key], config[f"{key}_type"] = replacement, "lambda" if replacement else "raw"
    return model


def has_bytecode(model: Spec) -> bool:
    configs = (spec["config"] for spec in specs_in(model) if isinstance(spec["config"], dict))
    return any(
        key.endswith("_type") and value == "lambda" for config in configs for key, value in config.items()
    )


def _replacement(
    config: dict[str, Any], key: str, old: OldModel, supplied: Supplied, notes: list[str]
) -> list[Any] | None:
    layer, saved = config["name"], config[key]
    is_main = key in ("function", "mode")
    name = re.sub(r"\W", "_", layer) + ("" if is_main else f"_{key}")
    problem = "was saved by its name"
    if config[f"{key}_type"] == "function":
        name = saved
    elif not callable(supplied.members.get(name)):
        try:
            formula = recovery.recover(saved, supplied.members, not old.had_behaviour_of_tensorflow_1)
        except UnreadableError as error:
            problem = str(error)
            name = _own_name(saved, supplied) or name
            if (
                isinstance(error, MissingValuesError)
                and name not in supplied.members
                and key != "output_shape"
            ):
                problem += f". Define {' and '.join(error.names)} instead, if that is plain data"
        else:
            if key != "output_shape":
                shown = formula.replace("\n", "\n    ")
                with_arguments = (
                    f"  with {config['arguments']}" if is_main and config.get("arguments") else ""
                )
                notes.append(f"Recovered {layer}{'' if is_main else f' ({key})'}: {shown}{with_arguments}")
            return [FORMULA, formula, None]
    # TensorFlow can nearly always work the shape out.
    if key == "output_shape":
        return None
    supplied.get(name, f"the {key} of the Lambda layer {layer!r}, which {problem}")
    return [SUPPLIED, name, None]


def _own_name(saved: Any, supplied: Supplied) -> str | None:
    """The name of the function's `def`, if the user has supplied that."""
    try:
        name = recovery.name_of(saved)
    except UnreadableError:
        return None  # the caller reports that it cannot be read
    return name if callable(supplied.members.get(name)) else None


def lambda_arguments(config: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `kept.Lambda`, for a layer whose functions are formulas."""
    shape, mask = config.get("output_shape"), config.get("mask")
    if config.get("output_shape_type") == "lambda":
        shape = config["output_shape"][1]
    elif shape is not None:
        is_flat = all(size is None or isinstance(size, int) for size in shape)
        shape = f"lambda shape: {(None, *shape)}" if is_flat else None
    if mask and mask[0] != FORMULA:
        raise UnreadableError("has a mask function that cannot be recovered: supply its function too")
    return {
        "function": config["function"][1],
        "arguments": _plain_arguments(config),
        "output_shape": shape,
        "mask": mask and mask[1],
        **({"autocast": config["autocast"]} if "autocast" in config else {}),
    }


def _plain_arguments(config: dict[str, Any]) -> dict[str, Any]:
    # The old layer left the last call's `mask` and `training` among them.
    given = {name: value for name, value in (config.get("arguments") or {}).items() if name != "mask"}
    return {
        name: value["value"] if isinstance(value, dict) and value.get("type") == "ndarray" else value
        for name, value in given.items()
    }


def supplied_lambda_arguments(config: dict[str, Any], supplied: Supplied) -> dict[str, Any]:
    """The arguments of Keras's `Lambda`, for a layer whose function the user supplies."""
    mask = config.get("mask")
    if mask and mask[0] != SUPPLIED:
        raise UnreadableError(f"needs its mask function supplied too, as {config['name']}_mask")
    return {
        "function": supplied.used[config["function"][1]],
        "arguments": _plain_arguments(config),
        "mask": mask and supplied.used[mask[1]],
    }


def formula_of_op(config: dict[str, Any]) -> str:
    """tf.keras 1.15 made a `TensorFlowOpLayer` of each op that a script applied between layers."""
    node = json_format.ParseDict(config["node_def"], tf.compat.v1.NodeDef())
    Formula(f"lambda x: tf.raw_ops.{node.op}")
    definition = tf.Graph().op_def_for_type(node.op)
    parameters = list(inspect.signature(getattr(tf.raw_ops, node.op)).parameters)
    constants = {int(place): value for place, value in (config.get("constants") or {}).items()}
    count = sum(node.attr[each.number_attr].i if each.number_attr else 1 for each in definition.input_arg)
    tensors = iter(["x"] if count - len(constants) == 1 else [f"x[{place}]" for place in range(count)])
    places, arguments = iter(range(count)), []
    for parameter, each in zip(parameters, definition.input_arg, strict=False):
        dtype = tf.as_dtype(each.type or node.attr[each.type_attr].type).name
        values = [
            f"tf.constant({_spelt(constants[place])}, {dtype!r})" if place in constants else next(tensors)
            for place in (
                next(places) for _ in range(node.attr[each.number_attr].i if each.number_attr else 1)
            )
        ]
        arguments.append(f"{parameter}=" + (f"[{', '.join(values)}]" if each.number_attr else values[0]))
    for name in parameters[len(definition.input_arg) :]:
        saved = "squeeze_dims" if (node.op, name) == ("Squeeze", "axis") else name
        if saved in node.attr:
            arguments.append(f"{name}={_spelt(_attribute_value(node.attr[saved]))}")
    return f"lambda x: tf.raw_ops.{node.op}({', '.join(arguments)})"


def _spelt(value: Any) -> str:
    return ast.unparse(literal(np.asarray(value["value"]).tolist() if isinstance(value, dict) else value))


def _attribute_value(attribute: Any) -> Any:
    kind = attribute.WhichOneof("value")
    if kind == "list":
        return [*attribute.list.i, *attribute.list.f]
    return tf.as_dtype(attribute.type).name if kind == "type" else getattr(attribute, kind)
