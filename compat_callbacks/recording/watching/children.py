"""Notices the Python processes that a script starts afresh. Whatever they train is not seen."""

from __future__ import annotations

import multiprocessing.process
import os
import re
import subprocess
from typing import Any

from .. import events
from ..chance.streams import is_scripts, package_of
from ..hooks import PACKAGE, Function, callers, wrap
from ..journal import Journal

_PYTHON = re.compile(r"(^|[\s/\\])(python[\d.]*(\.exe)?|\S+\.(py|sh))(\s|$)")
# Their processes only read data, or fetch an old package.
_HARMLESS = ("keras", "tf_keras", "tensorflow", "platform", "matplotlib")


def watch(journal: Journal) -> None:
    def note() -> None:
        for frame in callers():
            if is_scripts(frame):
                journal.add_once(
                    events.ChildPython(f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}")
                )
                return
            module = str(frame.f_globals.get("__name__"))
            if package_of(frame) in _HARMLESS or module.startswith(f"{PACKAGE}.originals"):
                return

    def run(original: Function, *args: Any, **kwargs: Any) -> Any:
        command = next(
            (part for part in args if isinstance(part, (str, list, tuple))), kwargs.get("args", "")
        )
        if _PYTHON.search(command if isinstance(command, str) else " ".join(map(str, command))):
            note()
        return original(*args, **kwargs)

    def start(original: Function, process: Any) -> None:
        method = getattr(process, "_start_method", None) or multiprocessing.get_start_method(allow_none=True)
        if (method or multiprocessing.get_all_start_methods()[0]) != "fork":
            note()
        original(process)

    wrap(subprocess.Popen, "__init__", run)
    wrap(os, "system", run)
    wrap(multiprocessing.process.BaseProcess, "start", start)
