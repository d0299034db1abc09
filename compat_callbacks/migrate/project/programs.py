"""Which files run together, including those that the command was not given."""

import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...sources.imports import imported_modules, module_path, possible_modules, searches, sources_in
from ..source.documents import SIZE_LIMITS
from .files import File, read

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
        programs.append(Program(entry, _reached([entry], imported)))
        covered.update(programs[-1].files)
    return programs


def imported_with(starts: Iterable[File], files: Sequence[File]) -> set[File]:
    """These files, and all that they import."""
    return set(_reached(starts, _imports_among(files)))


def _reached(starts: Iterable[File], imported: dict[File, list[File]]) -> tuple[File, ...]:
    members = dict.fromkeys(starts)
    pending = list(members)
    while pending:
        pending += (new := [module for module in imported[pending.pop()] if module not in members])
        members.update(dict.fromkeys(new))
    return tuple(members)


def with_neighbours(given: Sequence[File]) -> list[File]:
    """The given files, and the project's others that are linked to them by imports."""
    files = list(given)
    known = {os.path.realpath(file.path) for file in files}
    folders = dict.fromkeys(Path(os.path.realpath(file.path)).parent for file in files)
    places = dict.fromkeys(search for folder in folders for search in searches(folder))
    roots = [folder for folder, is_deep in places if is_deep]
    others = {
        path: _imported_words(path)
        for folder, is_deep in places
        if not any(folder != root and folder.is_relative_to(root) for root in roots)
        for path in sources_in(folder, is_deep)
        if os.path.realpath(path) not in known
    }
    new = files
    while new:
        names = {module_path(file.path).name for file in new}
        wanted = possible_modules(dotted for file in new for dotted in file.survey.imports)
        linked = [path for path, words in others.items() if words & names or _ends_in_one_of(path, wanted)]
        for path in linked:
            del others[path]
        new = [found for found in map(read, linked) if isinstance(found, File)]  # the unreadable show nothing
        for file in new:
            file.is_given = False
        files += new
    return files


def _ends_in_one_of(path: Path, modules: set[tuple[str, ...]]) -> bool:
    """`keras.models` does not name a project's every models.py."""
    parts = module_path(path).parts
    return any(parts[start:] in modules for start in range(len(parts)))


def _imported_words(path: Path) -> set[str]:
    """The names in a file's imports, found without parsing it."""
    if not os.access(path, os.R_OK) or path.stat().st_size > SIZE_LIMITS[".py"]:
        return set()
    statements = b" ".join(_IMPORT.findall(path.read_bytes()))
    return set(re.findall(r"\w+", statements.decode(errors="replace")))


def _imports_among(files: Sequence[File]) -> dict[File, list[File]]:
    by_module = {str(module_path(file.path)): file for file in files if file.path.suffix != ".ipynb"}
    by_name: dict[str, list[str]] = {}
    for module in by_module:
        by_name.setdefault(os.path.basename(module), []).append(module)

    def imported_by(file: File) -> Iterable[File]:
        edits_path = {"sys", "path"} <= file.survey.words
        elsewhere = (lambda name: by_name.get(name, [])) if edits_path else None
        found = imported_modules(file.path, file.survey.imports, by_module.__contains__, elsewhere)
        return map(by_module.__getitem__, found)

    return {
        file: [other for other in dict.fromkeys(imported_by(file)) if other is not file] for file in files
    }
