"""Lists the files that a run wrote, changed, moved or deleted."""

import filecmp
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from .scratch import PLACEHOLDER_NS, Scratch

# Where each file's new content is, by the path that the run knew it by. A deleted file has none.
Changes = dict[str, str | None]
# The time of each file's last change, and its size.
Stamps = dict[str, tuple[int, int]]


def in_view(scratch: Scratch, began_ns: int) -> Changes:
    """Call it before `leave_only_what_was_written`, which removes the signs of moves and deletions."""
    return dict(_View(scratch, began_ns).changes("")) if scratch.root.exists() else {}


class _View:
    def __init__(self, scratch: Scratch, began_ns: int) -> None:
        self._scratch, self._began_ns, self._links = scratch, began_ns, 0
        self._ours = set(scratch.shared_folders)

    def changes(self, folder: str) -> Iterator[tuple[str, str | None]]:
        twin = f"{self._scratch.root}{folder}"
        os.chmod(twin, os.stat(twin).st_mode | stat.S_IRWXU)
        names = set(os.listdir(twin))
        for path in (f"{folder}/{name}" for name in sorted(names)):
            yield from self._entry(path, f"{self._scratch.root}{path}")
        if os.path.isdir(folder or "/") and os.access(folder or "/", os.R_OK):
            for name in sorted(set(os.listdir(folder or "/")) - names):
                yield from ((path, None) for path in self._there_before(f"{folder}/{name}"))

    def _entry(self, path: str, twin: str) -> Iterator[tuple[str, str | None]]:
        status = os.lstat(twin)
        if stat.S_ISLNK(status.st_mode):
            if (target := os.readlink(twin)) != path and not self._was_there(path, target):
                self._links += 1
                note = Path(self._scratch.folder, f"link-{self._links}")
                note.write_bytes(b"a link to " + os.fsencode(target))
                yield path, str(note)
        elif status.st_mtime_ns == PLACEHOLDER_NS:
            moved = os.fsdecode(Path(twin).read_bytes()) if stat.S_ISREG(status.st_mode) else ""
            if moved not in ("", path):
                yield path, moved
        elif stat.S_ISDIR(status.st_mode):
            yield from self.changes(path)
        elif stat.S_ISREG(status.st_mode) and not self._is_untouched(path, twin):
            os.chmod(twin, status.st_mode | stat.S_IRUSR)
            yield path, twin

    def _was_there(self, link: str, target: str) -> bool:
        """The view has a copy of each real link, which another program may have changed since."""
        folder = os.path.dirname(link)
        is_changing = os.path.isdir(folder) and os.stat(folder).st_mtime_ns >= self._began_ns
        return is_changing or (os.path.islink(link) and os.readlink(link) == target)

    def _is_untouched(self, path: str, twin: str) -> bool:
        if content := self._scratch.replaced.get(path):
            return filecmp.cmp(content, twin, shallow=False)
        return os.path.isfile(path) and _stamp(path) == _stamp(twin)

    def _there_before(self, path: str) -> Iterator[str]:
        """Other programs may have added files since the run saw the folder."""
        if path in self._ours or path in self._scratch.replaced:
            return
        try:
            status = os.lstat(path)
            if status.st_ctime_ns >= self._began_ns:
                return
            names = sorted(os.listdir(path)) if stat.S_ISDIR(status.st_mode) else None
        except (FileNotFoundError, PermissionError):  # the run cannot have deleted it
            return
        if names is None:
            yield path
        for name in names or ():
            yield from self._there_before(f"{path}/{name}")


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def stamps(folder: str) -> Stamps:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path: _stamp(path) for path in paths if os.path.isfile(path)}


def in_place(folder: str, earlier: Stamps, scratch: Scratch) -> Changes:
    """Copies what changed in the folder, since the next run may write over it."""
    now, ours = stamps(folder), tuple(shared + os.sep for shared in scratch.shared_folders)
    changes: Changes = dict.fromkeys(path for path in earlier.keys() - now if not path.startswith(ours))
    for path in (path for path in now if now[path] != earlier.get(path) and not path.startswith(ours)):
        copy = Path(scratch.folder, "copies", os.path.relpath(path, folder))
        copy.parent.mkdir(parents=True, exist_ok=True)
        changes[path] = str(shutil.copy2(path, copy))
    return changes
