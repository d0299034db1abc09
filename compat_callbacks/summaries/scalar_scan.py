"""Decodes a block's scalar events in bulk.

Scalar events of one length differ only in the bytes of their time, step, tag and value. So protobuf parses
one of them, and NumPy finds and reads all that are like it, several times faster than parsing each.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary

from .decoding import kind_of, read_varint, scalar_of
from .reader import Block

_TIME_KEY, _STEP_KEY, _TAG_KEY = 0x09, 0x10, 0x0A
_LONGEST_SCALAR_EVENT = 400
# Each template costs a pass over the events of its length; these limits keep the total linear.
_FEWEST_EVENTS, _MOST_TEMPLATES = 16, 32
_PROBE = struct.pack("<f", -1234.5678)


@dataclass(frozen=True)
class ScalarColumn:
    example: Summary.Value
    starts: np.ndarray
    steps: np.ndarray
    values: np.ndarray


def scan_scalars(block: Block) -> tuple[list[ScalarColumn], np.ndarray]:
    """The scalars found, and the indices of the block's other records."""
    columns: list[ScalarColumn] = []
    left = np.ones(len(block.starts), bool)
    lengths, counts = np.unique(block.lengths, return_counts=True)
    for length in lengths[(counts >= _FEWEST_EVENTS) & (lengths > 0) & (lengths <= _LONGEST_SCALAR_EVENT)]:
        records = np.flatnonzero(block.lengths == length)
        rows = block.rows(block.starts[records], length)
        for _ in range(_MOST_TEMPLATES):
            if len(records) < _FEWEST_EVENTS:
                break
            template = _Template.of(rows[0].tobytes())
            alike = template.matches(rows) if template else np.arange(len(rows)) == 0
            if template:
                columns += template.read(block, rows[alike], block.starts[records[alike]])
                left[records[alike]] = False
            records, rows = records[~alike], rows[~alike]
    return columns, np.flatnonzero(left)


@dataclass(frozen=True)
class _Template:
    payload: bytes
    time: slice
    step: slice
    tag: slice
    value: slice

    @classmethod
    def of(cls, payload: bytes) -> "_Template | None":
        event = _scalar_event(payload)
        if event is None:
            return None
        time = slice(1, 9) if payload[0] == _TIME_KEY else slice(0, 0)
        step, step_number = slice(0, 0), 0
        if payload[time.stop] == _STEP_KEY:
            step_number, step_end = read_varint(payload, time.stop + 1)
            step = slice(time.stop + 1, step_end)
        example = event.summary.value[0]
        with np.errstate(over="ignore"):
            at = payload.rfind(np.array(scalar_of(example), "<f4").tobytes())
        if at < 0 or step_number != event.step:
            return None
        name = example.tag.encode()
        tag_at = payload.find(bytes([_TAG_KEY, len(name) & 0x7F]) + name, step.stop) + 2
        tag, value = slice(tag_at, tag_at + len(name)), slice(at, at + 4)
        # Those bytes are the tag and the value only if changing them changes just these.
        probe = bytearray(payload)
        probe[tag], probe[value] = b"?" * len(name), _PROBE
        probed = _scalar_event(bytes(probe))
        expected = "?" * len(name), struct.unpack("<f", _PROBE)[0]
        if probed is None or example.tag == expected[0] or scalar_of(example) == expected[1]:
            return None
        found = probed.summary.value[0]
        return cls(payload, time, step, tag, value) if (found.tag, scalar_of(found)) == expected else None

    def matches(self, rows: np.ndarray) -> np.ndarray:
        fixed_bits = np.full(len(self.payload), 0xFF, np.uint8)
        fixed_bits[self.time] = fixed_bits[self.tag] = fixed_bits[self.value] = 0
        fixed_bits[self.step] = 0x80
        return ~((rows ^ np.frombuffer(self.payload, np.uint8)) & fixed_bits).any(axis=1)

    def read(self, block: Block, rows: np.ndarray, starts: np.ndarray) -> Iterator[ScalarColumn]:
        digits = (rows[:, self.step] & 0x7F).astype(np.int64)
        steps = (digits << 7 * np.arange(digits.shape[1])).sum(axis=1)
        values = np.ascontiguousarray(rows[:, self.value]).view("<f4")[:, 0]
        tags = rows[:, self.tag]
        order = np.lexsort(tags.T)
        changes = np.flatnonzero(np.diff(tags[order], axis=0).any(axis=1)) + 1
        for same_tag in np.split(order, changes):
            example = block.event(int(starts[same_tag[0]]), len(self.payload)).summary.value[0]
            yield ScalarColumn(example, starts[same_tag], steps[same_tag], values[same_tag])


def _scalar_event(payload: bytes) -> Event | None:
    """The event, if it holds one scalar. Any other record is left for the caller to parse or report."""
    try:
        event = Event.FromString(payload)
        values = event.summary.value
        if len(values) != 1 or kind_of(values[0]) != "scalar":
            return None
        scalar_of(values[0])
    except (DecodeError, ValueError):
        return None
    return event
