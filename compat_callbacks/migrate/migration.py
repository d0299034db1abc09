"""Applies the rules of each step, one after another."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from ..old_apis import idioms
from ..old_apis.idioms import Step
from ..old_apis.keras_names import keras_name
from .checking import distinct, doubts, rules_for, steps_up_to
from .editing import edits
from .editing.findings import Finding
from .editing.rewrite import Rewriter
from .project import Failure, File, set_ages
from .source.age import KERAS3_MARK, age_of, signs_in
from .source.documents import BadFileError
from .source.scopes import Binding
from .source.script import Script

# An import of anything else stays, as a notebook's magic or another module may still lean on it.
_TIDIED = ("tensorflow", "keras", "tf_keras", "compat_callbacks", "os")


def migrate(files: Sequence[File], last: Step, assume_old: bool) -> list[Failure]:
    """Leave each file's new text in its `script`, and what is left for a person in its `findings`."""
    failures: dict[File, Failure] = {}
    for step in steps_up_to(last):
        # Dated anew, so that three steps in one command give what three commands give.
        set_ages(files, assume_old)
        for file in (file for file in files if file not in failures):
            try:
                _take_step(file, step)
            except (SyntaxError, RecursionError) as error:
                failures[file] = Failure(file.path, BadFileError(f"cannot rewrite it: {error}"))
    for file in files:
        file.findings = distinct(file.findings)
    return list(failures.values())


def _take_step(file: File, step: Step) -> None:
    original = file.script
    if step == "compat":
        file.findings += doubts(original)
    for rule in rules_for(step, original.age):
        _apply(file, [dataclasses.replace(finding, step=step) for finding in rule(file.script)])
    if file.script is not original:
        _apply(file, list(_orphaned_imports(original, file.script)))
    if step == "keras3" and original.age.before_keras3:
        _apply(file, list(_keras3_mark(file.script)))


def _apply(file: File, findings: list[Finding]) -> None:
    known = {found.subject for found in file.findings}
    new = [found for found in findings if found.subject not in known]
    file.findings += [found for found in new if found.changes is None]
    if not (mendable := [found for found in new if found.changes]):
        return
    rewriter = Rewriter(file.script)
    for finding in mendable:
        if not rewriter.accept(finding.changes or ()):
            file.findings.append(dataclasses.replace(finding, changes=None))
    file.script = Script(rewriter.rewrite(), file.script.age)
    if file.findings:
        lines = rewriter.new_lines(found.line for found in file.findings)
        file.findings = [
            dataclasses.replace(found, line=line) for found, line in zip(file.findings, lines, strict=True)
        ]


def _housekeeping(changes: Iterable[edits.Edit]) -> Finding:
    return Finding(idioms.KERAS3_NAMES, 1, "", tuple(changes))


def _orphaned_imports(before: Script, after: Script) -> Iterator[Finding]:
    """Imports whose last use this step rewrote. Those that the author left unused are the author's."""
    tidied = {found.name for found in _used(before) if (found.imported or "").partition(".")[0] in _TIDIED}
    orphans = tidied - {found.name for found in _used(after)}
    bindings = {binding.node: binding.name for binding in after.scopes.imports}
    for statement in dict.fromkeys(statement for statement, _, _ in after.imports()):
        dropped = tuple(
            index for index, alias in enumerate(statement.names) if bindings.get(alias) in orphans
        )
        if dropped:
            yield _housekeeping([edits.ChangeImport(statement, None, dropped, ())])


def _used(script: Script) -> list[Binding]:
    return [found.binding for found in script.references if found.binding]


def _keras3_mark(script: Script) -> Iterator[Finding]:
    """Say that the script is for Keras 3 if nothing else in it does, lest a second run take it for old."""
    if age_of(signs_in(script), assume_old=True).era == "modern" or not script.keras_packages:
        return
    imports = [(statement, dotted) for statement, _, dotted in script.imports()]
    marked = next((statement for statement, dotted in imports if keras_name(dotted)), imports[0][0])
    yield _housekeeping([edits.Annotate(marked, KERAS3_MARK)])
