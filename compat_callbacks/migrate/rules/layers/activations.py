"""Activations that Keras 3 lacks, or no longer finds under the name that a script registered."""

import ast
from collections.abc import Iterator

from ...source.models import base_names
from .. import Findings, Fix, Script, behaviours, idioms, report, rule


def _registered(script: Script) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The keys and values that go into `get_custom_objects()`."""
    for call in script.calls():
        if call.short_name != "get_custom_objects":
            continue
        member = script.parent(call.node)
        match member, script.parent(member):
            case ast.Attribute(attr="update"), ast.Call(args=[entries]):
                if isinstance(table := script.values.evident(entries), ast.Dict):
                    yield from (
                        (key, value) for key, value in zip(table.keys, table.values, strict=True) if key
                    )
            case ast.Subscript(slice=key), ast.Assign(value=value):
                yield key, value


def _function_in(script: Script, value: ast.expr) -> ast.Name | None:
    """`swish`, for that name and for `Activation(swish)`, if the file's top level defines it."""
    if isinstance(value, ast.Call) and len(value.args) == 1:
        is_wrapper = "layers.Activation" in (
            script.name_of(value),
            *base_names(script, script.values.definition(value.func)),
        )
        value = value.args[0] if is_wrapper else value
    is_function = isinstance(value, ast.Name) and script.values.definition(value) in script.tree.body
    return value if is_function and isinstance(value, ast.Name) else None


@rule("keras3", keeps=behaviours.KERAS_2)
def by_name(script: Script) -> Findings:
    message = "Keras 3 looks for an activation's name among its own only"
    for key, value in _registered(script):
        name = script.values.constant(key)
        uses = [
            argument.value
            for call in script.calls("layers.")
            for argument in call.arguments
            if argument.name in ("activation", "recurrent_activation")
            and name is not ...
            and script.values.constant(argument.value) == name
        ]
        function = _function_in(script, value)
        for use in uses:
            if function and script.scopes.lookup(function.id, use) == script.scopes.lookup(
                function.id, function
            ):
                yield Fix(script).replace(use, function.id).finding(idioms.KERAS3_DEFAULTS, use, message)
            else:
                yield report(idioms.KERAS3_DEFAULTS, use, f"{message}: pass the function itself")
        if script.context.is_in_project and not uses and script.name_of(value) == "layers.Activation":
            yield report(idioms.KERAS3_DEFAULTS, key, f"{message}: pass the function wherever this name is")


@rule("keras3", keeps=behaviours.KERAS_2)
def thresholded(script: Script) -> Findings:
    for call in script.calls("layers.ThresholdedReLU"):
        message, theta = "Keras 3 has no `ThresholdedReLU`", call.get("theta")
        if call.is_opaque:
            yield report(idioms.KERAS3_NAMES, call.node, f"{message}: use `ReLU(threshold=theta)`")
            continue
        fix = Fix(script).redirect(call, "keras.layers.ReLU")
        fix.change(call, theta, "threshold") if theta else fix.add(call, "threshold", "1.0")
        yield fix.finding(idioms.KERAS3_NAMES, call.node, message)
