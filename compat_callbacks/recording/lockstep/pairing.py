"""Finds A's partner for each of B's weights: by shape and role, in the order in which they are given."""

from __future__ import annotations

from typing import Callable, Mapping, Sequence

from ..chance.origins import is_drawn
from ..events import WeightMet


def layer_of(name: str) -> str:
    return name.rpartition("/")[0] or name


def pair(
    in_a: Sequence[WeightMet], in_b: Sequence[WeightMet], layer_names: Mapping[str, str]
) -> dict[int, int]:
    """A's number for each of B's numbers."""

    def is_mapped(a: WeightMet, b: WeightMet) -> bool:
        names = (layer_names.get(part) for part in a.name.split("/"))
        return a.role == b.role and any(name in b.name.split("/") for name in names)

    rules: list[Callable[[WeightMet, WeightMet], bool]] = [
        is_mapped,
        lambda a, b: a.role == b.role != "",
        lambda a, b: not (a.role and b.role) and _starts_alike(a, b),
        lambda a, b: not a.role.startswith("moving_") and not b.role.startswith("moving_"),
    ]
    free: dict[tuple[int, ...], list[WeightMet]] = {}
    for weight in in_a:
        free.setdefault(_extents(weight), []).append(weight)
    partners: dict[int, int] = {}
    for rule in rules:
        for b in (weight for weight in in_b if weight.number not in partners):
            candidates = free.get(_extents(b), [])
            index = next((index for index, a in enumerate(candidates) if rule(a, b)), None)
            if index is not None:
                partners[b.number] = candidates.pop(index).number
    return partners


def _extents(weight: WeightMet) -> tuple[int, ...]:
    return tuple(extent for extent in weight.shape if extent != 1)


def _starts_alike(a: WeightMet, b: WeightMet) -> bool:
    """Tells a bare variable that serves as a scale from one that serves as an offset."""
    if a.origin["kind"] == b.origin["kind"] == "constant":
        return bool(a.origin == b.origin and a.is_trained == b.is_trained)
    return is_drawn(a.origin) == is_drawn(b.origin)
