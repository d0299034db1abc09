"""Which rules apply to a script at which step, and what they find in it."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from ..old_apis import idioms
from ..old_apis.idioms import STEPS, Idiom, Step
from .editing.findings import Finding
from .project.files import File
from .project.workers import Workers
from .registry import Rule, rules_at
from .source.script import Age, Context, Script

# What changes the training of a script that runs today without a word, if it turns out to be old.
_SILENT_IF_OLD = (
    idioms.OPTIMIZER_DEFAULTS,
    idioms.OPTIMIZER_ARGUMENT_ORDER,
    idioms.RNN_DEFAULTS,
    idioms.ARGUMENT_ORDER,
)
_FAILING_IF_OLD = (idioms.KERAS3_ARGUMENTS, idioms.KERAS3_NAMES, idioms.GENERATOR_STEPS)


def steps_up_to(last: Step) -> tuple[Step, ...]:
    return STEPS[: STEPS.index(last) + 1]


def rules_for(step: Step, age: Age) -> tuple[Rule, ...]:
    """A script cannot stop at a step that it is past: an eager one at graph mode, a modern one at Keras 2."""
    if not age.before_keras3:
        return tuple(rule for each in STEPS for rule in rules_at(each)) if step == "compat" else ()
    if step == "compat" and not age.graph_mode:
        return rules_at("compat") + rules_at("eager")
    return rules_at(step)


def check_files(files: Sequence[File], last: Step, workers: Workers) -> list[list[Finding]]:
    """The findings in dated files, as they were read."""
    return workers.map("checking", _check, [(file.document.text, file.context, last) for file in files])


def _check(task: tuple[str, Context, Step]) -> list[Finding]:
    text, context, last = task
    found = check(Script(text, context), last)
    return [dataclasses.replace(each, changes=each.changes and ()) for each in found]  # without syntax trees


def check(script: Script, last: Step) -> list[Finding]:
    first_steps: dict[Rule, Step] = {}
    for step in steps_up_to(last):
        for rule in rules_for(step, script.age):
            first_steps.setdefault(rule, step)
    found = [
        dataclasses.replace(finding, step=step)
        for rule, step in first_steps.items()
        for finding in rule(script)
        if finding.matters_at(last)
    ]
    return distinct([*found, *doubts(script)])


def doubts(script: Script) -> Iterator[Finding]:
    if not script.age.is_doubtful or not script.keras_packages:
        return
    yield from _found_at_age(script, Age("tf1", graph_mode=True), "compat", _SILENT_IF_OLD)
    if script.age.era == "unknown":
        certain = {found.subject for rule in rules_at("keras3") for found in rule(script)}
        yield from _found_at_age(script, Age("keras2"), "keras3", _FAILING_IF_OLD, certain)


def _found_at_age(
    script: Script, age: Age, step: Step, wanted: tuple[Idiom, ...], known: Iterable[object] = ()
) -> Iterator[Finding]:
    as_old = Script(script.text, dataclasses.replace(script.context, age=age))
    for finding in (finding for rule in rules_at(step) for finding in rule(as_old)):
        if finding.idiom in wanted and finding.subject not in known:
            message = f"nothing settles this file's age; if it is old (--assume-old), {finding.message}"
            yield Finding(finding.idiom, finding.line, message)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault(finding.subject, finding)
    return list(first.values())
