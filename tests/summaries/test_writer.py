import time

import pytest
import tensorflow as tf

from compat_callbacks import FileWriter
from compat_callbacks.summaries.labels import place_labels
from tests.logs import Logged, event_files
from tests.processes import run_python


def test_unflushed_summaries_are_written_once_at_exit_whatever_a_child_does(tmp_path):
    (tmp_path / "script.py").write_text("""
import os, tensorflow as tf
from compat_callbacks import FileWriter
writer = FileWriter("logs")
writer.add_summary(tf.compat.v1.Summary(value=[{"tag": "a", "simple_value": 1}]), 5)
if os.fork() == 0:
    writer.close()
    os._exit(0)
os.wait()
""")
    assert run_python("script.py", cwd=tmp_path).returncode == 0
    assert Logged(tmp_path / "logs").series == {"a": [(5, 1)]}


def test_a_graph_given_at_the_start_is_written(tmp_path):
    with tf.Graph().as_default() as graph, FileWriter(tmp_path, graph):
        pass
    assert len(Logged(tmp_path).graphs) == 1


@pytest.mark.parametrize(
    ("saved", "served"),
    [
        (b"a\nb", b"a\nb"),
        (b"\xef\xbb\xbfa\r\nb\r\n\r\n", b"a\nb\n"),
        (b"a\n\n", b"a\n\n"),
        (b"word\tcount\ra\t1\rb\t2\r", b"word\tcount\na\t1\nb\t2\n"),
    ],
)
def test_label_files_as_people_save_them(saved, served, tmp_path):
    (tmp_path / "labels.tsv").write_bytes(saved)
    assert (
        tmp_path / place_labels("labels.tsv", str(tmp_path), str(tmp_path), "words", 2)
    ).read_bytes() == served
    assert (tmp_path / "labels.tsv").read_bytes() == saved


def test_summary_calls_go_into_the_writers_one_file(tmp_path):
    with FileWriter(tmp_path) as writer:

        @tf.function
        def traced(step):
            with writer.as_default(step):
                tf.summary.scalar("traced", 2.0)

        for step in range(2):
            with writer.as_default():
                tf.summary.scalar("eager", 1.0, step)
            assert Logged(tmp_path).steps("eager")[-1] == step
            traced(tf.constant(step, tf.int64))
    assert Logged(tmp_path).series == {"eager": [(0, 1), (1, 1)], "traced": [(0, 2), (1, 2)]}
    assert len(event_files(tmp_path)) == 1


def test_summary_calls_reach_the_disk_while_their_context_lasts(tmp_path, monkeypatch):
    monkeypatch.setattr("compat_callbacks.summaries.writer._SECONDS_BETWEEN_FLUSHES", 0.01)
    with FileWriter(tmp_path) as writer, writer.as_default():
        (path,) = tmp_path.iterdir()
        empty, deadline = path.stat().st_size, time.monotonic() + 60
        tf.summary.scalar("a", 1.0, 0)
        while path.stat().st_size == empty and time.monotonic() < deadline:
            time.sleep(0.01)
        assert Logged(tmp_path).series == {"a": [(0, 1)]}


def test_a_relative_folder_stays_where_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with FileWriter("logs") as writer:
        monkeypatch.chdir("logs")
        writer.add_summary(tf.compat.v1.Summary(value=[{"tag": "a", "simple_value": 1}]), 5)
    assert Logged(tmp_path / "logs").series == {"a": [(5, 1)]}
