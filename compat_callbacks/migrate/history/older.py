"""The project as it was before: which files count, and where their old texts come from."""

import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.pins import project_folders
from ..project.files import File, shown
from ..project.writing import content_of
from . import git
from .records import Record
from .stores import Stores, has_digest

# Beside the code, settings and pins decide what a script trains. Data is left alone.
_SUFFIXES = (".py", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".config", ".gin", ".txt")
_SETTINGS_FOLDER = re.compile("conf|cfg|setting|h?param|requirements", re.IGNORECASE)
_PINS = re.compile(r".*requirements|(env|conda).*\.ya?ml$|Pipfile$|setup\.py$")
_SECRETS = re.compile(r"secret|credential|passw|token(?!i)|key(?![pw])|kaggle", re.IGNORECASE)  # never copied
_LARGEST_BYTES, _MOST_ENTRIES = 256 * 2**10, 500


@dataclass(frozen=True)
class Older:
    title: str = "the files as they are"
    # Only those that differ from the files on disk. None stands for a file that did not exist.
    texts: dict[Path, bytes | None] = field(default_factory=dict)
    assume_old: bool = False
    unknown: tuple[Path, ...] = ()  # settings that have changed, and whose old text is not at hand


def _counts(path: Path) -> bool:
    is_small = not path.exists() or path.stat().st_size <= _LARGEST_BYTES
    return (path.suffix.lower() in _SUFFIXES or path.name == "Pipfile") and is_small


def snapshot(files: Sequence[File]) -> dict[Path, bytes]:
    """The files as they were read, with the small modules, settings and pins around them."""
    folders, above = {file.real.parent for file in files}, set[Path]()
    for upwards in [list(project_folders(folder)) for folder in folders]:
        (folders if (upwards[-1] / ".git").exists() else above).update(upwards)
    paths = [path for folder in folders for path in _entries(folder)]
    paths += [path for folder in above - folders for path in _entries(folder) if _PINS.match(path.name)]
    paths += [path for folder in paths if _SETTINGS_FOLDER.match(folder.name) for path in _entries(folder)]
    others = sorted(Path(os.path.realpath(path)) for path in paths if not _SECRETS.search(path.name))
    texts = {path: path.read_bytes() for path in others if os.path.isfile(path) and _counts(path)}
    return texts | {file.real: file.content for file in files}


def _entries(folder: Path) -> list[Path]:
    """None of a folder that is too full to be anything but data."""
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        return []
    with os.scandir(folder) as listing:
        paths = [Path(entry.path) for entry in itertools.islice(listing, _MOST_ENTRIES + 1)]
    if len(paths) > _MOST_ENTRIES:
        paths = [*folder.glob("*.py"), *folder.glob("*requirements*")]
    return sorted(path for path in paths if not path.name.startswith(".") and os.access(path, os.R_OK))


def old_digests(records: Sequence[Record]) -> dict[Path, tuple[str, Record]]:
    """The oldest text of each file."""
    return {path: (name, record) for record in reversed(records) for path, name in record.old.items()}


def kept_with_the_project(
    stores: Stores, records: Sequence[Record], entry: File, program: set[File]
) -> Older:
    if not records:
        return Older()
    old, texts, unknown = old_digests(records), dict[Path, bytes | None](), []
    needed = {file.real for file in program}
    for path, (name, record) in old.items():
        if has_digest(content_of(path), name):
            continue
        if (text := stores.text(name, record)) is not None:
            texts[path] = text
        elif path in needed or path in record.rewritten:
            raise BadInputError(
                f"{shown(path)} has changed, and its old text is neither in {shown(record.store)} nor in "
                "git's history. Name a revision that has the old files with --against"
            )
        elif path.exists():
            unknown.append(path)
    if entry.real in old:  # A new script, such as one written for the proof, needs its own modules.
        texts |= dict.fromkeys(needed - old.keys())
    assume_old = any(record.assume_old for record in records)
    return Older("the text that `migrate` kept", texts, assume_old, tuple(unknown))


def at_revision(revision: str, entry: File, files: Sequence[File]) -> Older:
    sources = {file.real for file in files}
    texts = git.texts_at(revision, entry.real.parent, lambda path: path in sources or _counts(path))
    is_new_script = texts.get(entry.real, b"") is None
    return Older(
        revision,
        {
            path: text
            for path, text in texts.items()
            if text is not None or (path in sources and not is_new_script)
        },
    )
