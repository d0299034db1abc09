"""The `.compat-callbacks` folders around some paths, with their records and texts.

A rewritten file's texts lie in `texts/`, to be committed. Those of other files, and of files that git
ignores, may hold secrets: they lie in `local/`, which git ignores too.
"""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..project.writing import HIDDEN_NAME, JOURNAL_PREFIX, Change, content_of, repair
from ..source.documents import is_skipped
from . import git
from .records import Record, read_record

_SHARED, _LOCAL = "texts", "local"
_FIXED_FILES = {
    ".gitignore": f"!*\n/{_LOCAL}/\n".encode(),
    ".gitattributes": b"* -text\n",
    "README": b"`compat-callbacks migrate` keeps old texts here, for --prove and --undo.\n"
    b"Commit this folder with the files. Once `compat-callbacks check` lists nothing, you may delete it.\n",
}


def _hidden_folders(paths: Iterable[Path]) -> set[Path]:
    """Ours, above the paths and below them."""
    reals = {Path(os.path.realpath(path)) for path in paths}
    found = set[Path]()
    for folder in {parent for real in reals for parent in real.parents}:
        found.update([folder / HIDDEN_NAME], folder.glob(f"{JOURNAL_PREFIX}*"))
    for root, folders, _ in (entry for real in reals for entry in os.walk(real)):
        found.update(Path(root, name) for name in folders if name.startswith(HIDDEN_NAME))
        folders[:] = [name for name in folders if not is_skipped(Path(root, name))]
    return {folder for folder in found if os.path.isdir(folder) and not folder.is_symlink()}


def repair_around(paths: Iterable[Path]) -> list[str]:
    """Take back any write that was cut short. Returns what to tell the user."""
    journals = sorted(folder for folder in _hidden_folders(paths) if folder.name.startswith(JOURNAL_PREFIX))
    return [remark for journal in journals for remark in repair(journal)]


def has_digest(content: bytes | None, name: str) -> bool:
    """Line ends aside, which a checkout may change."""
    if content is None:
        return False
    unix = content.replace(b"\r\n", b"\n")
    return any(git.digest(form) == name for form in (content, unix, unix.replace(b"\n", b"\r\n")))


class Stores:
    def __init__(self, paths: Iterable[Path]) -> None:
        folders = [folder for folder in _hidden_folders(paths) if folder.name == HIDDEN_NAME]
        files = [path for folder in folders for path in folder.glob("*.json") if path.stem.isdecimal()]
        self.records = sorted(map(read_record, files), key=lambda record: record.number)
        self._as_read = {record: record.encode() for record in self.records}
        self._new_texts: dict[str, bytes] = {}

    def keep(self, content: bytes) -> str:
        self._new_texts[name := git.digest(content)] = content
        return name

    def text(self, name: str, record: Record) -> bytes | None:
        found = self._at_hand(name)
        return git.content_named(name, record.store) if found is None else found

    def _at_hand(self, name: str) -> bytes | None:
        if name in self._new_texts:
            return self._new_texts[name]
        stores = {record.store for record in self.records}
        contents = (content_of(store / part / name) for store in stores for part in (_SHARED, _LOCAL))
        return next((content for content in contents if has_digest(content, name)), None)

    def changes(self) -> list[Change]:
        """What brings the folders up to date with the records."""
        stale = {record.store for record in self.records if record.encode() != self._as_read.get(record)}
        return [
            change
            for store in sorted(stale)
            for change in self._changes_in(store, [each for each in self.records if each.store == store])
        ]

    def _changes_in(self, store: Path, records: Sequence[Record]) -> Iterator[Change]:
        alive = [record for record in records if record.rewritten]
        for record in alive:
            record.old = record.old if record.open else {}
        wanted = _places_of_texts(store, alive)
        for place, source in wanted.items():
            if not place.exists() and (content := self._at_hand(place.name)) is not None:
                # No more readable than the file that it comes from.
                mode = stat.S_IMODE(source.stat().st_mode) & 0o666 | 0o600 if source.exists() else 0o600
                yield Change(place, None, content, mode)
        for record in records:
            if record.encode() != self._as_read.get(record):
                yield Change(record.path, record.stored, record.encode() if record in alive else None)
        for place in (place for part in (_SHARED, _LOCAL) for place in (store / part).glob("*")):
            if place not in wanted and re.fullmatch("[0-9a-f]{40}", place.name) and not place.is_symlink():
                yield Change(place, place.read_bytes(), None)
        for name, content in _FIXED_FILES.items():
            if not (present := content_of(store / name)) or not alive:
                yield Change(store / name, present, content if alive else None)


def _places_of_texts(store: Path, records: Sequence[Record]) -> dict[Path, Path]:
    """Where each text belongs, with the file that it is of."""
    private = git.ignored({path for record in records for path in record.rewritten}, store.parent)
    places = {
        store / (_LOCAL if path in private else _SHARED) / name: path
        for record in records
        for path, names in record.rewritten.items()
        for name in names
    }
    return places | {
        store / _LOCAL / name: path
        for record in records
        for path, name in record.old.items()
        if store / _SHARED / name not in places
    }
