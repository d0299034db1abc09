"""Starts the sides' processes, shows how they get on, and makes sure that they end."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from ..compare.report.wording import printable
from ..errors import BadInputError
from ..originals.environment import process_environment
from .recording.lockstep.trace import Trace
from .recording.plan import Plan
from .recording.side import VIEW

_HERE = Path(__file__).parent
_ERROR_LINES, _ERROR_BYTES = 60, 1 << 16
_OUR_FRAMES = re.compile(rf'  File "{re.escape(str(_HERE))}.*\n(    .*\n)*')
_START_UP_NOISE = re.compile(
    r"^(WARNING: All log messages before absl|[IWE]\d{4} [\d:.]+ +\d+ \S+:\d+\]|[\d-]+ [\d:.]+: [IWE] \w+/"
    r"|WARNING:tensorflow:From |Instructions for updating:|"
    r"Using TensorFlow backend|To enable the following).*\n",
    re.MULTILINE,
)
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_LINES = 0.02, 10.0


class Process(Protocol):
    def poll(self) -> int | None: ...

    def kill(self) -> None: ...


# Starts a command with these further environment variables, and all of its output going to the file.
Starter = Callable[[list[str], Mapping[str, str], Path], Process]


class SideFailedError(BadInputError):
    """Its arguments are what happened, and then the last lines that the script printed."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class _ProcessGroup:
    """A script with all the workers that it starts."""

    def __init__(self, command: list[str], environment: Mapping[str, str], output: Path) -> None:
        with output.open("wb") as file:
            try:
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise BadInputError(f"cannot start {command[0]}: {error.strerror}") from error
        self.poll = self._process.poll

    def kill(self) -> None:
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError):  # all of them have ended
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()


def start_process(command: list[str], environment: Mapping[str, str], output: Path) -> Process:
    return _ProcessGroup(command, environment, output)


class Side:
    def __init__(self, plan: Plan, label: str, original_python: str | None = None) -> None:
        self.plan, self.label, self.original_python = plan, label, original_python
        self.steps = self._journal_read = 0
        self.has_given_up = False

    def start(self, start: Starter) -> Process:
        Path(self.plan.scratch).mkdir(parents=True, exist_ok=True)
        self.plan.file("journal").touch()
        if self.original_python:
            command = [self.original_python, str(_HERE / "recording" / "on_original.py")]
        else:
            command = [sys.executable, "-m", f"{__package__}.side"]
        environment = {
            # A fixed hash seed fixes the order of sets, from which scripts build vocabularies.
            "PYTHONHASHSEED": "0",
            "TF_CPP_MIN_LOG_LEVEL": "3",
            "TF_FORCE_GPU_ALLOW_GROWTH": "true",
            "MPLBACKEND": "agg",
            **(process_environment() if self.original_python else os.environ),
            "PYTHONUNBUFFERED": "1",
        }
        return start([*command, str(self.plan.save())], environment, self.plan.file("output"))

    def catch_up(self) -> None:
        with self.plan.file("journal").open("rb") as file:
            file.seek(self._journal_read)
            lines = file.read().rpartition(b"\n")[0]
        self._journal_read += len(lines) + bool(lines)
        self.steps += lines.count(b'["step", {')
        self.has_given_up |= b'["gave up", ' in lines

    def failure(self, code: int) -> SideFailedError:
        output = self.plan.file("output")
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _ERROR_BYTES))
            text = file.read().decode(errors="replace")
        text = _START_UP_NOISE.sub("", _OUR_FRAMES.sub("", text)).replace(str(self.plan.file(VIEW)), "")
        lines = text.replace("\b", "").expandtabs().splitlines()[-_ERROR_LINES:]
        if self.original_python and (missing := re.search(r"No module named '(\w+)", "".join(lines[-1:]))):
            lines.append(f"If {missing[1]} is a package, `--original-with PACKAGE` adds it to the original.")
        ending = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
        return SideFailedError(f"{self.plan.name}, {self.label}, {ending}. Its last output:", *lines)


def run_together(sides: Sequence[Side], start: Starter) -> None:
    with contextlib.ExitStack() as stack:
        running = {}
        for side in sides:
            print(f"Running {side.plan.name}: {printable(side.label)}", file=sys.stderr, flush=True)
            running[side] = side.start(start)
            stack.callback(running[side].kill)
        status = stack.enter_context(contextlib.closing(_Status()))
        while running:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for side, code in [(side, process.poll()) for side, process in running.items()]:
                side.catch_up()
                if code:
                    raise side.failure(code)
                if code == 0 and side.has_given_up:
                    return
                if code == 0:
                    del running[side]
                    if side.plan.trace:
                        Trace(side.plan.trace, side.plan.takes_turns).mark_ended(side.plan.name)
            status.show(sides)


class _Status:
    """Rewrites one line on a terminal, or adds a line now and then to a file."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (0 if self._is_terminal else _SECONDS_BETWEEN_LINES)
        self._width = 0

    def show(self, sides: Sequence[Side]) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.2 if self._is_terminal else _SECONDS_BETWEEN_LINES)
            line = "Training steps: " + ", ".join(f"{side.steps:,} in {side.plan.name}" for side in sides)
            self._width = len(line)
            print(line, end="\r" if self._is_terminal else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_terminal:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)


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
