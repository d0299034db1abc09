import logging

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import (
    BackupAndRestore,
    LearningRateBatchScheduler,
    LoggingWarning,
    TensorBoardV2,
    TimeHistory,
    get_profiler_callback,
)
from compat_callbacks.callbacks.base import Callback
from tests.logs import Logged
from tests.training.runs import VALID, At, Interrupted, Watcher, X, Y, linear, train

one_runtime = pytest.mark.parametrize("runtime", ["graph"])
eager_runtimes = pytest.mark.parametrize("runtime", ["eager", "keras3"])


class Ticker(Callback):
    """An execution takes half a second, and a validation batch a minute."""

    def __init__(self, clock):
        self.clock = clock

    def on_batch_end(self, batch, logs=None):
        self.clock.advance(0.5)

    def on_test_batch_end(self, batch, logs=None):
        self.clock.advance(60)


def test_speed_leaves_out_validation_and_the_initial_step(keras, tmp_path, clock, caplog):
    caplog.set_level(logging.INFO, "compat_callbacks")
    times = TimeHistory(4, 3, tmp_path, initial_step=100)
    train(linear(keras), [Ticker(clock), times], epochs=2, validation_data=VALID)
    assert [stamp.batch_index for stamp in times.timestamp_log] == [100, 103, 106, 109]
    assert times.timestamp_log[1].timestamp - times.timestamp_log[0].timestamp == 1.5
    assert (times.global_steps, times.epoch_runtime_log, times.train_finish_time) == (
        110,
        [2.5, 2.5],
        clock.now,
    )
    assert (times.average_steps_per_second, times.average_examples_per_second) == (2, 8)
    assert Logged(tmp_path).series == {
        "steps_per_second": [(103, 2), (106, 2), (109, 2)],
        "examples_per_second": [(103, 8), (106, 8), (109, 8)],
    }
    assert "steps 103 to 106 took 1.50 seconds, 8.00 examples/second" in caplog.text


def test_speed_by_hand_without_a_model_and_without_time(tmp_path, clock):
    times = TimeHistory(4, 10, tmp_path)
    assert times.average_examples_per_second == 0
    times.on_epoch_begin(0)
    times.on_batch_begin(0)
    times.on_batch_end(9)
    times.on_epoch_end(0)
    assert (times.global_steps, times.average_steps_per_second) == (10, 0)
    assert Logged(tmp_path).series["steps_per_second"] == [(10, 0)]


@eager_runtimes
def test_steps_per_execution(keras, tmp_path, clock, profiled):
    times, profiler = TimeHistory(4, 4), get_profiler_callback(tmp_path, "6,7")
    train(linear(keras, steps_per_execution=2), [Ticker(clock), times, profiler, profiled], epochs=2)
    assert [stamp.batch_index for stamp in times.timestamp_log] == [0, 4, 9]
    assert (times.global_steps, times.average_steps_per_second) == (10, 10 / 3)
    assert profiled.steps == [5, 7]


def test_a_resume_continues_the_steps_the_schedule_and_the_profile(keras, tmp_path, profiled):
    model, calls = linear(keras), []
    with pytest.raises(Interrupted):
        train(model, [BackupAndRestore(tmp_path, 1), At(1, 2)])
    scheduler = LearningRateBatchScheduler(
        lambda *given: calls.append(given[:2]) or 0.1, 4, steps_per_epoch=5
    )
    times, profiler = TimeHistory(4, 4), get_profiler_callback(tmp_path, "9,10")
    train(model, [times, scheduler, profiler, profiled, BackupAndRestore(tmp_path, 1)])
    assert [stamp.batch_index for stamp in times.timestamp_log] == [7, 8, 12]
    assert calls == [divmod(step, 5) for step in range(7, 15)]
    assert profiled.steps == [9, 10]


def test_each_batch_trains_at_its_scheduled_rate(keras):
    def schedule(epoch, batch, steps_per_epoch, batch_size):
        assert (steps_per_epoch, batch_size) == (5, 8)
        return np.float32(0.125) if (epoch, batch) == (1, 2) else 0

    watcher = Watcher()
    train(linear(keras), [LearningRateBatchScheduler(schedule, 4, num_images=40, cluster_size=2), watcher])
    x, y = X[8:12], Y[8:12]
    assert np.all(watcher.weights[7][0] == 1)
    expected = 1 - 0.125 * 2 * x.T @ (x.sum(axis=1, keepdims=True) - y) / 4
    np.testing.assert_allclose([watcher.weights[8][0], watcher.weights[15][0]], [expected] * 2, rtol=1e-5)


@eager_runtimes
def test_the_rate_is_set_inside_a_loss_scaler(keras):
    model, inner = linear(keras), keras.optimizers.SGD(0.5)
    model.compile(keras.mixed_precision.LossScaleOptimizer(inner), "mse")
    scheduler = LearningRateBatchScheduler(lambda *_: tf.constant(0.25), 4, steps_per_epoch=5)
    scheduler.set_model(model)
    scheduler.on_train_batch_begin(0)
    assert float(inner.learning_rate.numpy()) == 0.25


def test_a_rate_that_cannot_be_set(keras):
    scheduler = LearningRateBatchScheduler(lambda *_: 0.1, 4, steps_per_epoch=5)
    for rate in (keras.optimizers.schedules.ExponentialDecay(0.1, 10, 0.5), lambda: 0.1):
        with pytest.raises(ValueError, match="Cannot set the learning rate of SGD"):
            train(linear(keras, rate), [scheduler])


@one_runtime
def test_a_result_that_is_no_number(keras):
    model = linear(keras)
    for result in (None, "0.1", [0.1], True, float("nan"), tf.constant(0.1)):
        scheduler = LearningRateBatchScheduler(lambda *_, result=result: result, 4, steps_per_epoch=5)
        with pytest.raises(ValueError, match=r"finite number.*epoch 0, batch 0"):
            train(model, [scheduler])


@pytest.mark.parametrize("lengths", [{}, {"steps_per_epoch": 5, "num_images": 20}])
def test_the_scheduler_needs_one_length(lengths):
    with pytest.raises(ValueError, match="exactly one of"):
        LearningRateBatchScheduler(max, 4, **lengths)


class Profiled(Callback):
    """Notes the steps before which the real profiler is running."""

    def __init__(self):
        self.steps = []

    def on_batch_begin(self, batch, logs=None):
        if tf.profiler.experimental.Trace("probe")._traceme is not None:
            self.steps.append(self._runtime.iterations())


@pytest.fixture
def profiled():
    yield Profiled()
    assert tf.profiler.experimental.Trace("probe")._traceme is None


def traces(folder):
    return list(folder.rglob("*.xplane.pb"))


def test_the_profiler_fires_once_across_epochs_and_stops_with_training(keras, tmp_path, profiled):
    model, profiler = linear(keras), get_profiler_callback(tmp_path, "3,100", True, 5)
    train(model, [TensorBoardV2(tmp_path, write_graph=False), profiler, profiled], epochs=2)
    train(model, [profiler, profiled])
    assert profiled.steps == list(range(3, 10))
    assert len(traces(tmp_path)) == 1


@one_runtime
def test_the_profiler_stops_after_an_exception(keras, tmp_path, profiled):
    with pytest.raises(Interrupted):
        train(linear(keras), [get_profiler_callback(tmp_path, "0,9"), profiled, At(0, 1)])
    assert (profiled.steps, len(traces(tmp_path))) == ([0, 1], 1)


@one_runtime
def test_the_profiler_waits_for_tensorboards(keras, tmp_path, profiled):
    board = TensorBoardV2(tmp_path / "board", profile_batch=2, write_graph=False)
    with pytest.warns(LoggingWarning, match="profile"):
        train(linear(keras), [board, get_profiler_callback(tmp_path / "own", "1,3", True), profiled])
    assert profiled.steps == [1, 2, 3]
    assert len(traces(tmp_path / "board")) == len(traces(tmp_path / "own")) == 1


@pytest.mark.parametrize("steps", ["", "3", "4,2", "-1,2", "1,2,3", "a,b", "1.5,2", None, (1, 2)])
def test_bad_profile_steps(steps):
    with pytest.raises(ValueError, match="profile_steps"):
        get_profiler_callback("folder", steps)
