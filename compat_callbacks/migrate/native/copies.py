"""The modules that a project gets: their names, their places and their first lines."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.recorded import below
from ...old_apis.renames import KEPT
from ...recording.copies import MARK, file_names, origin_of
from ...sources.imports import project_folders, shown
from ..project.files import File, file_of, read
from ..project.programs import programs_of
from .copying.assembling import extended
from .copying.sources import OURS, NotCopyableError, Place, offered_by

_HEADING = '''"""{summary}"""

# `compat-callbacks migrate` knows this file by the next line. It may add parts, and changes none.
{mark} = "{origin}"
'''


@dataclass(frozen=True)
class Kind:
    package: str
    summary: str

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    def text(self, wanted: Collection[Place], present: str = "") -> str:
        heading = _HEADING.format(summary=self.summary, mark=MARK, origin=origin_of(self.name))
        text = extended(present.replace("\r\n", "\n") or heading, wanted, offered_by(self.package))
        return text.replace("\n", "\r\n") if "\r\n" in present else text


PARTS = Kind(
    KEPT,
    "Parts that keep an old behaviour of Keras or TensorFlow, on which this project depends.\n\n"
    "Import this module before you load a model that was saved with any of them.\n",
)
# Apart from those, since a script may set up its environment before it lets TensorFlow load.
HELPERS = Kind(f"{OURS}.python2", "What Python 2 did, where Python 3 has no plain spelling for it.")


def kind_of(dotted: str) -> Kind | None:
    return next((kind for kind in (PARTS, HELPERS) if below(dotted, kind.package) is not None), None)


def module_for(kind: Kind, users: Collection[File], files: Sequence[File]) -> File:
    """The one that the project has, or else an empty one in the folder that holds the users' scripts."""
    programs = (program for program in programs_of(files) if not set(users).isdisjoint(program.files))
    scripts = [program.entry for program in programs if program.entry.is_given]
    home = Path(os.path.commonpath([file.real.parent for file in (*users, *scripts)]))
    folders = [*project_folders(home), *(file.real.parent for file in files)]
    return module_in(kind, home, list(dict.fromkeys(folders)), files)


def module_in(kind: Kind, home: Path, folders: Sequence[Path], files: Sequence[File] = ()) -> File:
    """The one in any of the `folders`, or else an empty one in `home`, with a name that they do not use."""
    known = {file.real: file for file in files}
    names = file_names(kind.name)
    for path in (folder / f"{name}.py" for folder in folders for name in names):
        found = known.get(path) or (path.is_file() and read(shown(path)))
        if isinstance(found, File) and found.is_copy:
            return found
    for name in names:
        is_imported = any(name in dotted.split(".")[:1] for file in files for dotted in file.survey.imports)
        paths = (folder / spelling for folder in folders for spelling in (name, f"{name}.py"))
        if not is_imported and not any(map(os.path.lexists, paths)):
            made = file_of(shown(home / f"{name}.py"), b"")
            made.is_new = made.is_copy = True
            return made
    raise BadInputError(f"the project's own files have the names {' and '.join(names)}: rename one of them")


def fill(module: File, kind: Kind, wanted: Collection[Place]) -> None:
    try:
        module.text = kind.text(wanted, module.text)
    except NotCopyableError as error:
        raise BadInputError(f"cannot write {module.path}: {error}") from error
    except SyntaxError as error:
        raise BadInputError(f"cannot add to {module.path}, which does not parse: {error}") from error


def way_to(module: File, user: File, files: Sequence[File]) -> str | None:
    """From the user's folder to the module's. None where Python looks there anyway."""
    home = module.real.parent
    programs = [program for program in programs_of(files) if user in program.files]
    # Such a program may be started with `python -m`, or be installed.
    is_package = (home / "__init__.py").exists() or any(
        not file.real.is_relative_to(home)
        or any(dotted.partition(".")[0] == home.name for dotted in file.survey.imports)
        or (file is program.entry and any(dotted.startswith(".") for dotted in file.survey.imports))
        for program in programs
        for file in program.files
    )
    if not is_package and all(program.entry.real.parent == home for program in programs):
        return None
    return Path(os.path.relpath(home, user.real.parent)).as_posix()
