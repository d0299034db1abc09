"""Ends a side whose training takes long, so that it can be run again with a limit."""

from __future__ import annotations

import os
import time

from . import events
from .recorder import Recorder

# A script that sleeps, or waits for a simulator, uses no processor.
_WORTH_OF_WAITING = 0.1


def watch(recorder: Recorder, seconds: float) -> None:
    """The seconds count from the end of the first step, and a busy machine does not use them up."""
    starts: list[tuple[float, float]] = []

    def check() -> None:
        now = time.monotonic(), time.process_time()
        starts[:] = starts or [now]
        passed, computed = (end - start for start, end in zip(starts[0], now))
        if min(passed, max(computed, _WORTH_OF_WAITING * passed)) > seconds:
            recorder.journal.add(events.TookTooLong(seconds / max(recorder.steps, 1)))
            os._exit(0)  # the script could catch an exception

    recorder.after_step.append(check)
