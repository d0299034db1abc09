"""Loads a `Saver` checkpoint into a Keras model that was written to replace its graph."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import tensorflow as tf

from ...errors import BadInputError
from ...internals.shapes import Model
from ..kinds import checkpoint_prefix
from ..request import first_line
from .graphs import node_name, read_graph
from .matching import match
from .needs import groups_of

_COUNTERS = re.compile(r"(.*/)?(global_step|beta[12]_power|learning_rate)(_\d+)?")
_SLOTS = re.compile(
    r"/(Adam|Adamax|Adagrad|Adadelta|Momentum|RMSProp|Ftrl|ProximalAdagrad|ExponentialMovingAverage|biased|local_step)"
    r"(_\d+)?$"
)
# The scope under which cuDNN's layers and their cell for other devices saved their variables.
_CUDNN_CELL = "cudnn_compatible_lstm_cell"


def load_checkpoint(
    model: Model,
    path: "str | os.PathLike[str]",
    mapping: Mapping[str, str] | None = None,
    forget_bias: float | None = None,
    ignore: Collection[str] = (),
) -> dict[str, str]:
    """Loads the variables of a `tf.train.Saver` checkpoint into a Keras model, all of them or none.

    Layers and variables are matched by their shapes, scopes and names. Nothing is guessed: what could go
    either way must be in `mapping`. The cells of `tf.nn.rnn_cell` are split, and their gates reordered. A
    checkpoint does not say which activations, strides or epsilons were used, so compare a few predictions.

    Args:
        model: A built model of Keras 3 or tf-keras.
        path: The checkpoint's prefix, as given to `Saver.restore`, or one of its files.
        mapping: From a layer's name to its old scope, or from `layer/weight` to an old variable's name.
        forget_bias: That of the old LSTM cells. By default it is read from the .meta file, and is 0 for
            cuDNN's cells. Without that file, give it: it was 1.0 unless the old script set another.
        ignore: Old variables or scopes that the model has no use for. Optimizers' are left out anyway.

    Returns:
        The old variable's name for each `layer/weight`.

    Raises:
        BadInputError: If anything on either side is unmatched or ambiguous, a forget bias is unknown, or a
            layer cannot compute what the old cell did.

    Example:

    ```python
    load_checkpoint(model, "runs/model.ckpt-5000", mapping={"hidden": "fc1", "head/kernel": "W_out"})
    ```
    """
    prefix = checkpoint_prefix(Path(path)) or Path(path)
    try:
        reader = tf.train.load_checkpoint(str(prefix))
        shapes = _model_variables(reader.get_variable_to_shape_map(), ignore)
        groups = groups_of(model, shapes)
        matched = match(groups, shapes, mapping or {})
        values, sources = {}, {}
        for group in groups:
            for need in group.needs:
                names = [matched[group, role] for role in need.roles]
                parts = [reader.get_tensor(name) for name in names]
                value = need.conversion(parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1))
                if need.forget_gate:
                    value[need.forget_gate] += (
                        _forget_bias(prefix, names[0]) if forget_bias is None else forget_bias
                    )
                values[id(need.variable)], sources[need.label] = value, " + ".join(names)
    except BadInputError:
        raise
    except (tf.errors.OpError, ValueError, RuntimeError, IndexError) as error:
        raise BadInputError(f"{path} is not a whole checkpoint ({first_line(error)}).") from error
    # Through the model, which works in graph mode too.
    current = zip(model.weights, model.get_weights(), strict=True)
    model.set_weights([values.get(id(variable), value) for variable, value in current])
    return sources


def _model_variables(shapes: Mapping[str, list[int]], ignore: Collection[str]) -> dict[str, tuple[int, ...]]:
    ignored = [ignore] if isinstance(ignore, str) else ignore

    def is_other(name: str) -> bool:
        owner = _SLOTS.sub("", name)
        is_slot = owner != name and any(owner == other or owner.endswith(f"/{other}") for other in shapes)
        return (
            is_slot
            or bool(_COUNTERS.fullmatch(name))
            or any(f"{name}/".startswith(f"{each}/") for each in ignored)
        )

    return {name: tuple(shape) for name, shape in sorted(shapes.items()) if not is_other(name)}


def _forget_bias(prefix: Path, bias: str) -> float:
    """A cell added it at each step, and kept it out of its variables."""
    if _CUDNN_CELL in bias.split("/"):
        return 0.0
    if not Path(f"{prefix}.meta").is_file():
        raise BadInputError(
            f"Only {prefix}.meta, which is missing, shows the forget bias of {bias}. Give `forget_bias`: it "
            "was 1.0, unless the old script gave its cells another."
        )
    nodes = read_graph(prefix).nodes
    found = set()
    for node in nodes.values():
        if node.op in ("Add", "AddV2") and node.input[0].endswith(":2"):
            split, constant = (nodes[node_name(name)] for name in node.input[:2])
            if split.op == "Split" and constant.op == "Const":
                source = nodes[node_name(split.input[1])].input[-1:]
                while source and node_name(source[0]) != bias:
                    source = nodes[node_name(source[0])].input[:1]
                found |= (
                    {float(np.ravel(tf.make_ndarray(constant.attr["value"].tensor))[0])} if source else set()
                )
        elif "forget_bias" in node.attr:
            found.add(node.attr["forget_bias"].f)
    if len(found) != 1:
        raise BadInputError(f"{prefix}.meta does not show the forget bias of {bias}. Give `forget_bias`.")
    return found.pop()
