"""Variables that a `Lambda`'s function reads from outside. Graph mode read them once, at the layer's call."""

import ast
from collections.abc import Iterator

from ....old_apis import idioms
from ...editing.findings import Finding, Fix, report
from ...registry import rule
from ...source.models import LOOPS, given_functions, is_symbolic, outer_names
from ...source.scopes import Function, start
from ...source.script import Script

_FILLED_BY_KERAS = {"mask", "training"}


def _changes_after(script: Script, name: ast.Name, layer: ast.Call) -> bool:
    scopes = script.scopes
    bindings = [binding for binding in scopes.lookup(name.id, name) if not binding.imported]
    loops = {found for found in scopes.ancestors(layer) if isinstance(found, LOOPS)}
    for binding in bindings:
        for around in scopes.ancestors(binding.node):
            if around in loops:
                return True
            if around is binding.scope:  # each call of a function has variables of its own
                break
    is_later = [
        binding.since > start(layer) for binding in bindings if binding.scope in scopes.ancestors(layer)
    ]
    return any(is_later) and not all(is_later)


def _last_parameter(function: Function) -> ast.AST | None:
    """Where a default can be added."""
    parameters = function.args
    if parameters.vararg or parameters.kwarg or parameters.kwonlyargs or not parameters.args:
        return None
    return parameters.defaults[-1] if parameters.defaults else parameters.args[-1]


@rule("eager")
def late_binding(script: Script) -> Iterator[Finding]:
    for call in script.calls("layers.Lambda") if script.age.graph_mode else ():
        given = call.value("function")
        for function in given_functions(script, given) if given else ():
            names = sorted(
                {
                    name.id
                    for name in outer_names(script, function)
                    if _changes_after(script, name, call.node) and not is_symbolic(script, name)
                }
            )
            if not names:
                continue
            listed = ", ".join(f"`{name}`" for name in names)
            message = f"this read {listed} once, and in eager mode reads whatever is there later"
            last = _last_parameter(function)
            if function is given and last and _FILLED_BY_KERAS.isdisjoint(names):
                fix = Fix(script).wrap(last, "", "".join(f", {name}={name}" for name in names))
                yield fix.finding(idioms.LATE_BINDING, call.node, message)
            else:
                yield report(idioms.LATE_BINDING, call.node, f"{message}: pass values in `arguments=`")
