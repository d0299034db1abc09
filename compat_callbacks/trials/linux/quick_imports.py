"""Spares the tracer the calls of Python's imports, which are nine in ten of a short run's.

It runs in the confined process. Where the view shows that a folder is untouched, a file in it is read by a
call that does not stop. Such a call cannot write: the kernel's filter sees to that, and Landlock as well.
"""

import importlib.machinery
import os
import posix
import stat
from typing import Any

from ..scratch import PLACEHOLDER_NS
from .seccomp import UNTRACED


class _RealFolders:
    def __init__(self, root: str) -> None:
        self._root = root
        # For each folder: the placeholder that stands for it or a folder above, and that one's inode.
        self._placeholders: dict[str, tuple[str, int]] = {}

    def hold(self, path: object) -> bool:
        """Whether the path's folder means in the view what it means outside."""
        if not isinstance(path, str) or not path.startswith("/") or path.endswith("/.."):
            return False
        folder = path.rpartition("/")[0]
        known = self._placeholders.get(folder)
        if known and _inode_of_placeholder(known[0]) == known[1]:
            return True
        if found := self._placeholder_for(folder):
            self._placeholders[folder] = found
        return bool(found)

    def _placeholder_for(self, folder: str) -> tuple[str, int] | None:
        real, found = "", None
        for name in folder.split("/")[1:]:
            real = f"{real}/{name}"
            if name == ".." or not _is_folder(real) or not (found or _is_folder(self._root + real)):
                return None
            if not found and (inode := _inode_of_placeholder(self._root + real)):
                found = self._root + real, inode
        return found


def _status(location: str) -> os.stat_result:
    return os.lstat(location, dir_fd=UNTRACED)


def _is_folder(location: str) -> bool:
    try:
        return stat.S_ISDIR(_status(location).st_mode)
    except OSError:  # the usual way then gives the error
        return False


def _inode_of_placeholder(twin: str) -> int | None:
    try:
        status = _status(twin)
    except OSError:  # the script has removed it
        return None
    return status.st_ino if stat.S_ISDIR(status.st_mode) and status.st_mtime_ns == PLACEHOLDER_NS else None


def install(root: str) -> None:
    folders, loader = _RealFolders(root), importlib.machinery.SourceFileLoader
    usual_stat, usual_get_data = posix.stat, loader.get_data

    def quick_stat(path: Any, **options: Any) -> os.stat_result:
        if not options and folders.hold(path) and not stat.S_ISLNK((status := _status(path)).st_mode):
            return status
        return usual_stat(path, **options)

    def quick_get_data(self: importlib.machinery.SourceFileLoader, path: str) -> bytes:
        if folders.hold(path) and path.endswith(".pyc") and stat.S_ISREG(_status(path).st_mode):
            with open(os.open(path, os.O_RDONLY, dir_fd=UNTRACED), "rb", buffering=0) as file:
                return file.read()
        return usual_get_data(self, path)

    # Imports call `posix.stat`. Everyone else calls `os.stat`, which stays as it is.
    vars(posix)["stat"] = quick_stat
    loader.get_data = quick_get_data  # type: ignore[method-assign, assignment]
