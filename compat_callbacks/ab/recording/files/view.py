"""A scratch view of the file system: links to the real files, which give way to copies when written.

The twin of `/a/b` is `ROOT/a/b`, so `../data` means in the view what it means outside.
"""

from __future__ import annotations

import collections
import glob
import itertools
import os
import shutil
import threading
from typing import Iterator, Sequence

# Small files are copied, which also guards them from writers that `redirection` does not know.
_LARGEST_COPY, _MOST_COPIED_BYTES, _MOST_ENTRIES = 1 << 20, 64 << 20, 20_000
_LEFT_AS_LINKS = (".git", ".hg", "node_modules", "site-packages")
# Python writes there without `open`.
_LEFT_OUT = "__pycache__"
_NO_FILES = ("/dev", "/proc", "/sys")


def _lineage(path: str) -> Iterator[str]:
    """The path, and then the folders above it."""
    yield path
    while path != os.path.dirname(path):
        path = os.path.dirname(path)
        yield path


class View:
    def __init__(self, root: str, exempt: Sequence[str] = ()) -> None:
        self.root = os.path.realpath(root)
        self._exempt = {*_NO_FILES, *exempt, *map(os.path.realpath, exempt)}
        self._exempt_starts = tuple(folder + os.sep for folder in self._exempt)
        # Real paths that are read from the view: with all below them, and alone.
        self._trees: set[str] = set()
        self._folders: set[str] = set()
        self._mirrored: set[str] = set()
        self._lock = threading.RLock()
        os.makedirs(self.root)
        self._link_children(self.root, os.path.abspath(os.sep))

    def twin(self, path: str) -> str:
        path = os.path.abspath(path)
        return path if self._holds(path) else self.root + os.path.splitdrive(path)[1].rstrip(os.sep)

    def is_plainly_exempt(self, path: str) -> bool:
        """A quick test, for the trace's files."""
        return (
            path.startswith(self._exempt_starts) and not path.startswith(self.root) and os.pardir not in path
        )

    def without_detours(self, path: str) -> str:
        """In `a/../b`, `a` may be one of our links, from which `..` would lead to the real `b`."""
        parts = path.split(os.sep)
        if os.pardir not in itertools.dropwhile((os.curdir, os.pardir).__contains__, parts):
            return path
        end = len(parts) - parts[::-1].index(os.pardir)
        return os.path.join(os.path.realpath(os.sep.join(parts[:end])), *parts[end:])

    def for_reading(self, path: str) -> str:
        if not os.path.isabs(path) or self._holds(path):
            return path
        plain = os.path.abspath(path)
        is_seen = plain in self._folders or not self._trees.isdisjoint(_lineage(plain))
        return self.root + os.path.splitdrive(path)[1] if is_seen and not self._is_exempt(plain) else path

    def for_entry(self, path: str) -> str:
        """For creating, removing or renaming `path` itself."""
        if self._is_exempt(os.path.abspath(path)):
            return path
        with self._lock:
            twin = self.twin(path)
            self._open_down_to(os.path.dirname(twin))
            self._trees.add(self._real(twin))
            self._folders.add(os.path.dirname(self._real(twin)))
        return twin if os.path.isabs(path) else path

    def for_writing(self, path: str, keeps_content: bool = True) -> str:
        with self._lock:
            path = self.for_entry(path)
            twin = os.path.abspath(path)
            self._open_down_to(twin)  # for a folder's mode or times
            if self._leads_out(twin) and (os.path.isfile(twin) or not os.path.exists(twin)):
                source = os.path.realpath(twin)
                os.unlink(twin)
                if keeps_content and os.path.exists(source):
                    shutil.copy2(source, twin)
        return path

    def for_prefix(self, prefix: str) -> str:
        """For a checkpoint, whose files all start with `prefix`."""
        if prefix.endswith(("/", os.sep)):  # the files' names then start with a dot
            return self.for_prefix(prefix + "_")[:-1]
        prefix = self.for_entry(prefix)
        if self._holds(os.path.abspath(prefix)):
            self._trees.add(os.path.dirname(self._real(os.path.abspath(prefix))))
            for path in glob.glob(glob.escape(prefix) + ".*"):
                self.for_writing(path)
        return prefix

    def for_removing(self, path: str) -> str:
        """For deleting a whole folder. TensorFlow would follow our links, and delete the real files."""
        path = self.for_entry(path)
        twin = os.path.abspath(path)
        if self._leads_out(twin) and os.path.isdir(twin):
            os.unlink(twin)
            os.mkdir(twin)
        for folder, folders, files in os.walk(twin) if self._holds(twin) else ():
            for link in filter(os.path.islink, (os.path.join(folder, name) for name in folders + files)):
                os.unlink(link)
        return path

    def for_folder(self, path: str) -> str:
        """For working in a folder, with writers that we may not see."""
        with self._lock:
            path = self.for_entry(path)
            twin = os.path.abspath(path)
            if self._holds(twin) and twin not in self._mirrored and os.path.isdir(twin):
                self._mirrored.add(twin)
                self._mirror(twin)
        return path

    def behind_link(self, path: str) -> str:
        """So that our links look like what they stand for: `os.walk` would not follow them."""
        twin = os.path.abspath(self.for_reading(path))
        is_ours = self._holds(twin) and os.path.islink(twin) and os.readlink(twin) == self._real(twin)
        return self._real(twin) if is_ours else self.for_reading(path)

    def _holds(self, path: str) -> bool:
        return (path + os.sep).startswith(self.root + os.sep)

    def _is_exempt(self, path: str) -> bool:
        return not self._holds(path) and not self._exempt.isdisjoint(_lineage(path))

    def _real(self, twin: str) -> str:
        return twin[len(self.root) :] or os.sep

    def _leads_out(self, twin: str) -> bool:
        return self._holds(twin) and os.path.islink(twin) and not self._holds(os.path.realpath(twin))

    def _open_down_to(self, twin: str) -> None:
        for folder in reversed(list(_lineage(twin))):
            if self._leads_out(folder) and os.path.isdir(folder):
                source = os.readlink(folder)
                os.unlink(folder)
                os.mkdir(folder)
                self._link_children(folder, os.path.join(os.path.dirname(folder), source))

    def _link_children(self, folder: str, source: str) -> None:
        # A folder that may be entered but not listed, as /home often is, needs its way down all the same.
        names = os.listdir(source) if os.access(source, os.R_OK) else _next_steps(source)
        for name in set(names) - {_LEFT_OUT}:
            os.symlink(os.path.join(source, name), os.path.join(folder, name))

    def _mirror(self, top: str) -> None:
        waiting, entries, copied = collections.deque([top]), 0, 0
        while waiting and entries < _MOST_ENTRIES:
            folder = waiting.popleft()
            self._open_down_to(folder)
            for name in sorted(os.listdir(folder)):
                path = os.path.join(folder, name)
                real, entries = self._real(path), entries + 1
                if os.path.islink(real) or not os.access(path, os.R_OK) or real in self._exempt:
                    continue
                if os.path.isdir(path):
                    if name not in _LEFT_AS_LINKS and not os.path.exists(os.path.join(path, "pyvenv.cfg")):
                        waiting.append(path)
                elif os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_COPY:
                    # Blocks, since thousands of tiny images cost more than their bytes.
                    copied += max(os.path.getsize(path), 1 << 14)
                    if copied <= _MOST_COPIED_BYTES or name.endswith(".py"):
                        self.for_writing(path)


def leave_only_what_was_written(root: str) -> None:
    for folder, folders, files in os.walk(root, topdown=False):
        for twin in (os.path.join(folder, name) for name in folders + files):
            real = twin[len(root) :]
            is_copy = os.path.isfile(twin) and os.path.isfile(real) and _stamp(twin) == _stamp(real)
            if os.path.islink(twin) or is_copy:
                os.unlink(twin)
        if not os.listdir(folder):
            os.rmdir(folder)


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _next_steps(folder: str) -> set[str]:
    known = (*_lineage(os.getcwd()), *_lineage(os.path.expanduser("~")))
    return {os.path.basename(path) for path in known if os.path.dirname(path) == folder and path != folder}
