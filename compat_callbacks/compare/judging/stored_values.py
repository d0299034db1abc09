"""Compares histograms, images and projector tensors, loading one epoch's worth at a time."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ...summaries.decoding import Histogram, encoded_images, histogram_of, pixels_of
from ...summaries.dialects import V2
from ..evidence import Evidence
from ..matching.alignment import align
from ..matching.timeline import Timeline
from ..reading.runs import Entry
from ..settings import Settings
from .histograms import compare_histograms, have_same_count, magnitude
from .outcome import Measure, NotComparableError, Outcome, counted, differ

_WHITE = 255


@dataclasses.dataclass(frozen=True)
class _Visit:
    """What one side wrote of a series for one step: a value, or one for each validation batch."""

    entry: Entry
    points: np.ndarray
    step: int

    def histograms(self) -> list[Histogram]:
        return [histogram_of(stored.load()) for stored in self.entry.series.values[self.points]]

    def load(self) -> Any:
        return self.entry.series.values[self.points[-1]].load()


class StoredValues:
    """Compares the pairs of one run, some of which help to judge the others."""

    def __init__(self, pairs: list[tuple[Entry, Entry]], timeline: Timeline, settings: Settings) -> None:
        self._pairs, self._timeline, self._settings = pairs, timeline, settings

    def compare(self, a: Entry, b: Entry) -> Outcome:
        comparers: dict[str, Callable[[_Visit, _Visit], Measure]] = {
            "histogram": self._histograms,
            "image": self._images,
            "projector": self._tensors,
        }
        visits_a, visits_b = self._visits(a, b)
        alignment = align(
            *(np.array([visit.step for visit in side], np.int64) for side in (visits_a, visits_b))
        )
        measures, compared, reason = [], [], ""
        for index, (in_a, in_b) in enumerate(zip(alignment.a, alignment.b, strict=True)):
            try:
                measures.append(comparers[a.series.kind](visits_a[in_a], visits_b[in_b]))
                compared.append(index)
            except (NotComparableError, ValueError, OSError) as error:
                reason = reason or str(error)
        if reason and not measures:
            raise NotComparableError(reason)
        skipped = len(alignment.steps) - len(compared)
        alignment = alignment.only(compared)
        used = [visits_a[index] for index in alignment.a], [visits_b[index] for index in alignment.b]
        differs = np.array([measure.differs for measure in measures], bool)
        shown = None
        if a.series.kind == "histogram" and measures:
            index = int(differs.argmax()) if differs.any() else -1
            shown = self._whole(used[0][index]), self._whole(used[1][index])
        numbers = np.array([(m.a, m.b, m.relative_difference) for m in measures], np.float64).reshape(-1, 3).T
        steps_a, steps_b = (np.array([v.entry.series.steps[v.points[0]] for v in side]) for side in used)
        return Outcome(
            alignment,
            Evidence(
                self._timeline.unit(a, b), alignment.steps, numbers[0], numbers[1], numbers[2], differs, shown
            ),
            steps_a,
            steps_b,
            alignment.steps,
            [measure.quantity for measure in measures],
            [f"{counted(skipped, 'point')} not comparable: {reason}"] if skipped else [],
        )

    def _visits(self, a: Entry, b: Entry) -> tuple[list[_Visit], list[_Visit]]:
        found = []
        for side, entry in ((self._timeline.a, a), (self._timeline.b, b)):
            steps = side.steps(entry)
            found.append([_Visit(entry, points, int(steps[points[0]])) for points in side.visits(entry)])
        return found[0], found[1]

    @staticmethod
    def _whole(visit: _Visit) -> Histogram:
        # Weights do not change during validation, so each batch repeats them.
        varies_by_batch = visit.entry.meaning.role in ("activation", "gradient")
        return Histogram.pooled(visit.histograms() if varies_by_batch else [histogram_of(visit.load())])

    def _histograms(self, a: _Visit, b: _Visit) -> Measure:
        whole_a, whole_b = self._whole(a), self._whole(b)
        measure = compare_histograms(whole_a, whole_b, self._settings)
        if a.entry.meaning.role == "gradient" and measure.differs:
            # A sparse gradient has a row for each index, so its count is the same however batches are cut.
            counted_apart = len(a.points) != len(b.points) and V2 not in (a.entry.dialect, b.entry.dialect)
            if counted_apart or not have_same_count(whole_a, whole_b):
                raise NotComparableError(
                    "gradients are per validation batch, and the two logs have different numbers of those"
                )
            if a.step in self._epochs_with_other_batches:
                raise NotComparableError(
                    "gradients are per validation batch, and the batches were cut or shuffled differently"
                )
        return measure

    @cached_property
    def _epochs_with_other_batches(self) -> set[int]:
        """Epochs in which the first layer's outputs are the same as a whole, but not batch by batch."""
        found = set()
        for a, b in [pair for pair in self._pairs if pair[0].meaning.role == "activation"][:1]:
            visits_a, visits_b = ({visit.step: visit for visit in side} for side in self._visits(a, b))
            for epoch in visits_a.keys() & visits_b.keys():
                parts_a, parts_b = visits_a[epoch].histograms(), visits_b[epoch].histograms()
                same_whole = self._agree(Histogram.pooled(parts_a), Histogram.pooled(parts_b))
                if (
                    same_whole
                    and len(parts_a) == len(parts_b)
                    and not all(map(self._agree, parts_a, parts_b))
                ):
                    found.add(epoch)
        return found

    def _agree(self, a: Histogram, b: Histogram) -> bool:
        return not compare_histograms(a, b, self._settings).differs

    def _images(self, a: _Visit, b: _Visit) -> Measure:
        x, y = (pixels_of(encoded_images(visit.load())[visit.entry.series.image_index]) for visit in (a, b))
        is_weight = a.entry.meaning.role == "weight"
        if x.shape != y.shape:
            if is_weight:
                raise NotComparableError(
                    "the two callbacks lay this weight out differently; its histogram decides"
                )
            return _shape_measure(x, y)
        # Rounding to whole pixels can move a value by one level.
        scale = self._weight_magnitude(a) if is_weight else 1.0
        allowance = 1 + (_WHITE * self._settings.allowance(scale) / scale if scale else _WHITE)
        measure = _array_measure("pixel", x, y, _WHITE, allowance)
        # Only an image that was stretched around grey has its darkest pixel just above black.
        may_be_clipped = V2 in (a.entry.dialect, b.entry.dialect) and not {x.min(), y.min()} <= {1, 2}
        if is_weight and measure.differs and may_be_clipped:
            raise NotComparableError(
                "stock v2 images clip a weight where others rescale it; its histogram decides"
            )
        return measure

    def _weight_magnitude(self, image: _Visit) -> float:
        """An image stretches a weight to full contrast, even one that is all rounding noise."""
        visit = self._weight_histograms.get((image.entry.meaning.path, image.step))
        return magnitude(self._whole(visit)) if visit else 1.0

    @cached_property
    def _weight_histograms(self) -> dict[tuple[tuple[str, ...], int], _Visit]:
        pairs = [
            (a, b) for a, b in self._pairs if (a.meaning.kind, a.meaning.role) == ("histogram", "weight")
        ]
        return {(a.meaning.path, visit.step): visit for a, b in pairs for visit in self._visits(a, b)[0]}

    def _tensors(self, a: _Visit, b: _Visit) -> Measure:
        x, y = a.load(), b.load()
        if x.shape != y.shape:
            return _shape_measure(x, y)
        scale = max(float(abs(tensor[np.isfinite(tensor)]).max(initial=0)) for tensor in (x, y))
        return _array_measure("element", x, y, scale, self._settings.allowance(scale))


def _shape_measure(a: np.ndarray, b: np.ndarray) -> Measure:
    return Measure(f"shape {a.shape} against {b.shape}; size", a.size, b.size, np.inf, True)


def _array_measure(noun: str, a: np.ndarray, b: np.ndarray, scale: float, allowance: float) -> Measure:
    if not a.size:
        return Measure("size", 0, 0, 0, False)
    with np.errstate(all="ignore"):
        gaps = np.where(differ(a, b, 0), np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf), 0)
    worst = np.unravel_index(gaps.argmax(), gaps.shape)
    gap = float(gaps[worst])
    place = f"{noun} {[int(index) for index in worst]}"
    return Measure(place, float(a[worst]), float(b[worst]), gap / (scale or 1), gap > allowance)
