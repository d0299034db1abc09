"""Which files run together, including those that the command was not given."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...old_apis.pins import project_folders
from ..source.documents import SIZE_LIMITS, is_skipped
from .files import File, read

_PROJECT_MARKS = (".git", ".hg", "setup.py", "setup.cfg", "pyproject.toml", "requirements.txt")
_MOST_ENTRIES = 20_000  # of folders that are searched for neighbours: a data set may lie beside the code
_IMPORT = re.compile(rb"(?:\bfrom\s+[\w.]+\s+)?\bimport\s+(?:\([^)]*|.*)")


@dataclass(frozen=True, eq=False)
class Program:
    """A file that is started, with all that it imports."""

    entry: File
    files: tuple[File, ...]


def programs_of(files: Sequence[File], only: File | None = None) -> list[Program]:
    imported = _imports_among(files)
    modules = {module for found in imported.values() for module in found}
    programs, covered = [], set[File]()
    entries = [file for file in files if file not in modules or file.survey.has_main_guard]
    # Files that only import one another in a circle have no entry.
    for entry in (
        [only] if only else itertools.chain(entries, (file for file in files if file not in covered))
    ):
        members = {entry: None}
        pending = [entry]
        while pending:
            new = [module for module in imported[pending.pop()] if module not in members]
            members.update(dict.fromkeys(new))
            pending += new
        covered.update(members)
        programs.append(Program(entry, tuple(members)))
    return programs


def imported_with(starts: Iterable[File], files: Sequence[File]) -> set[File]:
    """These files, and all that they import."""
    imported, found = _imports_among(files), set(starts)
    pending = list(found)
    while pending:
        pending += (new := set(imported[pending.pop()]) - found)
        found |= new
    return found


def with_neighbours(given: Sequence[File]) -> list[File]:
    """The given files, and the project's others that are linked to them by imports."""
    files = list(given)
    known = {os.path.realpath(file.path) for file in files}
    folders = dict.fromkeys(Path(os.path.realpath(file.path)).parent for file in files)
    searches = dict.fromkeys(search for folder in folders for search in _searches(folder))
    roots = [folder for folder, is_deep in searches if is_deep]
    others = {
        path: _imported_words(path)
        for folder, is_deep in searches
        if not any(folder != root and folder.is_relative_to(root) for root in roots)
        for path in _sources_in(folder, is_deep)
        if os.path.realpath(path) not in known
    }
    new = files
    while new:
        names = {_module_path(file.path).name for file in new}
        wanted = {part for file in new for dotted in file.survey.imports for part in dotted.split(".")}
        linked = [
            path for path, words in others.items() if words & names or _module_path(path).name in wanted
        ]
        for path in linked:
            del others[path]
        new = [found for found in map(read, linked) if isinstance(found, File)]  # the unreadable show nothing
        for file in new:
            file.is_given = False
        files += new
    return files


def _searches(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Where a folder's neighbours may be, and whether to look below that too."""
    upwards = list(project_folders(folder))
    marked = [found for found in upwards if any(os.path.exists(found / mark) for mark in _PROJECT_MARKS)]
    if marked:
        yield marked[0], True
    else:
        yield from ((found, found == folder) for found in upwards[:3])


def _sources_in(folder: Path, is_deep: bool) -> Iterator[Path]:
    pending, entries = [folder], 0
    for current in pending:
        if not os.access(current, os.R_OK | os.X_OK):
            continue
        with os.scandir(current) as listing:
            found = sorted(itertools.islice(listing, _MOST_ENTRIES), key=lambda entry: entry.name)
        for entry in found:
            if entry.name.endswith((".py", ".ipynb")) and entry.is_file() and not entry.name.startswith("."):
                yield Path(entry.path)
            elif is_deep and entry.is_dir(follow_symlinks=False) and entries < _MOST_ENTRIES:
                pending += [] if is_skipped(Path(entry.path)) else [Path(entry.path)]
        entries += len(found)


def _imported_words(path: Path) -> set[str]:
    """The names in a file's imports, found without parsing it."""
    if not os.access(path, os.R_OK) or path.stat().st_size > SIZE_LIMITS[".py"]:
        return set()
    statements = b" ".join(_IMPORT.findall(path.read_bytes()))
    return set(re.findall(r"\w+", statements.decode(errors="replace")))


def _imports_among(files: Sequence[File]) -> dict[File, list[File]]:
    by_module = {str(_module_path(file.path)): file for file in files if file.path.suffix != ".ipynb"}
    by_name: dict[str, list[File]] = {}
    for module, file in by_module.items():
        by_name.setdefault(os.path.basename(module), []).append(file)

    def imported_by(file: File) -> Iterable[File]:
        folders = [str(folder) for folder in Path(os.path.realpath(file.path)).parents]
        edits_path = {"sys", "path"} <= file.survey.words
        for dotted in sorted(file.survey.imports):
            parts = [part for part in dotted.split(".") if part]
            for end in range(1, len(parts) + 1):
                if parts[end - 1] not in by_name:
                    continue
                nearest = (by_module.get(os.path.join(folder, *parts[:end])) for folder in folders)
                anywhere = by_name[parts[end - 1]] if edits_path and end == 1 else []
                yield from itertools.islice(filter(None, itertools.chain(nearest, anywhere)), 1)

    return {
        file: [other for other in dict.fromkeys(imported_by(file)) if other is not file] for file in files
    }


def _module_path(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.parent if path.name == "__init__.py" else real.with_suffix("")
