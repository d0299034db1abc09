"""Recovers a batch's size and own loss in the eager runtimes, whose logs have only a running mean."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...internals.private import is_keras, is_keras_module
from ...internals.shapes import Metric
from ..batches import Batch, BatchMeter
from .model import EagerModel


class EagerBatchMeter(BatchMeter):
    """Reads the loss metric's `total` and `count` around each execution."""

    def __init__(self, runtime: EagerModel) -> None:
        self._runtime = runtime
        self._loop = runtime.loop()
        self._several_steps = runtime.steps_per_execution > 1
        self._first_batch = 0
        self._is_measuring = False
        self._iterations: int | None = None
        self._trackers: list[Metric] = []
        self._measured: tuple[float, int] | None = None
        train_step = runtime.model.train_step
        self._updates_loss_once = (
            is_keras_module(getattr(train_step, "__module__", ""))
            and not self._several_steps
            and runtime.strategy.num_replicas_in_sync == 1
        )

    def begin(self, batch: int, measure: bool = True) -> None:
        self._first_batch, self._measured = batch, None
        if self._several_steps and self._runtime.overstates_last_execution:
            self._iterations = self._runtime.iterations()
        if measure and self._loop is not None:
            self._runtime.intercepted("train_function").add(self, self._measure, self._loop)
            self._is_measuring = True
        elif self._is_measuring:
            self.close()

    def end(self, batch: int, logs: Mapping[str, Any] | None) -> Batch:
        own, running = dict(logs or {}), dict(logs or {})
        steps = self._steps_run(batch)
        size = own.get("size") or (self._loop and self._loop.rows_in(self._first_batch, steps))
        if self._measured is not None and "size" not in own:
            own["loss"], counted = self._measured
            size = size or counted
        return Batch(steps, size or steps, own, running)

    def close(self) -> None:
        self._runtime.intercepted("train_function").remove(self)
        self._is_measuring = False

    def _steps_run(self, last_batch: int) -> int:
        if not self._several_steps:
            return 1
        reported = last_batch - self._first_batch + 1
        if self._iterations is None:
            return reported
        updates = (self._runtime.iterations() or 0) - self._iterations
        return updates if 0 < updates < reported else reported

    def _measure(self, step: Callable[[Any], Any], iterator: Any) -> Any:
        total, count = self._state()
        if count and self._updates_loss_once:
            return self._measure_from_zero(step, iterator, np.float32(total), count)
        logs = step(iterator)
        new_total, new_count = self._state()
        if new_count > count and "loss" in logs:
            samples = round(new_count - count) * self._runtime.worker_count
            self._measured = (new_total - total) / (new_count - count), samples
        return logs

    def _measure_from_zero(self, step: Callable[[Any], Any], iterator: Any, total: Any, count: float) -> Any:
        """A float32 total swallows a batch's share late in an epoch, so let the batch add to zero.

        The total is then set to the sum that Keras would have reached, to the last bit.
        """
        (tracker,) = self._trackers
        (variable,) = self._runtime.local_parts(tracker.total)
        variable.assign(0.0, read_value=False)
        try:
            logs = step(iterator)
        finally:
            added = variable.numpy()
            total = total + added
            variable.assign(total, read_value=False)
        new_count = self._runtime.local_sum(tracker.count)
        if new_count > count:
            self._measured = float(added) / (new_count - count), round(new_count - count)
        return {**logs, "loss": float(total / np.float32(new_count))}

    def _state(self) -> tuple[float, float]:
        if not self._trackers:
            # tf-keras 2.22 lists its loss metric only after the first step.
            metrics = self._runtime.model.metrics
            self._trackers = [m for m in metrics if m.name == "loss" and is_keras(m, "Mean")]
            self._updates_loss_once &= len(self._trackers) <= 1 and all(
                tracker.total.dtype == "float32" for tracker in self._trackers
            )
        totals = [self._runtime.total_and_count(tracker) for tracker in self._trackers]
        return max(totals, key=lambda pair: pair[1], default=(0.0, 0.0))
