import pytest
import tensorflow as tf

from compat_callbacks import FileWriter
from compat_callbacks.summaries.labels import place_labels
from tests.logs import Logged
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
