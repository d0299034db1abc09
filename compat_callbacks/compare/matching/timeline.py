"""Puts the steps of two runs on one axis: epochs, batches from 0, or the steps as written."""

from functools import cached_property

import numpy as np

from ...summaries.dialects import STANDALONE, V1
from ..reading.batches import BatchRange, batches_per_epoch
from ..reading.epochs import Epochs, find_epochs
from ..reading.meaning import LAYER_ROLES
from ..reading.runs import Entry, Run


class Side:
    def __init__(self, run: Run, epochs: Epochs) -> None:
        self.run, self.epochs = run, epochs

    def steps(self, entry: Entry) -> np.ndarray:
        """The epoch of each point where the dialect lets us know it, and otherwise its own step."""
        if entry.meaning.role == "epoch":
            return self.epochs.of_steps(entry.series.steps)
        if self.counts_validation_batches(entry):
            return self.epochs.under_way_at(entry.series.positions)
        return entry.series.steps

    def visits(self, entry: Entry) -> list[np.ndarray]:
        """The indices of the points, grouped by pass over the validation data."""
        series = entry.series
        epochs_ended = np.searchsorted(self.epochs.positions, series.positions)
        changes = np.diff(self.steps(entry)) | np.diff(series.files) | np.diff(epochs_ended)
        visits = np.split(np.arange(len(series.steps)), np.flatnonzero(changes) + 1)
        if self.counts_validation_batches(entry):
            # A run that died during validation left part of a pass, in a file with no scalars after it.
            marked = np.append(self._epoch_files, -1)[epochs_ended] == series.files
            if not marked.any():  # A replaced writer keeps them in a file of their own.
                marked = epochs_ended < len(self.epochs.positions)
            return [visit for visit in visits if marked[visit[0]]]
        return visits if series.steps.size else []

    def counts_validation_batches(self, entry: Entry) -> bool:
        # The v1 callback also writes the user's own summary ops, in one event with its histograms.
        if entry.dialect is not V1 or entry.meaning.kind == "projector" or not self._histogram_events.size:
            return False
        return entry.meaning.role in LAYER_ROLES or bool(
            np.isin(entry.series.positions, self._histogram_events).all()
        )

    def is_plain_metric(self, entry: Entry) -> bool:
        """Whether Keras 2.2.4 wrote this at the end of each epoch. Its tags look like a loop's own."""
        return entry.meaning.kind == "scalar" and np.array_equal(entry.series.steps, self._plain_epochs)

    @cached_property
    def _plain_epochs(self) -> np.ndarray:
        """The steps of `loss`, if they have no gaps and `val_loss` has the same."""
        steps = {e.series.tag: e.series.steps for e in self.run.entries if e.dialect is STANDALONE}
        none = np.empty(0, np.int64)
        loss, validated = steps.get("loss", none), steps.get("val_loss", none)
        return loss if np.array_equal(loss, validated) and (np.diff(loss) <= 1).all() else none

    @cached_property
    def _epoch_files(self) -> np.ndarray:
        return next(e.series.files for e in self.run.entries if e.series.positions is self.epochs.positions)

    @cached_property
    def _histogram_events(self) -> np.ndarray:
        """The positions of the v1 callback's histograms, which come before their epoch's scalars."""
        found = [
            entry.series
            for entry in self.run.entries
            if entry.dialect is V1 and entry.meaning.kind == "histogram" and entry.meaning.role in LAYER_ROLES
        ]
        if not found or not self.epochs.numbers.size:
            return np.empty(0, np.int64)
        last_ended = np.append(-1, self.epochs.numbers)[
            np.searchsorted(self.epochs.positions, found[0].positions)
        ]
        if np.array_equal(last_ended, found[0].steps):  # Written by hand after the scalars, by epoch.
            return np.empty(0, np.int64)
        return np.unique(np.concatenate([series.positions for series in found]))


class Timeline:
    def __init__(self, a: Run, b: Run) -> None:
        epochs_a, epochs_b = find_epochs(a, b)
        self.a, self.b = Side(a, epochs_a), Side(b, epochs_b)

    @cached_property
    def batches_per_epoch(self) -> BatchRange | None:
        return batches_per_epoch([(side.run, side.epochs) for side in (self.a, self.b)])

    def unit(self, a: Entry, b: Entry) -> str:
        by_epoch = any(
            entry.meaning.role in ("epoch", *LAYER_ROLES) and side.epochs.numbers.size
            for side, entry in ((self.a, a), (self.b, b))
        )
        by_epoch = by_epoch or self.a.counts_validation_batches(a)
        return "epoch" if by_epoch or self.a.is_plain_metric(a) or self.b.is_plain_metric(b) else "step"

    def epochs_of(self, a: Entry, points: np.ndarray, unit: str, steps: np.ndarray) -> np.ndarray:
        """When these points of A's series were reached, on one scale for all of the run's series."""
        if unit == "epoch" or not self.a.epochs.numbers.size:
            return steps
        if a.meaning.role == "evaluation":  # In the validation run's own file, one for each epoch.
            return np.resize(self.a.epochs.numbers, len(a.series.steps))[points]
        return self.a.epochs.under_way_at(a.series.positions[points]) if unit == "batch" else steps
