"""Starts the sides' processes, shows how they get on, and makes sure that they end."""

import contextlib
import dataclasses
import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from ..compare.report.wording import printable
from ..errors import BadInputError
from ..recording import events
from ..recording.journal import JournalReader
from ..recording.lockstep.trace import Trace
from ..recording.plan import Plan
from ..trials.guarding import RefusedError
from ..trials.processes import ProcessGroup
from ..trials.scratch import CONNECT, NETWORK, Scratch
from . import written
from .judging.judges import judges

_OUR_FOLDERS = "|".join(re.escape(os.path.dirname(file)) for file in (__file__, events.__file__))
_ERROR_LINES, _LINES_BEFORE_REFUSAL, _ERROR_BYTES = 60, 5, 1 << 16
_OUR_FRAMES = re.compile(rf'  File "({_OUR_FOLDERS}).*\n(    .*\n)*')
_START_UP_NOISE = re.compile(
    r"^(WARNING: All log messages before absl|[IWE]\d{4} [\d:.]+ +\d+ \S+:\d+\]|[\d-]+ [\d:.]+: [IWE] \w+/"
    r"|WARNING:tensorflow:From |Instructions for updating:|"
    r"Using TensorFlow backend|To enable the following).*\n",
    re.MULTILINE,
)
_ABOUT_SERVERS = (
    " A server's data cannot be guarded. If the script downloads something, run it once so that the files "
    f"are there. If it may use the server for real, add `--allow {NETWORK}`."
)
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_LINES = 0.02, 10.0


class Process(Protocol):
    def poll(self) -> int | None: ...

    def kill(self) -> None: ...


# Starts a command with these further environment variables, and all of its output going to the file.
Starter = Callable[[list[str], Mapping[str, str], Path], Process]


class SideFailedError(BadInputError):
    """Its arguments are what happened, and then the last lines that the script printed."""


class TooLongError(Exception):
    """A side has trained for longer than its plan's `patience`."""

    def __init__(self, seconds_per_step: float) -> None:
        super().__init__(seconds_per_step)
        self.seconds_per_step = seconds_per_step


def start_process(command: list[str], environment: Mapping[str, str], output: Path) -> Process:
    return ProcessGroup(command, environment, output)


class Side:
    def __init__(self, plan: Plan, scratch: Scratch, label: str, original_python: str | None = None) -> None:
        self.plan, self.scratch, self.label, self.original_python = plan, scratch, label, original_python
        self.steps, self.has_given_up = 0, False

    def changed(self, **changes: Any) -> "Side":
        """The same script, with these fields of its plan."""
        plan = dataclasses.replace(self.plan, **changes)
        return Side(
            plan, dataclasses.replace(self.scratch, folder=plan.scratch), self.label, self.original_python
        )

    def start(self, start: Starter) -> Process:
        Path(self.plan.scratch).mkdir(parents=True, exist_ok=True)
        self.plan.journal_file.touch()
        self._journal = JournalReader(self.plan.journal_file)
        self.scratch.save()
        plan = self.plan
        if not plan.in_place:
            plan = dataclasses.replace(plan, refusal_file=str(self.scratch.refusal_file))
        command = [sys.executable, "-m", f"{__package__}.side", str(plan.save())]
        environment = {
            # A fixed hash seed fixes the order of sets, from which scripts build vocabularies.
            "PYTHONHASHSEED": "0",
            "TF_CPP_MIN_LOG_LEVEL": "3",
            "TF_FORCE_GPU_ALLOW_GROWTH": "true",
            "MPLBACKEND": "agg",
            **os.environ,
            "PYTHONUNBUFFERED": "1",
        }
        return start([*command, *filter(None, [self.original_python])], environment, self.plan.file("output"))

    @judges(events.TookTooLong)
    def catch_up(self) -> None:
        for event in self._journal.new_events():
            if isinstance(event, events.TookTooLong):
                raise TooLongError(event.seconds_per_step)
            self.steps += isinstance(event, events.StepTaken)
            self.has_given_up |= isinstance(event, events.GaveUp)

    def failure(self, code: int) -> BadInputError:
        output = self.plan.file("output")
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _ERROR_BYTES))
            text = file.read().decode(errors="replace")
        text = _START_UP_NOISE.sub("", _OUR_FRAMES.sub("", text)).replace(str(self.scratch.root), "")
        lines = text.replace("\b", "").expandtabs().splitlines()[-_ERROR_LINES:]
        if attempt := self.scratch.refusal():
            stopped = f"no proof: {self.plan.name}, {self.label}, was stopped when it tried to {attempt}."
            stopped += _ABOUT_SERVERS * attempt.startswith(CONNECT)
            return RefusedError(stopped, *["Its last output:"] * bool(lines), *lines[-_LINES_BEFORE_REFUSAL:])
        if self.original_python and (missing := re.search(r"No module named '(\w+)", "".join(lines[-1:]))):
            lines.append(f"If {missing[1]} is a package, `--original-with PACKAGE` adds it to the original.")
        ending = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
        return SideFailedError(f"{self.plan.name}, {self.label}, {ending}. Its last output:", *lines)


def run_sides(sides: Sequence[Side], start: Starter) -> None:
    Path(sides[0].plan.trace or "").mkdir(exist_ok=True)
    for group in [[side] for side in sides] if sides[0].plan.takes_turns else [sides]:
        earlier = written.before_run(group[0].plan)
        run_together(group, start)
        for side in group:
            written.gather(side.plan, side.scratch, earlier)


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
                if code is not None:
                    side.catch_up()
                if code or (code == 0 and side.scratch.refusal()):
                    raise side.failure(code or 0)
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
            for side in sides:
                side.catch_up()
            line = "Training steps: " + ", ".join(f"{side.steps:,} in {side.plan.name}" for side in sides)
            self._width = len(line)
            print(line, end="\r" if self._is_terminal else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_terminal:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
