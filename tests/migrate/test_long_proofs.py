"""A proof is short, breaks no script, and says what never ran."""

import functools
from pathlib import Path

import pytest

from compat_callbacks.ab import experiment
from compat_callbacks.cli import main
from compat_callbacks.migrate.proving import proof
from tests.compare.ab_support import fork

pytestmark = pytest.mark.slow
TRAIN = """\
import numpy as np
import keras
model = keras.models.Sequential([keras.layers.Dense(1, input_dim=2)])
model.compile(keras.optimizers.SGD(lr=0.01), 'mse')
seen = []
noting = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: seen.append(epoch))
x = np.linspace(0, 1, 12).reshape(6, 2)
history = model.fit(x, x[:, :1], batch_size=2, epochs={epochs}, verbose=0, callbacks=[noting])
print(history.history['loss'][{epochs} - 1] > 0, history.epoch[-1])
"""


@pytest.fixture
def prove(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("run_briefly", "compared_and_run"):
        monkeypatch.setattr(experiment, name, functools.partial(getattr(experiment, name), start=fork))

    def run(script):
        Path("train.py").write_text(script)
        code = main(["migrate", "--to", "compat", ".", "--prove", "train.py"])
        return code, capsys.readouterr().err

    return run


def test_a_long_script_is_cut_and_its_history_has_every_epoch(prove, monkeypatch):
    monkeypatch.setattr(proof, "PATIENCE", 1e-6)
    code, said = prove(TRAIN.format(epochs=100_000) + "print(seen[99])\nprint('done')\n")
    assert code == 0, said
    assert "1 printed line" in said
    assert "`IndexError: list index out of range` ended the run" in said
    assert "AGREE in the first 6 batches. These lines of the new text never ran: train.py:" in said


def test_a_short_script_runs_to_its_end_and_its_own_error_is_no_proof(prove):
    code, said = prove(TRAIN.format(epochs=5) + "print(history.history['val_loss'])\n")
    assert code == 2, said
    assert "then raised `KeyError: 'val_loss'`. What it showed until then is used." in said
    assert "--allow ending:exit" in said
    assert "--steps" not in said
