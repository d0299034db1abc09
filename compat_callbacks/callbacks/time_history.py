"""Training speed."""

import logging
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..internals.shapes import Logs
from ..runtimes.batches import Batch
from . import arguments
from .counting import CountingCallback, reaches_multiple
from .scalar_log import ScalarLog

_logger = logging.getLogger(__name__)


class BatchTimestamp(NamedTuple):
    batch_index: int
    timestamp: float


class TimeHistory(CountingCallback):
    """Reports the training speed, at level INFO of the logger `compat_callbacks`.

    Only training is timed: not validation, and not what happens between epochs.

    Args:
        batch_size: The examples in a step. Pass the global batch size to measure a whole cluster.
        log_steps: The steps between reports.
        logdir: A folder for the scalars `steps_per_second` and `examples_per_second`, if they are wanted.
        initial_step: The steps that were done before this callback began to count.

    Attributes:
        global_steps: Steps done, including `initial_step` or those before a resume.
        average_steps_per_second: Over the timed steps, also those of a backup. Zero before the first.
        average_examples_per_second: The same, times `batch_size`.
        epoch_runtime_log: Each epoch's training time, in seconds.
        timestamp_log: An item for the start and for each report, with `batch_index` and `timestamp`.
        train_finish_time: When training ended, or `None`.

    Example:

    ```python
    timing = TimeHistory(batch_size=64, log_steps=100)
    model.fit(x, y, batch_size=64, callbacks=[timing])
    print(timing.average_examples_per_second)
    ```
    """

    _backed_up = (
        *("epoch_runtime_log", "_timestamps", "_total.steps", "_total.seconds"),
        *("_this_epoch.steps", "_this_epoch.seconds", "_unreported.steps", "_unreported.seconds"),
    )

    def __init__(
        self,
        batch_size: int,
        log_steps: int,
        logdir: str | os.PathLike[str] | None = None,
        *,
        initial_step: int = 0,
    ) -> None:
        self.batch_size = arguments.whole_number("batch_size", batch_size, 1)
        self.log_steps = arguments.whole_number("log_steps", log_steps, 1)
        self.logdir = arguments.folder("logdir", logdir) if logdir else None
        self.timestamp_log: list[BatchTimestamp] = []
        self.epoch_runtime_log: list[float] = []
        self.train_finish_time: float | None = None
        self._step = self._initial_step = arguments.whole_number("initial_step", initial_step)
        self._scalars: ScalarLog | None = None
        self._total, self._this_epoch, self._unreported = _Tally(), _Tally(), _Tally()
        self._timed_until: float | None = None
        self._validation_began = 0.0

    @property
    def global_steps(self) -> int:
        return self._step

    @property
    def average_steps_per_second(self) -> float:
        return self._total.rate

    @property
    def average_examples_per_second(self) -> float:
        return self._total.rate * self.batch_size

    @property
    def _timestamps(self) -> Sequence[tuple[int, float]]:
        return self.timestamp_log

    @_timestamps.setter
    def _timestamps(self, pairs: Sequence[tuple[int, float]]) -> None:
        self.timestamp_log = [BatchTimestamp(*pair) for pair in pairs]

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self._scalars, self._unreported = None, _Tally()
        self._open_scalars()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        super().on_epoch_begin(epoch, logs)
        self._this_epoch, self._timed_until = _Tally(), None

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        super().on_batch_begin(batch, logs)
        if not self.timestamp_log:
            self.timestamp_log.append(BatchTimestamp(self._step, time.time()))
        if self._timed_until is None:
            self._timed_until = time.perf_counter()

    def on_test_begin(self, logs: Logs = None) -> None:
        self._validation_began = time.perf_counter()

    def on_test_end(self, logs: Logs = None) -> None:
        if self._timed_until is not None:
            self._timed_until += time.perf_counter() - self._validation_began

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self.epoch_runtime_log.append(self._this_epoch.seconds)
        self._timed_until = None
        self._before_backup()

    def on_train_end(self, logs: Logs = None) -> None:
        super().on_train_end(logs)
        self.train_finish_time = time.time()
        if self._scalars is not None:
            self._scalars.writer.close()

    def _before_backup(self) -> None:
        if self._scalars is not None:
            self._scalars.writer.flush()

    def _starting_step(self, resumed_step: int) -> int:
        return max(resumed_step, self._initial_step) if resumed_step else self._step

    def _after_steps(self, execution: Batch) -> None:
        now = time.perf_counter()
        seconds = 0.0 if self._timed_until is None else now - self._timed_until
        self._timed_until = now
        for tally in (self._total, self._this_epoch, self._unreported):
            tally.steps += execution.steps
            tally.seconds += seconds
        if reaches_multiple(self._step - self._initial_step, execution.steps, self.log_steps):
            self._report()

    def _report(self) -> None:
        window, self._unreported = self._unreported, _Tally()
        examples = window.rate * self.batch_size
        self.timestamp_log.append(BatchTimestamp(self._step, time.time()))
        _logger.info(
            "TimeHistory: steps %d to %d took %.2f seconds, %.2f examples/second",
            *(self._step - window.steps, self._step, window.seconds, examples),
        )
        self._open_scalars()
        if self._scalars is not None:
            self._scalars.write(
                {"steps_per_second": window.rate, "examples_per_second": examples}, self._step
            )

    def _open_scalars(self) -> None:
        if self._scalars is None and self.logdir is not None:
            self._scalars = ScalarLog(self.logdir, "logdir", self.model is None or self._runtime.is_chief)


class _Tally:
    steps = 0
    seconds = 0.0

    @property
    def rate(self) -> float:
        return self.steps / self.seconds if self.seconds > 0 else 0.0
