"""Stops a script that writes to remote storage through TensorFlow, before any host is asked.

The guard refuses the connection too, but it cannot name the path, and `--allow network` lifts it.
"""

from __future__ import annotations

import functools
import os
import re
import sys
from typing import Any

from .hooks import Function, argument, on_import, wrap_if_present

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://", re.IGNORECASE)
# The functions behind `gfile` that change their first path, and their second.
_GFILE = ("CreateDir RecursivelyCreateDir DeleteFile DeleteRecursively RenameFile", "CopyFile RenameFile")
# Modules under `tensorflow.python`, a function, and the position and name of the path that it changes.
_WRITERS = [
    ("lib.io.file_io", "FileIO._prewrite_check", 0, ""),
    ("lib.io.tf_record", "TFRecordWriter.__init__", 1, "path"),
    ("training.saver", "Saver.save", 2, "save_path"),
    ("checkpoint.checkpoint training.tracking.util", "TrackableSaver.save", 1, "file_prefix"),
    ("ops.gen_summary_ops", "create_summary_file_writer", 1, "logdir"),
    ("ops.gen_io_ops", "write_file", 0, "filename"),
]


def refuse_writes(refusal_file: str) -> None:
    def check(position: int, keyword: str, original: Function, *args: Any, **kwargs: Any) -> Any:
        given = argument(args, kwargs, position, keyword)
        path = getattr(given, "name", None) if not keyword else given
        if hasattr(path, "dtype"):
            path = sys.modules["tensorflow"].get_static_value(path)
        if isinstance(path, (str, bytes, os.PathLike)) and _REMOTE.match(os.fsdecode(path)):
            with open(refusal_file, "wb") as file:
                file.write(
                    b"write to " + os.fsencode(path) + b", which is no local file. Give it a local path"
                )
            os._exit(2)
        return original(*args, **kwargs)

    def patch_gfile(file_io: Any) -> None:
        compiled = getattr(file_io, "_pywrap_file_io", None) or file_io.pywrap_tensorflow
        for position, names in enumerate(_GFILE):
            for name in names.split():
                wrap_if_present(compiled, name, functools.partial(check, position, "path"))

    on_import(_in_tensorflow("lib.io.file_io"), patch_gfile)
    for modules, name, position, keyword in _WRITERS:
        replacement = functools.partial(check, position, keyword)
        on_import(_in_tensorflow(modules), functools.partial(_patch, name, replacement))


def _in_tensorflow(modules: str) -> str:
    """TensorFlow 1.15 loads some of its modules under a second name."""
    tops = ("tensorflow", "tensorflow_core")
    return " ".join(f"{top}.python.{name}" for top in tops for name in modules.split())


def _patch(dotted_name: str, replacement: Function, module: Any) -> None:
    owner, _, name = dotted_name.rpartition(".")
    wrap_if_present(getattr(module, owner, None) if owner else module, name, replacement)
