"""Notes which line of the script writes a file, and which lines of a log file are a library's own."""

from __future__ import annotations

import builtins
import functools
import io
import json
import logging
import os
import sys
from typing import Any

from ..hooks import Function, argument, on_import, wrap, wrap_if_present
from ..lines import scripts_line
from ..plan import Plan
from .authors import author

# Each line of these files is JSON: a path, or the start of some, with its line; and a logged text.
WRITERS, LIBRARIES_LINES = "writers", "libraries-lines"


class _Open:
    """It is no function, which a class would bind as a method."""

    autograph_info__ = None

    def __init__(self, note: Function) -> None:
        self._real, self._note = builtins.open, note
        functools.update_wrapper(self, self._real)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        file = self._real(*args, **kwargs)
        if file.writable():
            self._note(argument(args, kwargs, 0, "file"))
        return file

    def __reduce__(self) -> str:
        return "open"


def watch(plan: Plan) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    files = {name: os.open(plan.file(name), flags) for name in (WRITERS, LIBRARIES_LINES)}
    known: dict[Any, str] = {}

    def add(name: str, value: Any) -> None:
        os.write(files[name], json.dumps(value).encode() + b"\n")

    def note(path: Any) -> None:
        line = scripts_line() if isinstance(path, (str, os.PathLike)) else ""
        if line and known.get(os.fspath(path)) != line:
            known[os.fspath(path)] = line
            add(WRITERS, [os.path.realpath(os.fsdecode(path)), line])

    def saving(position: int, name: str) -> Function:
        def save(original: Function, *args: Any, **kwargs: Any) -> Any:
            note(argument(args, kwargs, position, name))
            return original(*args, **kwargs)

        return save

    def open_hdf5(original: Function, *args: Any, **kwargs: Any) -> None:
        if argument(args, kwargs, 2, "mode") not in (None, "r"):
            note(argument(args, kwargs, 1, "name"))
        original(*args, **kwargs)

    def format_record(original: Function, handler: logging.Handler, record: logging.LogRecord) -> str:
        text = original(handler, record)
        if isinstance(handler, logging.FileHandler) and not author(sys._getframe()):
            add(LIBRARIES_LINES, text)
        return text

    builtins.open = io.open = _Open(note)
    wrap(logging.Handler, "format", format_record)
    on_import("h5py", lambda h5py: wrap(h5py.File, "__init__", open_hdf5))
    on_import(
        "tensorflow.python.training.saver",
        lambda module: wrap(module.Saver, "save", saving(2, "save_path")),
    )
    on_import(
        "tensorflow.python.checkpoint.checkpoint tensorflow.python.training.tracking.util",
        lambda module: wrap_if_present(
            getattr(module, "TrackableSaver", None), "save", saving(1, "file_prefix")
        ),
    )
