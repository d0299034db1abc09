"""Which rules apply to a script at which step, and what they find in it."""

import dataclasses
from collections.abc import Iterable, Iterator

from ..old_apis import idioms
from ..old_apis.idioms import STEPS, Step
from .editing.findings import Finding
from .registry import Rule, rules_at
from .source.script import Age, Script

# What changes the training of a script that runs today without a word, if it turns out to be old.
_DOUBTS = (
    idioms.OPTIMIZER_DEFAULTS,
    idioms.OPTIMIZER_ARGUMENT_ORDER,
    idioms.RNN_DEFAULTS,
    idioms.ARGUMENT_ORDER,
)


def steps_up_to(last: Step) -> tuple[Step, ...]:
    return STEPS[: STEPS.index(last) + 1]


def rules_for(step: Step, age: Age) -> tuple[Rule, ...]:
    """An old script that already runs eagerly has no graph mode to stop at, so it takes two steps at once."""
    if step == "compat" and age.before_keras3 and not age.graph_mode:
        return rules_at("compat") + rules_at("eager")
    return rules_at(step)


def check(script: Script, last: Step) -> list[Finding]:
    first_steps: dict[Rule, Step] = {}
    for step in steps_up_to(last):
        for rule in rules_for(step, script.age):
            first_steps.setdefault(rule, step)
    found = [
        dataclasses.replace(finding, step=step)
        for rule, step in first_steps.items()
        for finding in rule(script)
    ]
    return distinct([*found, *doubts(script)])


def doubts(script: Script) -> Iterator[Finding]:
    if script.age.era != "unknown" or not script.keras_packages:
        return
    as_old = Script(script.text, Age("tf1", graph_mode=True))
    for finding in (finding for rule in rules_at("compat") for finding in rule(as_old)):
        if finding.idiom in _DOUBTS:
            message = f"nothing shows this file's age; if it is old (--assume-old), {finding.message}"
            yield Finding(finding.idiom, finding.line, message)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault(finding.subject, finding)
    return list(first.values())
