"""Starts the process of a run, and makes sure that it ends with the command that started it."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from ..errors import BadInputError


class ProcessGroup(subprocess.Popen):
    """A program with all the workers that it starts. All its output goes to one file."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], output: Path) -> None:
        with output.open("wb") as file:
            try:
                super().__init__(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise BadInputError(f"cannot start {command[0]}: {error.strerror}") from error

    def kill(self) -> None:
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError):  # all of them have ended
                os.killpg(self.pid, signal.SIGKILL)
        super().kill()
        self.wait()


def end_with_parent() -> None:
    """The command ends its runs, unless it is killed outright."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_with(code: int) -> NoReturn:
    """Ends this process as a child of it ended, by a signal too."""
    if code < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler to take away
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
