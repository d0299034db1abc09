"""Callbacks that tf.keras 1.15 and Keras 2.2.4 had in another form."""

import os
import warnings
from typing import Any

import numpy as np
from tf_keras.src import callbacks

from ...callbacks.tensorboard import v1 as tensorboard_v1
from ...callbacks.tensorboard import v2 as tensorboard_v2
from ...internals.patching import Function, around
from ...internals.shapes import Logs
from ...kept.training import stopping
from ...old_apis import behaviours, idioms
from .. import log_dirs
from ..hooks import notice
from ..release import had


class EarlyStopping(stopping.EarlyStopping, callbacks.Callback):
    """The kept rule, with the old attributes that scripts and subclasses read and change."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        callbacks.Callback.__init__(self)
        self.monitor, self.patience, self.verbose, self.baseline = monitor, patience, verbose, baseline
        self.restore_best_weights = restore_best_weights
        if mode not in ("auto", "min", "max"):
            warnings.warn(f"Mode {mode!r} is unknown, so 'auto' is used.", RuntimeWarning, stacklevel=2)
        self.monitor_op = np.greater if mode == "max" or (mode != "min" and "acc" in monitor) else np.less
        self._sign = 1 if self.monitor_op is np.greater else -1
        self.min_delta = self._sign * min_delta
        self.best_weights: Any = None
        self.wait = self.stopped_epoch = 0

    def get_monitor_value(self, logs: Logs) -> Any:
        if (value := (logs or {}).get(self.monitor)) is None:
            message = f"Cannot monitor {self.monitor!r}: the logs have {list(logs or {})}."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return value

    def _is_better(self, value: float) -> bool:
        return self.monitor_op(value - self.min_delta, self.best)


def counts_samples(callback: object) -> bool:
    return isinstance(callback, callbacks.ModelCheckpoint) and isinstance(callback.save_freq, int)


def restore_save_freq() -> None:
    """`ModelCheckpoint`'s counted samples."""
    if not had(behaviours.OLD_TRAINING_LOOP):
        return

    @around(callbacks.ModelCheckpoint, "on_train_batch_end")
    def count_samples(end_batch: Function, saver: Any, batch: int, logs: Logs = None) -> None:
        if counts_samples(saver):
            notice.record(idioms.SAVE_FREQUENCY)
            saver._batches_seen_since_last_saving += int((logs or {}).get("size", 1)) - 1
            saver._last_batch_seen = batch - 1  # so that Keras adds the 1
        end_batch(saver, batch, logs)


def take_charge_of(board: Any) -> None:
    """Note that a script uses this TensorBoard callback, and apply `--log-dir` to it."""
    notice.record(idioms.TENSORBOARD_CALLBACK)
    original, board.log_dir = board.log_dir, log_dirs.redirect(board.log_dir)
    if board.log_dir == original:
        return

    # The script writes its label files to the folder it chose, and may name them relative to that.
    def located(file: Any) -> Any:
        is_beside_logs = isinstance(file, str | os.PathLike) and not os.path.exists(file)
        return os.path.abspath(os.path.join(original, file)) if is_beside_logs else file

    labels = board.embeddings_metadata
    board.embeddings_metadata = (
        {layer: located(file) for layer, file in labels.items()}
        if isinstance(labels, dict)
        else located(labels or None)
    )


class TensorBoard(tensorboard_v1.TensorBoard, callbacks.Callback):
    """Ours, made an instance of Keras's `Callback` as scripts expect."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        take_charge_of(self)

    __init__.__wrapped__ = tensorboard_v1.TensorBoard.__init__  # type: ignore[attr-defined]


class TensorBoardV2(tensorboard_v2.TensorBoardV2, callbacks.Callback):
    """The same, for scripts of TensorFlow 2."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        take_charge_of(self)
