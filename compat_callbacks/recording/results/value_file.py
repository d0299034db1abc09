"""The file of the values that a side got from TensorFlow. Each takes a bounded room, whatever its size."""

from __future__ import annotations

import mmap
import os
import struct
import zlib
from typing import Any, Iterator, NamedTuple

import numpy as np

from ..plan import Plan
from .folds import NARROW, WIDE, fold

_NAME = "values"
_HEAD = struct.Struct("<qqqqqdq??6x")
# Beyond this, values are folded narrowly.
_BYTES_OF_WIDE_FOLDS = 48 << 20
# What NaN and the infinities are written as, so that they do not hide the rest of a sum.
_NAN, _INFINITY = 1.2345e3, 2.3456e3


class Value(NamedTuple):
    source: int  # the number of its `events.ValueSource`
    call: int
    step: int
    size: int
    rows: int  # of the batch that it was computed from, or 0
    largest: float
    is_whole: bool  # whole numbers, or texts as their checksums
    folded: np.ndarray


def numbers_of(array: Any) -> np.ndarray:
    """Flat. Whatever is no number stands as a checksum."""
    flat = np.asarray(array).reshape(-1)
    if flat.dtype.kind in "OSU":
        texts = (item if isinstance(item, bytes) else str(item).encode(errors="replace") for item in flat)
        return np.fromiter(map(zlib.crc32, texts), np.int64, flat.size)
    if flat.dtype.kind == "c":
        return np.stack([flat.real, flat.imag], -1).reshape(-1)
    return flat if flat.dtype.kind in "fiub" else flat.astype(np.float32)


def value_of(
    array: Any, source: int = -1, call: int = -1, step: int = 0, rows: int = 0, width: int = WIDE
) -> Value:
    flat = numbers_of(array)
    largest = max(abs(float(flat.max())), abs(float(flat.min()))) if flat.size else 0.0
    if not np.isfinite(largest):
        largest = float(abs(flat[np.isfinite(flat)]).max(initial=0))
        scale = max(largest, 1.0)
        flat = np.where(np.isnan(flat), scale * _NAN, flat.astype(np.float64))
        flat = np.where(np.isinf(flat), np.sign(flat) * scale * _INFINITY, flat)
    folded = fold(flat, width)
    folded = folded if folded.dtype.kind == "c" else folded.astype(np.float64)
    return Value(source, call, step, flat.size, rows, largest, flat.dtype.kind != "f", folded)


def shown(value: Value, index: int) -> float:
    """An element of an array that was not folded, as the script got it."""
    number, scale = float(value.folded[index].real), max(value.largest, 1.0)
    if abs(number) <= value.largest:
        return number
    return np.nan if number == scale * _NAN else np.copysign(np.inf, number)


class Writer:
    def __init__(self, plan: Plan) -> None:
        self._descriptor = os.open(plan.file(_NAME), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._bytes = 0

    @property
    def width(self) -> int:
        return WIDE if self._bytes < _BYTES_OF_WIDE_FOLDS else NARROW

    def add(self, values: list[Value]) -> None:
        data = b"".join(
            _HEAD.pack(*value[:6], value.folded.size, value.is_whole, value.folded.dtype.kind == "c")
            + value.folded.tobytes()
            for value in values
        )
        self._bytes += len(data)
        os.write(self._descriptor, data)


def read(plan: Plan) -> Iterator[Value]:
    path = plan.file(_NAME)
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    at = 0
    while at + _HEAD.size <= len(data):
        source, call, step, size, rows, largest, count, is_whole, is_folded = _HEAD.unpack_from(data, at)
        folded = np.frombuffer(data, np.complex128 if is_folded else np.float64, count, at + _HEAD.size)
        yield Value(source, call, step, size, rows, largest, is_whole, folded)
        at += _HEAD.size + folded.nbytes
