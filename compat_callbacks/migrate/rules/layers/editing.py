"""Changes to a model that has been built."""

import ast

from ....sources.scopes import start
from ...source.models import (
    is_layer_of_a_model,
    is_model,
    is_repeated,
    may_be_a_layer,
    methods_of,
    subclasses_of,
)
from ...source.values import is_self, within
from .. import Call, Findings, Fix, Script, behaviours, idioms, report, rule

_LIST_EDITS = ("pop", "append", "insert", "remove", "extend")
_READ_IN_CALL = ("activation", "rate", "stddev", "return_sequences", "dropout", "padding")
_IS_A_COPY = (
    "a model's `layers` is now a copy, so this changes nothing: "
    "make a new `Model` of the layers that you want"
)


def _model_of_layers(script: Script, node: ast.AST) -> ast.expr | None:
    """`model`, for `model.layers`."""
    if isinstance(node, ast.Attribute) and node.attr == "layers":
        is_own_list = getattr(node.value, "id", "") == "self"
        return None if is_own_list or script.reference(node) else node.value
    return None


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def layer_lists(script: Script) -> Findings:
    """tf.keras handed out copies already, and so did standalone Keras's `Sequential`."""
    edits = [
        call
        for call in script.method_calls(_LIST_EDITS)
        if (model := _model_of_layers(script, call.receiver))
        and any(script.name_of(origin) != "Sequential" for origin in script.values.origins(model))
    ]
    for call in sorted(edits, key=lambda call: start(call.node)):
        fix = _without_pops(script, call, edits)
        yield (fix.finding if fix else report)(idioms.EDITED_LAYERS, call.node, _IS_A_COPY)
    for node in script.nodes(ast.Subscript):
        if not isinstance(node.ctx, ast.Load) and _model_of_layers(script, node.value):
            yield report(idioms.EDITED_LAYERS, node, _IS_A_COPY)


def _without_pops(script: Script, call: Call, edits: list[Call]) -> Fix | None:
    """After `model.layers.pop()`, `model.layers[-1]` was the last layer but one. The output stayed."""
    model = _model_of_layers(script, call.receiver)
    assert model is not None
    identity = script.values.identity(model)

    def is_same(node: ast.AST) -> bool:
        return (found := _model_of_layers(script, node)) is not None and script.values.identity(
            found
        ) == identity

    pops = [other for other in edits if is_same(other.receiver)]
    block = script.parent(script.scopes.statement_of(call.node))
    for pop in pops:
        statement = script.parent(pop.node)
        is_plain = pop.name == "pop" and not pop.arguments and isinstance(statement, ast.Expr)
        if (
            not is_plain
            or script.parent(statement) is not block
            or isinstance(block, ast.For | ast.While | ast.If)
        ):
            return None
    uses = [
        node
        for node in script.nodes(type(model))
        if script.values.identity(node) == identity and start(node) > start(pops[0].node)
    ]
    fix = Fix(script)
    for use in uses:
        member = script.parent(use)
        if any(member is pop.receiver for pop in pops) or getattr(member, "attr", "") in (
            "input",
            "inputs",
            "summary",
            "get_layer",
        ):
            continue
        if not is_same(member):
            return None
        count, item = sum(start(pop.node) < start(use) for pop in pops), script.parent(member)
        match item:
            case ast.Subscript(
                slice=ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(index)) as number)
            ):
                fix.replace(number, str(index + count))
            case ast.Subscript(slice=ast.Constant()):
                pass
            case _:
                fix.wrap(member, "", f"[:-{count}]")
    for pop in pops:
        fix.replace_statement(script.scopes.statement_of(pop.node))
    return None if is_repeated(script, call.node) and not uses else fix


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def attributes(script: Script) -> Findings:
    for node in script.attributes("name", use=ast.Store):
        if is_layer_of_a_model(script, node.value) or is_model(script, node.value):
            yield report(
                idioms.EDITED_LAYERS, node, "`name` cannot be assigned now: pass `name=` to the constructor"
            )
    for node in script.attributes("outputs", "layers", use=ast.Store):
        if is_model(script, node.value):
            yield report(
                idioms.EDITED_LAYERS, node, f"assigning `{node.attr}` no longer works: make a new `Model`"
            )


@rule("eager", keeps=behaviours.GRAPH_MODE)
def settings(script: Script) -> Findings:
    for node in script.attributes(*_READ_IN_CALL, use=ast.Store):
        if is_layer_of_a_model(script, node.value) or may_be_a_layer(script, node.value):
            message = (
                f"a built graph ignored a new `{node.attr}`, and in eager mode it may take effect: "
                "remove this line to train as before"
            )
            yield report(idioms.EDITED_LAYERS, node, message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def own_settings(script: Script) -> Findings:
    for owner, method in methods_of(subclasses_of(script, "layers."), "call"):
        read = {node.attr for node in within(method, ast.Attribute) if is_self(node.value)}
        for node in script.attributes(*read - {"trainable"}, use=ast.Store):
            made = (getattr(origin, "func", origin) for origin in script.values.origins(node.value))
            is_its_own = owner in map(script.values.definition, made) or is_layer_of_a_model(
                script, node.value
            )
            if is_its_own and not _is_applied_later(script, node):
                harm = f"a built graph ignored a new `{node.attr}`, and in eager mode it takes effect"
                yield report(idioms.EDITED_LAYERS, node, f"{harm}: remove this line to train as before")


def _is_applied_later(script: Script, setting: ast.Attribute) -> bool:
    """Whether the layer is called, or given to a model, after the setting and not before it."""
    layer = script.values.identity(setting.value)
    uses = [
        start(node)
        for node in script.nodes(type(setting.value))
        if script.values.identity(node) == layer and isinstance(script.parent(node), ast.Call | ast.List)
    ]
    return bool(uses) and min(uses) > start(setting)
