"""The scratch view of `--unguarded`, where no tracer can run: a copy of the project, and a watch on Python.

Compiled code and other programs can still write to the real files outside the project.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from .scratch import Scratch

_MOST_COPIED_BYTES = 1 << 30
_LEFT_AS_LINKS = (".git", ".hg", "node_modules")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events, with the places of the paths that they change. For some, a link is itself the file.
_OF_CONTENT = {"os.truncate": (0,), "os.chmod": (0,), "os.chown": (0,), "os.utime": (0,), "os.link": (0, 1)}
_OF_ENTRIES = {"os.remove": (0,), "os.rmdir": (0,), "os.mkdir": (0,), "os.rename": (0, 1), "os.symlink": (1,)}


def _twin_of(scratch: Scratch, path: str) -> Path:
    twin = scratch.twin_of(os.path.realpath(path))
    if twin is None:
        _stop(scratch, f"work in {path}, and only the drive {scratch.drive} can have a copy")
    return Path(twin)


def _stop(scratch: Scratch, attempt: str) -> NoReturn:
    scratch.refuse(attempt)
    os._exit(2)


def enter(scratch: Scratch, project: Iterable[str]) -> None:
    """`project` has the folders that are copied. Links stand for all else, so `../data` can be read."""
    scratch.root.mkdir()
    _link_entries(Path(Path.cwd().anchor), scratch.root)
    room = _MOST_COPIED_BYTES
    linked = {file for folder in (os.getcwd(), *project) for file in _open_all(Path(folder), scratch)}
    for file in sorted(linked, key=os.path.getsize):
        if (room := room - os.path.getsize(file)) >= 0:
            (twin := _twin_of(scratch, str(file))).unlink()
            shutil.copy2(file, twin)
    for path, content in scratch.replaced.items():
        twin = _opened(scratch, os.path.dirname(path)) / os.path.basename(path)
        twin.unlink(missing_ok=True)
        if content:
            shutil.copyfile(content, twin)
    twins = {path: scratch.twin_of(os.path.realpath(path)) for path in sys.path if "-packages" not in path}
    sys.path[:] = [twins.get(path) or path for path in sys.path]
    os.chdir(_twin_of(scratch, os.getcwd()))
    os.environ["TMPDIR"] = tempfile.tempdir = tempfile.mkdtemp(dir=scratch.root)
    sys.dont_write_bytecode = True
    sys.addaudithook(_Watch(scratch))


def _link_entries(real: Path, twin: Path) -> None:
    for entry in real.iterdir() if real.exists() else ():
        if entry.name != "__pycache__":
            (twin / entry.name).symlink_to(entry, entry.is_dir())


def _opened(scratch: Scratch, folder: str) -> Path:
    real, twin = Path(folder), _twin_of(scratch, folder)
    if twin.is_symlink() or not twin.exists() or twin.resolve() != twin:
        _opened(scratch, str(real.parent))
        twin.unlink(missing_ok=True)
        twin.mkdir()
        _link_entries(real, twin)
    return twin


def _open_all(real: Path, scratch: Scratch) -> Iterator[Path]:
    """Gives the files in the folder, whose twins are still links."""
    is_kept_out = real.name in _LEFT_AS_LINKS or str(real) in scratch.shared_folders
    if real.is_symlink() or is_kept_out or not os.access(real, os.R_OK) or (real / "pyvenv.cfg").exists():
        return
    if real.is_dir():
        for entry in list(_opened(scratch, str(real)).iterdir()):
            yield from _open_all(real / entry.name, scratch)
    elif real.is_file():
        yield real


class _Watch:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._allowed = (*(folder + os.sep for folder in scratch.shared_folders), os.devnull, "/proc/")

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and getattr(arguments[0], "co_filename", None) in self._scratch.replaced:
            attempt = f"import {arguments[0].co_filename} by its absolute path, which passes the copy by"
            _stop(self._scratch, attempt)
        places = (0,) if event == "open" and arguments[2] & _WRITING else _OF_CONTENT.get(event, ())
        for place in (*places, *_OF_ENTRIES.get(event, ())):
            if isinstance(arguments[place], str | bytes | os.PathLike):
                folder, name = os.path.split(os.path.abspath(os.fsdecode(arguments[place])))
                path = os.path.join(os.path.realpath(folder), name)
                path = os.path.realpath(path) if places else path
                if not path.startswith(self._allowed) and not (event == "os.mkdir" and os.path.exists(path)):
                    _stop(self._scratch, f"write to {path}, which is outside the copy of the project")


def leave_only_what_was_written(root: Path) -> None:
    for folder, folders, files in os.walk(root, topdown=False):
        for twin in (Path(folder, name) for name in folders + files):
            real = Path(root.anchor, twin.relative_to(root))
            if twin.is_symlink() or (twin.is_file() and real.is_file() and _stamp(twin) == _stamp(real)):
                twin.unlink()
        if not os.listdir(folder):
            os.rmdir(folder)


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns
