import logging
import types

import numpy as np
import pytest

from compat_callbacks import (
    BackupAndRestore,
    ModelCheckpointSaverCallback,
    ModelTrainingProgressLoggerCallback,
    ModelTrainingStatus,
    ModelTrainingStatusTrackerCallback,
    MultiBatchCallback,
)
from tests.training.runs import At, Interrupted, X, Y, batches, linear, of_unknown_length, train

# Of `linear`, while its rate is zero.
ROW_LOSSES = (X.sum(axis=1) - Y[:, 0]) ** 2


class Windows(MultiBatchCallback):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seen = []

    def on_multi_batch_end(self, batch, logs, multi_batch_elapsed):
        self.seen.append((batch, logs, multi_batch_elapsed))


def config_of(lines):
    return types.SimpleNamespace(
        NUM_BATCHES_TO_LOG_PROGRESS=2, TRAIN_BATCH_SIZE=4, train_steps_per_epoch=5, log=lines.append
    )


def test_the_status_is_true_whatever_ends_an_epoch(keras, tmp_path):
    model = linear(keras)

    def status_after(*callbacks, **options):
        status = ModelTrainingStatus()
        train(model, [*callbacks, ModelTrainingStatusTrackerCallback(status)], **options)
        return status.nr_epochs_trained, status.trained_full_last_epoch

    def stop():
        model.stop_training = True

    assert status_after() == status_after(initial_epoch=2) == (3, True)
    for data in ({}, {"x": of_unknown_length(batches())}):
        assert status_after(At(1, 2, stop), **data) == (1, False)
        assert status_after(keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: stop()), **data) == (
            1,
            True,
        )

    status = ModelTrainingStatus()
    callbacks = [ModelTrainingStatusTrackerCallback(status), BackupAndRestore(tmp_path, 1)]
    with pytest.raises(Interrupted):
        train(model, [*callbacks, At(1, 2)])
    assert status == ModelTrainingStatus(1, False)
    train(model, callbacks)
    assert status == ModelTrainingStatus(3, True)


def test_saves_count_from_the_first_epoch_seen_and_include_the_trailing_ones(keras, caplog):
    caplog.set_level(logging.INFO, "saver")
    model, status, saves, lines = linear(keras), ModelTrainingStatus(), [], []
    wrapper = types.SimpleNamespace(save=lambda: saves.append(status.nr_epochs_trained))
    tracker = ModelTrainingStatusTrackerCallback(status)
    train(model, [tracker, ModelCheckpointSaverCallback(wrapper, 2, lines.append)], initial_epoch=1, epochs=6)
    assert saves == [3, 5, 6]
    assert "after epoch 3" in lines[0]
    saver = ModelCheckpointSaverCallback(wrapper, 2, logging.getLogger("saver"))
    train(model, [tracker, saver], initial_epoch=6, epochs=8)
    assert saves == [3, 5, 6, 8]
    assert "after epoch 8" in caplog.text


def test_a_window_has_its_own_loss(keras, runtime):
    averaged, plain = Windows(2, True), Windows(3)
    train(linear(keras, rate=0.0), [averaged, plain], batch_size=6, epochs=2)
    assert [batch for batch, _, _ in averaged.seen] == [1, 3, 1, 3]
    assert [batch for batch, _, _ in plain.seen] == [2, 2]
    expected = [ROW_LOSSES[:12].mean(), ROW_LOSSES[12:].mean()] * 2
    np.testing.assert_allclose([logs["loss"] for _, logs, _ in averaged.seen], expected, rtol=1e-5)
    if runtime == "graph":
        assert [(logs["batch"], logs["size"]) for _, logs, _ in averaged.seen[:2]] == [(1, 6), (3, 2)]


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_windows_under_steps_per_execution_and_after_a_resume(keras, tmp_path):
    model, windows = linear(keras, rate=0.0, steps_per_execution=3), Windows(2, True)
    with pytest.raises(Interrupted):
        train(model, [BackupAndRestore(tmp_path, 1), At(0, 3)], batch_size=2)
    train(model, [BackupAndRestore(tmp_path, 1), windows], batch_size=2, epochs=1)
    assert [batch for batch, _, _ in windows.seen] == [5, 8, 9]
    expected = [ROW_LOSSES[6:12].mean(), ROW_LOSSES[12:18].mean(), ROW_LOSSES[18:].mean()]
    np.testing.assert_allclose([logs["loss"] for _, logs, _ in windows.seen], expected, rtol=1e-4)


def test_progress_lines(keras, clock):
    lines, status = [], ModelTrainingStatus()
    logger = ModelTrainingProgressLoggerCallback(config_of(lines), status)
    delays = [At(1, 1, lambda: clock.advance(2)), At(1, 3, lambda: clock.advance(8))]
    callbacks = [ModelTrainingStatusTrackerCallback(status), logger, *delays]
    train(linear(keras, rate=0.0), callbacks, initial_epoch=1, epochs=2)
    first, second = ROW_LOSSES[:8].mean(), ROW_LOSSES[8:16].mean()
    assert lines[1:4] == [
        f"Epoch 2, batch 2/5 (40%), throughput: 4 samples/s, loss: {first:.4f}, epoch ETA: 0:00:03",
        # Four samples are left, at the mean of 4 and 1 a second.
        f"Epoch 2, batch 4/5 (80%), throughput: 1 samples/s, loss: {second:.4f}, epoch ETA: 0:00:02",
        f"Epoch 2 has ended. loss: {ROW_LOSSES.mean():.4f}",
    ]


def test_progress_never_divides_by_zero():
    lines = []
    logger = ModelTrainingProgressLoggerCallback(config_of(lines), ModelTrainingStatus())
    logger.on_multi_batch_end(1, {}, 0.0)
    assert lines[0].endswith("ETA: unknown")


def test_bad_arguments():
    with pytest.raises(ValueError, match="multi_batch_size=0"):
        MultiBatchCallback(0)
    with pytest.raises(ValueError, match="save method"):
        ModelCheckpointSaverCallback(object())
    with pytest.raises(ValueError, match="TRAIN_BATCH_SIZE, train_steps_per_epoch, log"):
        ModelTrainingProgressLoggerCallback(object(), ModelTrainingStatus())
