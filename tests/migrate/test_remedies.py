"""A failed proof is mended and tried again."""

import functools
import shutil
from pathlib import Path

import pytest

from compat_callbacks.ab import experiment
from compat_callbacks.cli import main
from tests.compare.ab_support import fork

pytestmark = pytest.mark.slow
DATA = Path(__file__).parents[1] / "data" / "legacy_files"
# The source suggests that the accumulator's start dwarfs epsilon.
TINY_START = """\
import numpy as np
import tensorflow as tf
model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_dim=2, kernel_initializer='zeros')])
model.compile(tf.keras.optimizers.Adagrad(0.01, initial_accumulator_value=1e-12), 'mse')
model.train_on_batch(np.ones((2, 2)), np.full((2, 1), 1e-4))
"""
UNSEEN_FIT = """\
model.compile('sgd', 'mse')
getattr(model, 'fit')(np.eye(4, 2), np.ones((4, 1)), 2, 2, 0)
"""
LOADING = """\
import numpy as np
from keras.models import load_model
print(load_model('lstm.h5').predict(np.ones((1, 3, 2))))
"""


@pytest.fixture
def prove(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("run_briefly", "compared_and_run"):
        monkeypatch.setattr(experiment, name, functools.partial(getattr(experiment, name), start=fork))

    def run(script, step):
        Path("main.py").write_text(script)
        code = main(["migrate", "--to", step, ".", "--assume-old", "--prove", "main.py", "--write"])
        said = capsys.readouterr().err
        assert code == 0, said
        return said

    return run


def test_a_rewrite_that_the_source_did_not_call_for_is_added(prove):
    assert "perhaps by optimizer-formulas" in prove(TINY_START, "keras3")
    assert "kept.Adagrad(" in Path("main.py").read_text()


def test_a_fit_that_the_source_does_not_show_still_gets_new_orders(prove):
    script = TINY_START.partition("model.compile")[0] + UNSEEN_FIT
    assert "perhaps by repeated-order" in prove(script, "keras3")
    assert "kept.reshuffle_each_epoch()" in Path("main.py").read_text()


def test_an_old_model_is_converted_and_the_copy_has_its_parts(prove, capsys):
    shutil.copy(DATA / "lstm.h5", ".")
    said = prove(LOADING, "native")
    (converted,) = Path().glob("lstm-*.keras")
    assert f"Wrote the converted model {converted}." in said
    assert "def hard_sigmoid" in Path("kept.py").read_text()
    Path("lstm-20190101.keras").write_bytes(converted.read_bytes())  # only its name is like one
    assert main(["migrate", "--undo", "."]) == 0
    said = capsys.readouterr().err
    assert f"{converted}: stays" in said and converted.exists() and "20190101" not in said
