"""Several models and fits, other entry points, interrupts, and storage that fails."""

import contextlib
import gc
import shutil
import signal
import sys
import weakref

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning
from tests.logs import Logged, event_files
from tests.models import chain, compiled, fit, rows
from tests.processes import run_python

V1_SUMMARY = tf.compat.v1.summary


def test_one_callback_on_two_models_then_a_recompile_and_a_new_callback(keras, boards, tmp_path):
    first, second = (chain(keras, keras.layers.Dense(2, name=name)) for name in ("one", "two"))
    both = boards()
    fit(first, both)
    fit(second, both)
    fresh = boards(tmp_path / "fresh")
    fit(compiled(keras, first, "mae"), fresh)
    for log, again, points in zip(both.logged(), fresh.logged(), (2, 1), strict=True):
        assert [len(log.gradients[name]) for name in ("one/kernel", "two/kernel")] == [points, points]
        assert set(again.activations) == {"x_out", "one_out", "head_out"}
        assert {len(series) for series in again.weights.values()} == {points}
        # The mean absolute error's gradient for a bias cannot pass 1.
        assert all(abs(histogram.high) <= 1 for _, histogram in again.gradients["head/bias"])


@pytest.mark.parametrize("runtime", ["graph"])
def test_the_users_summary_ops_are_written_if_this_model_can_feed_them(keras, boards):
    other, model = chain(keras), chain(keras)
    V1_SUMMARY.scalar("of_other", tf.reduce_mean(other.output))
    V1_SUMMARY.scalar("of_output", tf.reduce_mean(model.output))
    V1_SUMMARY.scalar("of_weight", tf.reduce_max(model.weights[0]))
    both = boards()
    fit(model, both, epochs=2)
    v1, v2 = both.logged()
    assert v1.steps("of_output") == v1.steps("of_weight") == [0, 1, 2, 3]
    assert v2.steps("train/of_output") == v2.steps("train/of_weight") == [0, 1]
    assert not any("of_other" in tag for tag in (*v1.series, *v2.series))


def test_callbacks_and_fits_that_share_a_folder_overwrite_nothing(keras, board_class, tmp_path):
    model = chain(keras)
    pair = [board_class(tmp_path, profile_batch=0, histogram_freq=1) for _ in range(2)]
    losses = [fit(model, callbacks).history["loss"][0] for callbacks in (pair, pair[:1])]
    assert Logged(tmp_path).epoch_losses == pytest.approx([losses[0], *losses])


def test_a_resumed_fit_continues_the_v2_steps_and_restarts_the_v1_count(keras, boards, tmp_path):
    model = chain(keras)
    fit(model, [], epochs=2)
    for name, resumed in {"same": model, "rebuilt": chain(keras)}.items():
        both = boards(tmp_path / name, update_freq="batch", histogram_freq=0)
        fit(resumed, both, initial_epoch=2, epochs=3)
        v1, v2 = both.logged()
        assert (v1.steps("batch_loss"), v1.steps("epoch_loss")) == ([0, 1, 2, 3], [16])
        assert (v2.steps("train/batch_loss"), v2.steps("train/epoch_loss")) == ([9, 10, 11, 12], [2])


def test_odd_log_values_are_skipped_with_one_warning(keras, boards):
    def spoil(epoch, logs):
        logs.update(vector=np.ones(3), text="7", nothing=None, boxed=np.array([2.0]), flag=np.True_)

    both = boards(histogram_freq=0)
    with pytest.warns(LoggingWarning) as caught:
        fit(chain(keras), [keras.callbacks.LambdaCallback(on_epoch_end=spoil), *both], epochs=2)
    messages = [str(warning.message) for warning in caught if warning.category is LoggingWarning]
    assert sorted(m.split()[0] for m in messages) == sorted(
        ["epoch_vector", "epoch_text", "epoch_nothing"] * 2
    )
    v1, v2 = both.logged()
    assert v1.values("epoch_boxed") == v2.values("train/epoch_boxed") == [2, 2]
    assert v1.values("epoch_flag") == [1, 1]


def test_a_log_value_that_cannot_be_read_is_skipped(board_class, tmp_path):
    with tf.Graph().as_default(), pytest.warns(LoggingWarning, match="epoch_lr is not logged"):
        board_class(tmp_path).on_epoch_end(0, {"lr": tf.constant(0.1), "loss": 2.0})
    assert Logged(tmp_path).epoch_losses == [2.0]


def test_every_hook_takes_no_logs_and_no_model(board_class, tmp_path):
    board = board_class(tmp_path, update_freq="batch", histogram_freq=1, profile_batch=0)
    for hook in ("train_begin", "test_begin", "test_end", "predict_begin", "predict_end"):
        getattr(board, f"on_{hook}")()
    for hook in ("epoch", "batch", "train_batch", "test_batch", "predict_batch"):
        getattr(board, f"on_{hook}_begin")(0)
        getattr(board, f"on_{hook}_end")(0, None)
    board.on_epoch_end(1, {"loss": 0.5})
    board.on_train_end()
    assert Logged(tmp_path).epoch_losses == [0.5]


def test_evaluate_and_predict(keras, boards):
    model, both = chain(keras), boards(update_freq="batch", write_graph=True)
    x, y = rows(10)
    loss = model.evaluate(x, y, batch_size=4, callbacks=list(both), verbose=0)
    assert model.predict(x, callbacks=list(both), verbose=0).shape == (10, 1)
    assert both.logged()[1].series["validation/evaluation_loss_vs_iterations"] == [(0, pytest.approx(loss))]


def test_hooks_called_by_hand_around_train_on_batch(keras, boards):
    model, both = chain(keras), boards(update_freq="batch", write_graph=True)
    for board in both:
        board.set_model(model)
        board.on_epoch_begin(0)
    losses = []
    for batch in range(3):
        losses.append(float(model.train_on_batch(*rows(4))))
        for board in both:
            board.on_batch_end(batch, {"loss": losses[-1], "size": 4})
    model.test_on_batch(*rows(5))
    for board in both:
        board.on_epoch_end(0, {"loss": losses[-1]})
        board.on_train_end()
    model.test_on_batch(*rows(5))
    v1, v2 = both.logged()
    assert v1.values("batch_loss") == v2.values("train/batch_loss") == pytest.approx(losses)
    for log in (v1, v2):
        assert [histogram.count for _, histogram in log.activations["x_out"]] == [15]
        assert len(log.graphs) == 1


@pytest.mark.parametrize("hook", ["on_train_batch_end", "on_test_batch_end"])
def test_an_interrupt_loses_no_epoch_and_leaves_nothing_active(keras, boards, hook, tmp_path):
    class Interrupt(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            self.epoch = epoch

    def interrupt(self, batch, logs=None):
        if self.epoch == 1:
            raise KeyboardInterrupt

    setattr(Interrupt, hook, interrupt)
    model, both = chain(keras), boards(update_freq="batch", v2={"profile_batch": (5, 50)})
    with pytest.raises(KeyboardInterrupt):
        fit(model, [*both, Interrupt()], epochs=3)
    assert [len(log.epoch_losses) for log in both.logged()] == [1, 1]
    assert sys.getprofile() is None
    tf.profiler.experimental.start(str(tmp_path / "free"))
    tf.profiler.experimental.stop(save=False)
    assert not tf.executing_eagerly() or not tf.summary.scalar("stray", 1.0, step=0)

    batches_seen = both[0]._total_val_batches_seen
    model.evaluate(*rows(8), verbose=0)
    fit(model, [])
    assert both[0]._total_val_batches_seen == batches_seen
    assert not any(type(value).__name__ == "Intercepted" for value in vars(model).values())
    fit(model, both)
    assert [len(log.epoch_losses) for log in both.logged()] == [2, 2]


def test_an_interrupted_fit_does_not_keep_its_data_alive(keras, boards):
    model, both, (x, y) = chain(keras), boards(update_freq="batch"), rows(16)
    data = weakref.ref(x)
    with contextlib.suppress(ZeroDivisionError):
        fit(model, [*both, keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: 1 / 0)], x=x, y=y)
    del x
    gc.collect()
    assert data() is None


def test_kill_9_loses_no_finished_epoch(runtime, tmp_path):
    script = tmp_path / "train.py"
    script.write_text(f"""
import signal, tensorflow as tf, {"keras" if runtime == "keras3" else "tf_keras as keras"}
from compat_callbacks import TensorBoard, TensorBoardV2
from tests.models import chain, fit
if {runtime == "graph"}:
    tf.compat.v1.disable_eager_execution()
kill = keras.callbacks.LambdaCallback(on_epoch_begin=lambda e, _: e == 2 and signal.raise_signal(9))
boards = [TensorBoard("v1", 1, profile_batch=0), TensorBoardV2("v2", 1)]
fit(chain(keras), [*boards, kill], epochs=5)
""")
    assert run_python(script, cwd=tmp_path).returncode == -signal.SIGKILL
    for log, last_step in ((Logged(tmp_path / "v1"), 3), (Logged(tmp_path / "v2"), 1)):
        assert len(log.epoch_losses) == 2
        assert log.weights["head/bias"][-1][0] == last_step


def test_a_folder_that_goes_away_is_made_again(keras, board_class, tmp_path):
    folder = tmp_path / "logs"
    remove = keras.callbacks.LambdaCallback(
        on_epoch_begin=lambda epoch, logs: epoch == 1 and shutil.rmtree(folder)
    )
    with pytest.warns(LoggingWarning, match="has gone away") as caught:
        history = fit(chain(keras), [board_class(folder, 1, profile_batch=0), remove], epochs=3)
    assert sum(warning.category is LoggingWarning for warning in caught) == 1
    assert Logged(folder).epoch_losses == pytest.approx(history.history["loss"][1:])


def test_a_full_disk_gives_one_warning(keras, board_class, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise tf.errors.ResourceExhaustedError(None, None, "No space left on device")

    def fill_disk(epoch, logs):
        if epoch == 1:
            monkeypatch.setattr(tf.io.TFRecordWriter, "write", refuse)
            monkeypatch.setattr(tf.compat.v1.train.Saver, "save", refuse)

    projector = {"embeddings_freq": 1, "embeddings_layer_names": ["head"], "embeddings_data": rows(4)[0]}
    board = board_class(tmp_path, 1, update_freq="batch", profile_batch=0, **projector)
    with pytest.warns(LoggingWarning, match="No space left") as caught:
        history = fit(
            chain(keras), [board, keras.callbacks.LambdaCallback(on_epoch_begin=fill_disk)], epochs=3
        )
    assert sum(warning.category is LoggingWarning for warning in caught) == 1
    assert len(history.history["loss"]) == 3
    assert len(Logged(tmp_path).epoch_losses) == 1
    assert len(event_files(tmp_path)) <= 2


def test_a_remote_folder(keras, boards, tmp_path):
    projector = {"embeddings_freq": 1, "embeddings_layer_names": ["head"], "embeddings_data": rows(4)[0]}
    both = boards(f"ram://{tmp_path.name}", **projector)
    fit(chain(keras), both)
    for board, log in zip(both, both.logged(), strict=True):
        assert len(log.epoch_losses) == 1 and log.gradients
        saved = tf.compat.v1.train.NewCheckpointReader(tf.train.latest_checkpoint(board.writer.get_logdir()))
        assert saved.get_tensor("head_embedding").shape == (4, 1)
