"""A profile of a range of training steps."""

import os
import re

from ..errors import Warner
from ..internals.shapes import Logs
from ..runtimes.batches import Batch
from . import arguments
from .counting import CountingCallback
from .profile_window import ProfileWindow


class ProfilerCallback(CountingCallback):
    """Profiles a range of global steps, once.

    A process has one profiler. If another callback holds it, this one warns, and profiles what is left of
    its range afterwards.

    Args:
        log_dir: The profile goes to this folder's `plugins/profile`.
        start_step: The first step to profile, counted from 0.
        stop_step: The last step to profile, which is included.
        steps_per_epoch: Helps to find the step after a resume, where Keras does not know the data's length.

    Example:

    ```python
    model.fit(x, y, callbacks=[ProfilerCallback("logs/run", start_step=10, stop_step=20)])
    ```
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str],
        start_step: int,
        stop_step: int,
        steps_per_epoch: int | None = None,
    ) -> None:
        self.log_dir = arguments.folder("log_dir", log_dir)
        self.start_step = arguments.whole_number("start_step", start_step)
        self.stop_step = arguments.whole_number("stop_step", stop_step, self.start_step)
        self.steps_per_epoch = arguments.count("steps_per_epoch", steps_per_epoch)
        self._warner = Warner()
        self._window = self._new_window()

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        super().on_batch_begin(batch, logs)
        runtime = None if self.model is None else self._runtime
        if not self._window.is_pending or (runtime and not runtime.is_chief):
            return
        steps = range(self._step, self._step + (runtime.steps_per_execution if runtime else 1))
        if steps.stop > self.start_step and steps.start <= self.stop_step:
            self._window.before(steps, self.log_dir, runtime.loop() if runtime else None)
            if not self._window.is_pending:
                # Another callback has the profiler. It may let go before our range ends.
                self._window = self._new_window()

    def on_train_end(self, logs: Logs = None) -> None:
        super().on_train_end(logs)
        self._window.stop()

    def _after_steps(self, execution: Batch) -> None:
        self._window.after(self._step - 1)

    def _starting_step(self, resumed_step: int) -> int:
        return resumed_step or self._step

    def _epoch_length(self) -> int | None:
        return super()._epoch_length() or self.steps_per_epoch

    def _new_window(self) -> ProfileWindow:
        return ProfileWindow(range(self.start_step, self.stop_step + 1), self._warner)


def get_profiler_callback(
    model_dir: str | os.PathLike[str],
    profile_steps: str,
    enable_tensorboard: bool = False,
    steps_per_epoch: int | None = None,
) -> ProfilerCallback:
    """Make a `ProfilerCallback` from an old script's flags.

    Args:
        model_dir: The profile goes to this folder's `plugins/profile`.
        profile_steps: `"start,stop"`: global steps, counted from 0, with both ends included.
        enable_tensorboard: Accepted for old callers. The callback shares the profiler whatever this is.
        steps_per_epoch: Helps to find the step after a resume, where Keras does not know the data's length.

    Returns:
        A `ProfilerCallback`.

    Raises:
        ValueError: If `profile_steps` is not such a range.

    Example:

    ```python
    model.fit(x, y, callbacks=[get_profiler_callback("logs/run", "10,20")])
    ```
    """
    ends = re.fullmatch(r"\s*(\d+)\s*,\s*(\d+)\s*", profile_steps) if isinstance(profile_steps, str) else None
    if ends is None or int(ends[1]) > int(ends[2]):
        demand = 'be "start,stop", two step numbers with 0 <= start <= stop'
        raise arguments.refusal("profile_steps", profile_steps, demand)
    folder = arguments.folder("model_dir", model_dir)
    return ProfilerCallback(folder, int(ends[1]), int(ends[2]), steps_per_epoch)
