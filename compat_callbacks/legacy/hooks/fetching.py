"""The folders of old packages, fetched when a script first needs them. Without one, the script stops.

On TensorFlow 1.15 the import worked, so a script that caught our error would go on as it never did there.
"""

import ast
import atexit
import contextlib
import functools
import gc
import io
import linecache
import os
import signal
import sys
import threading
from pathlib import Path
from types import FrameType
from typing import NoReturn

from ...internals.frames import is_users, stack, users_line
from ...old_apis.packages import Package
from ...originals import cache

EXIT_CODE = 2
# The processes that installed the layer: this one, unless it is a fork, and those that started it.
_PROCESSES_VARIABLE = "COMPAT_CALLBACKS_RUN_PROCESSES"
_CATCH_AN_EXIT = {"BaseException", "SystemExit"}
has_stopped = False


def note_process() -> None:
    os.environ[_PROCESSES_VARIABLE] = " ".join(map(str, {*_processes(), os.getpid()}))


def _processes() -> list[int]:
    return list(map(int, os.environ.get(_PROCESSES_VARIABLE, "").split()))


@functools.cache
def folder(*wanted: Package, options: str = "") -> Path:
    """`options` are those that `fetch` needs for them."""
    from ...originals import packages  # slow to load, and most starts have no need of it yet

    try:
        return packages.fetch(*wanted)
    except cache.UnavailableError as error:
        print(
            f"compat-callbacks: {error}\n"
            f"compat-callbacks: stopped, since {wanted[0]} is not in the cache. "
            f"{cache.how_to_fill(*options.split())} It is needed at {users_line() or 'an import'}.",
            file=sys.stderr,
            flush=True,
        )
    _stop()


def _stop() -> NoReturn:
    """By `SystemExit`, so that `finally` runs, unless that would not end the script."""
    global has_stopped
    has_stopped = True
    _stop_parent_of_worker()
    frames = list(stack())
    # Above the user's innermost frame, a library is a host such as pytest or Jupyter, which shows the stop.
    innermost = next((place for place, frame in enumerate(frames) if is_users(frame.f_globals)), 0)
    frames[innermost:] = [frame for frame in frames[innermost:] if is_users(frame.f_globals)]
    if threading.current_thread() is threading.main_thread() and not any(map(_would_go_on, frames)):
        raise SystemExit(EXIT_CODE)
    if os.getpid() in _processes():
        atexit._run_exitfuncs()
    for thing in (*gc.get_objects(), sys.stdout, sys.stderr):
        if issubclass(type(thing), io.IOBase):
            with contextlib.suppress(OSError, ValueError, RuntimeError):  # closed, or in use
                thing.flush()
    os._exit(EXIT_CODE)


def _stop_parent_of_worker() -> None:
    """A pool would wait for the lost task forever, and few scripts read a process's exit code."""
    import multiprocessing

    parent = multiprocessing.parent_process()
    if parent and parent.pid and parent.pid in _processes():
        os.kill(parent.pid, signal.SIGINT if "ipykernel" in sys.modules else signal.SIGTERM)


def _would_go_on(frame: FrameType) -> bool:
    """Whether the frame is in a `try` that catches an exit and does not pass it on."""
    if str(frame.f_globals.get("__name__")).startswith("compat_callbacks."):
        return False
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    try:
        tree = ast.parse(source)
    except SyntaxError:
        source = ""
    if not source:  # from Python 3.11, code without a `try` has an empty table
        return is_users(frame.f_globals) and bool(getattr(frame.f_code, "co_exceptiontable", True))

    def catches(node: ast.AST) -> bool:
        if not isinstance(node, ast.Try | ast.With):
            return False
        if not node.lineno <= frame.f_lineno <= (node.body[-1].end_lineno or 0):
            return False
        if isinstance(node, ast.With):  # `contextlib.suppress`
            return any(_names_an_exit(item.context_expr) for item in node.items)
        return any(map(_swallows_exit, node.handlers))

    return any(map(catches, ast.walk(tree)))


def _swallows_exit(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    passes_on = isinstance(last, ast.Raise) and last.exc is None
    return (handler.type is None or _names_an_exit(handler.type)) and not passes_on


def _names_an_exit(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Name) and part.id in _CATCH_AN_EXIT for part in ast.walk(node))
