"""`kept.fit` on arrays does in its own loop what Keras 3's `fit` does."""

import numpy as np
import pytest
import tensorflow as tf

from tests.processes import PythonProcess

pytestmark = [pytest.mark.versions, pytest.mark.parametrize("runtime", ["keras3"])]

RANDOM = np.random.RandomState(0)
X, Y = RANDOM.randn(101, 3), RANDOM.randint(0, 2, 101)


def classifier(keras, loss="sparse_categorical_crossentropy"):
    first = keras.initializers.Constant(np.arange(6.0).reshape(3, 2) / 6)
    model = keras.Sequential([keras.layers.Dense(2, "softmax", kernel_initializer=first)])
    model.compile(keras.optimizers.Adam(0.05), loss, metrics=["acc"], jit_compile=False)
    return model


def assert_same_training(quick, plain):
    assert quick.history.epoch == plain.history.epoch
    assert quick.history.params == plain.history.params
    assert quick.history.history.keys() == plain.history.history.keys()
    for name, values in plain.history.history.items():
        assert quick.history.history[name] == pytest.approx(values, rel=1e-4)
    ours, theirs = ([*model.weights, *model.optimizer.variables] for model in (quick, plain))
    for own, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(own.numpy(), other.numpy(), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 2, "validation_split": 0.2, "class_weight": {0: 1.0, 1: 3.0}, "verbose": 1},
        {"batch_size": 1, "validation_split": 0.2, "sample_weight": RANDOM.rand(101), "initial_epoch": 1},
    ],
)
def test_several_steps_in_a_call_train_as_keras_does(keras, kept, options):
    quick, plain = classifier(keras), classifier(keras)
    options = {"epochs": 3, "shuffle": False, "verbose": 0, **options}
    assert kept.fit(quick, X, Y, **options) is quick.history
    plain.fit(X, Y, **options)
    assert_same_training(quick, plain)


def test_a_callback_sees_each_batch_and_can_stop_at_one(keras, kept):
    def events_of(fit):
        model, events = classifier(keras), []

        def hook(name):
            def note(self, *args, logs=None):
                number = args[0] if args and isinstance(args[0], int) else None
                events.append((name, number, int(model.optimizer.iterations)))
                model.stop_training |= events[-1] == ("on_train_batch_end", 2, 54)

            return note

        hooks = [name for name in vars(keras.callbacks.Callback) if name.startswith(("on_t", "on_e"))]
        watcher = type("Watcher", (keras.callbacks.Callback,), {name: hook(name) for name in hooks})()
        fit(model, X, Y, 2, 3, validation_data=(X[:5], Y[:5]), callbacks=[watcher], verbose=0)
        return events

    events = events_of(kept.fit)
    assert events == events_of(keras.Model.fit)
    assert events[-1] == ("on_train_end", None, 54)


def test_each_epoch_takes_all_rows_in_a_new_order_from_numpy(keras, kept):
    seen = []

    def loss(targets, outputs):
        tf.numpy_function(lambda rows: seen.extend(rows.ravel()), [targets], [])
        return outputs[:, 0]

    np.random.seed(1)
    orders = [np.random.permutation(101) for _ in range(2)]
    model = classifier(keras, loss)
    model.build((None, 3))
    np.random.seed(1)
    kept.fit(model, X, np.arange(101.0), batch_size=2, epochs=2, verbose=0)
    assert seen == [*orders[0], *orders[1]]


def test_what_needs_the_loop_of_keras_gets_it(keras, kept, tmp_path, saves_weights):
    model, backup = classifier(keras), keras.callbacks.BackupAndRestore(str(tmp_path / "backup"))
    model.build((None, 3))

    def interrupt(epoch, logs):
        if epoch == 2:
            raise KeyboardInterrupt

    interrupter = keras.callbacks.LambdaCallback(on_epoch_begin=interrupt)
    with pytest.raises(KeyboardInterrupt):
        kept.fit(model, X, Y, epochs=3, callbacks=[backup, interrupter], verbose=0)
    assert kept.fit(model, X, Y, epochs=3, callbacks=[backup], verbose=0).epoch == [2]


def test_a_metric_of_the_script_s_own_is_reset_in_python(keras, kept):
    class Counted(keras.metrics.MeanAbsoluteError):
        resets = 0

        def reset_state(self):
            super().reset_state()
            self.resets += 1

    model, metric = keras.Sequential([keras.layers.Dense(1)]), Counted()
    model.compile("sgd", "mse", metrics=[metric])
    for _ in range(3):
        kept.fit(model, X[:1], Y[:1], verbose=0)
    assert metric.resets == 3


FEW_THREADS = """
import faulthandler, sys, numpy as np, tensorflow as tf
tf.config.threading.set_inter_op_parallelism_threads(int(sys.argv[1]))
tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})  # so that it inlines nothing
import keras
from compat_callbacks import kept
faulthandler.dump_traceback_later(100, exit=True)
x = np.ones((32, 2, 1))
for first in (keras.layers.Flatten(), keras.layers.SimpleRNN(1)):
    model = keras.Sequential([keras.Input((2, 1)), first, keras.layers.Dense(1)])
    model.compile("adam", "mse", jit_compile=False)
    kept.fit(model, x, x[:, 0], batch_size=1, verbose=0)
    kept.fit(model, x[:1], kept.predict(model, x[:1]), batch_size=1, verbose=0)
    print(int(model.optimizer.iterations))
"""


@pytest.mark.slow
@pytest.mark.parametrize("threads", ["1", "2"])
def test_no_step_waits_for_a_thread_that_is_not_there(keras, tmp_path, threads):
    (tmp_path / "main.py").write_text(FEW_THREADS)
    assert PythonProcess("main.py", threads, cwd=tmp_path).wait().stdout.split() == ["33", "33"]


@pytest.mark.parametrize("options", [{}, {"scale": False, "center": False}])
def test_fused_normalization_of_images_is_that_of_the_formula(keras, kept, options):
    images, results = RANDOM.randn(3, 2, 2, 4), []
    for dtype in ("float32", "float64"):  # only the first is fused
        layer, rows = kept.BatchNormalization(dtype=dtype, **options), tf.constant(images, dtype)
        with tf.GradientTape() as tape:
            tape.watch(rows)
            cubes = layer(rows, training=True) ** 3
        gradients = tape.gradient(cubes, [rows, *layer.trainable_weights])
        results.append([cubes, *gradients, layer.moving_mean, layer.moving_variance])
    for fused, plain in zip(*results, strict=True):
        np.testing.assert_allclose(fused.numpy(), plain.numpy(), rtol=1e-4, atol=1e-4)


def test_predictions_of_several_batches_are_joined(keras, kept):
    rows = keras.Input((3,))
    model = keras.Model(rows, {name: keras.layers.Dense(2)(rows) for name in "ab"})
    quick, plain = kept.predict(model, X), model.predict(X, verbose=0)
    for name in "ab":
        np.testing.assert_allclose(quick[name], plain[name], rtol=1e-5, atol=1e-6)
