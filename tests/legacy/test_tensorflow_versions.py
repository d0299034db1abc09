"""`--tensorflow`, or the project's pin, covers the releases around 1.15."""

import pytest

from tests.legacy.scripts import output_of, run_source, write
from tests.processes import run_python


def test_before_1_15_tensors_have_no_length(tmp_path):
    write(tmp_path / "requirements.txt", "tensorflow==1.13.1")
    source = """
        import tensorflow as tf
        model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_dim=1)])
        model.compile("adadelta", "mse")
        print(tf.__version__, hasattr(model.output, "__len__"), model.optimizer.get_config()["learning_rate"])
    """
    done = run_source(tmp_path, source)
    assert output_of(done) == "1.13.1 False 1.0"
    assert "written for: TensorFlow 1.13.1 (tensorflow==1.13.1 in requirements.txt)" in done.stderr


@pytest.mark.slow
def test_on_1_15_a_tensors_length_points_to_the_release_before(tmp_path):
    done = run_source(tmp_path, "import tensorflow as tf\nlen(tf.ones(2))")
    assert "`--tensorflow 1.14`" in done.stderr


@pytest.mark.versions
def test_version_2_has_its_own_names_keras_2_and_eager_mode(tmp_path):
    source = """
        import os, numpy as np, keras, tensorflow as tf
        import tensorflow.compat.v1 as v1
        from keras.layers.core import Dense
        from keras.utils.np_utils import to_categorical
        from tensorflow.keras.optimizers import SGD
        print(tf.__version__, tf.executing_eagerly(), hasattr(tf, "Session"), hasattr(v1, "Session"))
        print(Dense is tf.keras.layers.Dense, keras.optimizers.SGD is SGD is tf.optimizers.SGD)
        model = keras.Sequential([Dense(1, use_bias=False, kernel_initializer="ones", input_dim=1)])
        model.compile(SGD(lr=0.25), "mse", metrics=["accuracy"])
        board = tf.keras.callbacks.TensorBoard("logs", profile_batch=0, write_graph=False)
        history = model.fit(np.ones((1, 1)), np.zeros(1), verbose=0, callbacks=[board]).history
        tf.summary.create_file_writer("own")
        print(*history, model.get_weights()[0].item(), keras.layers.GRU(1).reset_after)
        print(sorted(os.listdir("moved")), os.listdir("moved/logs"))
    """
    assert output_of(
        run_source(tmp_path, source, "--tensorflow", "2.3", "--log-dir", "moved")
    ).splitlines() == [
        "2.3.4 True False True",
        "True True",
        "loss accuracy 0.5 True",
        "['logs', 'own'] ['train']",
    ]


@pytest.mark.slow
def test_version_2_has_its_own_estimators(tmp_path):
    source = "import tensorflow as tf; print(tf.estimator.LinearRegressor.__name__)"
    assert output_of(run_source(tmp_path, source, "--tensorflow", "2.4")) == "LinearRegressorV2"


def test_enable_takes_the_version_and_a_chosen_mode_stands(tmp_path):
    source = """
        import compat_callbacks
        compat_callbacks.enable("graph", tensorflow="2.12")
        import tensorflow as tf
        print(tf.__version__, tf.executing_eagerly(), "legacy" in tf.keras.optimizers.Adam.__module__)
        compat_callbacks.enable("graph", tensorflow="1.15")
    """
    done = run_python(write(tmp_path / "script.py", source), cwd=tmp_path)
    assert done.stdout == "2.12.1 False False\n" and "2.12.1 already" in done.stderr
