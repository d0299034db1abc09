import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import masked_crc32c

from compat_callbacks.summaries.decoding import StoredValue, scalar_of, value_spans
from compat_callbacks.summaries.reader import CorruptRecordError, EventFile
from compat_callbacks.summaries.scalar_scan import scan_scalars
from tests.compare.written_logs import TF115, as_records, curve, new_scalar, old_scalar

EVENTS = [
    *curve("loss", range(5)),
    Event(graph_def=b"x" * 300),
    Event(),
    *curve("é", [1.5], scalar=new_scalar),
]
DATA = as_records(EVENTS)
OFFSETS = [len(as_records(EVENTS[:count])) for count in range(len(EVENTS) + 1)]


@pytest.fixture(scope="module")
def file_with(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "events"

    def write(data):
        path.write_bytes(data)
        return EventFile(path)

    return write


def header(length):
    packed = struct.pack("<Q", length)
    return packed + struct.pack("<I", masked_crc32c(packed))


@given(block_bytes=st.integers(1, 600))
def test_any_block_size_gives_the_same_events(file_with, block_bytes):
    file = file_with(DATA)
    assert list(file.events(block_bytes)) == EVENTS
    assert file.cut_off_at is None


@given(size=st.integers(0, len(DATA)), block_bytes=st.integers(1, 600))
def test_a_cut_file_gives_its_whole_records(file_with, size, block_bytes):
    whole = sum(offset <= size for offset in OFFSETS) - 1
    file = file_with(DATA[:size])
    assert list(file.events(block_bytes)) == EVENTS[:whole]
    assert file.cut_off_at == (None if size in OFFSETS else OFFSETS[whole])


@given(at=st.integers(0, len(DATA) - 1), flip=st.integers(1, 255), block_bytes=st.integers(1, 600))
def test_any_changed_byte_is_reported_with_its_record(file_with, at, flip, block_bytes):
    damaged = bytearray(DATA)
    damaged[at] ^= flip
    file = file_with(damaged)
    with pytest.raises(CorruptRecordError) as caught:
        list(file.events(block_bytes))
    record = max(offset for offset in OFFSETS if offset <= at)
    assert str(caught.value).startswith(f"{file.path}: corrupt record at offset {record}:")


@given(noise=st.binary(min_size=12, max_size=200))
def test_noise_after_the_records_is_corrupt(file_with, noise):
    with pytest.raises(CorruptRecordError, match=f"offset {len(DATA)}:"):
        list(file_with(DATA + noise).events())


def test_a_record_that_is_no_event(file_with):
    with pytest.raises(CorruptRecordError, match=f"offset {len(DATA)}: it does not hold an event"):
        list(file_with(DATA + as_records([b"\xff\xff"])).events())


@pytest.mark.parametrize(
    ("length", "rest", "problem"),
    [(2**60, DATA, "no event can be"), (2**30, DATA, "runs over"), (30 << 20, bytes(32 << 20), "checksum")],
    ids=["impossible", "past the end", "within the file"],
)
def test_a_false_length_with_a_good_checksum_allocates_little(file_with, length, rest, problem):
    file = file_with(DATA + header(length) + rest)
    tracemalloc.start()
    try:
        with pytest.raises(CorruptRecordError, match=f"offset {len(DATA)}: .*{problem}"):
            list(file.events())
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@given(
    points=st.lists(st.tuples(st.integers(-(2**63), 2**63 - 1), st.floats(width=32)), min_size=1, max_size=4),
    tags=st.lists(
        st.sampled_from(["a", "b", "?", "", "é", "loss", "\0\0\0\0", "x" * 130]), min_size=1, max_size=3
    ),
    scalar=st.sampled_from([old_scalar, new_scalar]),
)
def test_bulk_decoding_agrees_with_protobuf(file_with, points, tags, scalar):
    events = [scalar(tag, step, number) for step, number in [*points, (7, 0.5)] for tag in tags] * 17
    (block,) = file_with(as_records(events)).blocks()
    columns, others = scan_scalars(block)
    expected = dict(zip(block.starts.tolist(), events, strict=True))
    for column in columns:
        for start, step, number in zip(column.starts, column.steps, column.values, strict=True):
            event = expected.pop(start)
            assert (column.example.tag, step) == (event.summary.value[0].tag, event.step)
            np.testing.assert_equal(number, scalar_of(event.summary.value[0]))
    assert list(expected) == block.starts[others].tolist()


@pytest.mark.parametrize("scalar", [old_scalar, new_scalar])
def test_ordinary_scalars_are_decoded_in_bulk(file_with, scalar):
    events = [scalar(f"tag {tag:03}", step, step / 7) for step in (0, 1, 200) for tag in range(100)]
    (block,) = file_with(as_records(events)).blocks()
    assert len(scan_scalars(block)[1]) <= 2


def test_values_are_found_again_in_a_real_log():
    (path,) = (TF115 / "mlp").iterdir()
    found = 0
    for block in EventFile(path).blocks():
        for start, length in zip(block.starts.tolist(), block.lengths.tolist(), strict=True):
            spans = value_spans(block.data, start, start + length)
            stored = [StoredValue(path, block.offset + first, last - first).load() for first, last in spans]
            assert stored == list(block.event(start, length).summary.value)
            found += len(stored)
    assert found == 147
