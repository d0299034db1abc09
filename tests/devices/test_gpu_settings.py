"""What only matters on a GPU, as far as a CPU shows it."""

import shutil

import numpy as np
import pytest

from tests.compare.ab_support import ab
from tests.legacy.scripts import DATA, output_of, run_source, write
from tests.migrate.support import assert_migrates, dedent, migrated, rewrite
from tests.processes import run_python

SCRIPTS = DATA / "devices"
TINY = """
    import keras, numpy as np, tensorflow as tf
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse", jit_compile=False)
    model.train_on_batch(np.ones((4, 2)), np.ones((4, 1)))
"""
needs_keras_3 = pytest.mark.usefixtures("keras")
in_keras_3 = pytest.mark.parametrize("runtime", ["keras3"])


@pytest.mark.versions
def test_under_run_no_device_is_created_before_a_session_gives_its_options(tmp_path):
    source = """
        import tensorflow as tf
        from tensorflow.python.eager import context

        following = tf.data.Dataset.range(4).map(lambda value: value + 1).make_one_shot_iterator().get_next()
        double = tf.function(lambda value: 2 * value)
        model = tf.keras.Sequential([tf.keras.layers.LSTM(2, input_shape=(2, 2))])
        model.compile("adam", "mse")
        result = double(following)
        print(context.context()._context_handle is not None, tf.Session().run(result))
        with context.eager_mode():
            eight = int(double(tf.constant(4, tf.int64)))
        print(eight, tf.config.experimental.tensor_float_32_execution_enabled())
        print(tf.Session().run(result))
    """
    assert output_of(run_source(tmp_path, source, "--tensorflow", "1.15")).split("\n") == [
        "False 2",
        "8 False",
        "2",
    ]


@needs_keras_3
@in_keras_3
def test_ab_turns_inexact_arithmetic_off_and_gives_no_proof_of_xla(tmp_path):
    checks = """
    import os
    assert not tf.config.experimental.tensor_float_32_execution_enabled()
    assert os.environ["TF_CUDNN_DETERMINISTIC"] == "1"
    """
    old = write(tmp_path / "old.py", TINY + checks)
    new = write(tmp_path / "new.py", TINY.replace("jit_compile=False", "jit_compile=True") + checks)
    comparison = ab(old, new, cwd=tmp_path, plain_old=True)
    assert comparison.verdict == "nothing in common"
    assert "only B uses XLA, which ab did not try" in comparison.summary


@pytest.mark.slow
def test_ab_draws_inside_a_device_that_cannot_call_python(tmp_path, original):
    """Side B is told that there is a GPU, which leaves `run` nothing to move to the CPU."""
    seen = "getattr(sys.modules.get('compat_callbacks.recording.devices.without_gpu'), '__dict__', {})"
    source = (SCRIPTS / "pinned.py").read_text().replace("x = tf", f"{seen}['has_gpu'] = bool\nx = tf")
    comparison = ab(write(tmp_path / "main.py", source), cwd=tmp_path, original=True)
    assert comparison.ok, str(comparison)


@pytest.mark.slow
def test_ab_does_not_hide_that_only_the_new_script_needs_a_gpu(tmp_path):
    source = """
        import tensorflow as tf
        x, w = tf.ones((1, 2, 2, 4)), tf.Variable(1.0)
        with tf.GradientTape() as tape:
            loss = w * tf.reduce_sum(tf.nn.avg_pool2d(x, 1, 1, "VALID"))
        w.assign_sub(tape.gradient(loss, w))
    """
    old = write(tmp_path / "old.py", source)
    new = write(tmp_path / "new.py", source.replace('"VALID"', '"VALID", "NCHW"'))
    comparison = ab(old, new, cwd=tmp_path, plain_old=True)
    from tensorflow.python.framework.test_util import IsMklEnabled

    assert "`channels_first` images, which ran on the CPU" in str(comparison)
    assert comparison.ok if IsMklEnabled() else "run on this CPU only under ab" in comparison.summary


@pytest.mark.slow
@needs_keras_3
@in_keras_3
def test_cudnn_layers_are_proved_from_the_original_to_keras_3(tmp_path, original):
    old = shutil.copy(SCRIPTS / "cudnn_model.py", tmp_path / "old.py")
    text, left = migrated(old.read_text(), "keras3")
    assert "kept.CuDNNLSTM(3" in text and not left
    comparison = ab(old, write(tmp_path / "new.py", text), cwd=tmp_path, original=True)
    assert comparison.ok, str(comparison)
    assert "cuDNN's recurrent layers, which ran on the CPU" in str(comparison)


@pytest.mark.parametrize("name", ["CuDNNLSTM", "CuDNNGRU"])
def test_a_kept_cudnn_layer_computes_as_keras_2_says_and_is_saved(keras, runtime, name, tmp_path):
    from tf_keras import Sequential, layers
    from tf_keras.src.saving.legacy.hdf5_format import preprocess_weights_for_loading

    from compat_callbacks.kept import registry

    layer = registry.part(name, keras.__name__)(
        3, return_sequences=True, go_backwards=True, bias_initializer="normal"
    )
    model, path = (
        keras.Sequential([keras.Input((4, 2)), layer]),
        tmp_path / f"m.{'keras' if runtime == 'keras3' else 'h5'}",
    )
    model.save(path)
    options = {"reset_after": True} if name == "CuDNNGRU" else {}
    plain = getattr(layers, name[5:])(
        3, return_sequences=True, go_backwards=True, input_shape=(4, 2), **options
    )
    reference = Sequential([plain])
    plain.set_weights(preprocess_weights_for_loading(plain, layer.get_weights()))
    x = np.random.default_rng(0).normal(size=(2, 4, 2)).astype("float32")
    found = keras.models.load_model(path).predict(x, verbose=0)
    np.testing.assert_allclose(found, reference.predict(x, verbose=0), atol=1e-5)


@pytest.mark.slow
@needs_keras_3
@in_keras_3
def test_migrated_scripts_train_with_the_answers_of_a_machine_with_a_gpu(tmp_path):
    folder = shutil.copytree(SCRIPTS, tmp_path / "scripts")
    assert [rewrite("keras3", folder / name) for name in ("growth.py", "k23/padded.py")] == [0, 0]
    assert output_of(run_python("as_on_gpu.py", cwd=folder)).split() == ["trained", "trained"]


def test_settings_that_may_come_too_late_are_made_before_tensorflow_loads():
    assert_migrates(
        """
         import os
        +os.environ['TF_NUM_INTEROP_THREADS'] = '2'
        +os.environ['TF_FORCE_GPU_ALLOW_GROWTH'] = 'true'
        -import tensorflow as tf
         from tf_keras import backend as K
        -tf.compat.v1.disable_v2_behavior()
         weights = K.constant([1.0, 3.0])
        -config = tf.compat.v1.ConfigProto(inter_op_parallelism_threads=2)
        -config.gpu_options.allow_growth = True
        -tf.compat.v1.keras.backend.set_session(tf.compat.v1.Session(config=config))
         print('ready')
        """,
        "eager",
    )


def test_only_the_compile_of_a_keras_model_gets_the_switch():
    source = """
        import re
        from tensorflow import keras
        class Pair(keras.Model):
            def compile(self, first, second):
                super().compile()
        pair, plain = Pair(), keras.Sequential()
        pair.compile(keras.optimizers.SGD(), keras.optimizers.SGD())
        plain.compile(loss='mse', optimizer='sgd')
        plain.compile('sgd', 'mse', jit_compile=True)
        re.compile('a', re.I)
    """
    text, _ = migrated(dedent(source), "keras3", tensorflow="2.9")
    assert [line.strip() for line in text.splitlines() if "jit_compile=False" in line] == [
        "super().compile(jit_compile=False)",
        "plain.compile(loss='mse', optimizer='sgd', jit_compile=False)",
    ]


@needs_keras_3
@in_keras_3
def test_a_kept_layer_saves_that_it_does_without_cudnn():
    from compat_callbacks import kept

    assert kept.LSTM.from_config(kept.LSTM(2, use_cudnn=False).get_config()).use_cudnn is False


@needs_keras_3
@in_keras_3
@pytest.mark.slow
@pytest.mark.parametrize(("last", "is_proved"), [("Conv2D", True), ("Conv2DTranspose", False)])
def test_keras_3_is_proved_with_channels_first_only_where_a_cpu_runs_it(last, is_proved, tmp_path):
    source = """
        import keras, numpy as np
        options = dict(kernel_size=1, data_format="channels_{}")
        layers = [keras.layers.Conv2D(2, **options), keras.layers.{}(1, **options)]
        model = keras.Sequential([keras.Input((1, 1, 1)), *layers])
        model.compile("sgd", "mse", jit_compile=False)
        model.train_on_batch(np.ones((4, 1, 1, 1)), np.ones((4, 1, 1, 1)))
    """
    old, new = (write(tmp_path / f"{place}.py", source.format(place, last)) for place in ("last", "first"))
    comparison = ab(old, new, cwd=tmp_path, plain_old=True)
    assert (comparison.ok, "only under ab" in str(comparison)) == (is_proved, not is_proved), str(comparison)
