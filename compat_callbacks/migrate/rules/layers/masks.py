"""What layers and losses do at masked steps."""

import ast

from ...source.masks import RECURRENT, masked_calls, masks_its_output
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_MERGES = ("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate")


def _gives_sequences(script: Script, call: Call) -> bool:
    inner = call.value("layer")
    keywords = script.values.ingredients(inner) if inner else call.node.keywords
    return any(
        isinstance(node, ast.keyword)
        and node.arg == "return_sequences"
        and script.values.constant(node.value) is not False
        for node in keywords
    )


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def bidirectional(script: Script) -> Findings:
    for call in masked_calls(script, "layers.Bidirectional"):
        if call.is_standalone and _gives_sequences(script, call):
            message = "at a masked step it repeated its last output, and now gives zeros"
            yield kept(script, call, idioms.MASKED_STEPS, message)


@rule("compat", keeps=behaviours.SOFTMAX_WITHOUT_MASK)
def softmax(script: Script) -> Findings:
    for call in masked_calls(script, "layers.Softmax"):
        fix, axis = Fix(script), call.get("axis")
        message = "`Softmax` ignored its input's mask, and now applies it"
        if call.is_opaque or (axis and script.values.constant(axis.value) != -1):
            yield report(idioms.MASKED_STEPS, call.node, f"{message}: use `Activation` with a function")
            continue
        fix.redirect(call, "keras.layers.Activation").add(call, None, script.literal("softmax"))
        yield (fix.remove(call, axis) if axis else fix).finding(idioms.MASKED_STEPS, call.node, message)


@rule("compat", keeps=behaviours.RELU_WITHOUT_MASK)
def relu(script: Script) -> Findings:
    for call in masked_calls(script, "layers.ReLU"):
        if not call.is_standalone and masks_its_output(script):
            yield report(
                idioms.MASKED_STEPS,
                call.node,
                "`ReLU` dropped its input's mask, and now hands it on: "
                "follow it with a `Lambda` that returns its input, which drops the mask",
            )


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def dropped_masks(script: Script) -> Findings:
    """Keras 3.16's layers of sequences use a mask, and do not hand it on."""
    wrappers = [*script.calls("layers.Bidirectional")]
    for call in masked_calls(
        script, *RECURRENT, "layers.ConvLSTM2D", "layers.Bidirectional", "layers.TimeDistributed"
    ):
        is_wrapped = any(wrapper.value("layer") is call.node for wrapper in wrappers)
        if not is_wrapped and (call.short_name == "TimeDistributed" or _gives_sequences(script, call)):
            fix = Fix(script).keep(call.node.func, call.short_name)
            if call.short_name == "Bidirectional":
                fix.add(call, "zero_output_for_mask", "True")
            yield fix.finding(idioms.MASKED_STEPS, call.node, "in Keras 3 the mask ends at this layer")
    for call in script.stock_calls("layers.TimeDistributed"):
        inner = script.values.ingredients(call.value("layer") or call.node)
        if any(script.name_of(node) == "layers.BatchNormalization" for node in inner):
            yield kept(script, call, idioms.MASKED_STEPS, "Keras 3 normalizes each step by itself")
        elif any(script.name_of(node) in RECURRENT for node in inner):
            yield kept(script, call, idioms.MASKED_STEPS, "Keras 3 runs a loop for each step, which is slow")


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def merges(script: Script) -> Findings:
    names = [f"layers.{spelling}" for name in _MERGES for spelling in (name, name.lower())]
    for call in masked_calls(script, *names):
        message, fix = "Keras 3 merges masks, and masked values, differently", Fix(script)
        mode, inputs = script.literal(call.short_name.lower()), call.get("inputs")
        if call.short_name in _MERGES:
            fix.keep(call.node.func, "Merge").name_arguments(call, kept=0).add(call, None, mode)
        elif inputs and not call.is_opaque:
            others = [argument for argument in call.arguments if argument.index != inputs.index]
            given = "".join(f", {argument.name}={script.source(argument.value)}" for argument in others)
            fix.replace(call.node.func, f"{fix.spell_kept('Merge')}({mode}{given})")
            for argument in others:
                fix.remove(call, argument)
        yield (fix.finding if fix.edits else report)(idioms.MASKED_STEPS, call.node, message)
