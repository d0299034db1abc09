"""The closing notice, and the errors for what is not restored."""

import re

import pytest

from compat_callbacks.old_apis.idioms import IDIOMS
from tests.legacy.scripts import DATA, output_of, run_source

OLD_HABITS = """
    import numpy as np
    from keras.layers.core import *
    from keras import optimizers
    Dense(output_dim=np.int(2), name="named")
    optimizers.adadelta()
"""


def named_idioms(done):
    output_of(done)
    return set(re.findall(r"[\w-]+", done.stderr)) & IDIOMS.keys()


def test_the_notice_names_what_was_used_and_no_more(tmp_path):
    assert named_idioms(run_source(tmp_path, OLD_HABITS)) == {
        "standalone-keras",
        "keras-module-paths",
        "keras1-keywords",
        "numpy-aliases",
        "optimizer-names",
        "optimizer-defaults",
    }
    assert named_idioms(run_source(tmp_path, "from keras.layers import *\nK.epsilon()")) >= {"star-imports"}


def test_there_is_no_notice_when_quiet_or_when_nothing_is_old(tmp_path):
    assert named_idioms(run_source(tmp_path, OLD_HABITS, "--quiet")) == set()
    assert "compat-callbacks" not in run_source(tmp_path, "import tensorflow as tf; tf.constant(1)").stderr


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("tf.contrib.tensor_forest", ["`tf.contrib.tensor_forest`", "explain tf-contrib"]),
        (
            f"import keras; keras.models.load_model({str(DATA / 'convert/saved/own_objects.h5')!r}, "
            "{'Attention': keras.layers.Layer, 'swish': abs})",
            ["`Lambda`", "`load_weights`", "explain lambda-bytecode"],
        ),
        (
            "from tensorflow.examples.tutorials.mnist import input_data; input_data.read_data_sets('data')",
            ["data/train-images-idx3-ubyte.gz", "downloads nothing"],
        ),
    ],
)
def test_what_is_not_restored_is_named_with_its_line(line, parts, tmp_path):
    done = run_source(tmp_path, f"import tensorflow as tf\n{line}")
    error, offer = done.stderr.splitlines()[-2:]
    assert done.returncode == 1
    assert "run --original" in offer
    assert [part for part in [*parts, "script.py:2"] if part not in error] == []


def test_graph_constructs_are_refused_in_eager_mode(tmp_path):
    source = """
        import numpy as np, tensorflow as tf
        from tensorflow import keras
        from tensorflow.keras import backend as K
        x = keras.Input((1,))
        model = keras.Model(x, keras.layers.Dense(1)(x))
        model.compile("sgd", lambda true, guess: K.mean(guess) + K.mean(x))
        for attempt in (
            lambda: tf.Session().run(1),
            lambda: K.get_session().run(1),
            lambda: K.gradients(model.output, x),
            lambda: K.function([x, K.learning_phase()], [model.output]),
            lambda: model.fit(np.ones(1), np.ones(1), verbose=0),
            tf.disable_eager_execution,
        ):
            try:
                attempt()
            except RuntimeError as error:
                print("only in graph mode" in str(error))
        with tf.Graph().as_default() as graph:
            doubled = 2 * tf.placeholder_with_default(2, ())
        print(tf.Session(graph=graph).run(doubled))
    """
    assert output_of(run_source(tmp_path, source, "--mode", "eager")).split() == ["True"] * 6 + ["4"]


def test_a_failed_activation_names_the_versions_and_stays_failed(tmp_path):
    source = """
        import sys
        del sys.modules["tf_keras.src.utils.losses_utils"].apply_valid_mask
        for attempt in ("import tensorflow", "import keras"):
            try:
                exec(attempt)
            except RuntimeError as error:
                print(error)
    """
    first, second = output_of(run_source(tmp_path, source)).splitlines()
    assert first == second
    assert re.search(r"apply_valid_mask.*Installed: tensorflow 2\.\d+.*Supported", first)
