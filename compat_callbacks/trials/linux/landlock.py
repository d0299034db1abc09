"""Has the kernel refuse this process, and all that it starts, every write outside some folders."""

import os
import stat
import struct
from collections.abc import Iterable, Iterator

from . import kernel

# The first version refuses every move of a file to another folder.
_OLDEST_VERSION, _FIRST_WITH_TRUNCATE = 2, 3
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))
_ASK_VERSION = _PATH_BENEATH = 1


def obstacle() -> str | None:
    try:
        if _version() >= _OLDEST_VERSION:
            return None
        return "its Landlock is older than that of Linux 5.19"
    except OSError as error:
        return f"Landlock, which Linux has from 5.19 on, is missing or switched off ({error.strerror})"


def allow_writes_only_in(folders: Iterable[str]) -> None:
    to_files = _WRITE_FILE | _TRUNCATE * (_version() >= _FIRST_WITH_TRUNCATE)
    rules = kernel.call_with("landlock_create_ruleset", struct.pack("Q", to_files | _CHANGE_FOLDER), 8)
    allowed = dict.fromkeys(folders, to_files | _CHANGE_FOLDER)
    for path, rights in {**dict.fromkeys(["/proc", *_devices("/dev")], to_files), **allowed}.items():
        descriptor = os.open(path, os.O_PATH)
        kernel.call_with("landlock_add_rule", rules, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor))
        os.close(descriptor)
    kernel.call("landlock_restrict_self", rules)
    os.close(rules)


def _version() -> int:
    return kernel.call("landlock_create_ruleset", 0, 0, _ASK_VERSION)


def _devices(folder: str) -> Iterator[str]:
    """Terminals, GPUs and /dev/null, but neither disks nor the files in /dev/shm."""
    for entry in os.scandir(folder):
        if entry.path == "/dev/pts" or stat.S_ISCHR(entry.stat(follow_symlinks=False).st_mode):
            yield entry.path
        elif entry.is_dir(follow_symlinks=False) and entry.name != "shm" and os.access(entry, os.R_OK):
            yield from _devices(entry.path)
