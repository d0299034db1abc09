"""The base of the callbacks that count training steps."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..internals.shapes import Logs
from ..runtimes import Runtime
from ..runtimes.batches import Batch, BatchMeter
from ..runtimes.loop import Loop
from .base import Callback


class CountingCallback(Callback):
    """Counts right under `steps_per_execution` and after a resume.

    Custom training loops call some of the hooks by hand, often with no model.
    """

    _backed_up: ClassVar[tuple[str, ...]] = ("_step", "_has_position", "_first_batch")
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
            runtime = None if self.model is None else self._runtime
            self._step = self._starting_step(steps_before(self._epoch, batch, self.params, runtime))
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

    def _epoch_length(self) -> int | None:
        return epoch_length(self.params, None if self.model is None else self._runtime.loop())

    def _close_meter(self) -> None:
        if self._meter is not None:
            self._meter.close()
            self._meter = None


def epoch_length(params: Mapping[str, Any], loop: Loop | None) -> int | None:
    """In batches, if it is known."""
    return params.get("steps") or (loop.batches_per_epoch if loop else None)


def steps_before(epoch: int, batch: int, params: Mapping[str, Any], runtime: Runtime | None) -> int:
    """The steps that earlier runs did, for a fit whose first batch is this one."""
    if not (epoch or batch):
        return 0
    loop, iterations = (runtime.loop(), runtime.iterations()) if runtime else (None, None)
    return max(epoch * (epoch_length(params, loop) or 0) + batch, iterations or 0)


def reaches_multiple(count: int, added: int, period: int) -> bool:
    """Whether the last `added` of `count` steps include a multiple of `period`."""
    return count // period > (count - added) // period
