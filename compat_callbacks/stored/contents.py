"""What a file can hold, besides dicts, lists and plain values. Whatever may be large is read in parts."""

import csv
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

_BLOCK = 1 << 18
# For the formats that can only be read whole.
_MOST_BYTES_AT_ONCE = 256 << 20


class UnreadableError(Exception):
    """The message says why, of a file that it calls "it"."""


def require_small(path: Path) -> None:
    if path.stat().st_size > _MOST_BYTES_AT_ONCE:
        raise UnreadableError(f"it has more than {_MOST_BYTES_AT_ONCE >> 20} MB, and can only be read whole")


@dataclass(frozen=True, eq=False)
class Array:
    shape: tuple[int, ...]
    dtype: np.dtype
    # The elements from one position to another, row by row.
    part: Callable[[int, int], np.ndarray]

    @classmethod
    def of(cls, values: Any) -> "Array":
        array = np.asarray(values)
        flat = array.reshape(-1)
        return cls(array.shape, array.dtype, lambda start, stop: flat[start:stop])

    @classmethod
    def in_file(cls, path: Path, offset: int, shape: tuple[int, ...], dtype: np.dtype) -> "Array":
        def part(start: int, stop: int) -> np.ndarray:
            return np.fromfile(path, dtype, stop - start, offset=offset + start * dtype.itemsize)

        if offset + math.prod(shape) * dtype.itemsize > path.stat().st_size:
            raise UnreadableError("it is cut off")
        return cls(shape, dtype, part)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype.name

    def blocks(self) -> Iterator[np.ndarray]:
        return (self.part(start, min(start + _BLOCK, self.size)) for start in range(0, self.size, _BLOCK))

    def whole(self) -> np.ndarray:
        return self.part(0, self.size).reshape(self.shape)


ModelFormat = Literal[
    "HDF5 model", "HDF5 weights", ".keras file", "Saver checkpoint", "object checkpoint", "SavedModel",
    "frozen graph", "description",
]  # fmt: skip


@dataclass(frozen=True)
class Model:
    format: ModelFormat
    weights: dict[str, Array] = field(default_factory=dict)
    optimizer: dict[str, Array] = field(default_factory=dict)
    # Keras's description of the layers, with its `class_name` and `config`.
    description: dict[str, Any] | None = None


@dataclass(frozen=True)
class Text:
    path: Path
    # If it is a table.
    delimiter: str | None = None

    def lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            yield from file

    def rows(self) -> Iterator[list[str]]:
        return csv.reader(self.lines(), delimiter=self.delimiter or ",")


@dataclass(frozen=True)
class Picture:
    frames: list[np.ndarray]  # in RGBA, unless the file has more than 8 bits
    is_lossy: bool
    software: str


@dataclass(frozen=True)
class Instance:
    """A pickled object, of a class that was never imported."""

    module: str
    name: str
    parts: dict[Any, Any]


@dataclass(frozen=True, eq=False)
class Unread:
    """A part of a file that cannot be read, while the rest can."""

    reason: str
    digest: str | None = None
