"""The file system as a script sees it: the real files, beneath a private layer that holds all its changes.

The twin of `/a/b` is `ROOT/a/b`. Before an entry of a folder changes, the folder's twin is opened, which
fills it with an empty placeholder for each real entry. So the twin lists what the script should see, and
the kernel creates, removes and renames in it as usual. A placeholder leads a path to the real file.
An empty one stands for the file of its own name, and one that was renamed holds the file's path.
"""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..scratch import PLACEHOLDER_NS
from .large_files import LargeFiles

_MOST_LINKS = 40
_OWNERS_RIGHTS = ((os.R_OK, stat.S_IRUSR), (os.W_OK, stat.S_IWUSR), (os.X_OK, stat.S_IXUSR))


class LinkLoopError(Exception):
    """Links lead round in a circle."""


class Place(NamedTuple):
    path: str  # as the script knows it, with no links in it. The top folder is "".
    location: str  # where the file is
    mode: int  # 0 if there is none

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]


class View:
    def __init__(self, root: str, shared: Iterable[str], large_files: LargeFiles) -> None:
        """Writes to the `shared` folders are real. They are left out of listings, so `rm -r` spares them."""
        self.root, self._large_files = root, large_files
        self._shared = tuple(f"{folder}/" for folder in shared)
        self._folders: dict[str, Place] = {}
        _make_placeholder(root, is_folder=True)
        # For a path whose links lead round in a circle, the kernel is given this one.
        self.loop = f"{root}.loop"
        os.symlink(self.loop, self.loop)
        for folder in shared:
            if not self.is_shared(os.path.dirname(folder)):
                self.open_folder(os.path.dirname(folder).rstrip("/"))

    def is_private(self, location: str) -> bool:
        return f"{location}/".startswith(f"{self.root}/")

    def is_shared(self, location: str) -> bool:
        return f"{location}/".startswith(self._shared) and not self.is_private(location)

    def path_of(self, location: str) -> str:
        return location[len(self.root) :] if self.is_private(location) else location

    def forget_folders(self) -> None:
        self._folders.clear()

    def find(self, path: str, thread: int, follows: bool = True) -> Place:
        """Where an absolute path leads for this thread. `follows` is about a link at its very end."""
        folder, _, name = path.rpartition("/")
        return self._walk(self._find_folder(folder, thread), [name], thread, follows)

    def plainly_real(self, path: str) -> int | None:
        """The mode of a file whose path means here what it means outside, if that is quick to see.

        It is for nearly every path of an import.
        """
        if (known := self._folders.get(path)) is not None:
            return known.mode if known.location == path else None
        folder, _, name = path.rpartition("/")
        known = self._folders.get(folder)
        if not folder or not known or known.location != folder or name == ".." or self.is_private(path):
            return None
        mode = status.st_mode if (status := _status(path)) else 0
        return None if stat.S_ISLNK(mode) else mode

    def _find_folder(self, path: str, thread: int) -> Place:
        if (place := self._folders.get(path)) is None:
            place = self.find(path, thread) if path else self._top()
            # What is there depends on who asks.
            if stat.S_ISDIR(place.mode) and "/proc/" not in f"{path}/" and "/dev/" not in path:
                self._folders[path] = place
        return place

    def _top(self) -> Place:
        return Place("", self.root, stat.S_IFDIR)

    def _walk(self, place: Place, names: list[str], thread: int, follows: bool) -> Place:
        waiting, links = names[::-1], 0
        while waiting:
            if not stat.S_ISDIR(place.mode):
                rest = "/".join(["", *reversed(waiting)])
                return Place(place.path + rest, place.location + rest, 0)
            name = waiting.pop()
            if name == "..":
                place = self._walk(self._top(), place.parent.split("/"), thread, True)
            elif name not in ("", "."):
                if place.path == "/proc" and name in ("self", "thread-self") and (waiting or follows):
                    name = str(thread)
                child = self._child(place, name)
                target = _target(child) if waiting or follows else None
                if target is None:
                    place = child
                elif (links := links + 1) > _MOST_LINKS:
                    raise LinkLoopError(child.path)
                else:
                    waiting += reversed(target.split("/"))
                    place = self._top() if target.startswith("/") else place
        return place

    def _child(self, folder: Place, name: str) -> Place:
        path = f"{folder.path}/{name}"
        if path == self.root:
            return self._top()
        location = path if f"{path}/" in self._shared else f"{folder.location}/{name}"
        status = _status(location)
        if self.is_private(location):
            if status is None and _is_unlisted(path):
                status = _add_entry(path, location)
            if status and status.st_mtime_ns == PLACEHOLDER_NS:
                is_renamed = stat.S_ISREG(status.st_mode) and status.st_size
                location = os.fsdecode(Path(location).read_bytes()) if is_renamed else path
                status = _status(location)
        return Place(path, location, status.st_mode if status else 0)

    def open_folder(self, path: str) -> None:
        """Lets the entries of a folder change."""
        twin, real = self.root + path, path or "/"
        if path and _status(twin) is None:
            self.open_folder(path.rpartition("/")[0])
            if _is_unlisted(path):
                _add_entry(path, twin)
        if not _is_placeholder(twin):
            return
        self.forget_folders()
        for name in os.listdir(real) if os.access(real, os.R_OK) else ():
            if f"{path}/{name}/" not in self._shared:
                _add_entry(f"{path}/{name}", f"{twin}/{name}")
        _copy_status(real, twin)

    def entry(self, place: Place) -> str:
        """The twin, for creating or removing it."""
        if self.find(f"{place.parent}/.", 0).mode:
            self.open_folder(place.parent)
            return self.root + place.path
        return place.location

    def own(self, place: Place) -> str:
        """The twin of a file or a folder that exists, for changing it."""
        twin = self.root + place.path
        if stat.S_ISDIR(place.mode):
            self.open_folder(place.path)
        elif not self.is_private(place.location):
            self.open_folder(place.parent)
            if stat.S_ISREG(place.mode):
                os.truncate(twin, 0)
                self._large_files.copy(place.location, twin)
                _copy_status(place.location, twin)
        return twin

    def movable(self, place: Place) -> str:
        """The twin, for renaming it: each placeholder in it then says which file it stands for."""
        twin = self.entry(place)
        if stat.S_ISDIR(place.mode):
            self.open_folder(place.path)
            for name in os.listdir(twin):
                self.movable(self._child(Place(place.path, twin, place.mode), name))
        elif place.mode and _is_placeholder(twin):
            Path(twin).write_bytes(os.fsencode(place.location))
            os.utime(twin, ns=(PLACEHOLDER_NS, PLACEHOLDER_NS))
        return twin

    def replace(self, path: str, content: str | None) -> None:
        """Shows the file `content` at this path, or no file."""
        if content and not self.find(folder := os.path.dirname(path), 0).mode:
            self._make_folder(folder)
        place = self.find(path, 0)
        if place.mode:
            os.unlink(self.entry(place))
        if content:
            twin = shutil.copyfile(content, self.entry(place))
            if place.mode:
                shutil.copymode(place.location, twin)
                # Python would take the real file's bytecode for a source of the same size and second.
                os.utime(twin, (changed := os.path.getmtime(place.location) + 2, changed))

    def _make_folder(self, path: str) -> None:
        if not self.find(os.path.dirname(path), 0).mode:
            self._make_folder(os.path.dirname(path))
        os.mkdir(self.entry(self.find(path, 0)))


def leave_only_what_was_written(root: str) -> None:
    os.chmod(root, stat.S_IRWXU)
    for entry in list(os.scandir(root)):
        if entry.is_dir(follow_symlinks=False):
            leave_only_what_was_written(entry.path)
        elif not entry.is_file(follow_symlinks=False) or _is_placeholder(entry.path):
            os.unlink(entry.path)
    if not os.listdir(root):
        os.rmdir(root)


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except OSError:  # the kernel tells the script why
        return None


def _target(place: Place) -> str | None:
    if not stat.S_ISLNK(place.mode):
        return None
    target = os.readlink(place.location)
    # Only the kernel can follow a descriptor's link to a pipe or to a deleted file.
    is_nameless = place.location.startswith("/proc/") and (":[" in target or target.endswith(" (deleted)"))
    return None if is_nameless else target


def _is_unlisted(path: str) -> bool:
    """A folder may be open to those who know a name in it, as /home often is."""
    return not os.access(os.path.dirname(path), os.R_OK) and os.path.lexists(path)


def _is_placeholder(twin: str) -> bool:
    status = _status(twin)
    return status is not None and status.st_mtime_ns == PLACEHOLDER_NS


def _add_entry(real: str, twin: str) -> os.stat_result | None:
    if (status := _status(real)) and stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(real), twin)
    elif status:
        _make_placeholder(twin, stat.S_ISDIR(status.st_mode))
    return _status(twin)


def _make_placeholder(twin: str, is_folder: bool) -> None:
    if is_folder:
        os.mkdir(twin)
    else:
        os.close(os.open(twin, os.O_CREAT | os.O_EXCL, 0o600))
    os.utime(twin, ns=(PLACEHOLDER_NS, PLACEHOLDER_NS))


def _copy_status(real: str, twin: str) -> None:
    """The twin is the user's own, so its owner gets the rights that the user has to the real one."""
    status = os.stat(real)
    mode = stat.S_IMODE(status.st_mode)
    if status.st_uid != os.geteuid():
        mode = mode & ~stat.S_IRWXU | sum(bit for right, bit in _OWNERS_RIGHTS if os.access(real, right))
    # The placeholders of a folder that cannot be listed are added as they are asked for.
    os.chmod(twin, mode | stat.S_IRWXU * (stat.S_ISDIR(status.st_mode) and not mode & stat.S_IRUSR))
    os.utime(twin, ns=(status.st_atime_ns, status.st_mtime_ns + (status.st_mtime_ns == PLACEHOLDER_NS)))
