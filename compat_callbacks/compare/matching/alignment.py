"""Lines up two series' points on the axis that they share."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Alignment:
    """`a[i]` and `b[i]` index the points at `steps[i]`."""

    steps: np.ndarray
    a: np.ndarray
    b: np.ndarray
    only_a: int
    only_b: int
    superseded: int = 0


def align(a: np.ndarray, b: np.ndarray) -> Alignment:
    """A step written again, as after a restart, counts once, unless both sides repeat alike."""
    if np.array_equal(a, b):
        every = np.arange(len(a))
        return Alignment(a, every, every, 0, 0)
    last_a, last_b = last_written(a), last_written(b)
    steps, in_a, in_b = np.intersect1d(a[last_a], b[last_b], assume_unique=True, return_indices=True)
    superseded = len(a) - len(last_a) + len(b) - len(last_b)
    only_a, only_b = len(last_a) - len(steps), len(last_b) - len(steps)
    return Alignment(steps, last_a[in_a], last_b[in_b], only_a, only_b, superseded)


def last_written(steps: np.ndarray) -> np.ndarray:
    """The index of each step's last point, in the order of the steps."""
    return len(steps) - 1 - np.unique(steps[::-1], return_index=True)[1]
