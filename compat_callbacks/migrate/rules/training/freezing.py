"""When a `trainable` flag counts, and how far it reaches."""

import ast
from collections.abc import Iterator

from ...source.models import (
    compile_calls,
    is_repeated,
    may_be_a_layer,
    may_be_freezing,
    may_be_one_model,
    trainable_flags,
    training_calls,
)
from ...source.order import Route, may_follow, may_precede, routes_to
from ...source.values import is_self
from .. import Findings, Script, behaviours, idioms, report, rule

_THAWED = "this left a model's frozen layers frozen, and now makes each of them trainable"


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


def _is_stale(script: Script, model: ast.expr, route: Route) -> bool:
    """Whether a model that was compiled before this place may train after it without a new `compile`."""
    compiles, trainings = (
        [call.node for call in calls if may_be_one_model(script, call.receiver, model)]
        for calls in (compile_calls(script), training_calls(script))
    )
    if any(may_follow(script, node, route) for node in compiles):
        return False
    is_over = [
        may_precede(script, node, route)
        and not may_follow(script, node, route)
        and not is_repeated(script, node)
        for node in trainings
    ]
    if trainings and all(is_over):
        return False
    if compiles:
        return any(may_precede(script, node, route) for node in compiles)
    # Another file compiles it, and may train it too.
    return bool(trainings) or (script.mentions("train_on_batch") and _is_handed_in(script, model))


def _is_handed_in(script: Script, model: ast.expr) -> bool:
    """Whether it is a parameter of a function that only other files call."""
    bindings = script.scopes.lookup(model.id, model) if isinstance(model, ast.Name) else []
    return script.context.is_in_project and any(
        isinstance(binding.node, ast.arg) and not script.values.calls_of(binding.scope)
        for binding in bindings
    )


@rule("keras3", keeps=behaviours.KERAS_2)
def trainable_after_compile(script: Script) -> Findings:
    for node in (node for node in script.attributes("trainable", use=ast.Store) if not is_self(node.value)):
        model = _owner(script, node.value)
        if any(_is_stale(script, model, route) for route in routes_to(script, node)):
            message = "Keras 2 trained the weights that were trainable at `compile`, and Keras 3 looks later"
            yield report(idioms.TRAINABLE_AFTER_COMPILE, node, message)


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
                "no layer of a frozen model trained, and in Keras 3 those that are made trainable later do"
            )
            yield report(idioms.EDITED_LAYERS, target, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def frozen_penalties(script: Script) -> Findings:
    message = "Keras 3 leaves a frozen layer's penalty out of the logged loss. The training is the same"
    for call in script.calls("layers."):
        is_frozen = script.setting(call, "trainable") is False
        if call.get("kernel_regularizer", "bias_regularizer") and (is_frozen or any(may_be_freezing(script))):
            yield report(idioms.LOSS_SCALING, call.node, message)
            return
