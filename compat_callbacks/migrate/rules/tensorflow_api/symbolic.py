"""The functional API's tensors, used where only graph mode or Keras 2 allowed them."""

import ast
from collections.abc import Iterator

from ....old_apis import idioms
from ....old_apis.renames import BACKEND_TO_OPS
from ...editing.findings import Finding, report
from ...registry import rule
from ...source.models import compile_calls, given_functions, is_symbolic
from ...source.script import Script


@rule("eager")
def losses(script: Script) -> Iterator[Finding]:
    """A loss or metric that reads a tensor of the model from outside its own arguments."""
    given = [call.value(keyword) for call in compile_calls(script) for keyword in ("loss", "metrics")]
    for function in dict.fromkeys(
        found for value in given if value for found in given_functions(script, value)
    ):
        inside = set(ast.walk(function))
        for node in inside:
            if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
                continue
            is_outer = all(binding.node not in inside for binding in script.scopes.lookup(node.id, node))
            if is_outer and is_symbolic(script, node):
                message = f"in eager mode a loss cannot read `{node.id}`: call `add_loss` inside a layer"
                yield report(idioms.SYMBOLIC_TENSORS, node, message)


@rule("keras3")
def operations(script: Script) -> Iterator[Finding]:
    for call in script.calls("tensorflow.", "backend."):
        is_harmless = call.name.startswith("backend.") and call.short_name in (
            *BACKEND_TO_OPS,
            "int_shape",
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
