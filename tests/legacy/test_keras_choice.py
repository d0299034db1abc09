"""Which standalone Keras `run` provides, and what it says about that."""

import json

import pytest

from compat_callbacks.cli import main
from compat_callbacks.old_apis.keras_signs import suggestion
from compat_callbacks.old_apis.packages import KERAS_VERSIONS
from compat_callbacks.originals import cache
from tests.legacy.scripts import DATA, last_words, output_of, run, run_source, write
from tests.processes import run_python

RELEASES = DATA / "original_keras" / "releases.py"
WHICH = """
    import keras, subprocess, sys
    print(keras.__version__, "compat_callbacks/legacy" in keras.__file__.replace("\\\\", "/"), flush=True)
    child = "from compat_callbacks.legacy import settings; print(settings.current.keras)"
    subprocess.run([sys.executable, "-c", child])
"""


def offline(folder, *options):
    env = {
        cache.ENVIRONMENT_VARIABLE: str(folder / "cache"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
    }
    return run_python(
        "-m", "compat_callbacks", "run", *options, write(folder / "a.py", WHICH), cwd=folder, env=env
    )


@pytest.mark.slow
def test_each_release_trains_saves_and_reloads(tmp_path):
    assert main(["fetch", "--keras", "all"]) == 0
    done = run(RELEASES, *KERAS_VERSIONS, cwd=tmp_path)
    found = {key: value for line in output_of(done).splitlines() for key, value in json.loads(line).items()}
    assert list(found) == list(KERAS_VERSIONS), done.stderr
    assert "LoggingWarning" not in done.stderr
    # Each step halves the error: two losses, two validation losses, and the prediction.
    assert found == dict.fromkeys(KERAS_VERSIONS, pytest.approx([1, 1 / 4, 1 / 4, 1 / 16, 3 / 4], rel=1e-5))


@pytest.mark.versions
def test_the_pin_decides_for_children_too_and_the_notice_suggests_another(tmp_path):
    write(tmp_path / "requirements.txt", "Keras==2.1.6")
    script = write(tmp_path / "src" / "a.py", f"{WHICH}    monitor = 'val_accuracy'")
    done = run_python("-m", "compat_callbacks", "run", script, cwd=tmp_path, env={"KERAS_BACKEND": "jax"})
    assert output_of(done).split() == ["2.1.6", "False", "2.1.6"]
    assert f"the original 2.1.6, for keras==2.1.6 in {tmp_path / 'requirements.txt'}" in done.stderr
    assert "`val_accuracy` is a sign of another release: try `--keras 2.3.1`" in done.stderr


def test_without_the_cache_the_imitation_serves_and_says_so(tmp_path):
    done = offline(tmp_path)
    assert output_of(done).split() == ["2.2.4", "True", "imitation"]
    assert "using the imitation of Keras 2.2.4" in done.stderr
    assert "Keras: the imitation of 2.2.4, since 2.2.4 could not be fetched" in done.stderr


@pytest.mark.slow
def test_a_release_that_was_asked_for_is_not_replaced(tmp_path):
    done = offline(tmp_path, "--keras", "2.3.1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "compat-callbacks fetch --keras 2.3.1" in done.stderr


@pytest.mark.slow
def test_enable_takes_a_release_and_keeps_it(tmp_path):
    source = """
        import compat_callbacks
        compat_callbacks.enable(keras="2.0.8")
        import keras
        compat_callbacks.enable()
        print(keras.__version__)
        compat_callbacks.enable(keras="2.2.4")
    """
    done = run_python(write(tmp_path / "a.py", source), cwd=tmp_path)
    assert done.stdout == "2.0.8\n"
    assert "RuntimeError: This process has Keras 2.0.8 already" in done.stderr


@pytest.mark.slow
def test_later_spellings_work_or_name_the_way_forward(tmp_path):
    source = """
        import keras
        print(keras.backend.get_value(keras.optimizers.SGD(learning_rate=0.5).learning_rate))
        keras.layers.LayerNormalization
    """
    done = run_source(tmp_path, source)
    assert done.stdout == "0.5\n"
    assert "try `--keras 2.3.1`" in done.stderr
    assert "`--keras imitation`" in last_words(done)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--keras", "2.4.3"], "one of 1.2.2, 2.0.8"),
        (["--keras", "2.3.1", "--mode", "eager"], "graph mode only"),
    ],
)
def test_a_release_that_cannot_be_had_is_refused(options, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", *options, "script.py"])
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "version", "suggested"),
    [
        ("history.history['accuracy']", "2.2.4", "2.3.1"),
        ("model.compile(metrics=['accuracy'])  # val_accuracy", "2.2.4", None),
        ("logs.get('val_acc') or logs['val_accuracy']", "2.2.4", None),
        ("EarlyStopping(monitor='val_acc')", "2.3.1", "2.2.4"),
        ("EarlyStopping(monitor='val_acc')", "2.1.6", None),
        ("def on_test_end(self, logs): pass", "2.2.4", "2.2.5"),
        ("from keras.layers import Dense, Merge", "2.2.4", "2.1.6"),
        ("from keras import backend, initializations", "2.2.4", "1.2.2"),
    ],
)
def test_signs_of_another_release(text, version, suggested):
    assert (suggestion([text], version) or (None, None))[1] == suggested
