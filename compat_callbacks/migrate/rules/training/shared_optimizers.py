"""An optimizer that is given to more than one `compile`."""

import ast
from collections.abc import Iterator

from ....old_apis.recorded import Signature
from ...source.models import compiled_with, is_repeated, may_be_one_model, training_calls
from ...source.order import routes_to
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, idioms, rule
from ..graphs.updates import optimizer_classes
from .optimizers import optimizer_calls


def _users(script: Script) -> Iterator[tuple[Call, list[tuple[Call, ast.expr]]]]:
    """Each optimizer that is kept in a variable, with the `compile` calls that get it, and that variable."""
    given = [
        each for each in compiled_with(script, "optimizer") if isinstance(each[1], ast.Name | ast.Attribute)
    ]
    own = (call for each in optimizer_classes(script) for call in script.values.calls_of(each))
    for made in (*optimizer_calls(script), *(Call(node, Signature()) for node in own)):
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


def _twin(script: Script, value: ast.expr, message: str, more: str = "") -> Finding:
    fix = Fix(script).because(
        value, "A twin has the optimizer's rate and count of steps, and serves one `compile`"
    )
    return fix.enclose(value, "kept.twin_of", more).finding(idioms.SHARED_OPTIMIZER, value, message)


def _has_moments(script: Script, made: Call) -> bool:
    return made.short_name != "SGD" or bool(script.given(made, "momentum", unless=0))


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def moments(script: Script) -> Findings:
    message = "each `compile` gave the optimizer moments of its own, and now a weight keeps those that it has"
    for made, users in _users(script):
        if made.is_standalone and _has_moments(script, made):
            values = dict.fromkeys([*_compiled_again(script, users), *_for_other_models(script, made, users)])
            yield from (_twin(script, value, message) for value in values)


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


def _for_other_models(script: Script, made: Call, users: list[tuple[Call, ast.expr]]) -> list[ast.expr]:
    return [
        value
        for call, value in users
        if script.values.identity(call.receiver) != script.values.identity(users[0][0].receiver)
        or _outlives_its_model(script, made, call)
    ]


@rule("keras3", Phase.KEPT_PARTS)
def shared_optimizer(script: Script) -> Findings:
    message = "a Keras 3 optimizer refuses any weights but those of its first step"
    for made, users in _users(script):
        thawed = _compiled_again(script, users) if script.program.assigns_trainable else ()
        refused = dict.fromkeys([*_for_other_models(script, made, users), *thawed])
        # A class of the script's own makes new moments in each `get_updates`.
        if refused and made.reference and _has_moments(script, made):
            yield from (_twin(script, value, message, ", shares_moments=True") for _, value in users)
        else:
            yield from (_twin(script, value, message) for value in refused)
