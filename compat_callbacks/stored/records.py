"""TFRecord files. Each release of protobuf writes an Example's features in an order of its own."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import google_crc32c
import numpy as np

from .contents import Array
from .wire import fields, varint

_HEADER, _CHECKSUM = struct.Struct("<QI"), 4
_BYTES, _FLOATS, _INTEGERS = 1, 2, 3


def has_records(head: bytes) -> bool:
    checksum = google_crc32c.value(head[:8])
    masked = ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF
    return len(head) >= _HEADER.size and _HEADER.unpack_from(head)[1] == masked


@dataclass(frozen=True, eq=False)
class Records:
    path: Path

    def __iter__(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            while len(header := file.read(_HEADER.size)) == _HEADER.size:
                yield file.read(_HEADER.unpack(header)[0])
                file.read(_CHECKSUM)


def example(record: bytes) -> dict[str, Any] | None:
    """The features of an Example or a SequenceExample, or None for any other record."""
    try:
        parts = fields(record)
        found: dict[str, Any] = {name: _feature(value) for name, value in _entries(parts.pop(1, []))}
        for name, steps in _entries(parts.pop(2, [])):
            found[f"{name} (a sequence)"] = [_feature(step) for step in fields(steps)[1]]
    except (IndexError, KeyError, TypeError, ValueError):
        return None
    return found if found and not parts else None


def _entries(messages: list[bytes]) -> Iterator[tuple[str, bytes]]:
    for entry in map(fields, fields(b"".join(messages))[1]):
        yield b"".join(entry[1]).decode(), b"".join(entry[2])


def _feature(message: bytes) -> Any:
    kinds = {kind: fields(b"".join(parts))[1] for kind, parts in fields(message).items()}
    if _FLOATS in kinds:
        return Array.of(np.frombuffer(b"".join(kinds[_FLOATS]), "<f4"))
    packed, position, numbers = b"".join(kinds.get(_INTEGERS, ())), 0, []
    while position < len(packed):
        number, position = varint(packed, position)
        numbers.append(number)
    return kinds.get(_BYTES, numbers)
