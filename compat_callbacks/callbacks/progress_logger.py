"""Progress lines for a log file."""

import datetime
from typing import Any, Protocol

from ..internals.shapes import Logs, LogValues
from . import arguments
from .multi_batch import MultiBatchCallback
from .training_status import ModelTrainingStatus


class ProgressConfig(Protocol):
    """What `ModelTrainingProgressLoggerCallback` reads from a script's configuration."""

    @property
    def NUM_BATCHES_TO_LOG_PROGRESS(self) -> int: ...

    @property
    def TRAIN_BATCH_SIZE(self) -> int: ...

    @property
    def train_steps_per_epoch(self) -> int: ...

    def log(self, message: str, /) -> object: ...


class ModelTrainingProgressLoggerCallback(MultiBatchCallback):
    """Logs the position, the throughput, the window's loss and the time left in the epoch.

    Args:
        config: Any object with `NUM_BATCHES_TO_LOG_PROGRESS` (the window's length), `TRAIN_BATCH_SIZE`,
            `train_steps_per_epoch` and a method `log(message)`.
        training_status: The `ModelTrainingStatus` that numbers the epochs.

    Example:

    ```python
    config = types.SimpleNamespace(
        NUM_BATCHES_TO_LOG_PROGRESS=100, TRAIN_BATCH_SIZE=64, train_steps_per_epoch=500, log=print
    )
    status = ModelTrainingStatus()
    progress = ModelTrainingProgressLoggerCallback(config, status)
    model.fit(x, y, batch_size=64, callbacks=[ModelTrainingStatusTrackerCallback(status), progress])
    ```
    """

    _backed_up = ("avg_throughput",)

    def __init__(self, config: ProgressConfig, training_status: ModelTrainingStatus) -> None:
        required = [name for name in vars(ProgressConfig) if not name.startswith("_")]
        if missing := [name for name in required if not hasattr(config, name)]:
            raise arguments.refusal("config", config, f"have {', '.join(missing)}")
        super().__init__(config.NUM_BATCHES_TO_LOG_PROGRESS, average_logs=True)
        self.config = config
        self.training_status = training_status
        self.avg_throughput: float | None = None

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self.config.log("Training begins.")

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        results = ", ".join(f"{key}: {_formatted(value)}" for key, value in (logs or {}).items())
        self.config.log(f"Epoch {epoch + 1} has ended. {results}".rstrip())

    def on_train_end(self, logs: Logs = None) -> None:
        super().on_train_end(logs)
        self.config.log("Training has ended.")

    def on_multi_batch_end(self, batch: int, logs: LogValues, multi_batch_elapsed: float) -> None:
        batch_size, total, done = self.config.TRAIN_BATCH_SIZE, self.config.train_steps_per_epoch, batch + 1
        throughput = 0.0
        if multi_batch_elapsed > 0:
            throughput = self._reported_steps * batch_size / multi_batch_elapsed
            self.avg_throughput = (throughput + (self.avg_throughput or throughput)) / 2
        position, eta = f"{done}", "unknown"
        if total:
            position = f"{done}/{total} ({100 * done // total}%)"
            if self.avg_throughput:
                seconds = max(0, total - done) * batch_size / self.avg_throughput
                eta = str(datetime.timedelta(seconds=round(seconds)))
        epoch = max(self.training_status.nr_epochs_trained, self._epoch) + 1
        self.config.log(
            f"Epoch {epoch}, batch {position}, throughput: {throughput:.0f} samples/s, "
            f"loss: {_formatted(logs.get('loss'))}, epoch ETA: {eta}"
        )


def _formatted(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) or getattr(value, "shape", None) == () else str(value)
