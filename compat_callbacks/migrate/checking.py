"""Which rules apply to a script at which step, and what they find in it."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from ..dating.release import TF_KERAS, Release
from ..old_apis import idioms
from ..old_apis.behaviours import KERAS_2
from ..old_apis.idioms import STEPS, Idiom, Step
from ..sources.python2.syntax import readable
from .editing.findings import Finding
from .project.files import File
from .project.workers import Workers
from .registry import Rule, rules_at
from .source.facts import Context
from .source.script import Script

# What changes the training of a script that runs today without a word, if it turns out to be old.
_SILENT_IF_OLD = (
    idioms.OPTIMIZER_DEFAULTS,
    idioms.OPTIMIZER_ARGUMENT_ORDER,
    idioms.RNN_DEFAULTS,
    idioms.ARGUMENT_ORDER,
    idioms.H5PY_2,
)
_FAILING_IF_OLD = (idioms.KERAS3_ARGUMENTS, idioms.KERAS3_NAMES, idioms.GENERATOR_STEPS)


def steps_up_to(last: Step) -> tuple[Step, ...]:
    return STEPS[: STEPS.index(last) + 1]


def rules_for(step: Step, release: Release) -> tuple[Rule, ...]:
    """A script cannot stop at a step that it is past: an eager one at graph mode, a modern one at Keras 2."""
    if not release.had(KERAS_2):
        return tuple(rule for each in STEPS for rule in rules_at(each)) if step == "compat" else ()
    if step == "compat" and release.mode != "graph":
        return rules_at("compat") + rules_at("eager")
    return rules_at(step)


def check_files(files: Sequence[File], last: Step, workers: Workers) -> list[list[Finding]]:
    """The findings in dated files, as they were read."""
    return workers.map("checking", _check, [(readable(file.text), file.context, last) for file in files])


def _check(task: tuple[str, Context, Step]) -> list[Finding]:
    text, context, last = task
    found = check(Script(text, context), last)
    return [dataclasses.replace(each, changes=each.changes and ()) for each in found]  # without syntax trees


def check(script: Script, last: Step) -> list[Finding]:
    first_steps: dict[Rule, Step] = {}
    for step in steps_up_to(last):
        for rule in rules_for(step, script.release):
            first_steps.setdefault(rule, step)
    found = [
        dataclasses.replace(finding, step=step)
        for rule, step in first_steps.items()
        for finding in rule(script)
        if finding.matters_at(last)
    ]
    return distinct([*found, *doubts(script)])


def doubts(script: Script) -> Iterator[Finding]:
    """What would matter if the script were for the older release that nothing rules out."""
    if not (older := script.context.doubt) or not (script.keras_packages or "h5py" in script.text):
        return
    yield from _found_for(older, script, "compat", _SILENT_IF_OLD)
    if not script.had(KERAS_2) and script.keras_packages:
        yield from _found_for(TF_KERAS, script, "keras3", _FAILING_IF_OLD)


def _found_for(release: Release, script: Script, step: Step, wanted: tuple[Idiom, ...]) -> Iterator[Finding]:
    as_old = Script(script.text, dataclasses.replace(script.context, release=release))
    certain = {found.subject for rule in rules_at(step) for found in rule(script)}
    for finding in (finding for rule in rules_at(step) for finding in rule(as_old)):
        if finding.idiom in wanted and finding.subject not in certain:
            message = f"nothing settles this file's age; if it is old (--assume-old), {finding.message}"
            yield Finding(finding.idiom, finding.line, message)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault(finding.subject, finding)
    return list(first.values())
