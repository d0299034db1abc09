"""How far a `trainable` flag reaches."""

import ast
from collections.abc import Iterator

from ...source.models import may_be_a_layer, may_be_freezing, trainable_flags
from .. import Findings, Script, behaviours, idioms, report, rule

_THAWED = (
    "this left a model's frozen layers frozen, and now makes each of them trainable: "
    "freeze those layers again after this line"
)


def _owner(script: Script, node: ast.expr) -> ast.expr:
    """The model from which a layer was taken. Anything else stands for itself."""
    around = [loop.iter for loop in script.scopes.ancestors(node) if isinstance(loop, ast.For)]
    loops = sorted(script.values.loops_over(node), key=lambda source: source not in around)
    for source in (script.values.evident(node), *loops):
        match source.value if isinstance(source, ast.Subscript) else source:
            case (
                ast.Attribute(attr="layers", value=model)
                | ast.Call(func=ast.Attribute(attr="get_layer", value=model))
            ):
                return model
    return node


def _flags_of_models(
    script: Script, value: bool
) -> Iterator[tuple[ast.Attribute, list[object], list[object]]]:
    """Each place that gives a whole model this flag, with what its layers get before it, and after it.

    The second list ends where the model's own flag is next set.
    """
    flags = list(trainable_flags(script))
    for index, (target, own) in enumerate(flags):
        if own is not value or _owner(script, target.value) is not target.value:
            continue
        model = script.values.identity(target.value)
        before: list[object] = []
        after: list[object] = []
        for place, (other, flag) in enumerate(flags):
            if script.values.identity(other.value) == model:
                if place > index:
                    break
            elif script.values.identity(_owner(script, other.value)) == model:
                (before if place < index else after).append(flag)
        yield target, before, after


@rule("compat", keeps=behaviours.SHALLOW_TRAINABLE)
def thawed_model(script: Script) -> Findings:
    for target, before, after in _flags_of_models(script, True):
        parts = script.values.ingredients(target.value)
        is_built_frozen = any(
            call.node in parts and script.setting(call, "trainable") is False
            for call in script.calls("layers.")
        )
        if (
            (before[-1:] == [False] or is_built_frozen)
            and not after
            and not may_be_a_layer(script, target.value)
        ):
            yield report(idioms.EDITED_LAYERS, target, _THAWED)


@rule("compat", keeps=behaviours.SHALLOW_TRAINABLE)
def thawed_parts(script: Script) -> Findings:
    """A model that is a layer of another gets that one's flags."""
    frozen: set[object] = set()
    for target, flag in trainable_flags(script):
        if (model := _owner(script, target.value)) is target.value:
            continue
        identity = script.values.identity(model)
        inner = {
            script.values.identity(node)
            for node in script.values.ingredients(model)
            if isinstance(node, ast.Name) and not isinstance(script.parent(node), ast.Attribute)
        }
        if flag is True and frozen & inner - {identity}:
            yield report(idioms.EDITED_LAYERS, target, _THAWED)
        frozen = frozen | {identity} if flag is False else frozen - {identity}


@rule("keras3", keeps=behaviours.KERAS_2)
def thawed_layers(script: Script) -> Findings:
    for target, _, after in _flags_of_models(script, False):
        if True in after:
            message = (
                "no layer of a frozen model trained, and in Keras 3 those that are made trainable later do: "
                "leave them frozen to train as before"
            )
            yield report(idioms.EDITED_LAYERS, target, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def frozen_penalties(script: Script) -> Findings:
    message = (
        "Keras 3 leaves a frozen layer's penalty out of the logged loss, and trains the same: "
        "if that does no harm, --allow this"
    )
    for call in script.calls("layers."):
        is_frozen = script.setting(call, "trainable") is False
        if call.get("kernel_regularizer", "bias_regularizer") and (is_frozen or any(may_be_freezing(script))):
            yield report(idioms.LOSS_SCALING, call.node, message)
            return
