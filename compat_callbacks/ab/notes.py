"""Says what was pinned, what was not, and which differences the pins hide."""

import functools
from collections.abc import Iterator
from pathlib import Path

from ..compare.report.wording import listed
from .plan import OWN_LOGS, Journal, Plan, Topic

_listed = functools.partial(listed, most=20)


def notes_on(a: Plan, b: Plan) -> Iterator[str]:
    def of_both(topic: Topic) -> list[str]:
        return list(dict.fromkeys(Journal(a).read(topic) + Journal(b).read(topic)))

    pinned = sorted(of_both("pinned"), key=lambda text: not text.startswith("first weights"))
    yield f"Pinned: {'; '.join([*pinned, 'the seeds that the scripts leave open'])}."
    always = "whatever comes from the clock, from files or from TensorFlow's random ops outside layers"
    yield f"Not pinned: {'; '.join([*of_both('not pinned'), always])}."
    if untrained := " or ".join(plan.name for plan in (a, b) if not Journal(plan).read("trained")):
        yield (
            f"No Keras model was trained by fit, fit_generator or train_on_batch in {untrained}. Only the "
            "scripts' own logs are compared, and variables outside Keras models are not pinned."
        )
    if limits := " ".join(f"--{name} {n}" for name, n in (("epochs", a.epochs), ("steps", a.steps)) if n):
        yield "; ".join([f"Cut short by {limits}", *of_both("cut")]) + "."
    yield from _on_averaging(a, b)
    yield from _on_hidden_differences(a, b)


def _on_averaging(a: Plan, b: Plan) -> Iterator[str]:
    in_a, in_b = (set(Journal(plan).read("averaged anew")) for plan in (a, b))
    if in_a != in_b and all(Path(plan.logs, OWN_LOGS).exists() for plan in (a, b)):
        yield (
            f"Batches differ in size, and only one side's Keras weighs {', '.join(sorted(in_a ^ in_b))} by "
            "it. That shows in the scripts' own logs, but does not change training."
        )


def _on_hidden_differences(a: Plan, b: Plan) -> Iterator[str]:
    settings = [Journal(plan).read("setting") for plan in (a, b)]
    for name in dict.fromkeys(name for side in settings for name, _ in side):
        in_a, in_b = ([value for key, value in side if key == name] or ["none"] for side in settings)
        if in_a != in_b:
            yield f"Look at the {name}, which are {_listed(in_a)} in A and {_listed(in_b)} in B."
    if layers := Journal(b).read("other initializer"):
        yield f"Look at the initializers of {_listed(layers)}: B's own first weights were of another size."
