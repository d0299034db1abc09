"""Reading the files that a command is given."""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...dating.release import Release
from ...errors import BadInputError
from ...recording.copies import MARK, origin_of
from ...sources.loans import loans_to
from ...sources.notebooks import NoCodeError
from ...sources.python2.syntax import readable
from ...sources.text import BadFileError, Place, syntax_error
from ..editing.findings import Finding
from ..source.documents import PythonFile, find_files, read_bytes
from ..source.facts import Context
from ..source.notebooks import Notebook
from ..source.script import Script
from .survey import Survey, survey
from .workers import Workers

_COPY = re.compile(rf"^{MARK} = ['\"]{origin_of('')}", re.MULTILINE)


@dataclass(eq=False)
class File:
    path: Path
    content: bytes
    document: PythonFile | Notebook
    text: str  # as rewritten so far
    survey: Survey
    is_given: bool = True  # the others are only read, for what they show of the given ones
    context: Context = field(default_factory=Context)
    findings: list[Finding] = field(default_factory=list)
    origin: Release = field(default_factory=Release)  # what its program was written for
    ran_as_old: bool = False  # nothing else showed that
    translation: str | None = None  # from Python 2, before any rule
    is_copy: bool = False  # of our parts: no rule applies to it, and it shows nothing of the project's age
    is_new: bool = False  # this command makes it

    @property
    def on_disk(self) -> bytes | None:
        return None if self.is_new else self.content

    @property
    def is_changed(self) -> bool:
        return self.text != self.document.text

    def as_script(self) -> Script:
        """For questions that do not depend on its age."""
        return Script(readable(self.text), Context(loans=self.context.loans))

    @functools.cached_property
    def real(self) -> Path:
        return Path(os.path.realpath(self.path))

    @property
    def new_content(self) -> bytes:
        try:
            return self.document.encode(self.text) if self.is_changed else self.content
        except BadFileError as error:
            raise BadInputError(f"{self.path}: {error}") from error


@dataclass(frozen=True)
class Failure:
    path: Path
    error: BadFileError


def is_within(real: Path, paths: Sequence[Path]) -> bool:
    return any(real.is_relative_to(os.path.realpath(path)) for path in paths)


def load(paths: Sequence[Path], workers: Workers) -> tuple[list[File], list[Failure]]:
    failures = [
        Failure(path, BadFileError("it holds no .py file and no notebook"))
        for path in paths
        if not any(find_files([path]))
    ]
    files = []
    without_code: list[Failure] = []
    roots = [os.path.realpath(path) for path in paths]
    for found in workers.map("reading", read, list(find_files(paths))):
        if isinstance(found, Failure):
            is_passed_over = isinstance(found.error, NoCodeError) and found.path not in paths
            (without_code if is_passed_over else failures).append(found)
            continue
        found.is_given = any(map(found.real.is_relative_to, roots)) and not found.is_copy
        if not found.is_given and found.survey.uses_frameworks:
            message = "it is a link to a file outside the given paths: name it to have it handled"
            failures.append(Failure(found.path, BadFileError(message)))
        failures += [Failure(found.path, error) for error in found.document.unreadable if found.is_given]
        files.append(found)
    # A folder may hold notebooks of text beside its code. They do not count as read.
    return files, failures if files else failures + without_code


def read(path: Path) -> File | Failure:
    try:
        return file_of(path, read_bytes(path))
    except BadFileError as error:
        return Failure(path, error)
    except SyntaxError as error:
        return Failure(path, syntax_error(error, Place(None, error.lineno or 1)))
    except (ValueError, RecursionError, MemoryError) as error:  # how the parser refuses NULs and deep nesting
        return Failure(path, BadFileError(f"it does not parse: {error}"))


def file_of(path: Path, content: bytes) -> File:
    document = Notebook(content) if path.suffix.lower() == ".ipynb" else PythonFile(content)
    if _COPY.search(document.text):
        return File(path, content, document, document.text, survey(Script(""), None), is_copy=True)
    named = document.tensorflow_version() if isinstance(document, Notebook) else None
    kernel = document.python() if isinstance(document, Notebook) else None
    script = Script(readable(document.text))
    if loans := loans_to(path, script.scopes):
        script = Script(script.text, Context(loans=loans))
    found = survey(script, named, document.text, kernel)
    return File(path, content, document, document.text, found, context=script.context)
