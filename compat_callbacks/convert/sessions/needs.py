"""What each weight of a Keras model needs of a checkpoint."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import BadInputError
from ...internals.private import is_keras
from ...internals.shapes import Layer, Model, Variable

Shapes = Mapping[str, tuple[int, ...]]
# Where Keras's gates lie among an old cell's: i, f, c, o in i, c, f, o; and z, r, h in r, z, h.
_GATE_ORDER = {"LSTMCell": (0, 2, 1, 3), "GRUCell": (1, 0, 2), "SimpleRNNCell": (0,)}


@dataclass(frozen=True)
class Need:
    """A weight, and the roles of the old variables that it is made of."""

    # `layer/weight`, by which the user knows it.
    label: str
    variable: Variable
    roles: tuple[str, ...]
    conversion: Callable[[np.ndarray], np.ndarray] = np.asarray
    forget_gate: slice | None = None


@dataclass(frozen=True, eq=False)
class Group:
    """A layer or a cell, whose variables had one scope."""

    layer: str
    needs: list[Need]
    shapes: Shapes  # by role
    direction: str | None = None


def groups_of(model: Model, old: Shapes) -> list[Group]:
    if not model.weights:
        raise BadInputError("The model has no weights yet. Give it an `Input`, or call it once.")
    # Layers of tf.keras in a Session script kept their own layout.
    has_keras_cells = any(name.endswith("recurrent_kernel") for name in old)
    groups, seen = [], set()
    for group in _groups(model, model.name, None, has_keras_cells):
        if group.needs and id(group.needs[0].variable) not in seen:
            seen.add(id(group.needs[0].variable))
            groups.append(group)
    return groups


def _groups(layer: Layer, name: str, direction: str | None, has_keras_cells: bool) -> Iterator[Group]:
    inner: list[tuple[Layer, str, str | None]] = []
    if is_keras(layer, "Model"):
        inner = [(each, each.name, None) for each in layer.layers]
    elif is_keras(layer, "Bidirectional"):
        inner = [(layer.forward_layer, name, "fw"), (layer.backward_layer, name, "bw")]
    elif is_keras(layer, "RNN"):
        inner = [(cell, name, direction) for cell in getattr(layer.cell, "cells", [layer.cell])]
    for each in inner:
        yield from _groups(*each, has_keras_cells)
    taken = {id(variable) for each, _, _ in inner for variable in each.weights}
    of_metrics = {id(variable) for metric in layer.metrics for variable in metric.variables}
    own = [variable for variable in layer.weights if id(variable) not in taken | of_metrics]
    prefix = "/".join(filter(None, (name, direction)))
    kind = next((kind for kind in _GATE_ORDER if is_keras(layer, kind)), None)
    if kind and not has_keras_cells:
        yield _cell(layer, kind, name, prefix, direction)
    else:
        is_depthwise = any(is_keras(layer, f"DepthwiseConv{rank}D") for rank in (1, 2))
        roles = [
            _role(variable).replace("depthwise_", "" if is_depthwise else "depthwise_") for variable in own
        ]
        roles = [role if roles.count(role) == 1 else f"{role}_{place}" for place, role in enumerate(roles)]
        needs = [
            Need(f"{prefix}/{role}", variable, (role,)) for role, variable in zip(roles, own, strict=True)
        ]
        yield Group(name, needs, {need.roles[0]: tuple(need.variable.shape) for need in needs}, direction)


def _role(variable: Variable) -> str:
    return str(variable.name.rpartition("/")[2].partition(":")[0])


def _cell(cell: Layer, kind: str, name: str, prefix: str, direction: str | None) -> Group:
    """The cells of `tf.nn.rnn_cell` have one kernel for the input and the state."""
    wrong = ["use_bias=True"] * (not cell.use_bias) + ["reset_after=False"] * getattr(
        cell, "reset_after", False
    )
    if kind != "SimpleRNNCell" and cell.recurrent_activation.__name__ != "sigmoid":
        wrong.append('recurrent_activation="sigmoid"')
    if wrong:
        raise BadInputError(
            f"The layer {name!r} computes what the old cell did only with {' and '.join(wrong)}."
        )
    features, units = cell.kernel.shape[0], cell.units
    widths = {"gates/": 2 * units, "candidate/": units} if kind == "GRUCell" else {"": cell.kernel.shape[1]}
    kernels, biases = (tuple(f"{part}{role}" for part in widths) for role in ("kernel", "bias"))
    shapes: dict[str, tuple[int, ...]] = {}
    for part, width in widths.items():
        shapes.update({f"{part}kernel": (features + units, width), f"{part}bias": (width,)})
    rows = functools.partial(functools.partial, _reordered, _GATE_ORDER[kind])
    forget_gate = slice(units, 2 * units) if kind == "LSTMCell" else None
    needs = [
        Need(f"{prefix}/kernel", cell.kernel, kernels, rows(slice(features))),
        Need(f"{prefix}/recurrent_kernel", cell.recurrent_kernel, kernels, rows(slice(features, None))),
        Need(f"{prefix}/bias", cell.bias, biases, rows(slice(None)), forget_gate),
    ]
    return Group(name, needs, shapes, direction)


def _reordered(order: tuple[int, ...], rows: slice, joined: np.ndarray) -> np.ndarray:
    gates = np.split(joined[rows], len(order), axis=-1)
    return np.concatenate([gates[place] for place in order], axis=-1)
