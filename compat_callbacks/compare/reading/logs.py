"""Loads a log: scalars as arrays, and everything else as the places where it lies."""

import dataclasses
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.summary_pb2 import Summary

from ...summaries.decoding import Kind, StoredValue, encoded_images, kind_of, scalar_of, value_spans
from ...summaries.reader import Block, EventFile
from ...summaries.scalar_scan import scan_scalars

GRAPH_TAG = "graph"


@dataclass(frozen=True, eq=False)
class Series:
    """A tag's points in the order written. `positions` order them among the folder's other points."""

    folder: str
    tag: str
    kind: Kind
    is_tensor: bool
    steps: np.ndarray
    positions: np.ndarray
    files: np.ndarray
    values: np.ndarray  # Numbers for scalars; otherwise objects with a `load` method.
    image_index: int = 0  # Which image of each value, where a value holds several.

    @property
    def name(self) -> str:
        return f"{self.folder}/{self.tag}" if self.folder else self.tag

    def only(self, points: np.ndarray) -> "Series":
        columns = {name: getattr(self, name)[points] for name in ("steps", "positions", "files", "values")}
        return dataclasses.replace(self, **columns)


@dataclass
class _Points:
    is_tensor: bool
    steps: array = field(default_factory=lambda: array("q"))
    positions: array = field(default_factory=lambda: array("q"))
    numbers: array = field(default_factory=lambda: array("d"))
    stored: list[StoredValue | None] = field(default_factory=list)


def load_folder(
    folder: str, paths: list[Path], notes: list[str], advance: Callable[[int], Any]
) -> list[Series]:
    """The series of one folder's event files. `advance` is told of the bytes read."""
    loader, file_starts, start = _Loader(), [], 0
    for path in paths:
        file_starts.append(start)
        file = EventFile(path)
        for block in file.blocks():
            loader.add(block, file_starts[-1] + block.offset)
            start = file_starts[-1] + block.offset + len(block.data)
            advance(int(block.starts[-1] + block.lengths[-1]))
        if file.cut_off_at is not None:
            notes.append(
                f"{path}: the last record, at offset {file.cut_off_at}, is cut off, as by a live or killed "
                "run. The records before it were used."
            )
    return loader.series(folder, np.array(file_starts))


class _Loader:
    def __init__(self) -> None:
        self._points: dict[tuple[str, Kind, int], _Points] = {}
        self._kinds: dict[str, Kind] = {}

    def add(self, block: Block, position: int) -> None:
        columns, others = scan_scalars(block)
        for column in columns:
            points = self._points_of(column.example, "scalar")
            points.steps.frombytes(column.steps.tobytes())
            points.positions.frombytes((column.starts.astype(np.int64) + position).tobytes())
            with np.errstate(invalid="ignore"):  # Widening a signalling NaN.
                points.numbers.frombytes(column.values.astype(np.float64).tobytes())
        for start, length in zip(block.starts[others].tolist(), block.lengths[others].tolist(), strict=True):
            self._add_event(block, start, length, position + start)

    def _add_event(self, block: Block, start: int, length: int, position: int) -> None:
        event = block.event(start, length)
        if event.WhichOneof("what") in ("graph_def", "meta_graph_def"):
            self._add_graph()
        spans = None
        for index, value in enumerate(event.summary.value):
            kind = self._kinds[value.tag] = kind_of(value, self._kinds.get(value.tag))
            if kind == "graph":
                self._add_graph()
                continue
            for image_index in range(len(encoded_images(value)) if kind == "image" else 1):
                points = self._points_of(value, kind, image_index)
                points.steps.append(event.step)
                points.positions.append(position)
                if kind == "scalar":
                    try:
                        points.numbers.append(scalar_of(value))
                    except ValueError as error:
                        raise block.corrupt(start, f"the scalar {value.tag!r} holds no number") from error
                else:
                    spans = spans or value_spans(block.data, start, start + length)
                    first, last = spans[index]
                    points.stored.append(StoredValue(block.path, block.offset + first, last - first))

    def _add_graph(self) -> None:
        self._points[GRAPH_TAG, "graph", 0] = _Points(False, array("q", [0]), array("q", [0]), stored=[None])

    def _points_of(self, value: Summary.Value, kind: Kind, image_index: int = 0) -> _Points:
        key = (value.tag or value.node_name, kind, image_index)
        if key not in self._points:
            self._points[key] = _Points(value.HasField("tensor"))
        return self._points[key]

    def series(self, folder: str, file_starts: np.ndarray) -> list[Series]:
        found = []
        for (tag, kind, image_index), points in self._points.items():
            steps, positions = np.asarray(points.steps), np.asarray(points.positions)
            values = np.asarray(points.numbers) if kind == "scalar" else np.array(points.stored, object)
            files = (np.searchsorted(file_starts, positions, "right") - 1).astype(np.int32)
            series = Series(folder, tag, kind, points.is_tensor, steps, positions, files, values, image_index)
            in_order = bool((np.diff(positions) >= 0).all())
            found.append(series if in_order else series.only(np.argsort(positions, kind="stable")))
        return sorted(found, key=lambda series: series.positions[0])
