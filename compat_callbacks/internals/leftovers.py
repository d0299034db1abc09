"""Temporary folders that do not outlive a command, however it ends."""

import contextlib
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

_LOCK = ".compat-callbacks.lock"


@contextlib.contextmanager
def cleaning_up_when_ended() -> Iterator[None]:
    """By default these signals end Python without running any `finally`."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def temporary_folder(
    prefix: str, parent: Path | None = None, rescue: Callable[[Path], None] = lambda folder: None
) -> Iterator[Path]:
    """Also removes those that a killed command left, after `rescue` has seen each."""
    import filelock

    parent = parent or Path(tempfile.gettempdir())
    with cleaning_up_when_ended(), tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name:
        folder = Path(name).resolve()
        with filelock.FileLock(folder / _LOCK):
            # Only now may others judge by the lock.
            (folder / f"{_LOCK}ed").touch()
            for mark in parent.glob(f"{prefix}*/{_LOCK}ed"):
                _remove_if_abandoned(mark.parent, folder, rescue)
            yield folder


def _remove_if_abandoned(other: Path, own: Path, rescue: Callable[[Path], None]) -> None:
    import filelock

    # It is in use, or its command is removing it, or it is another user's.
    with contextlib.suppress(filelock.Timeout, FileNotFoundError, PermissionError):
        if other.stat().st_uid == own.stat().st_uid and not other.samefile(own):
            with filelock.FileLock(other / _LOCK, timeout=0):
                rescue(other)
            os.rename(other, own / other.name)
