"""Callbacks that save weights, in the form that the model's own `load_weights` reads."""

import math
import os
from typing import Any

import tensorflow as tf

from ...internals.shapes import Logs
from ...runtimes.batches import Batch
from ...runtimes.training.weight_files import save_chief_weights, save_weights, weights_path
from ...summaries.writer import STORAGE_ERRORS
from ..base import Callback
from ..counting import CountingCallback, reaches_multiple


def create_folder(folder: str, purpose: str) -> None:
    """Fail before the first batch, not at the first save."""
    try:
        tf.io.gfile.makedirs(folder or ".")
        if not tf.io.gfile.isdir(folder or "."):
            raise NotADirectoryError("it is a file")
    except STORAGE_ERRORS as error:
        raise ValueError(f"Cannot use {folder!r} for {purpose}: {error}") from error


class EpochCheckpoints(Callback):
    """A checkpoint for each epoch, numbered from 1. The other workers need no such callback."""

    def __init__(self, folder: str) -> None:
        self.filepath = os.path.join(folder, "model.ckpt-{epoch:04d}")

    def on_train_begin(self, logs: Logs = None) -> None:
        if self._runtime.is_chief:
            create_folder(os.path.dirname(self.filepath), "checkpoints")

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        folder, name = os.path.split(self.filepath)
        save_chief_weights(self._runtime, os.path.join(folder, name.format(epoch=epoch + 1)))


class LatestCheckpoint(CountingCallback):
    """Replaces one checkpoint after each epoch, or every so many steps."""

    def __init__(self, path: str, every: int | str) -> None:
        self._path = path
        self._every = every

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        if self._runtime.is_chief:
            create_folder(os.path.dirname(self._path), "checkpoints")

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self._every == "epoch":
            save_weights(self._runtime, self._path)

    def _after_steps(self, execution: Batch) -> None:
        if isinstance(self._every, int) and reaches_multiple(self._step, execution.steps, self._every):
            save_weights(self._runtime, self._path)


class BestCheckpoint(Callback):
    """Saves whenever the validation loss is the lowest so far."""

    _backed_up = ("best_loss",)

    def __init__(self, path: str) -> None:
        self._path = path
        self.best_loss: float | None = None

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self.consider((logs or {}).get("val_loss"))

    def _best_file(self) -> str:
        return weights_path(self._runtime, self._path)

    def consider(self, loss: Any) -> None:
        if loss is not None and math.isfinite(loss) and (self.best_loss is None or loss < self.best_loss):
            save_weights(self._runtime, self._path)
            self.best_loss = float(loss)
