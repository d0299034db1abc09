"""Lines up two series' points on the axis that they share."""

from dataclasses import dataclass, replace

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
    # How many fits wrote each series, and where the shared points lie: "first", "last" or neither.
    fits: tuple[int, int] = (1, 1)
    shared_part: str = ""

    def only(self, points: np.ndarray | list[int]) -> "Alignment":
        return replace(self, steps=self.steps[points], a=self.a[points], b=self.b[points])


def align(a: np.ndarray, b: np.ndarray) -> Alignment:
    """Fits are paired with fits. A step that one side alone wrote again, as after a restart, counts once."""
    if np.array_equal(a, b):
        every = np.arange(len(a))
        return Alignment(a, every, every, 0, 0)
    keys_a, keys_b, fits = a, b, (1, 1)
    last_a, last_b = last_written(a), last_written(b)
    if a.size and b.size and len(last_a) + len(last_b) < len(a) + len(b):
        keys_a, keys_b, fits = _keys_of_repeated_steps(a, b)
        last_a, last_b = last_written(keys_a), last_written(keys_b)
    keys, in_a, in_b = np.intersect1d(keys_a[last_a], keys_b[last_b], assume_unique=True, return_indices=True)
    superseded = len(a) - len(last_a) + len(b) - len(last_b)
    only_a, only_b = len(last_a) - len(keys), len(last_b) - len(keys)
    shared_part = ""
    if keys.size and in_a[-1] == in_b[-1] == len(keys) - 1:
        shared_part = "first"
    elif keys.size and (in_a[0], in_b[0]) == (only_a, only_b):
        shared_part = "last"
    return Alignment(
        a[last_a[in_a]], last_a[in_a], last_b[in_b], only_a, only_b, superseded, fits, shared_part
    )


def _keys_of_repeated_steps(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    """Keys that sort by fit and then by step, and each side's number of fits."""
    starts_a, starts_b = (np.append(True, steps[1:] <= steps[:-1]) for steps in (a, b))
    if not np.array_equal(a[starts_a], b[starts_b]):
        # A new fit goes back to the very first step, and a restart to a later one.
        starts_a, starts_b = a == a.min(), b == b.min()
    fit_a, fit_b = (np.cumsum(starts).clip(min=1) for starts in (starts_a, starts_b))
    distinct, ranks = np.unique(np.concatenate([a, b]), return_inverse=True)
    # Counted from the end, since a folder often holds earlier attempts too.
    keys = np.concatenate([fit_a - fit_a[-1], fit_b - fit_b[-1]]) * len(distinct) + ranks
    return keys[: len(a)], keys[len(a) :], (int(fit_a[-1]), int(fit_b[-1]))


def last_written(steps: np.ndarray) -> np.ndarray:
    """The index of each step's last point, in the order of the steps."""
    return len(steps) - 1 - np.unique(steps[::-1], return_index=True)[1]
