"""Every system call that takes a path or changes a file's status, and how it is sent through the view."""

import enum
import errno
import os
import re
import stat
from typing import NamedTuple

from .hollow_calls import move_to_watched
from .large_files import LargeFiles
from .seccomp import EMPTY_PATH, MORE_THAN_READING
from .stop import RefusalError, Steps, Stop
from .view import LinkLoopError, Place, View

_WORKING_FOLDER, _NO_FOLLOW, _FOLLOW = -100, 0x100, 0x400
_OWN_SETTINGS = re.compile(r"/proc/\d+/")


class Use(enum.Enum):
    READ = enum.auto()
    OPEN = enum.auto()  # one of the others, by its flags
    RUN = enum.auto()
    STATUS = enum.auto()  # the mode, the owner, the times or the attributes change
    WRITE = enum.auto()
    RESIZE = enum.auto()
    RECREATE = enum.auto()
    CREATE = enum.auto()
    REMOVE = enum.auto()
    MOVE = enum.auto()
    LINK = enum.auto()


class PathArgument(NamedTuple):
    use: Use
    place: int = 0
    is_at: bool = False  # the argument before it is the folder that it starts from
    follows: bool = True
    flags: int | None = None  # the place of flags that may turn `follows` round


def _at(use: Use, place: int = 1, follows: bool = True, flags: int | None = None) -> PathArgument:
    return PathArgument(use, place, True, follows, flags)


def _entry(use: Use, place: int = 0, is_at: bool = False) -> PathArgument:
    return PathArgument(use, place, is_at, follows=False)


_PATHS = {
    "stat access chdir statfs getxattr listxattr": [PathArgument(Use.READ)],
    "lstat readlink lgetxattr llistxattr": [_entry(Use.READ)],
    "faccessat": [_at(Use.READ)],
    "faccessat2 newfstatat": [_at(Use.READ, flags=3)],
    "statx": [_at(Use.READ, flags=2)],
    "readlinkat": [_at(Use.READ, follows=False)],
    "inotify_add_watch": [PathArgument(Use.READ, 1)],
    "open": [PathArgument(Use.OPEN)],
    "openat": [_at(Use.OPEN)],
    "creat": [PathArgument(Use.RECREATE)],
    "truncate": [PathArgument(Use.RESIZE)],
    "execve": [PathArgument(Use.RUN)],
    "execveat": [_at(Use.RUN, flags=4)],
    "chmod chown utime utimes setxattr removexattr": [PathArgument(Use.STATUS)],
    "lchown lsetxattr lremovexattr": [_entry(Use.STATUS)],
    "fchmodat futimesat": [_at(Use.STATUS)],
    "fchmodat2 utimensat": [_at(Use.STATUS, flags=3)],
    "fchownat": [_at(Use.STATUS, flags=4)],
    "mkdir mknod": [_entry(Use.CREATE)],
    "mkdirat mknodat": [_entry(Use.CREATE, 1, True)],
    "symlink": [_entry(Use.CREATE, 1)],
    "symlinkat": [_entry(Use.CREATE, 2, True)],
    "unlink rmdir": [_entry(Use.REMOVE)],
    "unlinkat": [_entry(Use.REMOVE, 1, True)],
    "rename": [_entry(Use.MOVE), _entry(Use.MOVE, 1)],
    "renameat renameat2": [_entry(Use.MOVE, 1, True), _entry(Use.MOVE, 3, True)],
    "link": [_entry(Use.LINK), _entry(Use.CREATE, 1)],
    "linkat": [_at(Use.LINK, follows=False, flags=4), _entry(Use.CREATE, 3, True)],
}
PATHS = {name: arguments for names, arguments in _PATHS.items() for name in names.split()}
STATUS_BY_DESCRIPTOR = ("fchmod", "fchown", "fsetxattr", "fremovexattr")
_OF_ENTRIES = (Use.CREATE, Use.REMOVE, Use.MOVE)


class FileCalls:
    def __init__(self, view: View, large_files: LargeFiles) -> None:
        self._view, self._large_files = view, large_files
        self._folders_as_seen: dict[tuple[int, str], str] = {}

    def with_paths(self, arguments: list[PathArgument], stop: Stop) -> Steps:
        first = arguments[0]
        if self._only_reads_a_real_file(first, stop):
            return
        locations = [self._redirect(argument, stop) for argument in arguments]
        if len({self._view.is_shared(location) for location in locations if location}) > 1:
            # A placeholder must not leave the view. As between two disks, the caller then copies.
            stop.fail(first.place, errno.EXDEV)
        moves_folders = first.use in (Use.REMOVE, Use.MOVE)
        opens_hollow = first.use is Use.OPEN and self._large_files.hollow_at(locations[0])
        if stop.is_changed or moves_folders or opens_hollow:
            yield from stop.run()
        if moves_folders:
            self._view.forget_folders()
        if opens_hollow and stop.result >= 0:
            yield from move_to_watched(stop, stop.integer(first.place + 1), self._large_files)

    def _only_reads_a_real_file(self, argument: PathArgument, stop: Stop) -> bool:
        opens_to_read = (
            argument.use is Use.OPEN and not stop.arguments[argument.place + 1] & MORE_THAN_READING
        )
        if argument.use is not Use.READ and not opens_to_read:
            return False
        mode = self._view.plainly_real(text := stop.text(argument.place))
        if mode and stat.S_ISDIR(mode) and not opens_to_read:
            self._folders_as_seen[stop.thread, text.rstrip("/")] = text
        return mode is not None

    def status_by_descriptor(self, stop: Stop) -> Steps:
        self._refuse_if_real(stop, stop.integer(0))
        yield from ()

    def working_folder(self, stop: Stop) -> Steps:
        location = os.readlink(stop.link(None))
        if self._view.is_private(location):
            yield from stop.run()
            if stop.result > 0:
                path = os.fsencode(self._view.path_of(location) or "/") + b"\0"
                stop.write(stop.arguments[0], path)
                stop.result = len(path)

    def _refuse_if_real(self, stop: Stop, descriptor: int | None) -> None:
        link = stop.link(descriptor)
        location = os.readlink(link) if os.path.exists(link) else ""
        if os.path.exists(location) and not (
            self._view.is_private(location) or self._view.is_shared(location)
        ):
            raise RefusalError(f"change the mode, owner or times of {location}, through a descriptor")

    def _redirect(self, argument: PathArgument, stop: Stop) -> str:
        """Gives the location that the call gets."""
        text = stop.text(argument.place) if stop.arguments[argument.place] else ""
        start = stop.integer(argument.place - 1) if argument.is_at else _WORKING_FOLDER
        descriptor = None if start == _WORKING_FOLDER else start
        flags = 0 if argument.flags is None else stop.integer(argument.flags)
        if not text and argument.use is Use.STATUS and (flags & EMPTY_PATH or descriptor is not None):
            self._refuse_if_real(stop, descriptor)
        if not text:
            return ""
        given = text
        if not text.startswith("/"):
            if not os.path.isdir(stop.link(descriptor)):
                return ""
            given = f"{os.readlink(stop.link(descriptor)).rstrip('/')}/{text}"

        use, follows = argument.use, (argument.follows or bool(flags & _FOLLOW)) and not flags & _NO_FOLLOW
        creates = use is Use.RECREATE
        if use is Use.OPEN:
            use, follows, creates = _use_of(stop.integer(argument.place + 1))
        ending = "/" if text.endswith("/") else "/." if f"/{text}".endswith(("/.", "/..")) else ""
        follows |= bool(ending) and use not in _OF_ENTRIES
        try:
            place = self._view.find(given.rstrip("/") or "/", stop.thread, follows)
        except LinkLoopError:
            stop.change(argument.place, os.fsencode(self._view.loop + "/beyond" * (not follows) + ending))
            return ""
        location = self.location_for(Use.CREATE if creates and not place.mode else use, place)
        # `rm` and `find` climb back by "..", and insist on the very folder whose status they read.
        if argument.use is Use.READ and stat.S_ISDIR(place.mode):
            self._folders_as_seen[stop.thread, place.path] = location
        elif text == ".." and descriptor is not None and use is Use.READ:
            location = self._folders_as_seen.get((stop.thread, place.path), location)
        if location + ending != given and not self._leads_there(given, location, use, follows):
            stop.change(argument.place, os.fsencode(location + ending))
        return location

    def _leads_there(self, given: str, location: str, use: Use, follows: bool) -> bool:
        """A program is best started by the name that it was given: a script finds its files by that."""
        if use is not Use.RUN or not follows or "/proc/" in given or not os.path.exists(given):
            return False
        return os.path.realpath(given) == location

    def location_for(self, use: Use, place: Place) -> str:
        view, hollow_at = self._view, self._large_files.hollow_at
        if use is Use.RUN:
            self._large_files.fill(hollow_at(place.location))
            _refuse_if_privileged(place)
        if use in (Use.READ, Use.RUN) or view.is_shared(place.location):
            return place.location
        if bool(place.mode) == (use is Use.CREATE) and use is not Use.MOVE:
            return place.location  # where the call fails as it should
        is_kernels_own = f"{place.location}/".startswith(("/proc/", "/sys/"))
        is_special = stat.S_IFMT(place.mode) not in (0, stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
        if is_kernels_own or (is_special and use not in _OF_ENTRIES):
            if not view.is_private(place.location):
                _refuse_unless_harmless(use, place)
            return place.location
        if use is Use.MOVE:
            return view.movable(place)
        if use is Use.REMOVE and stat.S_ISDIR(place.mode):
            view.open_folder(place.path)  # only then is it empty or not
        if use in _OF_ENTRIES:
            return view.entry(place)
        twin = view.own(place)
        if use in (Use.RESIZE, Use.RECREATE):
            self._large_files.fill(hollow_at(twin))
        return twin


def _use_of(flags: int) -> tuple[Use, bool, bool]:
    """What `open` does with these flags, whether it follows a link, and whether it creates a missing file."""
    follows, creates = not flags & os.O_NOFOLLOW, bool(flags & os.O_CREAT)
    if flags & os.O_PATH:
        return Use.READ, follows, False
    if creates and flags & os.O_EXCL:
        return Use.CREATE, False, True
    use = Use.WRITE if flags & (os.O_ACCMODE | os.O_TRUNC) else Use.READ
    return use, follows, creates


def _refuse_unless_harmless(use: Use, place: Place) -> None:
    """A pipe, a disk or a setting of the kernel has no private copy."""
    is_device = stat.S_ISCHR(place.mode) and use in (Use.WRITE, Use.RECREATE)
    if not (is_device or _OWN_SETTINGS.match(place.location)) and os.access(place.location, os.W_OK):
        raise RefusalError(f"write to {place.path}, which is no ordinary file")


def _refuse_if_privileged(place: Place) -> None:
    """Under the guard `sudo` would fail, and the script might go on as if it had not."""
    if place.mode & stat.S_ISUID and os.stat(place.location).st_uid != os.geteuid():
        raise RefusalError(f"run {place.path}, which takes another user's rights")
