"""Where each gate of a cell got its first values, since the two layouts share no whole array."""

from __future__ import annotations

from typing import Mapping, Sequence

import numpy as np

from ..chance.origins import SET, Origins, is_drawn
from ..events import Origin
from .layouts import FORGET_GATE, GATES
from .pairing import Source


def starts_of_gates(
    source: Source, old: Sequence[Origin], cell: Mapping[str, np.ndarray], origins: Origins
) -> list[tuple[str, Origin, Origin]]:
    """Each gate's name, and its origin in A and in B. `cell` has B's own first values, by role."""
    starts = []
    for gate, in_b in zip(GATES[source.layout], _in_keras(source, cell, origins)):
        in_a = _part(old[gate.array], source.role, gate.block)
        if source.role == "bias" and gate == FORGET_GATE and in_a["kind"] == "constant":
            in_a = {**in_a, "numbers": [in_a["numbers"][0] + source.forget_bias]}
        starts.append((gate.name, in_a, in_b))
    return starts


def _in_keras(source: Source, cell: Mapping[str, np.ndarray], origins: Origins) -> list[Origin]:
    """A port may draw a whole array, each gate, or an old cell's array that it then cuts up."""
    gates, role = GATES[source.layout], source.role
    every = list(range(len(gates)))
    arrays = [[n for n in every if gates[n].array == array] for array in {gate.array for gate in gates}]
    as_old = [sorted(group, key=lambda n: gates[n].block) for group in arrays]
    drawn_as = {"": cell[role]}
    if role != "bias":
        drawn_as[role] = np.concatenate([cell["kernel"], cell["recurrent_kernel"]])
    found: dict[int, Origin] = {}
    for rows, value in drawn_as.items():
        blocks = np.split(value, len(gates), axis=-1)
        for group in (every, *as_old, *arrays, *([n] for n in every)):
            if not found.keys() & set(group):
                origin = origins.of(np.concatenate([blocks[n] for n in group], axis=-1), role)
                if origin["kind"] != SET:
                    found.update({n: _part(origin, rows, place) for place, n in enumerate(group)})
    return [found.get(n, {"kind": SET, "numbers": []}) for n in every]


def _part(origin: Origin, *place: object) -> Origin:
    """Two parts of one draw are no copies of each other."""
    return {**origin, "draw": [*origin["draw"], *place]} if is_drawn(origin) else origin
