"""Brings the old and new encodings of a summary value to one form."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from tensorboard.compat.proto import types_pb2
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.util.tensor_util import make_ndarray

Kind = Literal["scalar", "histogram", "image", "graph", "projector", "other"]

_FIELD_KINDS: dict[str, Kind] = {"simple_value": "scalar", "histo": "histogram", "image": "image"}
_PLUGIN_KINDS: dict[str, Kind] = {
    "scalars": "scalar",
    "histograms": "histogram",
    "images": "image",
    "graph_keras_model": "graph",
    "graph_run_metadata_graph": "graph",
}
_NUMBER_TYPES = {
    getattr(types_pb2, f"DT_{name}")
    for name in ("HALF", "FLOAT", "DOUBLE", "INT8", "INT16", "INT32", "INT64", "UINT8", "BOOL")
}
_SUMMARY_FIELD, _VALUE_FIELD = 5, 1


def kind_of(value: Summary.Value, earlier: Kind | None = None) -> Kind:
    """Old writers name the plugin on a tag's first value only; `earlier` is that value's kind."""
    field = value.WhichOneof("value")
    if field != "tensor":
        return _FIELD_KINDS.get(field, "other")
    plugin = value.metadata.plugin_data.plugin_name
    kind = _PLUGIN_KINDS.get(plugin, "other") if plugin else earlier or "scalar"
    if kind != "scalar":
        return kind
    tensor = value.tensor
    is_number = tensor.dtype in _NUMBER_TYPES and all(axis.size == 1 for axis in tensor.tensor_shape.dim)
    return "scalar" if is_number else "other"


def scalar_of(value: Summary.Value) -> float:
    return float(make_ndarray(value.tensor).item()) if value.HasField("tensor") else value.simple_value


@dataclass(frozen=True)
class Histogram:
    """Non-empty buckets, which may overlap. Only the old encoding has the sums."""

    lows: np.ndarray
    highs: np.ndarray
    counts: np.ndarray
    minimum: float
    maximum: float
    total: float | None = None
    total_of_squares: float | None = None

    @property
    def count(self) -> float:
        return float(self.counts.sum())

    @classmethod
    def pooled(cls, parts: Sequence["Histogram"]) -> "Histogram":
        parts = [part for part in parts if part.count] or parts[:1]
        has_sums = all(part.total is not None for part in parts)
        return cls(
            np.concatenate([part.lows for part in parts]),
            np.concatenate([part.highs for part in parts]),
            np.concatenate([part.counts for part in parts]),
            float(np.min([part.minimum for part in parts])),
            float(np.max([part.maximum for part in parts])),
            sum(part.total or 0.0 for part in parts) if has_sums else None,
            sum(part.total_of_squares or 0.0 for part in parts) if has_sums else None,
        )


def histogram_of(value: Summary.Value) -> Histogram:
    if value.HasField("histo"):
        old = value.histo
        size = min(len(old.bucket), len(old.bucket_limit))
        counts, limits = np.array(old.bucket[:size]), np.array(old.bucket_limit[:size])
        edges = np.clip(np.append(old.min, limits), old.min, old.max)
        edges[-1] = old.max
        used = counts > 0
        # Hand-built histograms often leave the sums out.
        sums = (old.sum, old.sum_squares) if old.sum_squares or old.min == old.max == 0 else (None, None)
        return Histogram(edges[:-1][used], edges[1:][used], counts[used], old.min, old.max, *sums)
    shape = [axis.size for axis in value.tensor.tensor_shape.dim]
    if len(shape) != 2 or shape[1] != 3 or shape[0] * 3 > value.tensor.ByteSize():
        raise ValueError(f"a histogram has rows of low, high and count; this one has shape {shape}")
    lows, highs, counts = make_ndarray(value.tensor).astype(np.float64).T
    if len(counts) == 1 and np.isclose(highs[0] - lows[0], 1):
        lows = highs = lows + 0.5  # Before TensorBoard 2.8, a constant got one bucket of width 1 around it.
    used = counts > 0
    extremes = (lows[0], highs[-1]) if used.any() else (0.0, 0.0)
    return Histogram(lows[used], highs[used], counts[used], *map(float, extremes))


def encoded_images(value: Summary.Value) -> Sequence[bytes]:
    # The new encoding holds several images, after their width and height.
    return value.tensor.string_val[2:] if value.HasField("tensor") else [value.image.encoded_image_string]


def pixels_of(encoded: bytes) -> np.ndarray:
    from PIL import Image

    try:
        return np.asarray(Image.open(io.BytesIO(encoded)), np.int32)
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError("the image cannot be decoded") from error


@dataclass(frozen=True, slots=True)
class StoredValue:
    """Where a value lies in its file, so that large ones need not stay in memory."""

    path: Path
    offset: int
    length: int

    def load(self) -> Summary.Value:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return Summary.Value.FromString(file.read(self.length))


def value_spans(data: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """The start and end of each summary value of the valid event in `data[start:end]`."""
    summaries = _nested_messages(data, start, end, _SUMMARY_FIELD)
    return [span for summary in summaries for span in _nested_messages(data, *summary, _VALUE_FIELD)]


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """A protobuf integer, and the position after it."""
    number = shift = 0
    while True:
        byte = data[position]
        number |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if byte < 0x80:
            return number, position


def _nested_messages(data: bytes, position: int, end: int, field: int) -> Iterator[tuple[int, int]]:
    while position < end:
        key, position = read_varint(data, position)
        wire_type = key & 7
        if wire_type in (0, 2):
            number, position = read_varint(data, position)
            if wire_type == 2:
                if key >> 3 == field:
                    yield position, position + number
                position += number
        else:
            position += {1: 8, 5: 4}.get(wire_type, 0)
