"""Works out how a run's batches fall into epochs. No log says so, but the order of its events does."""

import math
from dataclasses import dataclass

import numpy as np

from ...summaries.dialects import STANDALONE, Dialect
from .epochs import Epochs
from .runs import Entry, Run

_UNBOUNDED = 2**62
_POINTS_BEYOND_COINCIDENCE = 4


@dataclass(frozen=True)
class BatchRange:
    """The fewest and most batches that an epoch can have had."""

    fewest: int
    most: int

    @property
    def exact(self) -> int | None:
        return self.fewest if self.fewest == self.most else None


def batches_from_zero(steps: np.ndarray, dialect: Dialect) -> np.ndarray:
    return steps - 1 if dialect.batch_step == "batch from 1" else steps


def batches_per_epoch(sides: list[tuple[Run, Epochs]]) -> BatchRange | None:
    """None if the logs fit no fixed number, as after a restart."""
    first_epoch = min((epochs.numbers[0] for _, epochs in sides if epochs.numbers.size), default=0)
    # The second try is for a second `fit`, which counts its epochs anew and its batches on.
    for recount in (False, True):
        fewest, most = 1, _UNBOUNDED
        for run, epochs in sides:
            numbers = np.arange(len(epochs.numbers)) if recount else epochs.numbers - first_epoch
            for entry in run.entries:
                if entry.meaning.role == "batch" and not entry.meaning.validation:
                    found = _bounds(entry, epochs.positions, numbers)
                    fewest, most = max(fewest, found.fewest), min(most, found.most)
        if fewest <= most:
            entries = (entry for run, _ in sides for entry in run.entries)
            validated_at = (entry.series.steps[0] for entry in entries if entry.meaning.role == "evaluation")
            exact = next((int(step) for step in validated_at if fewest <= step <= most), None)
            return BatchRange(exact or fewest, exact or most)
    return None


def _bounds(entry: Entry, epoch_positions: np.ndarray, epoch_numbers: np.ndarray) -> BatchRange:
    if entry.dialect is STANDALONE:
        return BatchRange(1, _UNBOUNDED)
    batches = batches_from_zero(entry.series.steps, entry.dialect)
    if not epoch_numbers.size:
        return BatchRange(int(batches.max()) + 1, _UNBOUNDED)
    following = np.searchsorted(epoch_positions, entry.series.positions)
    before, after = following < len(epoch_numbers), following > 0
    ended_by = (epoch_numbers[following[before]] + 1).clip(min=1)
    finished = (epoch_numbers[following[after] - 1] + 1).clip(min=1)
    fewest = int((batches[before] // ended_by + 1).max(initial=1))
    most = int((batches[after] // finished).min(initial=_UNBOUNDED))
    logs_every_batch = before.any() and np.array_equal(batches, np.arange(len(batches)))
    return BatchRange(fewest, min(most, fewest) if logs_every_batch else most)


def samples_as_batches(
    steps: np.ndarray, epochs: Epochs, per_epoch: BatchRange | None, batches_of_other: np.ndarray
) -> tuple[np.ndarray, int] | None:
    """Keras 2.2.4's batch steps as batches, and the batches per epoch, if only one batch size fits."""
    samples = epochs.samples_per_epoch
    if samples is None or per_epoch is None:
        return None
    epoch, earlier = np.divmod(steps - 1, samples)
    whole_batches = int(np.gcd.reduce(earlier[earlier + 1 < samples] + 1)) or samples
    fitting = {}
    for size in _divisors(whole_batches):
        count = math.ceil(samples / size)
        if per_epoch.fewest <= count <= per_epoch.most:
            fitting[count] = epoch * count + earlier // size
    if len(fitting) > 1 and len(steps) >= _POINTS_BEYOND_COINCIDENCE:
        # Both logs most likely come from one `update_freq`, and so hold the same batches.
        fitting = {n: batches for n, batches in fitting.items() if np.array_equal(batches, batches_of_other)}
    return next((batches, count) for count, batches in fitting.items()) if len(fitting) == 1 else None


def _divisors(number: int) -> list[int]:
    small = np.arange(1, min(math.isqrt(number), 1 << 20) + 1)
    small = small[number % small == 0]
    return np.union1d(small, number // small).tolist()
