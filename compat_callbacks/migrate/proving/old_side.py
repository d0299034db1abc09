"""Dates the old text by its own signs and pins, which the files on disk may have lost."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.pins import keras_for
from ..history.older import Older, snapshot
from ..project.files import Failure, File, read
from ..project.programs import imported_with, with_neighbours
from .trial import has_moved, is_plain_python, needs_run


@dataclass(frozen=True)
class OldSide:
    is_plain: bool  # it runs without `run`
    program: frozenset[Path] = frozenset()  # the script, and what it imported
    unmigrated: frozenset[Path] = frozenset()
    original_python: str | None = None  # if the pins on disk would choose another


def old_side(entry: File, files: Sequence[File], older: Older, assume_old: bool, original: bool) -> OldSide:
    assume_old |= older.assume_old
    if not older.texts:
        return OldSide(is_plain_python(entry, files, assume_old))
    with tempfile.TemporaryDirectory() as folder:
        texts = {path: text for path, text in {**snapshot(files), **older.texts}.items() if text is not None}
        copies = {path: Path(folder).resolve().joinpath(*path.parts[1:]) for path in texts}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(texts[path])
        if isinstance(script := read(copies[entry.real]), Failure):
            raise BadInputError(f"{entry.path}, in {older.title}: {script.error}")
        Path(folder, ".git").touch()  # neighbours and pins are sought up to here
        project = with_neighbours([script])
        is_plain = is_plain_python(script, project, assume_old)
        real = {copy: path for path, copy in copies.items()}
        program = {real[file.real]: file for file in imported_with([script], project)}
        python = None
        if original and keras_for(script.path).version != keras_for(entry.path).version:
            from ...originals.choice import python_for

            python = python_for(str(script.path), (), None)
    is_enabled = "enable" in script.survey.words
    stranded = [path for path, file in program.items() if path in older.texts and needs_run(file)]
    if is_plain and stranded and not is_enabled:
        raise BadInputError(
            f"{entry.path} has no text as old as that of {stranded[0].name} in {older.title}, so the old "
            "program cannot be run. Prove the script under the name that it had, or use --against"
        )
    unmigrated = () if is_plain else (path for path, file in program.items() if not has_moved(file))
    return OldSide(is_plain, frozenset(program), frozenset(unmigrated), python)
