"""Sends the paths that a process reads and writes through its `View`."""

from __future__ import annotations

import builtins
import functools
import io
import os
import pathlib
import shutil
from typing import Any

from ..patching import Function, Scope, argument, on_import, with_argument, wrap
from .view import View

_READ, _ENTRY, _WRITE, _PREFIX, _FOLDER = (
    "for_reading",
    "for_entry",
    "for_writing",
    "for_prefix",
    "for_folder",
)
_TREE = "for_removing"
# For each function, the position, name and use of its paths.
_OS: dict[str, list[tuple[int, str, str]]] = {
    "stat access listdir scandir readlink listxattr getxattr": [(0, "path", _READ)],
    "lstat": [(0, "path", "behind_link")],
    "mkdir remove unlink mkfifo": [(0, "path", _ENTRY)],
    "rmdir chdir": [(0, "path", _FOLDER)],
    "chmod chown utime truncate setxattr": [(0, "path", _WRITE)],
    "rename replace": [(0, "src", _ENTRY), (1, "dst", _ENTRY)],
    "symlink": [(0, "src", _READ), (1, "dst", _ENTRY)],
    "link": [(0, "src", _WRITE), (1, "dst", _ENTRY)],
}
_GFILE: dict[str, list[tuple[int, str, str]]] = {
    "FileExists GetChildren GetMatchingFiles IsDirectory Stat": [(0, "path", _READ)],
    "CreateDir RecursivelyCreateDir DeleteFile": [(0, "path", _ENTRY)],
    "DeleteRecursively": [(0, "path", _TREE)],
    "CopyFile": [(0, "src", _READ), (1, "dst", _WRITE)],
    "RenameFile": [(0, "src", _ENTRY), (1, "dst", _ENTRY)],
}
_CHECKPOINTS = "checkpoint.checkpoint training.tracking.util"
# Writers and readers in compiled code: modules under `tensorflow.python`, function, and its path.
_TENSORFLOW = [
    ("training.saver", "Saver.save", (2, "save_path", _PREFIX)),
    ("training.saver", "Saver.restore", (2, "save_path", _READ)),
    (_CHECKPOINTS, "TrackableSaver.save", (1, "file_prefix", _PREFIX)),
    (_CHECKPOINTS, "TrackableSaver.restore", (1, "save_path", _READ)),
    ("training.py_checkpoint_reader", "NewCheckpointReader", (0, "filepattern", _READ)),
    ("pywrap_tensorflow_internal", "CheckpointReader.__init__", (1, "filename", _READ)),
    ("saved_model.save", "save_and_return_nodes", (1, "export_dir", _FOLDER)),
    ("saved_model.load", "load_partial", (0, "export_dir", _READ)),
    ("summary.writer.event_file_writer", "EventFileWriter.__init__", (1, "logdir", _FOLDER)),
    ("ops.summary_ops_v2", "create_file_writer", (0, "logdir", _FOLDER)),
    ("ops.summary_ops_v2", "create_file_writer_v2", (0, "logdir", _FOLDER)),
    ("profiler.profiler_v2", "start", (0, "logdir", _FOLDER)),
    ("lib.io.tf_record", "TFRecordWriter.__init__", (1, "path", _WRITE)),
    ("ops.gen_io_ops", "write_file", (0, "filename", _WRITE)),
    ("ops.gen_io_ops", "read_file", (0, "filename", _READ)),
    ("data.ops.dataset_ops", "DatasetV2.cache", (1, "filename", _PREFIX)),
]
_OTHERS = [
    ("cv2", "imwrite", (0, "filename", _WRITE)),
    ("cv2", "imread", (0, "filename", _READ)),
    ("sqlite3 sqlite3.dbapi2", "connect", (0, "database", _WRITE)),
]
# These open a file by a path and a mode.
_OPENERS = [("h5py", "File.__init__", 1, "name"), ("tables", "open_file", 0, "filename")]
_OS_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Redirection:
    def __init__(self, view: View) -> None:
        self._view = view
        self._inside = Scope()

    def install(self) -> None:
        wrap(builtins, "open", functools.partial(self._open, 0, "file"))
        io.open = builtins.open
        wrap(os, "open", self._open_descriptor)
        wrap(shutil, "rmtree", self._remove_tree)
        # These keep the `open` that they found.
        on_import("bz2", lambda bz2: setattr(bz2, "_builtin_open", builtins.open))
        on_import("tarfile", lambda tarfile: setattr(tarfile, "bltn_open", builtins.open))
        on_import("numpy.lib._datasource", _update_numpy)
        self._patch_table(os, _OS)
        _update_pathlib()
        on_import(_in_tensorflow("lib.io.file_io"), self._patch_gfile)
        for modules, name, path in [(_in_tensorflow(row[0]), *row[1:]) for row in _TENSORFLOW] + _OTHERS:
            on_import(modules, functools.partial(_patch, name, functools.partial(self._call, [path])))
        for module, name, position, keyword in _OPENERS:
            on_import(
                module, functools.partial(_patch, name, functools.partial(self._open, position, keyword))
            )

    def _patch_table(self, owner: Any, table: dict[str, list[tuple[int, str, str]]]) -> None:
        for names, paths in table.items():
            for name in names.split():
                original = getattr(owner, name, None)
                wrap(owner, name, functools.partial(self._call, paths))
                # `shutil` asks these sets what a function can do.
                for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                    if original in able:
                        able.add(getattr(owner, name))

    def _patch_gfile(self, file_io: Any) -> None:
        self._patch_table(getattr(file_io, "_pywrap_file_io", None) or file_io.pywrap_tensorflow, _GFILE)
        wrap(file_io.FileIO, "__init__", functools.partial(self._open, 1, "name"))

    def _moved(self, path: Any, use: str, *options: Any) -> Any:
        if self._inside.value or not isinstance(path, (str, bytes, os.PathLike)):
            return path
        text = os.fsdecode(path)
        scheme = "file://" if text.startswith("file://") else ""
        text = text[len(scheme) :]
        if not text or "://" in text or text == ":memory:" or self._view.is_plainly_exempt(text):
            return path
        with self._inside.set_to(True):
            moved = getattr(self._view, use)(self._view.without_detours(text), *options)
        if moved == text:
            return path
        return os.fsencode(scheme + moved) if isinstance(path, bytes) else scheme + moved

    def _call(*given: Any, **kwargs: Any) -> Any:
        self, paths, original, args = given[0], given[1], given[2], given[3:]
        if not any(key.endswith("dir_fd") and value is not None for key, value in kwargs.items()):
            for position, name, use in paths:
                path = argument(args, kwargs, position, name)
                if use == _READ and kwargs.get("follow_symlinks") is False:
                    use = "behind_link"
                if path is not None:
                    args, kwargs = with_argument(args, kwargs, position, name, self._moved(path, use))
        return original(*args, **kwargs)

    def _open(*given: Any, **kwargs: Any) -> Any:
        self, position, name, original, args = given[0], given[1], given[2], given[3], given[4:]
        path, mode = argument(args, kwargs, position, name), argument(args, kwargs, position + 1, "mode")
        if mode is None:  # h5py 2 opens for writing by default
            mode = "a" if name == "name" else "r"
        if kwargs.get("opener") is None and path is not None:  # an opener goes through `os.open`
            if set(mode).isdisjoint("wax+"):
                moved = self._moved(path, _READ)
            else:
                moved = self._moved(path, _WRITE, "w" not in mode or "-" in mode)
            args, kwargs = with_argument(args, kwargs, position, name, moved)
        return original(*args, **kwargs)

    def _open_descriptor(self, original: Function, path: Any, flags: int, *args: Any, **kwargs: Any) -> int:
        if kwargs.get("dir_fd") is None:
            writes = flags & _OS_WRITING
            path = self._moved(path, _WRITE, not flags & os.O_TRUNC) if writes else self._moved(path, _READ)
        return original(path, flags, *args, **kwargs)

    def _remove_tree(self, original: Function, path: Any, *args: Any, **kwargs: Any) -> None:
        path = self._moved(path, _TREE)
        with self._inside.set_to(True):
            original(path, *args, **kwargs)


def _in_tensorflow(modules: str) -> str:
    """TensorFlow 1.15 loads some of its modules under a second name."""
    return " ".join(
        f"{top}.python.{name}" for top in ("tensorflow", "tensorflow_core") for name in modules.split()
    )


def _patch(dotted_name: str, replacement: Function, module: Any) -> None:
    owner, _, name = dotted_name.rpartition(".")
    wrap(getattr(module, owner, None) if owner else module, name, replacement)


def _update_numpy(datasource: Any) -> None:
    datasource._file_openers._file_openers[None] = builtins.open


def _update_pathlib() -> None:
    """Up to Python 3.10 it keeps the functions that `os` had when it was imported."""
    accessor = getattr(pathlib, "_NormalAccessor", None)
    for name, function in list(vars(accessor).items()) if accessor else ():
        original = getattr(function, "__func__", function)
        for current in (getattr(os, "link" if name == "link_to" else name, None), builtins.open):
            if original is not None and getattr(current, "__wrapped__", None) is original:
                setattr(accessor, name, staticmethod(current))  # type: ignore[arg-type]
