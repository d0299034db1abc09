"""Applies the rules of each step, one after another."""

import dataclasses
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..dating.marks import KERAS3_MARK, Mark, mark_in, with_mark_changed
from ..dating.options import Asked
from ..dating.signs import Sign
from ..old_apis import idioms
from ..old_apis.behaviours import KERAS_2
from ..old_apis.idioms import Step
from ..old_apis.keras_names import keras_name
from ..sources.scopes import Binding
from ..sources.text import BadFileError
from .checking import distinct, doubts, rules_for, steps_up_to
from .editing import edits
from .editing.findings import Finding
from .editing.rewrite import Rewriter
from .project.files import Failure, File
from .project.standing import set_contexts
from .project.survey import Survey, survey
from .project.workers import Workers
from .python2 import translate_files
from .registry import Rule, plain_python_rules
from .source.facts import Context
from .source.script import Script

# An import of anything else stays, as a notebook's magic or another module may still lean on it.
_TIDIED = ("tensorflow", "keras", "tf_keras", "compat_callbacks", "os")


@dataclass
class _Work:
    """One file's part in a step. It travels to a worker and back."""

    step: Step
    text: str
    context: Context
    findings: list[Finding]
    survey: Survey
    error: str | None = None


def migrate(
    files: Sequence[File], last: Step, asked: Asked, workers: Workers, done: Collection[File] = ()
) -> list[Failure]:
    """Leave each given file's new text in its `text`, and what is left for a person in its `findings`.

    Those that are `done` have been ported.
    """
    untranslated = {found.path: found for found in (() if done else translate_files(files, asked))}
    failures: dict[File, Failure] = {}
    for step in steps_up_to(last):
        # Dated anew, so that three steps in one command give what three commands give.
        conflicts = {found.path: found for found in set_contexts(files, asked)}
        if step == "compat":
            conflicts |= untranslated
            failures = {file: conflicts[file.path] for file in files if file.path in conflicts}
        pending = [file for file in files if file.is_given and file not in (*failures, *done)]
        tasks = [_Work(step, file.text, file.context, file.findings, file.survey) for file in pending]
        for file, work in zip(pending, workers.map(step, _work, tasks), strict=True):
            if work.error:
                failures[file] = Failure(file.path, BadFileError(f"cannot rewrite it: {work.error}"))
            else:
                file.text, file.survey = work.text, work.survey
                file.context, file.findings = work.context, work.findings
    for file in files:
        file.findings = [found for found in distinct(file.findings) if found.matters_at(last)]
    return list(failures.values())


def rewrite_plain_python(file: File, old: Script) -> None:
    """For a ported file: the rules that concern neither TensorFlow nor Keras."""
    draft = _Draft(_Work("compat", file.text, file.context, file.findings, file.survey))
    draft.apply_rules([*plain_python_rules(), lambda new: orphaned_imports(old, new, {"os"})])
    file.text, file.findings = draft.script.text, draft.findings
    file.survey = survey(file.as_script(), file.survey.signs.named_tensorflow)


def _work(work: _Work) -> _Work:
    try:
        draft = _Draft(work)
        draft.take_step()
        if draft.script.text != work.text:
            if (error := _compiler_error(draft.script.text)) and not _compiler_error(work.text):
                raise error
            work.text, undated = draft.script.text, Context(loans=work.context.loans)
            work.survey = survey(Script(work.text, undated), work.survey.signs.named_tensorflow)
        work.context, work.findings = draft.script.context, draft.findings
    except (SyntaxError, RecursionError) as error:
        work.error = str(error)
    return work


def _compiler_error(text: str) -> SyntaxError | None:
    """The parser lets a repeated keyword and a late `__future__` import pass."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(text, "the new text", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error
    return None


class _Draft:
    def __init__(self, work: _Work) -> None:
        self.step, self.findings = work.step, list(work.findings)
        self.script = Script(work.text, work.context)

    def take_step(self) -> None:
        original = self.script
        if self.step == "compat":
            self.findings += doubts(original)
        self.apply_rules(rules_for(self.step, original.release))
        is_changed = self.script is not original
        if is_changed:
            self._apply(orphaned_imports(original, self.script))
        if not original.had(KERAS_2):
            return
        if mark := mark_in(original.text):
            reached = max(mark.step, self.step, key=idioms.STEPS.index)
            text = with_mark_changed(self.script.text, dataclasses.replace(mark, step=reached))
            self.script = self.script if text == self.script.text else Script(text, self.script.context)
        elif original.context.is_in_project:
            self._annotate(Mark.of(original.release, self.step).comment if is_changed else None)
        elif (
            self.step == "keras3"
            and self.script.keras_packages
            and Sign.KERAS_3 not in self.script.signs.kinds
        ):
            self._annotate(KERAS3_MARK)  # lest a second run take it for old

    def apply_rules(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            self._apply(dataclasses.replace(finding, step=self.step) for finding in rule(self.script))

    def _annotate(self, comment: str | None) -> None:
        script = self.script
        imports = [(statement, dotted) for statement, _, dotted in script.imports()]
        imports.sort(key=lambda found: not keras_name(found[1]))
        candidates = [statement for statement, _ in imports] + script.tree.body[-1:]
        rewriter = Rewriter(script)
        if comment and any(rewriter.accept([edits.Annotate(found, comment)]) for found in candidates):
            self.script = Script(rewriter.rewrite(), script.context)

    def _apply(self, findings: Iterable[Finding]) -> None:
        known = {found.subject for found in self.findings}
        new = [found for found in findings if found.subject not in known]
        self.findings += [found for found in new if found.changes is None]
        if not (mendable := [found for found in new if found.changes]):
            return
        rewriter, context = Rewriter(self.script), self.script.context
        for finding in mendable:
            if not rewriter.accept(finding.changes or ()):
                self.findings.append(dataclasses.replace(finding, changes=None))
        text = rewriter.rewrite()
        self.findings, moved = rewriter.moved(self.findings), rewriter.moved(context.observations)
        self.script = Script(text, dataclasses.replace(context, observations=tuple(moved)))


def orphaned_imports(before: Script, after: Script, packages: Collection[str] = _TIDIED) -> Iterator[Finding]:
    """Imports whose last use this step rewrote. Those that the author left unused are the author's."""
    tidied = {found.name for found in _used(before) if (found.imported or "").partition(".")[0] in packages}
    tidied |= {
        name for name, loan in before.context.loans.items() if loan.dotted.partition(".")[0] in packages
    }
    orphans = tidied - {found.name for found in _used(after)}
    bindings = {binding.node: binding.name for binding in after.scopes.imports}
    for statement in dict.fromkeys(statement for statement, _, _ in after.imports()):
        dropped = tuple(
            index for index, alias in enumerate(statement.names) if bindings.get(alias) in orphans
        )
        if dropped:
            yield Finding(idioms.KERAS3_NAMES, 1, "", (edits.ChangeImport(statement, None, dropped, ()),))


def _used(script: Script) -> list[Binding]:
    return [found.binding for found in script.references if found.binding]
