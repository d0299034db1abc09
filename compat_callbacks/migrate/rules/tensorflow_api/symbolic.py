"""The functional API's tensors, used where only graph mode or Keras 2 allowed them."""

import ast
from collections.abc import Iterator

from ....old_apis.renames import BACKEND_TO_OPS
from ...source.models import (
    called_functions,
    is_model,
    is_symbolic,
    outer_names,
)
from ...source.tensors import graph_uses
from .. import Findings, Fix, Script, behaviours, idioms, report, rule


@rule("eager")
def lambdas(script: Script) -> Findings:
    given = [call.value("function") for call in script.calls("layers.Lambda")]
    for node in _tensors_from_outside(script, given):
        user = script.parent(node)
        is_for_its_shape = script.name_of(user) == "backend.int_shape" or "shape" in getattr(user, "attr", "")
        if not is_for_its_shape:
            message = f"in eager mode a `Lambda` cannot read `{node.id}`: make it one of the layer's inputs"
            yield report(idioms.SYMBOLIC_TENSORS, node, message)


def _tensors_from_outside(script: Script, given: list[ast.expr | None]) -> Iterator[ast.Name]:
    """Where the functions read a tensor of the model that is none of their arguments."""
    for function in dict.fromkeys(found for value in given for found in called_functions(script, value)):
        yield from (node for node in outer_names(script, function) if is_symbolic(script, node))


@rule("keras3")
def operations(script: Script) -> Findings:
    is_rewritten = script.had(behaviours.KERAS_2) and graph_uses(script)
    for call in () if is_rewritten else script.calls("tensorflow.", "backend."):
        is_harmless = call.name.startswith("backend.") and call.short_name in (
            *BACKEND_TO_OPS,
            "int_shape",
            "ndim",
            "is_keras_tensor",
        )
        if is_harmless or _is_inside_a_layer(script, call.node):
            continue
        if any(is_symbolic(script, argument.value) for argument in call.arguments):
            message = (
                f"Keras 3 lets `{call.short_name}` take a model's tensor only in a layer: use `keras.ops`"
            )
            yield report(idioms.SYMBOLIC_TENSORS, call.node, message)


def _is_inside_a_layer(script: Script, node: ast.AST) -> bool:
    return any(
        isinstance(ancestor, ast.Lambda) or getattr(ancestor, "name", "") == "call"
        for ancestor in script.scopes.ancestors(node)
    )


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def shapes(script: Script) -> Findings:
    """The new spellings suit TensorFlow's own tensors too, so it does not matter whose the shape is."""
    message = "the shape of a Keras 3 tensor or weight is a plain tuple"
    for call in script.method_calls("as_list"):
        if "shape" in ast.unparse(script.values.evident(call.receiver)).lower() and not call.arguments:
            fix = Fix(script).call_instead(call.node, "builtins.list", script.source(call.receiver))
            yield fix.finding(idioms.KERAS3_NAMES, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def shape_method(script: Script) -> Findings:
    is_own = any(function.name == "get_shape" for function in script.nodes(ast.FunctionDef))
    for call in () if is_own else script.method_calls("get_shape"):
        if not call.arguments:
            fix = Fix(script).replace(call.node, f"{script.operand(call.receiver)}.shape")
            yield fix.finding(idioms.KERAS3_NAMES, call.node, "a Keras 3 tensor has no `get_shape`")


@rule("eager", keeps=behaviours.GRAPH_MODE)
def sets_of_weights(script: Script) -> Findings:
    """The usual way to count parameters. Today's lists name each weight once."""
    message = "in eager mode a weight cannot be in a set"
    for weights in script.attributes("weights", "trainable_weights", "non_trainable_weights"):
        match node := script.parent(weights):
            case ast.Call(func=ast.Name(id="set"), args=[_]):
                if weights.attr == "weights" and not is_model(script, weights.value):
                    continue
                if isinstance(script.parent(node), ast.For | ast.comprehension):
                    fix = Fix(script).replace(node, script.source(weights))
                    yield fix.finding(idioms.SYMBOLIC_TENSORS, node, message)
                else:
                    yield report(idioms.SYMBOLIC_TENSORS, node, f"{message}: use its `id`")
