"""Dates a script as it is on disk, with the project's files that it imports."""

import dataclasses
import functools
import itertools
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..old_apis.behaviours import before
from ..sources.imports import (
    file_of_module,
    imported_modules,
    module_path,
    project_folders,
    searches,
    shown,
    sources_in,
)
from ..sources.loans import loans_to, meanings
from ..sources.notebooks import NotebookFile, is_notebook, is_python
from ..sources.python2.evidence import PythonSigns, Trace, python_signs
from ..sources.python2.syntax import readable
from ..sources.references import find_references
from ..sources.scopes import Scopes
from ..sources.text import module_bytes, parse
from .choosing import choose
from .options import Asked
from .python import choose_python
from .release import Release
from .signs import CHOICES, Sign, Signs, signs_in

_PRINT = re.compile(rb"\n[ \t]*print +[^(=\s]")  # finds Python 2 among many files, without parsing them


class _Source(NamedTuple):
    signs: Signs = Signs()
    imports: tuple[str, ...] = ()
    edits_path: bool = False


def date_script(script: str | os.PathLike[str], asked: Asked, callers: Iterable[Path] = ()) -> Release:
    """`script` may be a folder, which has only pins. `callers` are other files of the same program."""
    project = Project()
    return date_files(project.with_imports([Path(script), *callers]), asked, project)


def date_command(script: str, is_module: bool, asked: Asked) -> Release:
    """For what `python SCRIPT` or `python -m SCRIPT` starts."""
    if not is_module:
        return date_script(os.path.join(script, "__main__.py") if os.path.isdir(script) else script, asked)
    # The pins are the working folder's, also for an installed module.
    modules = [os.path.join(folder, *script.split(".")) for folder in (os.getcwd(), *sys.path)]
    found = (file_of_module(os.path.join(module, "__main__")) or file_of_module(module) for module in modules)
    return date_script(os.getcwd(), asked, itertools.islice(filter(None, found), 1))


def date_files(files: Mapping[Path, Signs], asked: Asked, project: "Project | None" = None) -> Release:
    """For a program that has been read already. Its entry comes first."""
    project = project or Project()
    entry, *modules = files
    shared = [path for path in modules if Sign.STANDALONE in files[path].kinds]
    known = {shown(path.resolve()) for path in files} if shared else set()
    others = (path for path in (project.neighbours(entry) if shared else ()) if path not in known)
    release = choose(files, asked, project.sharing(shared, others))
    return _with_python(release, files, asked, project)


def _with_python(release: Release, files: Mapping[Path, Signs], asked: Asked, project: "Project") -> Release:
    def relatives() -> dict[Path, PythonSigns]:
        entry, *modules = files
        printing = filter(project.prints, project.neighbours(entry) if modules else ())
        return {path: signs.python for path, signs in project.sharing(modules, printing).items()}

    own = {path: signs.python for path, signs in files.items()}
    for path, signs in files.items():
        if signs.mark or signs.kinds & CHOICES:  # it was migrated, and so runs on Python 3
            own[path] = dataclasses.replace(signs.python, only_3=signs.python.only_3 or Trace("migrated", 1))
    found = choose_python(own, asked.python, relatives)
    may_be_2 = release.tensorflow in before("2.2")  # the last that ran on Python 2 was 2.1
    is_old = found.version == 2 or any(signs.is_translated for signs in own.values())
    return dataclasses.replace(
        release,
        python=found.version,
        python_doubt=found.doubt * may_be_2,
        evidence=(*release.evidence, *[found.evidence] * (found.version == 2)),
        is_shown=release.is_shown or is_old,
        question=release.question or found.question * may_be_2,
    )


class Project:
    """The files on disk, each looked at once, however many programs are dated."""

    def __init__(self) -> None:
        self._sources = functools.cache(lambda search: [shown(path) for path in sources_in(*search)])
        self._searches = functools.cache(lambda folder: list(searches(folder)))
        self._words = functools.cache(_imported_words)
        self._module_path = functools.cache(module_path)
        self._file_of = functools.cache(file_of_module)
        self._step = functools.cache(self._read_with_modules)
        self._program = functools.cache(lambda path: self.with_imports([path]))
        self.prints = functools.cache(lambda path: bool(_PRINT.search(module_bytes(path))))

    def neighbours(self, file: Path) -> list[Path]:
        return [path for search in self._searches(file.resolve().parent) for path in self._sources(search)]

    def sharing(self, modules: Iterable[Path], entries: Iterable[Path]) -> dict[Path, Signs]:
        """The files of those entries' programs that import one of the modules."""
        shared, found = set(map(self._module_path, modules)), dict[Path, Signs]()
        names = {module.name for module in shared}
        for path in entries if shared else ():
            if names & self._words(path) and not shared.isdisjoint(
                map(self._module_path, self._program(path))
            ):
                found |= self._program(path)
        return found

    def with_imports(self, pending: list[Path]) -> dict[Path, Signs]:
        files, seen = dict[Path, Signs](), set[str]()
        top, place = (
            list(project_folders(pending[0].resolve()))[-1],
            self._searches(pending[0].resolve().parent),
        )
        for path in pending:
            real, signs, modules = self._step(path, not files, top, tuple(place))
            if real not in seen:
                seen.add(real)
                files[path] = signs
                pending += modules
        return files

    def _read_with_modules(
        self, path: Path, is_entry: bool, top: Path, place: tuple[tuple[Path, bool], ...]
    ) -> tuple[str, Signs, list[Path]]:
        def is_own(module: str) -> bool:
            return (
                bool(self._file_of(module)) and Path(module).is_relative_to(top) and "-packages" not in module
            )

        def elsewhere(name: str) -> Iterable[str]:
            others = (self._module_path(other) for search in place for other in self._sources(search))
            return (str(other) for other in others if other.name == name and self._file_of(str(other)))

        source = _read(Path(os.path.realpath(path)), module_bytes(path, is_entry), is_notebook(path))
        modules = imported_modules(path, source.imports, is_own, elsewhere if source.edits_path else None)
        return os.path.realpath(path), source.signs, [*map(shown, filter(None, map(self._file_of, modules)))]


def _imported_words(path: Path) -> set[str]:
    lines = (line for line in module_bytes(path).splitlines() if b"import" in line)
    return {word for line in lines for word in re.findall(r"\w+", line.decode(errors="replace"))}


def _code_of(notebook: NotebookFile) -> str:
    cells = notebook.cells.items()
    return "".join(notebook.as_python(number, source) for number, source in cells if is_python(source))


@functools.lru_cache(1 << 14)  # scripts share their modules, and a smaller cache would read them for each
def _read(path: Path, content: bytes, has_cells: bool) -> _Source:
    try:
        notebook = NotebookFile(content) if has_cells else None
        as_written = _code_of(notebook) if notebook else content.decode("utf-8-sig", "replace")
        text = readable(as_written)
        scopes = Scopes(parse(text))
    except (SyntaxError, ValueError, RecursionError):  # Python reports it, if the program does load this file
        return _Source()
    signs = signs_in(text, scopes, find_references(scopes, meanings(loans_to(path, scopes))))
    python = python_signs(text, scopes, as_written, notebook.python() if notebook else None)
    named = notebook.tensorflow_version() if notebook else None
    return _Source(
        dataclasses.replace(signs, named_tensorflow=named, python=python),
        tuple(scopes.imported_names().values()),
        "sys.path" in text,
    )
