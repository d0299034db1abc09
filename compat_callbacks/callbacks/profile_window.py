"""Runs TensorFlow's profiler over a range of steps."""

from collections.abc import Callable

import tensorflow as tf

from ..errors import Warner
from ..runtimes.loop import Loop


class ProfileWindow:
    """It fires once, stops only a profiler that it started, and stops that one however the loop ends."""

    def __init__(self, steps: range, warner: Warner) -> None:
        self.steps = steps
        self._warner = warner
        self._has_fired = not steps
        self._is_active = False
        self._cancel_watch: Callable[[], None] = lambda: None

    @property
    def is_pending(self) -> bool:
        return self._is_active or not self._has_fired

    def before(self, steps: range, log_dir: str, loop: Loop | None) -> None:
        """`steps` are about to run."""
        if self._has_fired or steps.stop <= self.steps.start or steps.start >= self.steps.stop:
            return
        self._has_fired = True
        with self._warner.instead_of_failing("a profile"):
            tf.profiler.experimental.start(log_dir)
            self._is_active = True
            self._cancel_watch = loop.on_exit(self.stop) if loop else lambda: None

    def after(self, last_step: int) -> None:
        if last_step >= self.steps.stop - 1:
            self.stop()

    def stop(self) -> None:
        if not self._is_active:
            return
        self._is_active = False
        self._cancel_watch()
        with self._warner.instead_of_failing("a profile"):
            tf.profiler.experimental.stop()
