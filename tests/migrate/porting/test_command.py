"""`migrate` on whole programs: a port of several files, and the way on after a refusal."""

import functools
import re
from pathlib import Path

import pytest

from compat_callbacks.ab import experiment
from compat_callbacks.cli import main
from tests.compare.ab_support import fork
from tests.processes import run_python

pytestmark = pytest.mark.slow
MODEL = """\
import tensorflow as tf


class Model:
    def __init__(self):
        self.x = tf.placeholder(tf.float32, [None, 3])
        self.guess = tf.layers.dense(tf.layers.dense(self.x, 3, tf.tanh), 3)
        self.loss = tf.reduce_mean(tf.square(self.guess - self.x))
"""
START = """\
import numpy as np
from model import *

model, data = Model(), np.linspace(0, 1, 12).reshape(4, 3)
sess = tf.Session()
"""
TRAIN = """\
train = tf.train.AdamOptimizer(0.1).minimize(model.loss)
sess.run(tf.global_variables_initializer())
for _ in range(3):
    sess.run(train, {model.x: data})
tf.train.Saver().save(sess, "saved/model")
"""
PREDICT = """\
tf.train.Saver().restore(sess, "saved/model")
print("%.4f" % sess.run(model.guess, {model.x: data}).sum())
"""


def test_a_project_is_ported_whole_and_loads_its_old_checkpoint(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("watch_graph", "run_briefly", "compared_and_run"):
        monkeypatch.setattr(experiment, name, functools.partial(getattr(experiment, name), start=fork))
    for name, text in {"model": MODEL, "train": START + TRAIN, "predict": START + PREDICT}.items():
        Path(f"{name}.py").write_text(text)
    assert run_python("-m", "compat_callbacks", "run", "train.py").returncode == 0

    # Half of the project cannot be ported.
    assert main(["migrate", "--to", "keras3", ".", "--prove", "train.py", "--write"]) == 1
    said = capsys.readouterr().err
    assert "stays at `compat`: this file imports model.py too. Add a --prove that runs it" in said
    assert "tf.compat.v1.placeholder" in Path("model.py").read_text()

    assert main(["migrate", "--to", "compat", ".", "--prove", "predict.py", "--write"]) == 0
    assert (
        main(["migrate", "--to", "native", ".", "--prove", "train.py", "--prove", "predict.py", "--write"])
        == 0
    )
    assert "Proved. For train.py: old and new AGREE" in capsys.readouterr().err
    assert not any(
        re.search("compat|LEGACY|import os", path.read_text())
        for path in map(Path, ("model.py", "train.py", "predict.py"))
    )
