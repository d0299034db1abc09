"""What `compile` fixed, and what it started anew."""

import ast
from collections.abc import Iterator

from ....old_apis import idioms
from ...editing.findings import Finding, report
from ...registry import rule
from ...source.calls import Call
from ...source.models import compile_calls, is_repeated, training_calls
from ...source.order import Route, may_follow, may_precede, routes_to
from ...source.script import Script
from ...source.values import is_self
from .optimizers import optimizer_calls


def _owner(script: Script, node: ast.expr) -> ast.expr:
    """The model from which a layer was taken. Anything else stands for itself."""
    for source in (script.values.evident(node), *script.values.loops_over(node)):
        match source.value if isinstance(source, ast.Subscript) else source:
            case (
                ast.Attribute(attr="layers", value=model)
                | ast.Call(func=ast.Attribute(attr="get_layer", value=model))
            ):
                return model
    return node


def _may_be_one(script: Script, first: ast.expr, second: ast.expr) -> bool:
    if script.values.identity(first) == script.values.identity(second):
        return True
    # Two names in one function are two models, even if one function of the script's made both.
    is_elsewhere = script.scopes.scope_of(first) is not script.scopes.scope_of(second)
    return is_elsewhere and not set(script.values.origins(first)).isdisjoint(script.values.origins(second))


def _is_stale(script: Script, model: ast.expr, route: Route) -> bool:
    """Whether a model that was compiled before this place may train after it without a new `compile`."""
    compiles, trainings = (
        [call.node for call in calls if _may_be_one(script, call.receiver, model)]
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


@rule("keras3")
def trainable_after_compile(script: Script) -> Iterator[Finding]:
    for node in script.nodes(ast.Attribute) if script.age.before_keras3 else ():
        if node.attr != "trainable" or not isinstance(node.ctx, ast.Store) or is_self(node.value):
            continue
        model = _owner(script, node.value)
        if any(_is_stale(script, model, route) for route in routes_to(script, node)):
            message = "Keras 2 trained the weights that were trainable at `compile`, and Keras 3 looks later"
            yield report(idioms.TRAINABLE_AFTER_COMPILE, node, message)


def _users(script: Script) -> Iterator[tuple[Call, list[tuple[Call, ast.expr]]]]:
    """Each optimizer that is kept in a variable, with the `compile` calls that get it, and that variable."""
    given = [(call, call.value("optimizer")) for call in compile_calls(script)]
    for made in optimizer_calls(script):
        yield (
            made,
            [
                (call, value)
                for call, value in given
                if isinstance(value, ast.Name | ast.Attribute) and script.values.origins(value) == [made.node]
            ],
        )


def _has_moments(script: Script, made: Call) -> bool:
    momentum = made.value("momentum")
    return made.short_name != "SGD" or (momentum is not None and script.values.constant(momentum) != 0)


def _compiled_again(script: Script, users: list[tuple[Call, ast.expr]]) -> Iterator[ast.expr]:
    """Where a model that has trained gets the optimizer that it had."""
    for index, (call, value) in enumerate(users):
        lines = [
            earlier.node.lineno
            for earlier, _ in users[:index]
            if script.values.identity(earlier.receiver) == script.values.identity(call.receiver)
        ]
        if lines and any(
            lines[-1] < training.node.lineno < call.node.lineno
            and _may_be_one(script, training.receiver, call.receiver)
            for training in training_calls(script)
        ):
            yield value


@rule("compat")
def moments(script: Script) -> Iterator[Finding]:
    for made, users in _users(script) if script.age.is_tf1 else ():
        for value in (
            _compiled_again(script, users) if made.is_standalone and _has_moments(script, made) else ()
        ):
            message = "each `compile` started the optimizer's moments at 0, and now they last: make a new one"
            yield report(idioms.SHARED_OPTIMIZER, value, message)


def _outlives_its_model(script: Script, made: Call, call: Call) -> bool:
    """Whether one optimizer meets a model that is made again and again, as for each fold."""
    if is_repeated(script, made.node) or len(list(routes_to(script, made.node))) > 1:
        return False
    return any(
        isinstance(origin, ast.Call)
        and (is_repeated(script, origin) or len(script.values.calls_of(script.scopes.scope_of(origin))) > 1)
        and (
            is_repeated(script, call.node)
            or script.scopes.scope_of(origin) is script.scopes.scope_of(call.node)
        )
        for origin in script.values.origins(call.receiver)
    )


@rule("keras3")
def shared_optimizer(script: Script) -> Iterator[Finding]:
    for made, users in _users(script):
        for call, value in users:
            is_another = script.values.identity(call.receiver) != script.values.identity(users[0][0].receiver)
            if is_another or _outlives_its_model(script, made, call):
                message = (
                    f"`{script.source(value)}` already serves another model: give this one its own optimizer"
                )
                yield report(idioms.SHARED_OPTIMIZER, value, message)
        for value in _compiled_again(script, users) if script.mentions(".trainable=") else ():
            message = (
                "Keras 3's optimizers refuse weights that were frozen at their first step: make a new one"
            )
            yield report(idioms.SHARED_OPTIMIZER, value, message)
