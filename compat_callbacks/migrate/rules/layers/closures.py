"""Variables that a layer, a loss or a metric reads from outside. Graph mode read them only once."""

import ast
from collections.abc import Iterator

from ....sources.scopes import Function, start
from ...source.models import LOOPS, called_functions, called_name, compiled_with, is_symbolic, outer_names
from ...source.values import within
from .. import Findings, Fix, Script, behaviours, idioms, report, rule
from .own_layers import call_methods

_FILLED_BY_KERAS = {"mask", "training"}
_RUNNING = ("fit", "train_on_batch", "evaluate", "predict")


def _runs_a_model(loop: ast.AST) -> bool:
    """Then each turn's model is used while the variables are still those of its turn."""
    return any(called_name(call).startswith(_RUNNING) for call in within(loop, ast.Call))


def _changes_after(script: Script, name: ast.Name, user: ast.Call) -> bool:
    scopes = script.scopes
    bindings = [binding for binding in scopes.lookup(name.id, name) if not binding.imported]
    around_user = list(scopes.ancestors(user))
    for binding in bindings:
        for around in scopes.ancestors(binding.node):
            if isinstance(around, LOOPS) and around in around_user:
                return not _runs_a_model(around)
            if around is binding.scope:  # each call of a function has variables of its own
                break
    is_later = [binding.since > start(user) for binding in bindings if binding.scope in around_user]
    return any(is_later) and not all(is_later)


def _functions(script: Script) -> Iterator[tuple[ast.Call, Function]]:
    """Each function that graph mode ran at once, with the call that ran it."""
    given = [(call, call.value("function")) for call in script.calls("layers.Lambda")]
    given += compiled_with(script, "loss", "metrics")
    for call, value in given:
        yield from ((call.node, function) for function in called_functions(script, value))
    for owner, method in call_methods(script):
        yield from ((made, method) for made in script.values.calls_of(owner))


def _last_parameter(function: Function) -> ast.AST | None:
    """Where a default can be added."""
    parameters = function.args
    if parameters.vararg or parameters.kwarg or parameters.kwonlyargs or not parameters.args:
        return None
    return parameters.defaults[-1] if parameters.defaults else parameters.args[-1]


@rule("eager", keeps=behaviours.GRAPH_MODE)
def late_binding(script: Script) -> Findings:
    for user, function in _functions(script):
        changing = (name for name in outer_names(script, function) if _changes_after(script, name, user))
        if not (names := sorted({name.id for name in changing if not is_symbolic(script, name)})):
            continue
        listed = ", ".join(f"`{name}`" for name in names)
        message = f"this read {listed} once, and in eager mode reads whatever is there later"
        last = _last_parameter(function)
        if last and user in script.scopes.ancestors(function) and _FILLED_BY_KERAS.isdisjoint(names):
            fix = Fix(script).wrap(last, "", "".join(f", {name}={name}" for name in names))
            yield fix.finding(idioms.LATE_BINDING, user, message)
        else:
            yield report(idioms.LATE_BINDING, user, f"{message}: pass it in as an argument")
