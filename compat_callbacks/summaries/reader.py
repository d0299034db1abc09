"""Reads event files a block at a time, checking every record, without TensorFlow."""

import itertools
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event

# A record is a length, the length's checksum, the payload and the payload's checksum.
_HEADER = struct.Struct("<QI")
_CHECKSUM_BYTES = 4
_BLOCK_BYTES = 2 << 20
_LARGEST_MESSAGE = 2**31 - 1  # Protobuf's own limit.
_HEADERS_TO_LOOK_FOR = 64


class CorruptRecordError(ValueError):
    def __init__(self, path: Path, offset: int, problem: str) -> None:
        super().__init__(f"{path}: corrupt record at offset {offset}: {problem}")
        self.path, self.offset = path, offset


def _masked(checksum: Any) -> Any:
    """The form in which records store a checksum. It takes an integer or an array of 64-bit ones."""
    return ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF


@dataclass(frozen=True)
class Block:
    """Whole, checked records. `starts` and `lengths` locate their payloads in `data`."""

    path: Path
    offset: int
    data: bytes
    starts: np.ndarray
    lengths: np.ndarray

    @property
    def end(self) -> int:
        """The offset in the file of the record after these."""
        return self.offset + int(self.starts[-1] + self.lengths[-1]) + _CHECKSUM_BYTES

    def records(self) -> list[bytes]:
        return [
            self.data[start:end] for start, end in zip(self.starts, self.starts + self.lengths, strict=True)
        ]

    def rows(self, starts: np.ndarray, length: int) -> np.ndarray:
        """The `length` bytes from each of `starts`, as a matrix."""
        return np.lib.stride_tricks.sliding_window_view(np.frombuffer(self.data, np.uint8), length)[starts]

    def event(self, start: int, length: int) -> Event:
        try:
            return Event.FromString(self.data[start : start + length])
        except DecodeError as error:
            raise self.corrupt(start, "it does not hold an event") from error

    def corrupt(self, start: int, problem: str) -> CorruptRecordError:
        return CorruptRecordError(self.path, self.offset + start - _HEADER.size, problem)


class EventFile:
    """One event file, which may still be growing. After reading, `cut_off_at` tells of a partial record."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.cut_off_at: int | None = None
        # Few lengths occur, so one look-up both checks a header and decodes it.
        self._lengths: dict[bytes, int] = {}

    def events(self, block_bytes: int = _BLOCK_BYTES) -> Iterator[Event]:
        for block in self.blocks(block_bytes):
            yield from map(block.event, block.starts.tolist(), block.lengths.tolist())

    def blocks(self, block_bytes: int = _BLOCK_BYTES, offset: int = 0) -> Iterator[Block]:
        with self.path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            while offset < size:
                file.seek(offset)
                data = file.read(min(max(block_bytes, _HEADER.size), size - offset))
                block = self._frame(data, offset) or self._long_record(file, data, offset, size)
                if block is None:
                    self.cut_off_at = offset
                    return
                yield block
                offset = block.end

    def _frame(self, data: bytes, offset: int) -> Block | None:
        """The records that lie wholly within `data`."""
        starts, checksums = [], []
        known, checksum, header_bytes = self._lengths, google_crc32c.value, _HEADER.size
        position, last_end = 0, len(data) - _CHECKSUM_BYTES
        while (start := position + header_bytes) <= len(data):
            header = data[position:start]
            end = start + (known.get(header) or self._length(header, offset + position))
            if end > last_end:
                break
            starts.append(start)
            checksums.append(checksum(data[start:end]))
            position = end + _CHECKSUM_BYTES
        if not starts:
            return None
        first = np.array(starts)
        ends = np.append(first[1:] - header_bytes, position) - _CHECKSUM_BYTES
        block = Block(self.path, offset, data, first, ends - first)
        stored = block.rows(ends, _CHECKSUM_BYTES).view("<u4")[:, 0]
        wrong = np.flatnonzero(stored != _masked(np.array(checksums, np.int64)))
        if wrong.size:
            raise block.corrupt(starts[wrong[0]], "its checksum does not match")
        return block

    def _length(self, header: bytes, offset: int) -> int:
        length, checksum = _HEADER.unpack(header)
        if checksum != _masked(google_crc32c.value(header[:8])):
            raise CorruptRecordError(self.path, offset, "the checksum of its length does not match")
        if length > _LARGEST_MESSAGE:
            raise CorruptRecordError(self.path, offset, f"no event can be {length} bytes long")
        self._lengths[header] = length
        return length

    def _long_record(self, file: BinaryIO, data: bytes, offset: int, size: int) -> Block | None:
        """The record that `data` begins but does not finish, or None if the file ends first."""
        if len(data) < _HEADER.size:
            return None
        length = self._lengths[data[: _HEADER.size]]
        record_bytes = _HEADER.size + length + _CHECKSUM_BYTES
        if offset + record_bytes > size:
            headers = itertools.islice(self._lengths, _HEADERS_TO_LOOK_FOR)
            if any(data.find(header, _HEADER.size) >= 0 for header in headers):
                raise CorruptRecordError(self.path, offset, "its length runs over the records after it")
            return None
        # Checking in pieces first means that a false length allocates nothing.
        file.seek(offset + _HEADER.size)
        checksum = 0
        for done in range(0, length, _BLOCK_BYTES):
            checksum = google_crc32c.extend(checksum, file.read(min(_BLOCK_BYTES, length - done)))
        if int.from_bytes(file.read(_CHECKSUM_BYTES), "little") != _masked(checksum):
            raise CorruptRecordError(self.path, offset, "its checksum does not match")
        file.seek(offset)
        return self._frame(file.read(record_bytes), offset)
