"""`compat_callbacks.enable()`."""

import pytest

from tests.legacy.scripts import output_of, write
from tests.processes import run_python


def run_plainly(folder, source):
    return run_python(write(folder / "script.py", source), cwd=folder)


@pytest.mark.parametrize("mode", ["graph", "eager"])
def test_it_works_after_tensorflow_was_imported(mode, tmp_path):
    source = f"""
        import numpy as np, tensorflow as tf
        import compat_callbacks
        compat_callbacks.enable({mode!r})
        compat_callbacks.enable({mode!r})
        from {"keras.layers.core" if mode == "graph" else "tensorflow.python.keras.layers.core"} import Dense
        print(tf.executing_eagerly(), tf.log.__name__, Dense(np.int(1)).name)
    """
    done = run_plainly(tmp_path, source)
    assert output_of(done) == {"graph": "False log dense_1", "eager": "True log dense"}[mode]
    assert done.stderr.count("tf1-names") == 1


def test_standalone_keras_is_refused_in_eager_mode(tmp_path):
    source = """
        import compat_callbacks
        compat_callbacks.enable("eager")
        try:
            import keras
        except ImportError:
            print("took another Keras")
    """
    done = run_plainly(tmp_path, source)
    assert (done.returncode, done.stdout) == (1, "")
    assert "`compat-callbacks run --mode eager`" in done.stderr


@pytest.mark.parametrize(
    ("before", "why"),
    [
        ("from keras.layers import Dense", "`Dense` already holds"),
        ("import tensorflow as tf; kept = [tf.Variable(1.0)]", "has already been built"),
        ("compat_callbacks.enable('eager'); import tensorflow", "in eager mode"),
    ],
)
def test_it_says_why_it_is_too_late(before, why, tmp_path):
    done = run_plainly(tmp_path, f"import compat_callbacks\n{before}\ncompat_callbacks.enable()")
    assert done.returncode == 1
    assert why in done.stderr.partition("RuntimeError: ")[2]
