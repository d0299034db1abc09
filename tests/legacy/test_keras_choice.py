"""Which standalone Keras `run` provides, and what it says about that."""

import ast
import json

import pytest
from compat_callbacks.legacy.original_keras.later_names import first_obstacle
from compat_callbacks.old_apis.keras_signs import suggestion

from compat_callbacks.cli import main
from compat_callbacks.old_apis.packages import KERAS_VERSIONS
from tests.legacy.scripts import DATA, last_words, output_of, run, run_source, write
from tests.processes import run_python

RELEASES = DATA / "original_keras" / "releases.py"
WHICH = """
    import keras, subprocess, sys
    print(keras.__version__, "compat_callbacks/legacy" in keras.__file__.replace("\\\\", "/"), flush=True)
    child = "from compat_callbacks.legacy import settings; print(settings.current.keras)"
    subprocess.run([sys.executable, "-c", child])
"""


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
def test_later_spellings_fail_as_they_did_and_name_the_way_forward(tmp_path):
    source = """
        import keras
        try:
            keras.optimizers.SGD(learning_rate=0.5)
        except TypeError:
            keras.layers.LayerNormalization
    """
    done = run_source(tmp_path, source, "--keras", "2.2.4")
    assert "try `--keras 2.3.1`" in done.stderr
    assert "`--tensorflow 2.4`" in last_words(done)


@pytest.mark.slow
def test_an_op_between_layers_names_the_way_forward(tmp_path):
    done = run_source(tmp_path, "import keras\nx = keras.Input((1,))\nkeras.Model(x, 2 * x)")
    assert "`--tensorflow 2.4`" in last_words(done)


def test_a_program_that_needs_tf_keras_is_refused(tmp_path):
    write(tmp_path / "net" / "__init__.py", "from .parts import deep")
    write(tmp_path / "net" / "parts" / "deep.py", "import keras.layers as L\nnorm = L.LayerNormalization()")
    done = run_source(tmp_path, f"{WHICH}    import net")
    assert (done.returncode, done.stdout) == (1, "")
    place = tmp_path / "net" / "parts" / "deep.py"
    assert f"The original Keras 2.2.4 lacks `keras.layers.LayerNormalization` at {place}:2" in done.stderr


@pytest.mark.slow
def test_a_later_cell_decides_but_another_script_does_not(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in ("import keras", "keras.activations.swish")]
    notebook = write(tmp_path / "a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    done = run(notebook, cwd=tmp_path)
    assert (done.returncode, "a.ipynb, cell 2:1" in done.stderr) == (1, True), done.stderr
    write(tmp_path / "other.py", "from keras.layers import LayerNormalization")
    assert output_of(run_source(tmp_path, WHICH)).split() == ["2.2.4", "False", "2.2.4"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("from keras.utils import pad_sequences as pad", "keras.utils.pad_sequences"),
        ("from keras.optimizers import schedules", "keras.optimizers.schedules"),
        ("from keras.layers.core import Attention", "keras.layers.core.Attention"),
        ("keras.metrics.AUC().name", "keras.metrics.AUC"),
        ("from keras.layers import *\nConv2D(4, 3, groups=p['groups'])", "Conv2D(groups=)"),
        ("keras.utils.plot_model(model, dpi=50)", "plot_model(dpi=)"),
        ("keras.layers.Activation('gelu')", "'gelu'"),
        ("model.compile('sgd', loss='mse', metrics=['acc', 'AUC'])", "'AUC'"),
        ("model.fit(x, y, validation_freq=2)", "validation_freq="),
        ("try: keras.layers.Attention()\nexcept KeyboardInterrupt: pass", "keras.layers.Attention"),
        ("model.add_metric(loss, name='kl')", "add_metric"),
        ("class C(keras.callbacks.Callback):\n def on_train_batch_end(*_): pass", "on_train_batch_end"),
        ("import tensorflow as tf\nkeras.Sequential([tf.keras.layers.Dense(1)])", "tf.keras.layers.Dense"),
        (
            "from tensorflow.keras import Model\nModel().compile(keras.optimizers.SGD())",
            "keras.optimizers.SGD",
        ),
        ("import tensorflow as tf\nkeras.Model(), tf.keras.Sequential([tf.keras.layers.Dense(1)])", None),
        ("class Log:\n def add_metric(self): pass\nLog().add_metric()", None),
        ("class C(keras.callbacks.Callback):\n def on_train_batch_end(): 1\n def on_batch_end(): 1", None),
        ("keras.layers.Dense(1, name='a', input_shape=(1,), activation='selu')", None),
        ("keras.optimizers.Adam(learning_rate=1, clipnorm=1); keras.backend.tf.nn.swish", None),
        ("keras.layers.Merge, keras.layers.Misspelt, tf.keras.layers.Attention", None),
        ("from tensorflow import keras\nkeras.layers.Attention", None),
        ("try: from keras.layers import Attention\nexcept: pass", None),
        ("if hasattr(keras.layers, 'Attention'): keras.layers.Attention", None),
        ("keras.activations.swish = f\nkeras.layers.Dense(1, activation='swish')", None),
        ("get_custom_objects().update({'gelu': f})\nkeras.layers.Activation('gelu')", None),
    ],
)
def test_what_only_tf_keras_has(source, shown, tmp_path):
    found = first_obstacle({"a.py": ast.parse(f"import keras\n{source}")}, "2.2.4", tmp_path)
    assert (found and found.split("`")[1]) == shown


def test_a_pinned_release_keeps_the_names_that_it_has(tmp_path):
    write(tmp_path / "keras" / "metrics.py", "class AUC: pass")
    trees = {"a.py": ast.parse("from keras.metrics import AUC\nfrom keras.layers import Attention")}
    assert first_obstacle(trees, "2.3.1", tmp_path) == "lacks `keras.layers.Attention` at a.py:2"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--keras", "2.4.3"], "one of 1.2.2, 2.0.8"),
        (["--keras", "2.3.1", "--mode", "eager"], "graph mode only"),
        (["--keras", "imitation"], "Leave the option out to get the real Keras"),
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


@pytest.mark.parametrize("options", [(), ("--original",)])
@pytest.mark.parametrize(("pinned", "nearest"), [("2.0.2", "2.0.8"), ("2.4.3", "2.3.1")])
def test_no_other_release_stands_in_for_a_pin_unasked(pinned, nearest, options, tmp_path):
    write(tmp_path / "requirements.txt", f"keras=={pinned}")
    done = run_source(tmp_path, "try:\n  import keras\nexcept ImportError:\n  pass\nprint('ran')", *options)
    assert done.returncode and not done.stdout and f"`--keras {nearest}`" in done.stderr


def test_a_pin_that_is_not_on_offer_yields_to_the_option(tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.0.2")
    source = "import keras\nprint(keras.__version__)"
    assert output_of(run_source(tmp_path, source, "--keras", "2.2.4")) == "2.2.4"
    assert output_of(run_source(tmp_path, "import tensorflow\nprint('no Keras')")) == "no Keras"
