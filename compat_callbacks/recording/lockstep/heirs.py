"""Recognizes a weight that one side has made anew and restored, by its value.

This only chooses what is compared. If the value is not the one that the other side has, the updates differ.
"""

from __future__ import annotations

import itertools
import math
from typing import Callable, Dict, Iterable, Mapping, Sequence

import numpy as np

from ..chance.origins import SET, is_drawn
from ..events import WeightMet
from . import weights as variables
from .pairing import Source
from .weights import Weight

# Gives those of A's weights that it has at this moment, each under its number as text.
Read = Callable[[Iterable[int]], Dict[str, np.ndarray]]
ALIKE = 1e-4
# In multiples of B's last update: what two updates are apart at most, and if they are mere noise.
_NEAR, _WITHIN_REACH = 0.25, 3
_BLOCK = 1 << 18


def heir_in_a(
    weight: Weight, given: np.ndarray, source: Source, choices: Sequence[Sequence[WeightMet]], read: Read
) -> list[int] | None:
    """The numbers that now stand for `source`. `choices` has the candidates for each of its own."""
    (own,) = variables.read([weight])
    moved, rounding = norm(own, given), ALIKE * norm(own)
    best, least = None, _gap(own, source, read)
    for heirs in itertools.product(*choices):
        numbers = [heir.number for heir in heirs]
        gap = _gap(own, source.with_numbers(numbers), read)
        reach = _WITHIN_REACH if any(heir.origin["kind"] == SET for heir in heirs) else _NEAR
        if gap < least and gap <= rounding + reach * moved:
            best, least = numbers, gap
            if gap <= ALIKE * moved:
                break
    return best


def predecessor_in_b(weight: Weight, older: Mapping[Weight, Source], read: Read) -> Weight | None:
    (own,) = variables.read([weight])
    gaps = {old: _gap(own, source, read) for old, source in older.items()}
    old = min(gaps, key=gaps.__getitem__, default=None)
    most = ALIKE * norm(own) if is_drawn(weight.origin) else math.inf
    return old if old and gaps[old] < most else None


def _gap(own: np.ndarray, source: Source, read: Read) -> float:
    state = read(source.numbers)
    arrays = [state[str(number)] for number in source.numbers if str(number) in state]
    return norm(own, source.like(own, arrays)) if len(arrays) == len(source.numbers) else math.inf


def norm(values: np.ndarray, less: np.ndarray | None = None) -> float:
    """In blocks, since a temporary copy of a large weight would count in the peak memory."""
    total, flat = 0.0, values.reshape(-1)
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _BLOCK):
            block = flat[start : start + _BLOCK]
            if less is not None:
                block = block - less.reshape(-1)[start : start + _BLOCK]
            block = block.astype(np.float32) if block.itemsize < 4 else block
            total += float(np.einsum("i,i", block, block))
    return total**0.5
