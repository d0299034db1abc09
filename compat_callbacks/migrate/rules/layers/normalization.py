"""Batch normalization's averages, and what freezing does to it."""

import ast
from collections.abc import Iterator

from ....old_apis import idioms
from ...editing.findings import Finding, Fix, report
from ...registry import Phase, rule
from ...source.calls import Call
from ...source.masks import masked_calls
from ...source.models import compile_calls, is_application, may_be_freezing
from ...source.script import Script

_LAYER = "layers.BatchNormalization"
_FROZEN = "a frozen `BatchNormalization` used each batch's statistics, and now uses its moving ones"
_AVERAGES = "its moving averages were corrected for their start, and now creep from 0 and 1"


@rule("compat", Phase.KEPT_PARTS)
def layers(script: Script) -> Iterator[Finding]:
    if not script.age.is_tf1:
        return
    for reference in script.references:
        parent = script.parent(reference.node)
        if (
            reference.name != _LAYER
            or reference.is_kept
            or getattr(getattr(parent, "func", None), "id", "") == "isinstance"
        ):
            continue
        is_called = isinstance(parent, ast.Call) and parent.func is reference.node
        call = (
            Call(parent, script.signature(reference), reference)
            if isinstance(parent, ast.Call) and is_called
            else None
        )
        trainable = call.value("trainable") if call else None
        is_frozen = bool(trainable) and script.values.constant(trainable) is not True
        switches = {} if reference.is_standalone else {"debias": "False", "sample_variance": "False"}
        if reference.is_standalone and script.age.keras_2_3:
            switches = {"debias": "False"}
        idiom, message = (
            (idioms.FROZEN_BATCH_NORM, _FROZEN)
            if switches or is_frozen
            else (idioms.BATCH_NORM_AVERAGES, _AVERAGES)
        )
        if switches and not is_frozen and not _may_be_frozen(script):
            if not any(masked_calls(script, _LAYER)):
                continue
            idiom, message = (
                idioms.MASKED_STEPS,
                "its statistics took in the masked steps, and now leave them out",
            )
        if (switches and not call) or (call and call.get("renorm", "virtual_batch_size", "adjustment")):
            yield report(idiom, reference.node, message)
            continue
        fix = Fix(script).keep(reference.node, "BatchNormalization")
        for keyword, code in switches.items() if call else ():
            assert call is not None
            fix.add(call, keyword, code)
        yield fix.finding(idiom, reference.node, message)


def _may_be_frozen(script: Script) -> bool:
    return script.mentions("freezes()") or any(may_be_freezing(script))


@rule("compat")
def pretrained(script: Script) -> Iterator[Finding]:
    """The layers of an application or a file are not the script's to replace."""
    if not script.age.is_tf1:
        return
    if _frozen_in_the_run(script) and not script.mentions("BatchNormalization", "normalizing_application()"):
        calls = (
            call for call in compile_calls(script) if any(script.observed(call.node, "frozen_batch_norms"))
        )
        yield from (
            report(idioms.FROZEN_BATCH_NORM, call.node, f"in this model, {_FROZEN}") for call in calls
        )
    for target in may_be_freezing(script):
        made = [node for node in script.values.ingredients(target.value) if isinstance(node, ast.Call)]
        names = {script.name_of(node) for node in made}
        is_made_here = any(name.startswith(("layers.", "applications.")) for name in names)
        is_from_elsewhere = not is_made_here and script.mentions("normalizing_application()")
        if any(map(_normalizes, names)) or is_from_elsewhere:
            yield report(idioms.FROZEN_BATCH_NORM, target, _FROZEN)
        elif "models.load_model" in names and _frozen_in_the_run(script) is not False:
            yield report(idioms.FROZEN_BATCH_NORM, target, f"if the saved model has one, {_FROZEN}")


def _frozen_in_the_run(script: Script) -> bool | None:
    counts = [
        count for call in compile_calls(script) for count in script.observed(call.node, "frozen_batch_norms")
    ]
    return any(counts) if counts else None


def _normalizes(name: str) -> bool:
    return is_application(name) and "VGG" not in name
