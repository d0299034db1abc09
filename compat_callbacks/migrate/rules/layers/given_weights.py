"""`weights=`, which every layer took, and which in Keras 3 only `Embedding` takes."""

import ast
import collections

from ....old_apis.recorded import KERAS_3, Signature
from ...source.values import within
from .. import Call, Findings, Fix, Script, dropped, idioms, report, rule

_MESSAGE = "Keras 3 has no `weights=`"
_RUN_ONCE = (ast.Call, ast.keyword, ast.List, ast.Tuple)


@rule("keras3")
def set_afterwards(script: Script) -> Findings:
    named: collections.Counter[ast.stmt] = collections.Counter()
    for call in script.calls("layers."):
        argument = call.get("weights")
        if not argument or "weights" in (KERAS_3.signature(call.name) or Signature()):
            continue
        if script.values.constant(argument.value) is None:
            yield dropped(script, call, argument, idioms.KERAS3_ARGUMENTS, _MESSAGE)
            continue
        fix, statement = Fix(script), _building_statement(script, call)
        if not statement or _assigns_to_any(statement, argument.value):
            advice = "call `set_weights` once the layer is built"
            yield report(idioms.KERAS3_ARGUMENTS, argument.value, f"{_MESSAGE}: {advice}")
            continue
        if model := _added_to(script, call):
            layer = f"{script.operand(model)}.layers[-1]"
            fix.remove(call, argument)
        else:
            named[statement] += 1
            layer = fix.free_name("layer" if named[statement] == 1 else f"layer_{named[statement]}")
            fix.insert_before(statement, f"{layer} = {_without_weights(script, call)}").replace(
                call.node, layer
            )
        fix.insert_after(statement, f"{layer}.set_weights({_on_one_line(script, argument.value)})")
        yield fix.finding(idioms.KERAS3_ARGUMENTS, argument.value, _MESSAGE)


def _added_to(script: Script, layer: Call) -> ast.expr | None:
    match script.parent(layer.node):
        case ast.Call(func=ast.Attribute(value=ast.Name() | ast.Attribute() as model, attr="add")):
            return model
    return None


def _building_statement(script: Script, layer: Call) -> ast.stmt | None:
    """The statement that makes the layer once and builds it, by a call or as a part of a `Sequential`."""
    user = script.parent(layer.node)
    is_applied = isinstance(user, ast.Call) and user.func is layer.node
    is_listed = isinstance(user, ast.List) and script.name_of(script.parent(user)) == "Sequential"
    if is_applied or is_listed or _added_to(script, layer):
        around = next(node for node in script.scopes.ancestors(layer.node) if not isinstance(node, _RUN_ONCE))
        if isinstance(around, ast.Assign | ast.Expr):
            return around
    return None


def _assigns_to_any(statement: ast.stmt, value: ast.expr) -> bool:
    targets = {ast.unparse(target) for target in getattr(statement, "targets", ())}
    return any(ast.unparse(part) in targets for part in within(value, ast.expr))


def _on_one_line(script: Script, node: ast.expr | ast.keyword) -> str:
    return script.source(node) if node.lineno == node.end_lineno else ast.unparse(node)


def _without_weights(script: Script, layer: Call) -> str:
    others: list[ast.expr | ast.keyword] = [*layer.node.args]
    others += (keyword for keyword in layer.node.keywords if keyword.arg != "weights")
    return f"{script.source(layer.node.func)}({', '.join(_on_one_line(script, each) for each in others)})"
