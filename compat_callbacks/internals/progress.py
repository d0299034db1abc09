"""Shows that a long job is getting on."""

import math
import sys
import time

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LINES = 5.0


class Progress:
    """Counts without showing anything."""

    def begin(self, task: str, total: int) -> None:
        self.task, self.total, self.done = task, total, 0

    def advance(self, amount: int) -> None:
        self.done += amount


class StderrProgress(Progress):
    """Quiet at first. Then it rewrites one line on a terminal, or adds a line now and then to a file."""

    def __init__(self, quiet_seconds: float = _QUIET_SECONDS) -> None:
        self._quiet_seconds = quiet_seconds
        self._due = math.inf
        self._is_showing = False

    def begin(self, task: str, total: int) -> None:
        super().begin(task, total)
        self._due = min(self._due, time.monotonic() + self._quiet_seconds)

    def advance(self, amount: int) -> None:
        super().advance(amount)
        if time.monotonic() < self._due:
            return
        self._is_showing = sys.stderr.isatty()
        self._due = time.monotonic() + (0.2 if self._is_showing else _SECONDS_BETWEEN_LINES)
        line = f"{self.task}: {min(self.done / max(self.total, 1), 1):.0%}"
        print(f"{line:20}\r" if self._is_showing else f"{line}\n", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_showing:
            print(" " * 20, end="\r", file=sys.stderr, flush=True)
