"""Every command takes the same options, comes to the same release, and says which."""

import shutil
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from tests.legacy.scripts import DATA, output_of, run, run_fresh, write
from tests.processes import run_python

COMMANDS = {"run": [], "check": [], "migrate": ["--to", "compat"], "ab": []}
DRAFT = ("--write", "--unproved")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exit_code(*words):
    try:
        return main(list(words))
    except SystemExit as ending:
        return ending.code


@pytest.mark.parametrize(
    ("name", "release", "kept"),
    [
        (
            "keras_range_pin_read_two_ways",
            "1.15.5 with Keras 2.2.4",
            ["hard_sigmoid", "kept.BatchNormalization()"],
        ),
        ("tf_1_12_pin_ignored_by_migrate", "1.12.0", ["Adadelta(learning_rate=1.0)"]),
    ],
)
def test_run_check_and_migrate_read_a_pin_alike(name, release, kept, tmp_path, capsys):
    shutil.copytree(DATA / "dating" / name, tmp_path, dirs_exist_ok=True)
    assert f"written for: TensorFlow {release} (" in run("main.py", cwd=tmp_path).stderr
    for words in (["check"], ["migrate", "--to", "keras3", *DRAFT]):
        main([*words, "main.py"])
        assert f"main.py: written for TensorFlow {release} (" in capsys.readouterr().err
    assert [words for words in kept if words not in Path("main.py").read_text()] == []


@pytest.mark.parametrize(
    "words", [*([name, *rest] for name, rest in COMMANDS.items()), ["run", "--original"]]
)
def test_a_conflict_stops_every_command(words, tmp_path, capsys):
    write(tmp_path / "requirements.txt", "keras==2.2.4")
    write(tmp_path / "main.py", "from keras.metrics import AUC")
    assert exit_code(*words, "main.py") == 2
    assert "`--keras 2.3.1` or `--keras 2.2.4`" in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--keras", "2.1.9"], "one of 1.2.2, 2.0.8"),
        (["--tensorflow", "3"], "from 0.12 to 2.15"),
        (["--include", "a-b"], "can be imported"),
        (["--tensorflow", "2.3", "--keras", "2.2.4"], "did not run on"),
    ],
)
def test_every_command_refuses_a_release_that_never_was(command, options, cause, tmp_path, capsys):
    write(tmp_path / "main.py", "import keras")
    assert exit_code(command, *COMMANDS[command], *options, "main.py") == 2
    assert cause in capsys.readouterr().err


def test_an_option_reaches_the_rewrite_and_the_command_that_proves_it(tmp_path, capsys):
    write(tmp_path / "main.py", "import keras\nkeras.optimizers.Adam(), keras.layers.BatchNormalization()\n")
    main(["migrate", "--to", "compat", "--keras", "2.1.2", "main.py"])
    shown = capsys.readouterr()
    assert "Adam(epsilon=1e-08), keras.layers.BatchNormalization()" in shown.out
    assert "--keras 2.1.2 --prove main.py" in shown.err


def test_a_program_that_stays_behind_enable_keeps_the_option(tmp_path):
    write(tmp_path / "main.py", "import tensorflow as tf\ntf.contrib.crf.crf_decode\n")
    for _ in range(2):
        main(["migrate", "--to", "compat", "--tensorflow", "1.12", *DRAFT, "main.py"])
        assert Path("main.py").read_text().count("compat_callbacks.enable(tensorflow='1.12')") == 1


def test_the_original_does_not_stand_in_for_a_release_that_trains_otherwise(tmp_path):
    shutil.copytree(DATA / "dating" / "tf_1_12_pin_ignored_by_migrate", tmp_path, dirs_exist_ok=True)
    done = run_fresh("--original", "main.py", cwd=tmp_path)
    assert done.returncode == 2 and "`--tensorflow 1.15`" in done.stderr


@pytest.mark.slow
def test_enable_reads_the_signs_of_the_script_that_imports_its_caller(tmp_path):
    write(tmp_path / "old.py", "import compat_callbacks\ncompat_callbacks.enable()")
    write(tmp_path / "main.py", "import old, keras\nkeras.metrics.AUC\nprint(keras.__version__)")
    assert output_of(run_python("main.py", cwd=tmp_path)) == "2.3.1"


@pytest.mark.slow
def test_a_proof_runs_the_old_side_on_the_release_that_it_was_told(tmp_path, capsys):
    source = """
        import keras, numpy as np
        model = keras.Sequential([keras.layers.LSTM(2, input_shape=(3, 1))])
        model.compile(keras.optimizers.SGD(0.5), "mse")
        model.fit(np.arange(12.0).reshape(4, 3, 1) / 4, np.ones((4, 2)), epochs=3, verbose=0)
    """
    write(tmp_path / "main.py", source)
    assert main(["migrate", "--to", "eager", "--keras", "2.3.1", "main.py", "--prove", "main.py"]) == 0
    assert "hard_sigmoid" not in capsys.readouterr().out


@pytest.mark.slow
def test_a_script_that_a_launcher_starts_gets_its_own_keras(tmp_path):
    write(tmp_path / "train.py", "import keras\nkeras.metrics.AUC\nprint(keras.__version__)")
    write(
        tmp_path / "main.py",
        "import subprocess, sys\nsubprocess.run([sys.executable, 'train.py'], check=True)",
    )
    assert output_of(run_fresh("main.py", cwd=tmp_path)) == "2.3.1"
