"""Eager mode for standalone Keras, which never ran eagerly: the user's files run as their migration.

The new texts exist only here. Their code has a file name of its own, since AutoGraph compiles again whatever
source it finds under a function's file name. Tracebacks are turned back into the user's files and lines.
"""

import dataclasses
import linecache
import os
import pkgutil
import re
import runpy
import sys
import threading
import traceback
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

from ...errors import BadInputError
from ...internals.patching import Function, around
from ...old_apis import behaviours
from ...sources.notebooks import NotebookFile
from ...sources.text import line_before, split_lines
from .. import settings
from ..release import had
from . import python2
from .python2 import BY_AUTOGRAPH, is_users_file

_MARK = " (migrated)"
_PLACE = re.compile(r'File "(.*)", line (\d+)')
_WAYS_FORWARD = (
    "Use `--mode graph`. Or rewrite the files with `compat-callbacks migrate --to eager`, see to what it "
    "leaves, and run them as plain Python."
)
_lock = threading.RLock()
_contents: dict[str, bytes] = {}  # by real path
_texts: dict[str, tuple[str, str]] = {}  # the old and the new, by the name that the code has


class NotMigratedError(RuntimeError):
    """Eager mode has no migration to run."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join([*lines, _WAYS_FORWARD]))


def is_possible() -> bool:
    return (
        bool(settings.current.migrator) and settings.current.mode == "eager" and had(behaviours.TENSORFLOW_1)
    )


def begin(script: str) -> None:
    """From here on, run the migration of each file, if the script's program imports standalone Keras."""
    if is_possible() and not settings.current.migrated:
        _contents.clear()
        if _migrate(script, only_for_keras=True):
            if settings.current.release.unmet_pin:
                raise BadInputError(settings.current.release.unmet_pin)
            settings.use(dataclasses.replace(settings.current, migrated=os.path.realpath(script)))
            install()


def _migrate(path: str, only_for_keras: bool = False) -> bool:
    try:
        migrator = pkgutil.resolve_name(settings.current.migrator)
        found = migrator(os.path.abspath(path), only_for_keras, settings.current.release)
    except BadInputError as error:
        heading = "standalone Keras runs eagerly only as its migration, and that leaves these to do by hand:"
        raise NotMigratedError(heading, *(f"  {line}" for line in error.args)) from None
    _contents.update({**found, **_contents})
    return bool(found)


def _content(path: str) -> bytes | None:
    """None if the file runs as it is. One that no import statement names is migrated when it is met."""
    if not settings.current.migrated:
        return None
    real = os.path.realpath(path)
    with _lock:
        # A child process starts with nothing, and must come to the texts that its parent has.
        for file in (settings.current.migrated, real):
            if file not in _contents:
                _migrate(file)
    return None if _contents[real] == Path(real).read_bytes() else _contents[real]


def compile_file(source: bytes, path: str, mode: str = "exec") -> CodeType:
    if (content := _content(path)) is None:
        return python2.compile_file(source, path, mode)
    name, text = path + _MARK, decode_source(content)
    _texts[name] = decode_source(source), text
    linecache.cache[name] = (len(text), None, split_lines(text), name)
    return compile(content, name, mode, dont_inherit=True)


def cells_of(path: str, shown: str, cells: list[tuple[int, str]]) -> tuple[str, list[tuple[int, str]]]:
    """The name and the cells to run, for a notebook that has these."""
    if (content := _content(path)) is None:
        return shown, python2.cells_of(path, cells)
    new, old = NotebookFile(content).runnable(), dict(cells)
    _texts.update({f"{shown}{_MARK}, cell {number}": (old[number], text) for number, text in new})
    return shown + _MARK, new


def has_read(code: CodeType) -> bool:
    """Whether the migration saw the source of this code. It sees no text that is given to `exec`."""
    name = code.co_filename
    return name in _texts or BY_AUTOGRAPH in name or os.path.realpath(name) in _contents


def _in_users_terms(place: re.Match[str]) -> str:
    line = line_before(*_texts[place[1]], int(place[2])) if place[1] in _texts else None
    return f'File "{place[1].replace(_MARK, "")}", line {line}' if line else place[0]


def install() -> None:
    if getattr(vars(runpy).get("compile"), "__module__", None) == __name__:
        return

    # This passes the bytecode cache by, which holds the files as they are.
    @around(SourceFileLoader, "get_code")
    def get_code(original: Function, loader: SourceFileLoader, name: str) -> CodeType:
        if not (settings.current.migrated and is_users_file(loader.name, loader.path)):
            return original(loader, name)
        return compile_file(loader.get_data(loader.path), loader.path)

    @around(SourceFileLoader, "get_source")
    def get_source(original: Function, loader: SourceFileLoader, name: str) -> str:
        texts = _texts.get(loader.path + _MARK)
        return texts[1] if texts else original(loader, name)

    # `%run` and the children of `multiprocessing` load their script with `runpy.run_path`.
    def compile_script(source: bytes, path: str, mode: str) -> CodeType:
        return (compile_file if is_users_file("script", path) else compile)(source, path, mode)

    vars(runpy)["compile"] = compile_script

    @around(traceback.TracebackException, "format")
    def format(original: Function, *args: Any, **kwargs: Any) -> Iterator[str]:
        return (_PLACE.sub(_in_users_terms, part) for part in original(*args, **kwargs))

    # Python's own hook does not use the `traceback` module.
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = traceback.print_exception
