"""The form in which each kind of comparison hands back its points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..evidence import Evidence
from ..matching.alignment import Alignment


class NotComparableError(Exception):
    """The message is the reason."""


@dataclass(frozen=True)
class Measure:
    """The quantity in which two histograms, images or tensors are furthest apart."""

    quantity: str
    a: float
    b: float
    relative_difference: float
    differs: bool


@dataclass
class Outcome:
    """`alignment` holds the compared points only. `epochs` places them in time, for finding the first."""

    alignment: Alignment
    evidence: Evidence
    steps_a: np.ndarray
    steps_b: np.ndarray
    epochs: np.ndarray
    quantities: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)


def relative_difference(a: Any, b: Any) -> np.ndarray:
    """The difference over the larger magnitude; infinite if only one of the two is a finite number."""
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    with np.errstate(all="ignore"):
        ratio = abs(a - b) / np.maximum(abs(a), abs(b))
    return np.where(same(a, b), 0.0, np.where(np.isnan(ratio), np.inf, ratio))


def same(a: Any, b: Any) -> np.ndarray:
    return (a == b) | (np.isnan(a) & np.isnan(b))


def differ(a: Any, b: Any, allowance: Any) -> np.ndarray:
    with np.errstate(all="ignore"):
        return ~(same(a, b) | (np.isfinite(a) & np.isfinite(b) & (abs(a - b) <= allowance)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
