"""The system calls on a hollow file's descriptor: those that it can serve, and the others, which fill it."""

import fcntl
import os
from pathlib import Path

from .large_files import HEAD, LargeFiles
from .seccomp import SOURCE_ARGUMENT, WATCHED_DESCRIPTORS
from .stop import Steps, Stop

_BLIND_TO_CONTENT = (
    "close",
    "fstat",
    "fstatfs",
    "flock",
    "fsync",
    "fdatasync",
    "fadvise64",
    "fchmod",
    "fchown",
)


def move_to_watched(stop: Stop, flags: int, large_files: LargeFiles) -> Steps:
    """After `open`: a hollow file gets one of the descriptors at which every call stops."""
    opened = stop.result
    hollow = large_files.hollow_at(stop.link(opened))
    if flags & os.O_TRUNC:
        large_files.fill(hollow, keeps_content=False)
    elif hollow:
        command = fcntl.F_DUPFD_CLOEXEC if flags & os.O_CLOEXEC else fcntl.F_DUPFD
        moved = yield from stop.also_call("fcntl", opened, command, WATCHED_DESCRIPTORS[0])
        if moved >= 0:
            yield from stop.also_call("close", opened)
            stop.result = moved
        if moved not in WATCHED_DESCRIPTORS or flags & os.O_APPEND:
            large_files.fill(hollow)


def on_watched(name: str, stop: Stop, large_files: LargeFiles) -> Steps:
    if name in SOURCE_ARGUMENT:
        large_files.fill(large_files.hollow_at(stop.link(stop.integer(SOURCE_ARGUMENT[name]))))
    hollow = large_files.hollow_at(stop.link(stop.integer(0)))
    if hollow is None or _is_blind(name, stop, hollow.size):
        return
    status = Path(f"/proc/{stop.thread}/fdinfo/{stop.integer(0)}")  # it starts with the file's position
    offset = stop.arguments[3] if name in ("pread64", "pwrite64") else int(status.read_text().split()[1])
    if name in ("read", "pread64"):
        yield from stop.run()
        if (skipped := max(HEAD - offset, 0)) < stop.result:
            content = hollow.real_bytes(offset + skipped, stop.result - skipped)
            stop.write(stop.arguments[1] + skipped, content)
    elif name not in ("write", "pwrite64") or offset + stop.arguments[2] > HEAD:
        large_files.fill(hollow)


def _is_blind(name: str, stop: Stop, size: int) -> bool:
    if name == "fcntl":
        return stop.integer(1) not in (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_SETFL)
    if name == "lseek":
        return stop.integer(2) <= os.SEEK_END
    if name == "ftruncate":
        return stop.arguments[1] == size
    if name == "ioctl":  # Python asks whether a file is a terminal
        return stop.integer(1) >> 8 == ord("T")
    return name in _BLIND_TO_CONTENT
