"""Batch normalization's averages, and what freezing does to it."""

import ast

from ...source.masks import masked_calls
from ...source.models import compile_calls, is_normalizing_application, may_be_freezing
from .. import Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_LAYER = "layers.BatchNormalization"
_FROZEN = "a frozen `BatchNormalization` used each batch's statistics, and now uses its moving ones"
_USE_OURS = "build it with `kept.BatchNormalization`, or --allow this"
_MASKED = "its statistics took in the masked steps, and now leave them out"
_AVERAGES = "its moving averages were corrected for their start, and now creep from 0 and 1"


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.FROZEN_WITH_BATCH_STATISTICS)
def layers(script: Script) -> Findings:
    may_be_frozen = script.program.freezes or any(may_be_freezing(script))
    may_be_frozen |= script.suspects(idioms.FROZEN_BATCH_NORM)
    for reference in (found for found in script.references if found.name == _LAYER and not found.is_kept):
        if getattr(getattr(script.parent(reference.node), "func", None), "id", "") == "isinstance":
            continue
        call = script.call_of(reference)
        is_frozen = call and script.given(call, "trainable", unless=True)
        had = {"debias": behaviours.DEBIASED_AVERAGES, "sample_variance": behaviours.SAMPLE_VARIANCE}
        switches = {keyword: False for keyword, each in had.items() if not script.had(each, reference)}
        is_debiased = "debias" not in switches
        idiom, message = (
            (idioms.FROZEN_BATCH_NORM, _FROZEN)
            if is_frozen or not is_debiased
            else (idioms.BATCH_NORM_AVERAGES, _AVERAGES)
        )
        if not is_debiased and not is_frozen and not may_be_frozen:
            if not any(masked_calls(script, _LAYER)):
                continue
            idiom, message = idioms.MASKED_STEPS, _MASKED
        if (switches and not call) or (call and call.get("renorm", "virtual_batch_size", "adjustment")):
            yield report(idiom, reference.node, f"{message}: {_USE_OURS}")
            continue
        fix = Fix(script).keep(reference.node, "BatchNormalization")
        yield (fix.default(call, switches) if call else fix).finding(idiom, reference.node, message)


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.GRAPH_MODE, mentions=("BatchNormalization",))
def always_training(script: Script) -> Findings:
    """As the generator of pix2pix is built."""
    forced = (
        applied
        for keyword in script.nodes(ast.keyword)
        if keyword.arg == "training" and script.values.constant(keyword.value) is True
        if isinstance(applied := script.parent(keyword), ast.Call)
    )
    parts = {part for call in forced for part in script.values.ingredients(call.func)}
    message = "with `training=True` this left its averages alone in `predict`, and now moves them there"
    for call in script.calls(_LAYER):
        if call.node in parts and not call.get("moves_in_predict"):
            fix = Fix(script)
            if not call.is_kept:
                fix.keep(call.node.func, call.short_name).default(
                    call, {"debias": False, "sample_variance": False}
                )
            fix.default(call, {"moves_in_predict": False})
            yield fix.finding(idioms.BATCH_NORM_AVERAGES, call.node, message)


@rule("compat", keeps=behaviours.NORMALIZATION_WITHOUT_MASK, unless=behaviours.FROZEN_WITH_BATCH_STATISTICS)
def masked(script: Script) -> Findings:
    for call in masked_calls(script, _LAYER):
        yield report(
            idioms.MASKED_STEPS, call.node, f"{_MASKED}: use `kept.BatchNormalization`, or --allow this"
        )


@rule("compat", keeps=behaviours.FROZEN_WITH_BATCH_STATISTICS)
def pretrained(script: Script) -> Findings:
    """The layers of an application or a file are not the script's to replace."""
    is_in_source = script.mentions("BatchNormalization") or script.program.has_normalizing_application
    if _frozen_in_the_run(script) and not is_in_source:
        calls = (call for call in compile_calls(script) if any(script.seen(call.node).frozen_batch_norms))
        yield from (
            report(idioms.FROZEN_BATCH_NORM, call.node, f"in this model, {_FROZEN}: {_USE_OURS}")
            for call in calls
        )
    for target in may_be_freezing(script):
        made = [node for node in script.values.ingredients(target.value) if isinstance(node, ast.Call)]
        names = {script.name_of(node) for node in made}
        is_made_here = any(name.startswith(("layers.", "applications.")) for name in names)
        is_from_elsewhere = not is_made_here and script.program.has_normalizing_application
        if any(map(is_normalizing_application, names)) or is_from_elsewhere:
            yield report(idioms.FROZEN_BATCH_NORM, target, f"{_FROZEN}: {_USE_OURS}")
        elif "models.load_model" in names and _frozen_in_the_run(script) is not False:
            yield report(
                idioms.FROZEN_BATCH_NORM, target, f"if the saved model has one, {_FROZEN}: {_USE_OURS}"
            )


def _frozen_in_the_run(script: Script) -> bool | None:
    counts = [count for call in compile_calls(script) for count in script.seen(call.node).frozen_batch_norms]
    return any(counts) if counts else None
