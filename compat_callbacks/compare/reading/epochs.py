"""Finds a run's epochs, whether its steps count epochs or samples."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from ...summaries.dialects import STANDALONE, V1, V2
from .meaning import Role
from .runs import Entry, Run

_NONE = np.empty(0, np.int64)


@dataclass(frozen=True)
class Epochs:
    """`positions` says where in the log each epoch's scalars were written, and `numbers` whose they are."""

    positions: np.ndarray
    numbers: np.ndarray
    # Where steps count samples: the sorted steps at which epochs end, and those epochs' numbers.
    sample_ends: np.ndarray
    numbers_at_ends: np.ndarray

    def of_steps(self, steps: np.ndarray) -> np.ndarray:
        if not self.sample_ends.size:
            return steps
        return self.numbers_at_ends[
            np.searchsorted(self.sample_ends, steps).clip(max=len(self.sample_ends) - 1)
        ]

    def under_way_at(self, positions: np.ndarray) -> np.ndarray:
        """The epoch whose scalars are the next to be written."""
        after_last = self.numbers[-1] + 1 if self.numbers.size else 0
        return np.append(self.numbers, after_last)[np.searchsorted(self.positions, positions)]

    @property
    def samples_per_epoch(self) -> int | None:
        sizes = np.unique(np.diff(self.sample_ends, prepend=0))
        return int(sizes[0]) if len(sizes) == 1 else None


def find_epochs(a: Run, b: Run) -> tuple[Epochs, Epochs]:
    """Also parts the scalars of a Keras 2.2.4 run, where batches and epochs share a tag."""
    all_ends = _sample_ends(a, b), _sample_ends(b, a)
    for run, ends in zip((a, b), all_ends, strict=True):
        if ends.size and _is_plain(run):
            loss_steps = _steps(run)
            run.entries = [part for entry in run.entries for part in _parted(entry, ends, loss_steps)]
    numbered_a, numbered_b = (
        _NONE if ends.size else _steps(run) for run, ends in zip((a, b), all_ends, strict=True)
    )
    return _epochs(a, all_ends[0], numbered_b), _epochs(b, all_ends[1], numbered_a)


def _epochs(run: Run, ends: np.ndarray, epochs_of_other: np.ndarray) -> Epochs:
    numbers = np.arange(len(ends))
    if len(ends) == len(epochs_of_other):
        # Samples say nothing of `initial_epoch`, nor of a second `fit` that counts epochs anew.
        numbers = epochs_of_other
    elif ends.size and not (ends % (size := np.diff(ends, prepend=0).min())).any():
        numbers = ends // size - 1
    epochs = Epochs(_NONE, _NONE, ends, numbers)
    marker = _marker(run)
    if marker is None:
        return epochs
    return Epochs(marker.series.positions, epochs.of_steps(marker.series.steps), ends, numbers)


def _marker(run: Run, validation: bool = False) -> Entry | None:
    """The scalar that every epoch writes."""
    scalars = [e for e in run.entries if e.meaning.kind == "scalar" and e.meaning.validation == validation]
    losses = [entry for entry in scalars if entry.meaning.path == ("loss",)]
    candidates = [entry for entry in losses + scalars if entry.meaning.role == "epoch"]
    return next(iter(candidates + [entry for entry in losses if entry.meaning.role == "plain"]), None)


def _steps(run: Run, validation: bool = False) -> np.ndarray:
    marker = _marker(run, validation)
    return marker.series.steps if marker else _NONE


def _is_plain(run: Run) -> bool:
    marker = _marker(run)
    return marker is not None and marker.dialect is STANDALONE


def _has_batches(run: Run) -> bool:
    return any(entry.meaning.role == "batch" and entry.dialect is V1 for entry in run.entries)


def _sample_ends(run: Run, other: Run) -> np.ndarray:
    """The steps at which the run's epochs end if they count samples, and otherwise nothing."""
    marker = _marker(run)
    if marker is None or marker.dialect is V2 or marker.series.steps.min() <= 0:
        return _NONE
    steps, other_steps = np.unique(marker.series.steps), np.unique(_steps(other))
    if _has_batches(run):
        return steps
    if np.diff(steps, prepend=0).min() == 1 and not _has_batches(other):
        return _NONE
    # A loop that logs every tenth step has gaps as well, but then the other log has those steps too.
    shared = np.isin(steps, other_steps).sum()
    other_has_gaps = len(other_steps) > 1 and np.diff(other_steps).min() > 1
    shares_steps = shared > (0 if other_has_gaps else min(len(steps), len(other_steps)) / 2)
    other_marker = _marker(other)
    if marker.dialect is V1:
        return steps if _has_batches(other) or _is_plain(other) or not shares_steps else _NONE
    if other_marker is None:
        return _NONE
    if other_marker.dialect is V1 and other_steps[0] > 1 and shares_steps:
        return _standalone_ends(run, steps, other_steps)
    if shares_steps:
        return _NONE
    ends = _standalone_ends(run, steps, other_steps)
    if _is_plain(other) and not np.array_equal(other_steps, np.arange(len(ends))):
        return _NONE
    return ends


def _standalone_ends(run: Run, steps: np.ndarray, other_steps: np.ndarray) -> np.ndarray:
    validated = np.unique(_steps(run, validation=True))
    if validated.size and np.isin(validated, steps).all():
        return validated
    # Without validation, an epoch shows only where its last batch was logged too, at the same step.
    written = _steps(run)
    doubled = written[1:][np.diff(written) == 0]
    sizes = [other_steps[0], steps[-1] // len(other_steps), np.gcd.reduce(doubled), steps[0]]
    for size in sizes:
        if size > 1 and 0 < steps[-1] // size <= len(steps) and not (doubled % size).any():
            ends = np.arange(size, steps[-1] + 1, size)
            if np.isin(ends, steps).all() and (size != sizes[1] or ends[-1] == steps[-1]):
                return ends
    return _NONE


def _parted(entry: Entry, ends: np.ndarray, loss_steps: np.ndarray) -> list[Entry]:
    steps = entry.series.steps
    if (
        entry.meaning.kind != "scalar"
        or entry.meaning.role != "plain"
        or not np.isin(steps, loss_steps).all()
    ):
        return [entry]
    is_epoch = np.isin(steps, ends) & np.append(np.diff(steps) != 0, True)
    parts: dict[Role, np.ndarray] = {"epoch": is_epoch, "batch": ~is_epoch}
    return [
        Entry(entry.series.only(points), dataclasses.replace(entry.meaning, role=role), entry.dialect)
        for role, points in parts.items()
        if points.any()
    ]
