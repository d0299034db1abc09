"""How a script ends: by an exit code of its own choice, or early, by a limit or an error."""

from __future__ import annotations

import ast
import builtins
import dis
import itertools
import linecache
import sys
import traceback
from types import FrameType
from typing import Any, Iterable, Iterator

from .. import events
from ..chance.streams import is_scripts
from ..hooks import Function, callers, wrap, wrap_if_present
from ..lines import is_generated, line_of

_AFTER_TOO_LITTLE_TRAINING = (LookupError, ValueError, ArithmeticError, AssertionError, OSError)


class Exits:
    """A script that calls `sys.exit(1)` gives a result. Any other exit code is a failure."""

    def __init__(self) -> None:
        self.line, self.given = "", None

    def install(self) -> None:
        wrap(sys, "exit", self._exit)
        for name in ("exit", "quit"):
            wrap_if_present(builtins, name, self._exit)

    def _exit(self, original: Function, *args: Any) -> None:
        caller = sys._getframe(2)
        if is_scripts(caller):
            self.line, self.given = line_of(caller), args[0] if args else None
        original(*args)

    def chose(self, code: int) -> bool:
        return self.given is not None and code == (self.given if isinstance(self.given, int) else 1)

    @property
    def message(self) -> str:
        return "" if self.given is None or isinstance(self.given, int) else str(self.given)


def lines_ahead() -> list[str]:
    """The lines that follow the present loops and calls of the script, such as "train.py:31-45"."""
    own = itertools.takewhile(lambda frame: frame.f_code.co_name != "run_side", callers())
    return _lines_after((frame, frame.f_lineno) for frame in own)


def failure() -> events.Failed | None:
    """The error that has ended the script, if one has."""
    error = getattr(sys, "last_value", None)
    if not isinstance(error, Exception):
        return None
    words = f"{type(error).__name__}: {error}".strip().splitlines()[0]
    unreached = _lines_after([*traceback.walk_tb(error.__traceback__)][::-1], after_loops=False)
    return events.Failed(words, unreached, isinstance(error, _AFTER_TOO_LITTLE_TRAINING))


def _lines_after(stack: Iterable[tuple[FrameType, int]], after_loops: bool = True) -> list[str]:
    own = ((frame, line) for frame, line in stack if is_scripts(frame) and not is_generated(frame))
    return [lines for frame, line in own for lines in _ahead_in(frame, line, after_loops)]


def _ahead_in(frame: FrameType, present: int, after_loops: bool) -> Iterator[str]:
    code, done = frame.f_code, present
    for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        is_whole = (after_loops and isinstance(node, (ast.For, ast.While))) or not hasattr(node, "body")
        if isinstance(node, ast.stmt) and is_whole and node.lineno >= code.co_firstlineno:
            last = max(getattr(part, "lineno", 0) for part in ast.walk(node))
            done = max(done, last) if node.lineno <= present <= last else done
    later = [line for _, line in dis.findlinestarts(code) if line and line > done]
    if later:
        span = "-".join(map(str, sorted({min(later), max(later)})))
        yield f"{line_of(frame).rpartition(':')[0]}:{span}"
