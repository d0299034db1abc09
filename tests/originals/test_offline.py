"""With an empty cache and no index, each command stops and names `fetch`, whatever the script catches."""

import shutil

import pytest

from tests.legacy.scripts import DATA, output_of, write
from tests.originals.helpers import offline
from tests.processes import run_python

FETCH = "`compat-callbacks fetch`"
slow = pytest.mark.slow


def command(folder, *arguments):
    for script in (DATA / "offline").glob("*.py"):
        shutil.copy(script, folder)
    return run_python("-m", "compat_callbacks", *arguments, cwd=folder, env=offline(folder))


def run(folder, source, *options):
    return command(folder, "run", *options, write(folder / "script.py", source))


def assert_stopped(done, advice=FETCH):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert advice in done.stderr and "Traceback" not in done.stderr


def test_run_gives_no_numbers_of_another_keras(tmp_path):
    assert_stopped(command(tmp_path, "run", "old.py"))


@slow
def test_a_pinned_release_is_named(tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.3.1")
    assert_stopped(command(tmp_path, "run", "old.py"), "`compat-callbacks fetch --keras 2.3.1`")


@slow
def test_the_original_is_named(original, tmp_path):
    assert_stopped(command(tmp_path, "run", "--original", "old.py"), "`compat-callbacks fetch --original`")


@slow
@pytest.mark.parametrize(
    "arguments", [("ab", "old.py", "new.py"), ("migrate", "--to", "compat", "old.py", "--prove", "old.py")]
)
def test_nothing_is_proved(tmp_path, arguments):
    done = command(tmp_path, *arguments)
    shown = done.stdout + done.stderr
    assert done.returncode and FETCH in shown and "AGREE" not in shown


@slow
def test_convert_claims_no_check(tmp_path):
    done = command(tmp_path, "convert", DATA / "legacy_files" / "lstm.h5", "new.keras")
    shown = " ".join(done.stdout.split())
    assert done.returncode == 3 and "NOT CHECKED" in shown and FETCH in shown


HIDING = {
    "Exception": "try:\n    load()\nexcept Exception:\n    print('went on')",
    "everything": "try:\n    load()\nexcept:\n    print('went on')",
    "suppress": "with contextlib.suppress(BaseException):\n    load()",
    "an exit": "try:\n    load()\nfinally:\n    sys.exit(0)",
    "a thread": "thread = threading.Thread(target=load)\nthread.start()\nthread.join()",
}
LOADING = """import contextlib, multiprocessing, sys, threading
log = open('log.txt', 'w')
log.write('so far')
def load():
    import keras
"""


@pytest.mark.parametrize("way", [pytest.param(way, marks=[slow] * (way != "everything")) for way in HIDING])
def test_a_script_cannot_hide_the_stop_and_loses_nothing_that_it_wrote(tmp_path, way):
    assert_stopped(run(tmp_path, f"{LOADING}{HIDING[way]}\nprint('went on')"))
    # These two end as any script does, and the tests' forks then close no files.
    assert way in ("Exception", "an exit") or (tmp_path / "log.txt").read_text() == "so far"


@slow
def test_a_worker_stops_its_pool(tmp_path):
    done = run(tmp_path, f"{LOADING}multiprocessing.Pool(1).apply(load)\nprint('went on')")
    assert done.returncode and not done.stdout and FETCH in done.stderr


@slow
def test_enable_stops_too_and_finally_runs(tmp_path):
    source = """
        import compat_callbacks, pathlib
        compat_callbacks.enable()
        try:
            import keras
        except ImportError:
            print("went on")
        finally:
            pathlib.Path("saved").touch()
    """
    assert_stopped(run_python(write(tmp_path / "script.py", source), cwd=tmp_path, env=offline(tmp_path)))
    assert (tmp_path / "saved").exists()


@pytest.mark.parametrize(
    "use",
    [
        "tf.contrib.slim.conv2d",
        pytest.param("tf.contrib.layers.xavier_initializer", marks=slow),
        pytest.param("tf.contrib.training.HParams", marks=slow),
        pytest.param("from tensorflow.contrib.rnn import NASCell", marks=slow),
        pytest.param("import tensorflow.contrib.seq2seq.python.ops.helper", marks=slow),
        pytest.param("hasattr(tf.estimator, 'Estimator')", marks=slow),
    ],
)
def test_nothing_stands_in_for_contrib_or_estimator(tmp_path, use):
    source = f"import tensorflow as tf\ntry:\n    {use}\nexcept Exception:\n    pass\nprint('went on')"
    assert_stopped(run(tmp_path, source))


@slow
@pytest.mark.parametrize(("module", "options"), [("tensorflow.keras", ()), ("keras", ("--mode", "eager"))])
def test_what_needs_no_original_trains(tmp_path, module, options):
    source = f"""
        import numpy as np, {module} as keras
        model = keras.Sequential([keras.layers.Dense(1, input_dim=1, kernel_initializer="zeros")])
        model.compile("sgd", "mse")
        fit = model.fit(np.ones(2), np.ones(2), verbose=0, callbacks=[keras.callbacks.TensorBoard("logs")])
        model.save("model.h5")
        print(float(fit.history["loss"][0]))
    """
    assert output_of(run(tmp_path, source, *options)) == "1.0"
