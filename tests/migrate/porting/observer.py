"""`python observer.py FOLDER...`: watches each folder's main.py build its graph, in forks of one process."""

import gc
import os
import runpy
import sys
from pathlib import Path

import compat_callbacks
from compat_callbacks.recording.journal import Journal
from compat_callbacks.recording.watching.graph_building import GraphBuilding

compat_callbacks.enable(quiet=True)

import tensorflow as tf  # noqa: E402

assert tf.contrib.slim.fully_connected
gc.freeze()
for folder in sys.argv[1:]:
    if not os.fork():
        os.chdir(folder)
        sys.argv = ["main.py"]
        GraphBuilding(Journal(Path("journal"))).install()
        runpy.run_path(os.path.abspath("main.py"), run_name="__main__")
        os._exit(0)
    assert os.wait()[1] == 0, folder
