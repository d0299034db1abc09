"""An optimizer that is given to more than one `compile`."""

import ast
from collections.abc import Iterator

from ...source.models import compiled_with, is_repeated, may_be_one_model, training_calls
from ...source.order import routes_to
from .. import Call, Findings, Script, behaviours, idioms, report, rule
from .optimizers import optimizer_calls


def _users(script: Script) -> Iterator[tuple[Call, list[tuple[Call, ast.expr]]]]:
    """Each optimizer that is kept in a variable, with the `compile` calls that get it, and that variable."""
    given = [
        each for each in compiled_with(script, "optimizer") if isinstance(each[1], ast.Name | ast.Attribute)
    ]
    for made in optimizer_calls(script):
        yield made, [(call, value) for call, value in given if script.values.origins(value) == [made.node]]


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
            and may_be_one_model(script, training.receiver, call.receiver)
            for training in training_calls(script)
        ):
            yield value


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def moments(script: Script) -> Findings:
    for made, users in _users(script):
        has_moments = made.short_name != "SGD" or script.given(made, "momentum", unless=0)
        for value in _compiled_again(script, users) if made.is_standalone and has_moments else ():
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
def shared_optimizer(script: Script) -> Findings:
    for made, users in _users(script):
        for call, value in users:
            is_another = script.values.identity(call.receiver) != script.values.identity(users[0][0].receiver)
            if is_another or _outlives_its_model(script, made, call):
                message = (
                    f"`{script.source(value)}` already serves another model: give this one its own optimizer"
                )
                yield report(idioms.SHARED_OPTIMIZER, value, message)
        for value in _compiled_again(script, users) if script.program.assigns_trainable else ():
            message = (
                "Keras 3's optimizers refuse weights that were frozen at their first step: make a new one"
            )
            yield report(idioms.SHARED_OPTIMIZER, value, message)
