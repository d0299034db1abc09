"""Compares two scalar series."""

import dataclasses
import math

import numpy as np

from ...summaries.dialects import STANDALONE, V1
from ..evidence import Evidence
from ..matching.alignment import Alignment, align, last_written
from ..matching.timeline import Side, Timeline
from ..reading.batches import batches_from_zero, samples_as_batches
from ..reading.runs import Entry
from ..settings import Settings
from . import running_means
from .outcome import NotComparableError, Outcome, counted, differ, relative_difference

_FLOAT32_ROUNDING = 2.0**-24


def _is_running_mean(entry: Entry) -> bool:
    # v1 logs each batch's own loss, but its other metrics keep a state over the epoch.
    is_stateful = entry.dialect is V1 and entry.meaning.path != ("loss",)
    return entry.dialect.batch_loss_is_running_mean or is_stateful


class ScalarPair:
    def __init__(self, a: Entry, b: Entry, timeline: Timeline, settings: Settings) -> None:
        self.a, self.b, self.timeline, self.settings = a, b, timeline, settings

    def compare(self) -> Outcome:
        a, b, timeline = self.a, self.b, self.timeline
        if a.meaning.role == b.meaning.role == "batch":
            return self._compare_batches()
        alignment = align(timeline.a.steps(a), timeline.b.steps(b))
        return self._outcome(timeline.unit(a, b), alignment, *self._values(alignment))

    def _values(self, alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
        return self.a.series.values[alignment.a], self.b.series.values[alignment.b]

    def _outcome(
        self, unit: str, alignment: Alignment, a: np.ndarray, b: np.ndarray, slack: np.ndarray | float = 0.0
    ) -> Outcome:
        settings, magnitudes = self.settings, np.maximum(abs(a), abs(b))
        if self.a.meaning.is_setting or self.b.meaning.is_setting:
            # A rate is meant exactly, however small. Only a schedule's tail carries the rounding of its peak.
            peak = magnitudes[np.isfinite(magnitudes)].max(initial=0)
            settings = dataclasses.replace(settings, atol=min(settings.atol, _FLOAT32_ROUNDING * peak))
        with np.errstate(invalid="ignore"):
            differs = differ(a, b, settings.allowance(magnitudes) + slack)
        return Outcome(
            alignment,
            Evidence(unit, alignment.steps, a, b, relative_difference(a, b), differs),
            self.a.series.steps[alignment.a],
            self.b.series.steps[alignment.b],
            self.timeline.epochs_of(self.a, alignment.a, unit, alignment.steps),
        )

    def _compare_batches(self) -> Outcome:
        entries, sides = (self.a, self.b), (self.timeline.a, self.timeline.b)
        batches = [batches_from_zero(entry.series.steps, entry.dialect) for entry in entries]
        bounds = self.timeline.batches_per_epoch
        per_epoch = bounds.exact if bounds else None
        for index in (0, 1):
            if entries[index].dialect is STANDALONE and entries[1 - index].dialect is not STANDALONE:
                found = samples_as_batches(batches[index], sides[index].epochs, bounds, batches[1 - index])
                if found is None:
                    raise NotComparableError(
                        "one log counts samples and the other batches, and neither gives the batch size"
                    )
                batches[index], per_epoch = found
        alignment = align(*batches)
        as_written = self._outcome("batch", alignment, *self._values(alignment))
        if _is_running_mean(self.a) == _is_running_mean(self.b) or not as_written.evidence.differs.any():
            return as_written
        own = int(_is_running_mean(self.a))
        own_curve, running_curve = (
            running_means.Curve.of(batches[index], entries[index].series.values) for index in (own, 1 - own)
        )
        last_size, sizes_vary = self._last_batch_size(entries[own], sides[own], own_curve, per_epoch)
        known = per_epoch or (bounds.fewest if bounds else 1)
        converted = running_means.convert(own_curve, running_curve, alignment.steps, known, last_size)
        # Without the epoch's length, only batches that surely lie in the first epoch can be placed.
        usable = converted.usable & (bool(per_epoch) | (alignment.steps < known))
        for points, written in zip((alignment.a, alignment.b), batches, strict=True):
            usable &= np.isin(points, last_written(written))  # The curves hold no earlier fit.
        mismatch = "A logs {}, B {}".format(*["each batch's own value", "the running mean"][:: 1 - 2 * own])
        if not usable.any():
            raise NotComparableError(
                f"{mismatch}, and too few batches were logged to convert one to the other"
            )
        values = [converted.own[usable], converted.running[usable]][:: 1 - 2 * own]
        outcome = self._outcome(
            "batch", alignment.only(usable), values[0], values[1], converted.slack[usable]
        )
        if sizes_vary and outcome.evidence.differs.sum() > max(2, usable.sum() / 2):
            raise NotComparableError(f"{mismatch}, and the batches are not all of one size")
        outcome.notes.append(f"{mismatch}: {converted.note}")
        if not usable.all():
            skipped = counted(int((~usable).sum()), "point")
            outcome.notes.append(f"{skipped} not comparable: the logs lack the batches or sizes to convert")
        return outcome

    def _last_batch_size(
        self, own: Entry, side: Side, curve: running_means.Curve, per_epoch: int | None
    ) -> tuple[float, bool]:
        # Some Keras versions weigh the loss of one output by batch size, and some do not.
        if per_epoch is None or own.meaning.path[0].endswith("_loss"):
            return math.nan, False
        of_epochs = dataclasses.replace(own.meaning, role="epoch")
        means = next((e.series.values for e in side.run.entries if e.meaning == of_epochs), np.empty(0))
        return running_means.last_batch_size(curve, means, side.epochs.samples_per_epoch, per_epoch)
