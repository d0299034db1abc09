"""Programs in Python 2, each with what it printed on Python 2.7 and TensorFlow 1.15.0."""

import shutil

from tests.legacy.scripts import DATA

PLAIN = ["numbers", "syntax", "builtins", "classes", "files", "package"]
WITH_TENSORFLOW = ["tensors", "batches_and_schedule", "parses_as_python_3"]


def copied(name, folder):
    """The folder with the program in it, and what that should print."""
    copy = shutil.copytree(DATA / "python2" / name, folder / name)
    return copy, (copy / "expected.txt").read_text("utf-8").strip()
