"""The base of the callbacks that count training steps."""

from ..runtimes.batches import Batch, BatchMeter
from .base import Callback, Logs


class CountingCallback(Callback):
    """Counts right under `steps_per_execution` and after a resume.

    Custom training loops call some of the hooks by hand, often with no model.
    """

    # The steps done, counted from the start of the first run.
    _step = 0
    _epoch = 0
    _first_batch = 0
    _has_position = False
    _measures_loss = False
    _meter: BatchMeter | None = None

    def on_train_begin(self, logs: Logs = None) -> None:
        self._close_meter()
        self._epoch, self._has_position = 0, False

    def on_train_end(self, logs: Logs = None) -> None:
        self._close_meter()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        if not self._has_position:
            self._has_position = True
            self._step = self._starting_step(self._resumed_step(batch))
        self._first_batch = batch
        if self._meter is None and self.model is not None:
            self._meter = self._runtime.batch_meter()
        if self._meter is not None:
            self._meter.begin(batch, measure=self._measures_loss)

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._meter is None:
            own = dict(logs or {})
            steps = max(1, batch - self._first_batch + 1)
            execution = Batch(steps, own.get("size", steps), own, own)
        else:
            execution = self._meter.end(batch, logs)
        self._step += execution.steps
        self._after_steps(execution)
        self._first_batch += execution.steps

    def _after_steps(self, execution: Batch) -> None:
        """`_step` includes them already, and `_first_batch` is the first of them."""

    def _starting_step(self, resumed_step: int) -> int:
        return resumed_step

    def _resumed_step(self, batch: int) -> int:
        """Zero for a fit that starts at its beginning."""
        if not (self._epoch or batch):
            return 0
        iterations = 0 if self.model is None else self._runtime.iterations() or 0
        return max(self._epoch * (self._epoch_length() or 0) + batch, iterations)

    def _epoch_length(self) -> int | None:
        loop = None if self.model is None else self._runtime.loop()
        return self.params.get("steps") or (loop.batches_per_epoch if loop else None)

    def _close_meter(self) -> None:
        if self._meter is not None:
            self._meter.close()
            self._meter = None


def reaches_multiple(count: int, added: int, period: int) -> bool:
    """Whether the last `added` of `count` steps include a multiple of `period`."""
    return count // period > (count - added) // period
