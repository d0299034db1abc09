"""Takes a project from Keras 3 with this package to Keras 3 alone."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence

from ...errors import BadInputError
from ...old_apis import idioms
from ...sources.python2.syntax import readable
from ..editing.edits import Edit
from ..editing.findings import Finding
from ..editing.rewrite import Rewriter
from ..project.files import File
from ..project.programs import imported_with, programs_of
from ..project.survey import survey
from ..source.script import Script
from . import uses
from .copies import HELPERS, PARTS, Kind, kind_of, module_for, way_to
from .copying.sources import NotCopyableError, Place
from .importing import Importing, Target
from .leftovers import holds_program, leftovers


def free(files: Sequence[File], dropped: Collection[str] = ()) -> list[File]:
    """Rewrite the `text` of the given files, which are at `keras3`, and add to their `findings`.

    Returns the modules of copied parts that are not among `files` yet.
    """
    scripts = {file: Script(readable(file.text), file.context) for file in files if not file.is_copy}
    for file, script in scripts.items():
        _take(file, script)
    holding = {file for file, script in scripts.items() if holds_program(script)}
    held = {file for each in programs_of(files) if holding.intersection(each.files) for file in each.files}
    moving = {file: script for file, script in scripts.items() if file.is_given and file not in held}
    modules = {kind: found for kind in (PARTS, HELPERS) if (found := _filled(kind, moving, files))}
    for file, script in moving.items():
        targets = {
            kind: Target(found.real.stem, way_to(found, file, files)) for kind, found in modules.items()
        }
        scripts[file] = _edit(file, script, Importing(script, targets, file.path.suffix == ".ipynb").edits())
    for file in (file for file in scripts if file.is_given):
        found = leftovers(scripts[file])
        found = [each for each in found if file in moving or "cannot be copied" not in each.message]
        _report(file, [*found, *_left_out(file, scripts, files)])
    return [module for module in modules.values() if module not in files]


def _filled(kind: Kind, scripts: dict[File, Script], files: Sequence[File]) -> File | None:
    """The module of this kind, with all that the scripts need in it."""
    wanted: set[Place] = set()
    users = []
    for file, script in scripts.items():
        own = {place for place in uses.named_in(script) if kind_of(place.module) is kind}
        if own or any(kind_of(dotted) is kind for _, _, dotted in script.imports()):
            users.append(file)
        wanted |= own
    if not users:
        return None
    module = module_for(kind, users, files)
    if kind is PARTS and any(script.words & uses.LOADING for script in scripts.values()):
        wanted |= uses.saved_in([module.real.parent])
    if module.is_new and not wanted:
        return None
    try:
        module.text = kind.text(wanted, module.text)
    except NotCopyableError as error:
        raise BadInputError(f"cannot write {module.path}: {error}") from error
    module.is_given = module.is_changed
    return module


def _edit(file: File, script: Script, changes: Sequence[Edit]) -> Script:
    """What cannot be edited stays, and is then found as a leftover."""
    rewriter = Rewriter(script)
    if not changes or not rewriter.accept(changes):
        return script
    script = Script(rewriter.rewrite(), file.context)
    file.text, file.findings = script.text, rewriter.moved(file.findings)
    _take(file, script)
    return script


def _take(file: File, script: Script) -> None:
    if file.is_changed:
        file.survey = survey(script, file.survey.signs.named_tensorflow)


def _left_out(file: File, scripts: dict[File, Script], files: Sequence[File]) -> Iterable[Finding]:
    others = [other for other in scripts if not other.is_given and leftovers(scripts[other])]
    for other in imported_with([file], files).intersection(others) if others else ():
        message = f"this imports {other.path}, which is not free yet: give its path too"
        yield Finding(idioms.NOT_NATIVE, 1, message)


def _report(file: File, findings: Iterable[Finding]) -> None:
    """A line that has a finding needs no second one."""
    lines = {each.line for each in file.findings}
    new = (dataclasses.replace(each, step="native") for each in findings if each.line not in lines)
    file.findings = [*file.findings, *new]
