"""Finds a log's event files, and the order in which they were written."""

import itertools
import os
import re
from pathlib import Path

from ...errors import BadInputError
from ...summaries.reader import CorruptRecordError, EventFile

_USUAL_PREFIX = "events.out.tfevents."
_STRAY_SUFFIXES = (".gz", ".tgz", ".zip", ".tar", ".bz2", ".xz", ".txt", ".csv", ".json", ".md5", ".sha256")
_PEEK_BYTES = 512


def find_event_files(root: Path, notes: list[str]) -> dict[str, list[Path]]:
    """Each folder's event files, oldest first. Folders are named relative to `root`, which itself is ""."""
    if root.is_file():
        return {"": [root]}
    if not root.is_dir():
        raise BadInputError(f"{root}: no such folder or event file")
    found, visited = {}, set()
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=_refuse):
        if os.path.realpath(folder) in visited:
            subfolders.clear()
            continue
        visited.add(os.path.realpath(folder))
        subfolders.sort()
        ages = {}
        for path in (Path(folder, name) for name in sorted(names) if "tfevents" in name):
            age = _age(path) if path.is_file() else None
            if age is None:
                notes.append(f"{path} is not an event file, and was skipped.")
            else:
                ages[path] = age
        if ages:
            found["/".join(Path(folder).relative_to(root).parts)] = sorted(ages, key=ages.__getitem__)
    if not found:
        raise BadInputError(f"{root}: no event files in this folder or below it")
    return found


def _refuse(error: OSError) -> None:
    raise error


def _age(path: Path) -> tuple[int, float, list[int]] | None:
    """A sort key, or None for a stray file with "tfevents" in its name."""
    try:
        times = [event.wall_time for event in itertools.islice(EventFile(path).events(_PEEK_BYTES), 2)]
    except CorruptRecordError as error:
        if error.offset or (path.name.startswith(_USUAL_PREFIX) and path.suffix not in _STRAY_SUFFIXES):
            raise
        return None
    # The name and the first event give whole seconds, and a quick run opens several files in one.
    numbers = [int(number) for number in re.findall(r"\d+", path.name.partition("tfevents")[2])]
    return numbers[0] if numbers else 0, max(times, default=0.0), numbers
