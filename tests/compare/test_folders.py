import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compat_callbacks import compare_logs
from compat_callbacks.compare import BadInputError
from tests.compare.written_logs import (
    by_name,
    curve,
    new_histogram,
    new_images,
    new_scalar,
    old_histogram,
    old_image,
    with_status,
    write_log,
)

LOSS = curve("loss", [4, 3, 2, 1])


@pytest.fixture
def clean(tmp_path):
    return write_log(tmp_path / "clean", LOSS)


def test_a_restart_replaces_the_steps_that_it_repeats(tmp_path, clean):
    restarted = write_log(tmp_path / "b", curve("loss", [4, 3, 9]), "events.out.tfevents.5.host.1.9.v2")
    write_log(restarted, LOSS[2:], "events.out.tfevents.5.host.1.10.v2")
    comparison = compare_logs(clean, restarted, strict=True)
    assert comparison.ok
    assert "1 earlier point gave way" in comparison.series[0].note


def test_steps_that_both_sides_repeat_are_all_compared(tmp_path):
    a, b = (write_log(tmp_path / str(n), curve("loss", [n, 1], [0, 0])) for n in (2, 3))
    assert compare_logs(a, b).verdict == "differ"


def test_a_messy_folder(tmp_path, clean):
    messy = tmp_path / "später [1]" / "run 2"
    for index, event in enumerate(LOSS):
        write_log(messy, [event], f"events.out.tfevents.{index}.hôte")
    (messy / "events.out.tfevents.9.empty").touch()
    (messy / "loop").symlink_to(messy.parent)
    for name in ("notes.txt", "._events.out.tfevents.1.hôte", "events.out.tfevents.1.hôte.gz"):
        (messy / name).write_text("This is not an event file.")
    comparison = compare_logs(clean, messy.parent, strict=True)
    assert comparison.ok
    assert [note.endswith("was skipped.") for note in comparison.notes] == [True, True]


def test_single_event_files(tmp_path, clean):
    other = write_log(tmp_path / "b", LOSS, "renamed")
    assert compare_logs(next(clean.iterdir()), other / "renamed", strict=True).ok


def test_nested_runs_are_paired_by_name(tmp_path):
    for run, loss in {"small": 1, "large": 2, "extra": 3}.items():
        write_log(tmp_path / "a" / "2019" / run, curve("loss", [loss]))
    for run, loss in {"small": 1, "large": 5}.items():
        write_log(tmp_path / "b" / "today" / run / "train", curve("epoch_loss", [loss], scalar=new_scalar))
    statuses = {name: r.status for name, r in by_name(compare_logs(tmp_path / "a", tmp_path / "b")).items()}
    assert statuses == {
        "2019/large/loss": "differs",
        "2019/extra/loss": "only in A",
        "2019/small/loss": "agrees",
    }


def test_one_run_against_several_is_not_guessed(tmp_path, clean):
    for run in ("first", "second"):
        write_log(tmp_path / "b" / run, LOSS)
    comparison = compare_logs(clean, tmp_path / "b")
    assert comparison.verdict == "nothing in common"
    assert "Runs in A: '.'. Runs in B: 'first', 'second'." in comparison.notes[0]
    assert with_status(compare_logs(clean, tmp_path / "b", mapping={".": "second"}), "agrees") == {"loss"}


def test_a_cut_off_record_is_noted(tmp_path, clean):
    (path,) = write_log(tmp_path / "b", LOSS).iterdir()
    path.write_bytes(path.read_bytes()[:-5])
    comparison = compare_logs(clean, path.parent)
    assert (comparison.verdict, comparison.series[0].points_only_in_a) == ("differ", 1)
    assert comparison.notes[0].startswith(f"{path}: the last record")


@pytest.mark.parametrize("at", [3, -6])
def test_a_corrupt_record_names_the_file_and_offset(tmp_path, clean, at):
    (path,) = write_log(tmp_path / "b", LOSS).iterdir()
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)
    offset = 0 if at > 0 else len(data) - LOSS[-1].ByteSize() - 16
    with pytest.raises(BadInputError, match=f"{path}: corrupt record at offset {offset}:"):
        compare_logs(clean, path.parent)


@pytest.mark.parametrize(("name", "message"), [("missing", "no such folder"), ("empty", "no event files")])
def test_nothing_to_read(tmp_path, clean, name, message):
    (tmp_path / "empty").mkdir()
    with pytest.raises(BadInputError, match=f"{name}: {message}"):
        compare_logs(clean, tmp_path / name)


SAMPLES = [
    old_histogram("d/w_0", 0, [1]),
    new_histogram("d/v/histogram", 0, [1, 2]),
    old_image("d/w_0_1/image/0", 0, [[1]]),
    new_images("pictures", 0, [[1]]),
    *curve("batch_loss", [1, 2]),
    *curve("epoch_loss", [1], [8], new_scalar),
]


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, len(SAMPLES) - 1), st.integers(0, 70), st.integers(0, 255)), max_size=4)
)
def test_any_payload_under_good_checksums_gives_a_verdict_or_bad_input(tmp_path_factory, changes):
    payloads = [bytearray(event.SerializeToString()) for event in SAMPLES]
    for record, at, byte in changes:
        payloads[record][at % len(payloads[record])] = byte
    folder = tmp_path_factory.getbasetemp() / "fuzzed"
    a, b = write_log(folder / "a", map(bytes, payloads)), write_log(folder / "b", SAMPLES)
    with contextlib.suppress(BadInputError):
        assert compare_logs(a, a).verdict != "differ"
        assert compare_logs(a, b).ok or changes
