"""Puts off the copy of a large file until it is really written.

h5py and SQLite open a data set for writing even if the script only reads it, and HDF5 sets a flag in its
first bytes. So the twin of a large file is hollow: it has the size and the head of the real one, and the
tracer serves reads of the rest from the real file. Anything else fills it.
"""

import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

HEAD = 1 << 16
_LARGEST_COPY = 1 << 20


@dataclass(frozen=True)
class Hollow:
    source: str
    size: int
    # It stays open, since the script may rename the twin or take away the right to write it.
    descriptor: int

    def real_bytes(self, offset: int, count: int) -> bytes:
        with open(self.source, "rb") as file:
            file.seek(offset)
            return file.read(count)


class LargeFiles:
    def __init__(self, notes: str) -> None:
        """`notes` is a folder with a link to the source of each hollow twin, named by the twin's inode."""
        self._notes = Path(notes)
        self._notes.mkdir()
        self._hollow: dict[tuple[int, int], Hollow] = {}

    def copy(self, source: str, twin: str) -> None:
        size = os.path.getsize(source)
        if not os.access(source, os.R_OK):
            return
        if size <= _LARGEST_COPY:
            shutil.copyfile(source, twin)
            return
        hollow = Hollow(source, size, os.open(twin, os.O_WRONLY))
        os.write(hollow.descriptor, hollow.real_bytes(0, HEAD))
        os.ftruncate(hollow.descriptor, size)
        status = os.fstat(hollow.descriptor)
        (self._notes / str(status.st_ino)).symlink_to(source)
        self._hollow[status.st_dev, status.st_ino] = hollow

    def hollow_at(self, location: str) -> Hollow | None:
        if not self._hollow or not os.path.exists(location):
            return None
        status = os.stat(location)
        return self._hollow.get((status.st_dev, status.st_ino))

    def fill(self, hollow: Hollow | None, keeps_content: bool = True) -> None:
        if hollow is None:
            return
        status = os.fstat(hollow.descriptor)
        if self._hollow.pop((status.st_dev, status.st_ino), None):
            if keeps_content:
                _copy_body(hollow.source, hollow.descriptor)
                os.utime(hollow.descriptor, ns=(status.st_atime_ns, status.st_mtime_ns))
            (self._notes / str(status.st_ino)).unlink()
            os.close(hollow.descriptor)


def settle(notes: Path, root: Path) -> None:
    """After the run: removes each hollow twin that was only read, and fills the others."""
    sources = {int(note.name): str(note.readlink()) for note in notes.iterdir()}
    for twin in root.rglob("*") if sources else ():
        if source := sources.get(twin.lstat().st_ino):
            twin.chmod(stat.S_IRUSR | stat.S_IWUSR)
            with twin.open("r+b", buffering=0) as file, open(source, "rb") as real:
                if file.read(HEAD) == real.read(HEAD):
                    twin.unlink()
                else:
                    _copy_body(source, file.fileno())


def _copy_body(source: str, descriptor: int) -> None:
    with open(source, "rb") as real, open(descriptor, "wb", closefd=False) as twin:
        real.seek(HEAD)
        twin.seek(HEAD)
        shutil.copyfileobj(real, twin)
