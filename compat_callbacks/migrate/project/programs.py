"""Which files run together, including those that the command was not given."""

import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...sources.imports import imported_modules, module_path, searches, sources_in
from ..source.documents import SIZE_LIMITS
from .files import File, read

_IMPORT = re.compile(r"(?:from\s+([\w.]+)[\s\\]+)?import\b[\s\\]*(\([^)]*|(?:\\\r?\n|[^\n;#])*)")
_Node = TypeVar("_Node", File, Path)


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


def _reached(starts: Iterable[_Node], imported: dict[_Node, list[_Node]]) -> tuple[_Node, ...]:
    members = dict.fromkeys(starts)
    pending = list(members)
    while pending:
        pending += (new := [module for module in imported[pending.pop()] if module not in members])
        members.update(dict.fromkeys(new))
    return tuple(members)


def with_neighbours(given: Sequence[File]) -> list[File]:
    """The given files, the project's others that import them, and all that those import.

    A checkout may hold thousands of programs, so only these files are parsed.
    """
    known = {file.real for file in given}
    folders = dict.fromkeys(file.real.parent for file in given)
    places = dict.fromkeys(search for folder in folders for search in searches(folder))
    roots = [folder for folder, is_deep in places if is_deep]
    others = [
        path
        for folder, is_deep in places
        if not any(folder != root and folder.is_relative_to(root) for root in roots)
        for path in sources_in(folder, is_deep)
        if Path(os.path.realpath(path)) not in known
    ]
    modules = _Modules([*(file.path for file in given), *others])
    imported = {file.path: modules.imported_by(file.path, *_imports_of(file)) for file in given}
    imported |= {path: modules.imported_by(path, *_imports_in(path)) for path in others}
    importers: dict[Path, list[Path]] = {path: [] for path in imported}
    for path, own in imported.items():
        for module in own:
            importers[module].append(path)
    linked = _reached(_reached((file.path for file in given), importers), imported)
    found = map(read, linked[len({file.path for file in given}) :])
    neighbours = [file for file in found if isinstance(file, File)]  # the unreadable show nothing
    for file in neighbours:
        file.is_given = False
    return [*given, *neighbours]


def _imports_of(file: File) -> tuple[Iterable[str], bool]:
    """Its imports, and whether it may edit `sys.path`."""
    return file.survey.imports, {"sys", "path"} <= file.survey.words


def _imports_in(path: Path) -> tuple[Iterable[str], bool]:
    """The same and a little more, found without parsing the file."""
    if not os.access(path, os.R_OK) or path.stat().st_size > SIZE_LIMITS[".py"]:
        return (), False
    text = path.read_text("utf-8", errors="replace")
    statements = _IMPORT.findall(text.replace("\\n", "\n") if path.suffix == ".ipynb" else text)
    names = {f"{module}.{name}" for module, rest in statements for name in re.findall(r"\w[\w.]*|\*", rest)}
    return names, "sys.path" in text or "sys.path" in names


class _Modules:
    """Finds the files behind imports."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {str(module_path(path)): path for path in paths if path.suffix != ".ipynb"}
        self._by_name: dict[str, list[str]] = {}
        for module in self._paths:
            self._by_name.setdefault(os.path.basename(module), []).append(module)

    def imported_by(self, path: Path, imports: Iterable[str], edits_path: bool) -> list[Path]:
        elsewhere = (lambda name: self._by_name.get(name, [])) if edits_path else None
        likely = (dotted for dotted in imports if not self._by_name.keys().isdisjoint(dotted.split(".")))
        found = imported_modules(path, likely, self._paths.__contains__, elsewhere)
        return [other for other in dict.fromkeys(map(self._paths.__getitem__, found)) if other != path]


def _imports_among(files: Sequence[File]) -> dict[File, list[File]]:
    by_path = {file.path: file for file in files}
    modules = _Modules(by_path)
    return {
        file: [by_path[path] for path in modules.imported_by(file.path, *_imports_of(file))] for file in files
    }
