"""A hook for each window of batches."""

import numbers
import time
from typing import Any, ClassVar

from ..internals.shapes import Logs, LogValues
from ..runtimes.batches import Batch, WeightedMeans
from ..summaries.dialects import BOOKKEEPING_KEYS
from . import arguments
from .counting import CountingCallback, reaches_multiple


class MultiBatchCallback(CountingCallback):
    """Calls `on_multi_batch_end`, which a subclass overrides, after each window of batches.

    Windows start anew in each epoch, and a short last one is not reported.

    Args:
        multi_batch_size: The batches in a window.
        average_logs: Whether the hook gets the window's means instead of the last batch's logs. `loss` is
            then the mean over the window's own samples.

    Example:

    ```python
    class LossPrinter(MultiBatchCallback):
        def on_multi_batch_end(self, batch, logs, multi_batch_elapsed):
            print(batch, logs["loss"], multi_batch_elapsed)

    model.fit(x, y, callbacks=[LossPrinter(multi_batch_size=100, average_logs=True)])
    ```
    """

    _backed_up: ClassVar[tuple[str, ...]] = ("_open_window",)

    def __init__(self, multi_batch_size: int, average_logs: bool = False) -> None:
        self.multi_batch_size = arguments.whole_number("multi_batch_size", multi_batch_size, 1)
        self.average_logs = self._measures_loss = average_logs
        self._window: _Window | None = None
        self._reported_steps = self.multi_batch_size

    def on_multi_batch_end(self, batch: int, logs: LogValues, multi_batch_elapsed: float) -> None:
        """Override this. `batch` is the window's last, counted from 0, and the time is in seconds."""

    @property
    def _open_window(self) -> tuple[Any, ...] | None:
        window = self._window
        return (
            None if window is None else (window.steps, time.perf_counter() - window.began, window.means.sums)
        )

    @_open_window.setter
    def _open_window(self, state: tuple[Any, ...] | None) -> None:
        self._window = None
        if state is not None:
            window = self._window = _Window()
            window.steps, seconds, window.means.sums = state
            window.began -= seconds

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        # Subclasses override the epoch hooks without calling ours, so a new epoch is told by its batches.
        if self._window is None or batch != self._first_batch:
            self._window = _Window()
        super().on_batch_begin(batch, logs)

    def _after_steps(self, execution: Batch) -> None:
        window = self._window = self._window or _Window()
        window.add(execution, self.average_logs)
        done = self._first_batch + execution.steps
        if reaches_multiple(done, execution.steps, self.multi_batch_size):
            self._window, self._reported_steps = None, window.steps
            self.on_multi_batch_end(done - 1, window.logs(), time.perf_counter() - window.began)


class _Window:
    def __init__(self) -> None:
        self.began = time.perf_counter()
        self.steps = 0
        self._last: LogValues = {}
        self.means = WeightedMeans()

    def add(self, execution: Batch, average: bool) -> None:
        self.steps += execution.steps
        self._last = execution.logs
        for key, value in execution.logs.items() if average else ():
            if key not in BOOKKEEPING_KEYS and isinstance(value, numbers.Real):
                weight = execution.size if key == "loss" else execution.steps
                self.means.add(key, value, weight)

    def logs(self) -> LogValues:
        return self._last | self.means.result()
