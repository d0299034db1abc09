"""Compares a log of each batch's own value with a log of the epoch's running mean."""

import math
from dataclasses import dataclass

import numpy as np

from ..matching.alignment import last_written

# Recovering batch k from two float32 means multiplies their rounding by k.
_ROUNDING = 4 * float(np.finfo(np.float32).eps)
_MOST_BATCH_SIZES = 4096
_FITS_EPOCH_MEAN = 1e-5


@dataclass(frozen=True)
class Curve:
    batches: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, batches: np.ndarray, values: np.ndarray) -> "Curve":
        last = last_written(batches)
        return cls(batches[last], values[last])

    def at(self, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values at these batches, and which of them were logged."""
        index = np.searchsorted(self.batches, batches).clip(max=len(self.batches) - 1)
        return self.values[index], self.batches[index] == batches


@dataclass(frozen=True)
class Converted:
    """The two sides' values in one meaning. Only the `usable` points could be converted."""

    own: np.ndarray
    running: np.ndarray
    usable: np.ndarray
    slack: np.ndarray
    note: str


def convert(own: Curve, running: Curve, batches: np.ndarray, per_epoch: int, last_size: float) -> Converted:
    """`last_size` is the size of an epoch's last batch over that of the others, or NaN if unknown."""
    earlier = batches % per_epoch
    size = np.where((earlier == per_epoch - 1) & (earlier > 0), last_size, 1.0)
    (value, _), (mean, _) = own.at(batches), running.at(batches)
    previous_mean, has_previous = running.at(batches - 1)
    previous_mean = np.where(earlier > 0, previous_mean, 0.0)
    sum_before, has_all = _sums_before(own, batches, per_epoch)
    with np.errstate(all="ignore"):
        recovered = Converted(
            value,
            ((earlier + size) * mean - earlier * previous_mean) / size,
            (has_previous | (earlier == 0)) & np.isfinite(previous_mean + size),
            _ROUNDING * earlier * np.maximum(abs(mean), abs(previous_mean)) / size,
            "compared as own values",
        )
        averaged = Converted(
            (sum_before + size * value) / (earlier + size),
            mean,
            has_all & np.isfinite(size),
            np.zeros(len(batches)),
            "compared as running means",
        )
    # A mean hides one wrong batch, so recovering is the better test where both are possible.
    return averaged if averaged.usable.sum() > recovered.usable.sum() else recovered


def last_batch_size(
    own: Curve, epoch_means: np.ndarray, samples: int | None, per_epoch: int
) -> tuple[float, bool]:
    """The `last_size` for `convert`, and whether whole epochs were logged that no one batch size explains."""
    if samples is None or per_epoch < 2 or samples < per_epoch:
        return math.nan, False
    smallest = math.ceil(samples / per_epoch)
    sizes = np.arange(smallest, min(math.ceil(samples / (per_epoch - 1)), smallest + _MOST_BATCH_SIZES))
    candidates = (samples - (per_epoch - 1) * sizes) / sizes
    last_batches = np.arange(1, len(epoch_means) + 1) * per_epoch - 1
    sum_before, has_all = _sums_before(own, last_batches, per_epoch)
    whole = np.flatnonzero(has_all & np.isfinite(sum_before + epoch_means))[:100]
    unexplained = bool(whole.size)
    if whole.size and candidates.size:
        totals = sum_before[whole] + np.outer(candidates, own.at(last_batches[whole])[0])
        means = totals / (per_epoch - 1 + candidates[:, None])
        with np.errstate(all="ignore"):
            errors = np.nan_to_num(abs(means / epoch_means[whole] - 1), nan=np.inf)
        fitting = (errors < _FITS_EPOCH_MEAN).sum(axis=1)
        if fitting.any():
            candidates, unexplained = candidates[fitting == fitting.max()], False
    # A dataset counts each batch as one sample, which says nothing of the last one's size.
    is_known = len(candidates) == 1 and (samples > per_epoch or (whole.size and not unexplained))
    return float(candidates[0]) if is_known else math.nan, unexplained


def _sums_before(own: Curve, batches: np.ndarray, per_epoch: int) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the epoch's earlier values, and whether they and the batch itself were all logged."""
    epoch_starts = np.flatnonzero(np.diff(own.batches // per_epoch)) + 1
    with np.errstate(invalid="ignore"):
        sums = [np.cumsum(np.append(0.0, epoch[:-1])) for epoch in np.split(own.values, epoch_starts)]
    sum_before, is_logged = Curve(own.batches, np.concatenate(sums)).at(batches)
    earlier = batches % per_epoch
    logged_earlier = np.searchsorted(own.batches, batches) - np.searchsorted(own.batches, batches - earlier)
    return sum_before, is_logged & (logged_earlier == earlier)
