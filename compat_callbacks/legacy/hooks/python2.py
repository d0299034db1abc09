"""Runs the user's Python 2 files as their translation, which exists only in memory.

The code keeps the file's name and line numbers. AutoGraph compiles again whatever source it finds under that
name, so `linecache` must give it the translation.
"""

import builtins
import functools
import linecache
import runpy
import sys
import sysconfig
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

from ... import python2
from ...internals.frames import is_users
from ...internals.patching import Function, around
from ...old_apis import idioms
from ...python2 import functions
from ...python2.arithmetic import rounds_down
from ...sources.python2.evidence import python_signs
from ...sources.python2.spelling import AT_RUN_TIME, WATCHER, Site, ToRun
from ...sources.python2.syntax import readable
from ...sources.python2.translation import translate
from ...sources.scopes import Scopes
from ...sources.text import parse, split_lines
from .. import settings
from . import notice

BY_AUTOGRAPH = "__autograph_generated"  # its files hold code that is translated already
_BETWEEN_CELLS = "\n'__cell__'\n"
_texts: dict[str, str] = {}  # the translations, by file
_listeners: list[Callable[[str, Site, bool], None]] = []


def is_wanted() -> bool:
    return settings.current.release.python == 2


def report_operands_to(listener: Callable[[str, Site, bool], None]) -> None:
    """It is told of each doubtful operation, and whether Python 3 would have done otherwise."""
    _listeners.append(functools.cache(listener))


def is_users_file(name: str, path: str) -> bool:
    names = {"__name__": name, "__spec__": ModuleSpec(name, None), "__file__": path}
    return BY_AUTOGRAPH not in path and is_users(names)


def _translated(text: str, path: str, is_in_package: bool = False) -> str:
    """A file that is Python 3, or that no Python parses, stays as it is."""
    try:
        parsable = readable(text)
    except SyntaxError as error:
        error.filename = path
        raise error from None
    signs = python_signs(parsable, Scopes(parse(parsable)), text)
    if not signs.may_be_python_2:
        if signs.only_3 and signs.doubt and not signs.is_translated:
            place = f"{path}:{signs.only_3.line}"
            print(f"compat-callbacks: {place} is Python 3, so that file is not translated.", file=sys.stderr)
        return text
    translation = translate(text, Path(path), ToRun(path if _listeners else ""), is_in_package)
    notice.record(
        *(idioms.PYTHON2_MEANING if each.is_silent else idioms.PYTHON2_SYNTAX for each in translation.changes)
    )
    return translation.text


def compile_file(source: bytes, path: str, mode: str = "exec", is_in_package: bool = False) -> CodeType:
    if not is_wanted():
        return compile(source, path, mode, dont_inherit=True)
    _texts[path] = _translated(decode_source(source), path, is_in_package)
    linecache.updatecache(path)
    return compile(_texts[path], path, mode, dont_inherit=True)


def cells_of(path: str, cells: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Together, since a cell uses the imports of those before it."""
    if not is_wanted():
        return cells
    texts = _translated(_BETWEEN_CELLS.join(text for _, text in cells), path).split(_BETWEEN_CELLS)
    return [(number, text) for (number, _), text in zip(cells, texts, strict=True)]


class _Watcher:
    """The helpers, for one place in the source."""

    def __init__(self, file: str, site: Site) -> None:
        self._file, self._site = file, site

    def __getattr__(self, name: str) -> Function:
        def watched(*operands: Any) -> Any:
            dividend = operands[0][operands[1]] if name == "divide_item" else operands[0]
            matters = dividend is None if name == "ordered" else rounds_down(dividend, operands[-1])
            for listener in _listeners:
                listener(self._file, self._site, matters)
            return getattr(python2, name)(*operands)

        vars(watched)["autograph_info__"] = None
        return watched


def install() -> None:
    if AT_RUN_TIME in vars(builtins):
        return
    vars(builtins).update({AT_RUN_TIME: python2, WATCHER: _Watcher})

    sysconfig.get_paths()  # The hook needs these, and their first use imports modules.

    # This passes the bytecode cache by, which holds the files as they are.
    @around(SourceFileLoader, "get_code")
    def get_code(original: Function, loader: SourceFileLoader, name: str) -> CodeType:
        if settings.current.migrated or not is_users_file(loader.name, loader.path):
            return original(loader, name)
        is_in_package = "." in loader.name or Path(loader.path).stem == "__init__"
        return compile_file(loader.get_data(loader.path), loader.path, "exec", is_in_package)

    @around(linecache, "updatecache")
    def updatecache(original: Function, filename: str, *args: Any, **kwargs: Any) -> list[str]:
        if filename not in _texts:
            return original(filename, *args, **kwargs)
        lines = split_lines(_texts[filename].removesuffix("\n") + "\n")
        linecache.cache[filename] = (len(_texts[filename]), None, lines, filename)
        return lines

    # `%run` and the children of `multiprocessing` load their script with `runpy.run_path`.
    def compile_script(source: bytes, path: str, mode: str) -> CodeType:
        return (compile_file if is_users_file("script", path) else compile)(source, str(path), mode)

    vars(functions)["compile"] = compile_script
    vars(runpy).setdefault("compile", compile_script)

    # Python's own hook would show the file's line, with marks under the translation's columns.
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = traceback.print_exception
