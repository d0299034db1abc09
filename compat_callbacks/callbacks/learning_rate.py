"""A learning rate for each batch."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..internals.shapes import Logs
from ..runtimes.training.optimizers import learning_rate_variable
from ..runtimes.training.variables import assign
from . import arguments
from .base import Callback

Schedule = Callable[[int, int, Any, int], Any]


class LearningRateBatchScheduler(Callback):
    """Sets the learning rate before each batch.

    Args:
        schedule: A function of `(epoch, batch, steps_per_epoch, global_batch_size)` that returns a finite
            number. Epochs and batches count from 0.
        batch_size: One worker's batch size.
        steps_per_epoch: The steps of an epoch. Give exactly one of this and `num_images`.
        num_images: The samples of an epoch. The schedule's `steps_per_epoch` is then this number over the
            global batch size, not rounded.
        cluster_size: The number of workers. The global batch size is `batch_size * cluster_size`.

    Example:

    ```python
    def warm_up(epoch, batch, steps_per_epoch, batch_size):
        return 0.1 * min(1.0, (epoch + batch / steps_per_epoch) / 5)

    scheduler = LearningRateBatchScheduler(warm_up, 64, num_images=len(x))
    model.fit(x, y, batch_size=64, epochs=10, callbacks=[scheduler])
    ```
    """

    def __init__(
        self,
        schedule: Schedule,
        batch_size: int,
        *,
        steps_per_epoch: int | None = None,
        num_images: int | None = None,
        cluster_size: int = 1,
    ) -> None:
        if not callable(schedule):
            raise arguments.refusal("schedule", schedule, "be a function")
        if (steps_per_epoch is None) == (num_images is None):
            raise ValueError(
                "Expected exactly one of steps_per_epoch and num_images, "
                f"received steps_per_epoch={steps_per_epoch!r} and num_images={num_images!r}."
            )
        self.schedule = schedule
        workers = arguments.whole_number("cluster_size", cluster_size, 1)
        self.batch_size = arguments.whole_number("batch_size", batch_size, 1) * workers
        if num_images is None:
            self.steps_per_epoch: float = arguments.whole_number("steps_per_epoch", steps_per_epoch, 1)
        else:
            steps = arguments.whole_number("num_images", num_images, 1) / self.batch_size
            self.steps_per_epoch = int(steps) if steps.is_integer() else steps
        self._epoch = 0
        self._rate: float | None = None

    def on_train_begin(self, logs: Logs = None) -> None:
        learning_rate_variable(self._runtime)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        # Another callback, or a restored backup, may have changed the rate since the last batch.
        self._epoch, self._rate = epoch, None

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        result = self.schedule(self._epoch, batch, self.steps_per_epoch, self.batch_size)
        rate = _finite_number(result)
        if rate is None:
            raise ValueError(
                f"Expected the schedule to return a finite number, received {result!r} "
                f"for epoch {self._epoch}, batch {batch}."
            )
        if rate != self._rate:
            assign(self._runtime, [learning_rate_variable(self._runtime)], [rate])
            self._rate = rate


def _finite_number(value: Any) -> float | None:
    value = value.numpy() if hasattr(value, "numpy") else value
    if not isinstance(value, int | float | np.generic | np.ndarray):
        return None
    array = np.asarray(value)
    return float(array) if array.ndim == 0 and array.dtype.kind in "iuf" and math.isfinite(array) else None
