"""Which standalone Keras `run` provides, and what it says about that."""

import json

import pytest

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
def test_the_pin_decides_for_children_too_and_the_notice_names_it(tmp_path):
    write(tmp_path / "requirements.txt", "Keras==2.1.6")
    script = write(tmp_path / "src" / "a.py", f"{WHICH}    monitor = 'val_accuracy'")
    done = run_python("-m", "compat_callbacks", "run", script, cwd=tmp_path, env={"KERAS_BACKEND": "jax"})
    assert output_of(done).split() == ["2.1.6", "False", "2.1.6"]
    assert "with Keras 2.1.6 (keras==2.1.6 in requirements.txt)" in done.stderr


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
    assert "TypeError" in done.stderr
    assert "`--tensorflow 2.4`" in last_words(done)


@pytest.mark.slow
def test_an_op_between_layers_names_the_way_forward(tmp_path):
    done = run_source(tmp_path, "import keras\nx = keras.Input((1,))\nkeras.Model(x, 2 * x)")
    assert "`--tensorflow 2.4`" in last_words(done)


def test_a_program_with_a_name_of_tf_keras_gets_that(tmp_path):
    write(tmp_path / "net" / "__init__.py", "from .parts import deep")
    write(tmp_path / "net" / "parts" / "deep.py", "import keras.layers as L\nnorm = L.LayerNormalization()")
    source = "import net, keras, tensorflow as tf\nprint(keras.layers.Dense is tf.keras.layers.Dense)"
    done = run_source(tmp_path, source)
    assert output_of(done) == "True"
    assert "TensorFlow 2.4.4 (`keras.layers.LayerNormalization` at net/parts/deep.py:2)" in done.stderr


@pytest.mark.parametrize("options", [(), ("--original",)])
def test_no_other_release_stands_in_for_a_pin_unasked(options, tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.0.2")
    done = run_source(tmp_path, "try:\n  import keras\nexcept ImportError:\n  pass\nprint('ran')", *options)
    assert done.returncode and not done.stdout and "`--keras 2.0.8`" in done.stderr


def test_a_pin_that_is_not_on_offer_yields_to_the_option(tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.0.2")
    source = "import keras\nprint(keras.__version__)"
    assert output_of(run_source(tmp_path, source, "--keras", "2.2.4")) == "2.2.4"
    assert output_of(run_source(tmp_path, "import tensorflow\nprint('no Keras')")) == "no Keras"
    unseen = run_source(tmp_path, "import importlib\nimportlib.import_module('keras')")
    assert unseen.returncode and "`--keras 2.0.8`" in unseen.stderr
