"""Gives each point of an old callback's run the folder, tag, step and encoding that v2 would have."""

import collections
import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...compare.matching.timeline import Side
from ...compare.reading.batches import batches_per_epoch
from ...compare.reading.epochs import find_epochs
from ...compare.reading.meaning import LAYER_ROLES, full_metric_name
from ...compare.reading.runs import Entry, Run
from ...summaries.decoding import Histogram, StoredValue, histogram_of
from ...summaries.dialects import GRADIENT_SUFFIX, STANDALONE, V1, V2, VALIDATION_PREFIX
from ...summaries.encodings import TensorEncoding
from ...summaries.reader import EventFile

_ENCODING = TensorEncoding(V2)
_IMAGE_SUFFIX = re.compile(V1.image_suffix.format(r"\d+") + "$")


class Point(NamedTuple):
    position: int
    wall_time: float
    folder: str
    step: int
    # Puts the value into an event. Large values stay in the old file until then.
    fill: Callable[[Any], None]


@dataclass
class Naming:
    renames: dict[str, str]
    is_keras_3: bool
    used: set[str] = field(default_factory=set)
    for_compare: dict[str, str] = field(default_factory=dict)
    short_accuracy: bool = False
    has_weights: bool = False

    def metric(self, key: str) -> str:
        name = key.removeprefix(VALIDATION_PREFIX)
        new = self._renamed(name, "learning_rate" if name == "lr" and self.is_keras_3 else name)
        self.short_accuracy |= new == "acc"
        return key.removesuffix(name) + new

    def tensor(self, tag: str, role: str) -> str:
        self.has_weights = True
        if role == "activation":
            layer, suffix, number = tag.rpartition("_out")
            return "/".join(self._renamed(part, part) for part in layer.split("/")) + suffix + number
        *layers, name = tag.split("/")
        if self.is_keras_3:
            name = re.sub(f"_0(?=({GRADIENT_SUFFIX})?$)", "", name)
        return "/".join([*(self._renamed(layer, layer) for layer in layers), name])

    def _renamed(self, name: str, otherwise: str) -> str:
        if name not in self.renames:
            return otherwise
        self.used.add(name)
        if full_metric_name(name) != full_metric_name(self.renames[name]):
            self.for_compare[full_metric_name(name)] = full_metric_name(self.renames[name])
        return self.renames[name]


def translate(run: Run, files: Sequence[Path], naming: Naming) -> list[Point] | None:
    """None for a run that no old callback wrote."""
    entries = [entry for entry in run.entries if entry.series.folder == run.name]
    own = Run(run.name, [entry for entry in entries if entry.meaning.kind != "projector"])
    times, graphs = _scan(own, files)
    side = _side(own)
    if side is None:
        return None
    translator = _Translator(side, times, naming)
    points = [point for entry in own.entries for point in translator.points(entry)]
    return sorted([*graphs, *points, *translator.weight_images()], key=lambda point: point.position)


def _scan(run: Run, files: Sequence[Path]) -> tuple[dict[int, float], list[Point]]:
    """The time at each position that `compare`'s reader found, and the events that are no summaries."""
    times, others = collections.defaultdict(list), []
    for event in (event for path in files for event in EventFile(path).events()):
        for value in event.summary.value:
            times[value.tag or value.node_name].append(event.wall_time)
        # A session's start would make TensorBoard drop the points after its step.
        if event.WhichOneof("what") not in ("summary", "file_version", "session_log"):
            fill = functools.partial(_merge, event.SerializeToString())
            others.append(Point(-1, event.wall_time, V2.train_run, event.step, fill))
    by_position: dict[int, float] = {}
    for entry in run.entries:
        by_position.update(zip(entry.series.positions.tolist(), times[entry.series.tag], strict=False))
    return by_position, others


def _merge(data: bytes, message: Any) -> None:
    message.MergeFromString(data)


def _side(run: Run) -> Side | None:
    scalars = {entry.series.tag: entry for entry in run.entries if entry.meaning.kind == "scalar"}
    other = Run("")
    if not any(entry.dialect is V1 for entry in scalars.values()):
        loss = scalars.get("loss")
        if loss is None or loss.dialect is not STANDALONE or loss.series.is_tensor:
            return None
        steps = loss.series.steps
        if np.diff(np.unique(steps)).max(initial=1) > 1:
            # They count samples. An epoch's end shows by its validation, or by its step being written twice.
            validated = scalars.get(f"{VALIDATION_PREFIX}loss")
            count = len(np.unique(validated.series.steps if validated else steps[1:][np.diff(steps) == 0]))
            if not count:
                return None
            series = dataclasses.replace(loss.series, steps=np.arange(count), positions=np.arange(count))
            other = Run("", [Entry(series, dataclasses.replace(loss.meaning, role="epoch"), V2)])
    epochs, _ = find_epochs(run, other)
    return (
        Side(run, epochs) if epochs.numbers.size and (epochs.sample_ends.size or not other.entries) else None
    )


class _Translator:
    def __init__(self, side: Side, times: dict[int, float], naming: Naming) -> None:
        self._side, self._times, self._naming = side, times, naming
        self._images: dict[tuple[str, int], list[tuple[int, StoredValue]]] = {}

    def _point(self, position: Any, folder: str, step: Any, fill: Callable[..., None], *values: Any) -> Point:
        return Point(
            int(position), self._times[position], folder, int(step), functools.partial(fill, *values)
        )

    def points(self, entry: Entry) -> Iterator[Point]:
        meaning, series = entry.meaning, entry.series
        is_plain_epoch = (
            entry.dialect is STANDALONE and np.isin(series.steps, self._side.epochs.numbers).all()
        )
        if meaning.kind == "graph":
            return
        if meaning.role == "batch":
            yield from self._batches(entry)
        elif meaning.kind == "scalar" and (meaning.role == "epoch" or is_plain_epoch):
            folder, tag = V2.epoch_scalar(
                self._naming.metric(series.tag.removeprefix(entry.dialect.epoch_prefix))
            )
            for position, step, value in zip(
                series.positions, self._side.steps(entry), series.values, strict=True
            ):
                yield self._point(position, folder, step, _scalar, tag, value)
        elif meaning.role in LAYER_ROLES and meaning.kind in ("histogram", "image"):
            yield from self._layer_values(entry)
        elif series.image_index == 0:
            for position, step, value in zip(
                series.positions, self._side.steps(entry), series.values, strict=True
            ):
                fill = (_scalar, series.tag, value) if meaning.kind == "scalar" else (_stored, value)
                yield self._point(position, V2.train_run, step, *fill)

    def _layer_values(self, entry: Entry) -> Iterator[Point]:
        """v1 wrote them for each validation batch, and v2 once for the epoch."""
        series, steps = entry.series, self._side.steps(entry)
        name = self._naming.tensor(_IMAGE_SUFFIX.sub("", series.tag), entry.meaning.role)
        for visit in self._side.visits(entry):
            position, step = series.positions[visit[-1]], steps[visit[-1]]
            if series.kind == "image":
                self._images.setdefault((name, position), []).append((step, series.values[visit[-1]]))
            else:
                parts = series.values[visit[-1:] if entry.meaning.role == "weight" else visit]
                yield self._point(position, V2.train_run, step, _histogram, name, parts)

    def weight_images(self) -> Iterator[Point]:
        for (name, position), images in self._images.items():
            yield self._point(
                position, V2.train_run, images[0][0], _images, name, [image for _, image in images]
            )

    def _batches(self, entry: Entry) -> Iterator[Point]:
        if entry.dialect is not V1:
            return
        series, key = entry.series, entry.series.tag.removeprefix(V1.batch_prefix)
        values = self._running_means(entry, key) if key == "loss" else series.values
        tag = V2.batch_tag(self._naming.metric(key))
        for position, step, value in zip(series.positions, series.steps, values, strict=False):
            yield self._point(position, V2.train_run, step + 1, _scalar, tag, value)

    def _running_means(self, entry: Entry, key: str) -> Sequence[float]:
        per_epoch = batches_per_epoch([(self._side.run, self._side.epochs)])
        ends = next(
            (e.series.values for e in self._side.run.entries if e.series.tag == V1.epoch_prefix + key), None
        )
        series = entry.series
        if (
            ends is None
            or not per_epoch
            or not per_epoch.exact
            or (series.steps != np.arange(len(series.steps))).any()
        ):
            return []
        means: list[float] = []
        for epoch, start in enumerate(range(0, len(series.values), per_epoch.exact)):
            own = series.values[start : start + per_epoch.exact]
            means += (np.cumsum(own) / np.arange(1, len(own) + 1)).tolist()
            # The last batch may have been smaller.
            if epoch < len(ends):
                means[-1] = ends[epoch]
        return means


def _scalar(tag: str, value: float, event: Any) -> None:
    _ENCODING.scalar(event.summary, tag, value)


def _stored(value: StoredValue, event: Any) -> None:
    event.summary.value.add().MergeFromString(value.load().SerializeToString())


def _histogram(name: str, parts: Sequence[StoredValue], event: Any) -> None:
    pooled = Histogram.pooled([histogram_of(part.load()) for part in parts])
    rows: list[list[float]] = []
    # The batches share their buckets, but each cut its outer ones off at its own extremes.
    for low, high, count in sorted(zip(pooled.lows, pooled.highs, pooled.counts, strict=True)):
        if rows and (low < rows[-1][1] or low == rows[-1][0]):
            rows[-1][1:] = max(high, rows[-1][1]), rows[-1][2] + count
        else:
            rows += [[rows[-1][1], low, 0]] if rows and low > rows[-1][1] else []
            rows.append([low, high, count])
    _ENCODING.buckets(event.summary, name, np.array(rows, np.float64).reshape(-1, 3))


def _images(name: str, parts: Sequence[StoredValue], event: Any) -> None:
    images = [part.load().image for part in parts]
    encoded = [image.encoded_image_string for image in images]
    _ENCODING.encoded_pictures(event.summary, name, images[0].width, images[0].height, encoded)
