"""`migrate --prove` and `check --observe`."""

import functools
import json
from pathlib import Path

import pytest

from compat_callbacks.ab import experiment
from compat_callbacks.cli import main
from tests.compare.ab_support import fork

MODEL = """\
import keras

def build(heads):
    x = keras.Input((2,))
    return keras.Model(x, [keras.layers.Dense(1)(x) for _ in range(heads)])
"""
# Its source shows neither its age, nor the number of outputs, nor what the weights are.
TRAIN = """\
import sys
import numpy as np
from model import build

def settings(rows):
    return {'classes': np.ones(2), 'samples': np.arange(1.0, rows + 1)}

heads = int(sys.argv[1])
net = build(heads)
net.compile('adadelta', loss='mse', metrics=['mae'])
x, given = np.linspace(0, 1, 12).reshape(6, 2), settings(6)
net.fit(x, [x[:, 0]] * heads, batch_size=3, epochs=2, verbose=0, sample_weight=[given['samples']] * heads)
open('result.txt', 'w').close()
"""
PROVE = ["migrate", "--to", "keras3", "--write", ".", "--prove", "python train.py 2"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(MODEL)
    Path("train.py").write_text(TRAIN)
    for name in ("run_briefly", "compared_and_run"):
        monkeypatch.setattr(experiment, name, functools.partial(getattr(experiment, name), start=fork))


def test_without_a_run_the_last_line_gives_the_command(capsys):
    command = "compat-callbacks migrate --to eager . --prove train.py"
    main(["migrate", "--to", "eager", "."])
    assert capsys.readouterr().err.splitlines()[-1] == f"This is unproved. To prove it, run: {command}"
    main(["check", "--to", "eager", "."])
    assert capsys.readouterr().out.splitlines()[-1].endswith(command)
    assert not Path("result.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--prove", "missing.py 1"], "a script that exists"),
        (["--prove", "train.py '1"], "No closing quotation"),
        (["--steps", "3"], "need --prove"),
        (["--against", "HEAD"], "need --prove"),
        (["--unproved"], "needs --write"),
        (["--undo", "--write"], "stand alone"),
        (["--prove", "train.py", "--steps", "0"], "at least 1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["migrate", "--to", "compat", ".", *arguments])
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_facts_from_the_run_go_into_the_rewrite_which_is_proved(capsys):
    code = main(PROVE)
    errors = capsys.readouterr().err
    assert (code, errors.splitlines()[-1][:25]) == (0, "Proved: old and new AGREE"), errors
    assert "metrics=[['mean_absolute_error']] * 2" in Path("train.py").read_text()
    assert "learning_rate=1.0" in Path("train.py").read_text()
    assert not Path("result.txt").exists()


@pytest.mark.slow
def test_an_old_script_that_fails_changes_nothing(capsys):
    assert main([*PROVE[:-1], "train.py two"]) == 2
    assert "invalid literal for int()" in capsys.readouterr().err
    assert Path("train.py").read_text() == TRAIN


@pytest.mark.slow
def test_check_shows_what_it_observed(capsys):
    assert main(["check", "--json", ".", "--observe", "train.py 3"]) == 1
    result = json.loads(capsys.readouterr().out)
    compiled, fitted = result["observations"]
    assert (compiled["line"], compiled["facts"]["outputs"], compiled["facts"]["has_flat_targets"]) == (
        10,
        [3],
        [True],
    )
    assert (fitted["line"], fitted["facts"]["batch_size"], fitted["facts"]["has_zero_weights"]) == (
        12,
        [3],
        [False],
    )
    assert all(finding["automatic"] for finding in result["findings"])
