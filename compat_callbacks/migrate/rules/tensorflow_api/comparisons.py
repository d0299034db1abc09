"""`==` and `!=`, which asked whether two tensors were one object, and now compare their values."""

import ast

from ....old_apis.renames import BACKEND_TO_OPS
from ....old_apis.tensorflow_names import v1_name
from ....sources.scopes import Function
from ...source.models import called_functions, compiled_with, methods_of, subclasses_of
from .. import Findings, Fix, Script, behaviours, idioms, report, rule

_OPS = {*BACKEND_TO_OPS, "shape", "flatten", "batch_flatten", "dot", "matmul", "sqrt", "gather", "where"}
_OPS -= {"eval", "get_value"}


def _is_op(script: Script, node: ast.AST) -> bool:
    name = script.name_of(node) if isinstance(node, ast.Call) else ""
    last = name.rpartition(".")[2]
    return bool(name.startswith("backend.") or v1_name(name)) and (last in _OPS or last.startswith("reduce_"))


def _parameters(function: Function) -> list[ast.arg]:
    return [parameter for parameter in function.args.args if parameter.arg != "self"]


def _given_tensors(script: Script) -> set[ast.arg]:
    """The parameters for which Keras passes tensors."""
    objectives = [
        function
        for _, value in compiled_with(script, "loss", "metrics", "weighted_metrics")
        for function in called_functions(script, value)
    ]
    # Another file may compile these.
    objectives += [
        function
        for function in script.nodes(ast.FunctionDef)
        if [each.arg for each in _parameters(function)[:2]] == ["y_true", "y_pred"]
        and any(_is_op(script, node) for node in ast.walk(function))
    ]
    layers: list[Function] = [method for _, method in methods_of(subclasses_of(script, "layers."), "call")]
    for call in script.calls("layers.Lambda"):
        layers += called_functions(script, call.value("function"))
    return {
        parameter
        for functions, count in ((objectives, 2), (layers, 1))
        for function in functions
        for parameter in _parameters(function)[:count]
    }


def _kinds(script: Script, node: ast.AST, given: set[ast.arg], seen: set[ast.AST]) -> set[bool]:
    """For each value that this may have, whether it is evidently a tensor."""
    if node in seen:
        return set()
    seen = seen | {node}
    match node:
        case ast.BinOp(left, _, right):
            return max((_kinds(script, side, given, seen) for side in (left, right)), key=_certainty)
        case ast.Subscript(value) | ast.UnaryOp(ast.USub(), value):
            return _kinds(script, value, given, seen)
        case ast.Name(name):
            bindings = {binding.node for binding in script.scopes.lookup(name, node)}
            origins = (each for each in script.values.origins(node) if each is not node)
            kinds = {kind for each in origins for kind in _kinds(script, each, given, seen)}
            return kinds | {True} if bindings & given else kinds or {False}
    return {_is_op(script, node)}


def _certainty(kinds: set[bool]) -> tuple[bool, bool]:
    return True in kinds, False not in kinds


@rule("eager", keeps=behaviours.GRAPH_MODE, imports_keras=True)
def by_identity(script: Script) -> Findings:
    given = _given_tensors(script)
    for node in script.nodes(ast.Compare):
        sides = [node.left, *node.comparators]
        if len(sides) > 2 or not isinstance(node.ops[0], ast.Eq | ast.NotEq):
            continue
        kinds = [_kinds(script, side, given, set()) for side in sides]
        is_idle = any(isinstance(script.values.constant(side), str | None) for side in sides)
        if is_idle or not any(True in each for each in kinds):
            continue
        outcome = isinstance(node.ops[0], ast.NotEq)
        message = f"tensors were compared by identity, so `{ast.unparse(node)}` was always {outcome}"
        if {True} not in kinds:
            advice = "and now their values are: if this is a tensor, write which you mean"
            yield report(idioms.TENSOR_EQUALITY, node, f"{message}, {advice}")
            continue
        code = str(outcome)
        if all(isinstance(side, ast.Name) for side in sides) and kinds[0] == kinds[1]:
            code = f" is {'not ' * outcome}".join(map(script.source, sides))
        fix = Fix(script).replace(node, code)
        fix.because(
            node, f"TensorFlow 1 compared tensors by identity, not by value, in `{ast.unparse(node)}`"
        )
        yield fix.finding(idioms.TENSOR_EQUALITY, node, message)
