"""The files of one command, read and dated together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..sources.text import BadFileError, Place, syntax_error
from .editing.findings import Finding
from .source.age import age_of, signs_in
from .source.documents import Document, PythonFile, find_files, read_bytes
from .source.notebooks import Notebook
from .source.script import Script


@dataclass(eq=False)
class File:
    path: Path
    document: Document
    script: Script
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    path: Path
    error: BadFileError


def load(paths: Iterable[Path]) -> tuple[list[File], list[Failure]]:
    files, failures = [], []
    for path in paths:
        if not any(find_files([path])):
            failures.append(Failure(path, BadFileError("it holds no .py file and no notebook")))
    for path in find_files(paths):
        try:
            files.append(_read(path))
        except BadFileError as error:
            failures.append(Failure(path, error))
    return files, failures


def _read(path: Path) -> File:
    content = read_bytes(path)
    try:
        document = Notebook(content) if path.suffix.lower() == ".ipynb" else PythonFile(content)
        return File(path, document, Script(document.text))
    except BadFileError:
        raise
    except SyntaxError as error:
        raise syntax_error(error, Place(None, error.lineno or 1)) from error
    except (ValueError, RecursionError, MemoryError) as error:  # how the parser refuses NULs and deep nesting
        raise BadFileError(f"it does not parse: {error}") from error


def set_ages(files: Sequence[File], assume_old: bool) -> None:
    """Files that import one another run in one process, so a sign of age in one counts for all."""
    signs = {file: signs_in(file.script) for file in files}
    for group in _linked_groups(files):
        linked = [signs[file] for file in group]
        for file in group:
            file.script.age = age_of(signs[file], linked, assume_old)


def _linked_groups(files: Sequence[File]) -> list[list[File]]:
    by_module = {_module_path(file.path): file for file in files}
    groups = {file: [file] for file in files}
    for file in files:
        for other in filter(None, map(by_module.get, _imported_paths(file))):
            if groups[other] is not groups[file]:
                merged = groups[file] + groups[other]
                groups.update(dict.fromkeys(merged, merged))
    return [group for file, group in groups.items() if group[0] is file]


def _module_path(path: Path) -> Path:
    return path.resolve().parent if path.name == "__init__.py" else path.resolve().with_suffix("")


def _imported_paths(file: File) -> Iterable[Path]:
    """Where each import could be, below the file's own folder or any above it."""
    folders = list(file.path.resolve().parents)
    for _, _, dotted in file.script.imports():
        parts = list(filter(None, dotted.split(".")))
        for folder in folders:
            yield folder.joinpath(*parts)
            if len(parts) > 1:
                yield folder.joinpath(*parts[:-1])
