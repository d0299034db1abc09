"""The callbacks of Keras 2.2.4 that differ from tf-keras's."""

import math
from typing import Any

import numpy as np
from tf_keras.src import callbacks as current
from tf_keras.src.utils.generic_utils import default

from ...callbacks.tensorboard.keras_2_2 import StandaloneTensorBoard
from .. import keras_usage
from ..tf_keras_1_15.callbacks import direction, monitored_value, take_charge_of
from .layer_base import Twin
from .old_logs import ProgbarLogger as ProgbarLogger


class Callback(current.Callback, metaclass=Twin):
    _stands_for = current.Callback
    validation_data = keras_usage.VALIDATION_DATA

    # tf-keras passes `logs` by name, and old hooks call it what they like.
    @default
    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.on_batch_begin(batch, logs)

    @default
    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.on_batch_end(batch, logs)


class LambdaCallback(Callback, current.LambdaCallback):
    pass


class TensorBoard(StandaloneTensorBoard, current.Callback):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        take_charge_of(self)

    __init__.__wrapped__ = StandaloneTensorBoard.__init__  # type: ignore[attr-defined]


class ModelCheckpoint(Callback):
    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        period: int = 1,
    ) -> None:
        super().__init__()
        self.filepath, self.monitor, self.verbose, self.period = filepath, monitor, verbose, period
        self.save_best_only, self.save_weights_only = save_best_only, save_weights_only
        self.epochs_since_last_save = 0
        self.monitor_op = direction(
            monitor, "max" if mode == "auto" and monitor.startswith("fmeasure") else mode
        )
        self.best = math.inf if self.monitor_op is np.less else -math.inf

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epochs_since_last_save += 1
        if self.epochs_since_last_save < self.period:
            return
        self.epochs_since_last_save = 0
        path = str(self.filepath).format(epoch=epoch + 1, **(logs or {}))
        news = f"saving model to {path}"
        if self.save_best_only:
            value = monitored_value(self.monitor, logs)
            if value is None or not self.monitor_op(value, self.best):
                return self._tell(epoch, f"{self.monitor} did not improve from {self.best:.5f}")
            news = f"{self.monitor} improved from {self.best:.5f} to {value:.5f}, {news}"
            self.best = value
        self._tell(epoch, news)
        (self.model.save_weights if self.save_weights_only else self.model.save)(path, overwrite=True)

    def _tell(self, epoch: int, news: str) -> None:
        if self.verbose:
            print(f"\nEpoch {epoch + 1:05d}: {news}")


class CSVLogger(current.CSVLogger):
    keys: Any

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        # Left to choose its columns, tf-keras's adds `val_` ones where there is no validation.
        self.keys = self.keys or sorted(logs or {})
        super().on_epoch_end(epoch, logs)


class CallbackList(current.CallbackList):
    """For loops written by hand, which add callbacks late and need not call every hook."""

    def __init__(self, callbacks: Any = None, queue_length: int = 10) -> None:
        super().__init__(callbacks)
        self._should_call_train_batch_hooks, self._check_timing = True, False
