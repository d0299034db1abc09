"""The shape that a `Sequential` model took from the arguments of its first layer."""

import ast
import itertools

from ....sources.scopes import start
from ...source.masks import RECURRENT
from ...source.models import LOOPS
from .. import Call, Findings, Fix, Script, behaviours, idioms, report, rule

_OF_SEQUENCES = (*RECURRENT, "layers.Conv1D")
_BATCH_KEYWORDS = ("batch_input_shape", "batch_size")
# What a script may do with a model that has not met a batch.
_BEFORE_A_BATCH = (
    *("get_weights", "set_weights", "load_weights", "save_weights", "save", "weights", "trainable_weights"),
    *("summary", "plot_model", "count_params", "input", "inputs", "output", "outputs", "output_shape"),
)


@rule("keras3")
def steps_and_features(script: Script) -> Findings:
    for call in script.calls(*_OF_SEQUENCES):
        if (features := call.get("input_dim")) and not call.get("input_shape", *_BATCH_KEYWORDS):
            fix = Fix(script).change(call, features, "input_shape", f"({_sizes(script, call)})")
            if steps := call.get("input_length"):
                fix.remove(call, steps)
            message = "Keras 3 takes `input_dim` for the whole shape, without the steps"
            yield fix.finding(idioms.KERAS3_ARGUMENTS, features.value, message)


@rule("keras3", keeps=behaviours.KERAS_2, mentions=_BEFORE_A_BATCH)
def embeddings_of_any_length(script: Script) -> Findings:
    for call in script.calls("layers.Embedding"):
        if call.is_opaque or call.get("input_length", "input_shape", *_BATCH_KEYWORDS):
            continue
        match script.parent(call.node):
            case ast.List([call.node, *_]) | ast.Call(ast.Attribute(attr="add")):
                message = "without a shape, Keras 3 gives this model no weights until its first batch"
                fix = Fix(script).add(call, "input_shape", "(None,)")
                yield fix.finding(idioms.KERAS3_DEFAULTS, call.node, message)


@rule("keras3")
def batch_shapes(script: Script) -> Findings:
    for call in script.calls("layers."):
        given = call.get(*_BATCH_KEYWORDS)
        if not given or call.short_name == "InputLayer":
            continue
        message, fix = f"Keras 3's layers refuse `{given.name}=`", Fix(script)
        if script.had(behaviours.KERAS_2) and _move_to_an_input(script, call, fix):
            yield fix.finding(idioms.KERAS3_ARGUMENTS, given.value, message)
        else:
            advice = "start the model with `Input(batch_shape=...)`"
            yield report(idioms.KERAS3_ARGUMENTS, given.value, f"{message}: {advice}")


def _sizes(script: Script, call: Call) -> str | None:
    """The sizes of one sample, as the items of a tuple."""
    if shape := call.value("input_shape"):
        items = shape.elts if isinstance(shape, ast.Tuple | ast.List) else None
        return f"*{script.operand(shape)}" if items is None else ", ".join(map(script.source, items))
    steps = script.source(length) if (length := call.value("input_length")) else "None"
    if call.short_name == "Embedding":
        return steps
    if features := call.value("input_dim"):
        return f"{steps}, " * (call.name in _OF_SEQUENCES) + script.source(features)
    return None


def _move_to_an_input(script: Script, call: Call, fix: Fix) -> bool:
    """Only a `Sequential`'s first layer heeded these arguments, so any other just loses them."""
    is_embedding = call.short_name == "Embedding"  # whose `input_dim` and `dtype` are those of its table
    keywords = (*_BATCH_KEYWORDS, "input_shape", "input_length", *(() if is_embedding else ("input_dim",)))
    for argument in call.arguments:
        if argument.name in keywords:
            if argument.is_positional:
                return False
            fix.remove(call, argument)
    if whole := call.value("batch_input_shape"):
        shape = script.source(whole)
    elif (size := call.value("batch_size")) and (sizes := _sizes(script, call)):
        shape = f"({script.source(size)}, {sizes})"
    else:
        return not call.is_opaque
    dtype = f", dtype={script.source(value)}" if not is_embedding and (value := call.value("dtype")) else ""

    def made() -> str:
        return f"{fix.spell_keras('Input', call.node)}(batch_shape={shape}{dtype})"

    parent = script.parent(call.node)
    holder = script.parent(parent)
    match parent, holder:
        case ast.Call(func=applied), _ if applied is call.node or script.name_of(parent).startswith(
            "layers."
        ):
            return True
        case ast.List(elts=[first, *_]), _ if script.name_of(_call_around(script, parent)) == "Sequential":
            if first is call.node:
                fix.wrap(call.node, f"{made()},{_gap(script, parent)}", "")
            return True
        case ast.Call(func=ast.Attribute(value=model, attr="add")), ast.Expr() as statement:
            is_first, name = _is_first(script, model, statement), script.source(model)
            if is_first is not False:
                guard = "" if is_first else f"if not {name}.layers:\n    "
                fix.insert_before(statement, f"{guard}{name}.add({made()})")
            return True
    return False


def _call_around(script: Script, argument: ast.AST) -> ast.AST:
    parent = script.parent(argument)
    return script.parent(parent) if isinstance(parent, ast.keyword) else parent


def _gap(script: Script, items: ast.List) -> str:
    """What goes between two items: a list that has a line for each keeps that layout."""
    (line, column), _ = script.span(items.elts[0])
    text = script.lines[line - 1]
    return " " if text[:column].strip() else text[len(text.rstrip("\r\n")) :] + text[:column]


def _is_first(script: Script, model: ast.expr, statement: ast.stmt) -> bool | None:
    """Whether the model is empty when this statement adds to it. None if only a run can tell."""
    identity, around = script.values.identity(model), [statement, *script.scopes.ancestors(statement)]
    other_branches = {
        node
        for inner, outer in itertools.pairwise(around)
        if isinstance(outer, ast.If) and inner in outer.orelse
        for each in outer.body
        for node in ast.walk(each)
    }
    uses = [
        node
        for node in script.nodes(type(model))
        if script.values.identity(node) == identity
        and start(node) < start(statement)
        and script.scopes.scope_of(node) is script.scopes.scope_of(statement)
        and node not in other_branches
    ]
    if not uses or script.parent(last := script.scopes.statement_of(uses[-1])) not in around:
        return None
    if getattr(script.parent(uses[-1]), "attr", "") == "add":
        return False
    made = last.value if isinstance(last, ast.Assign) and uses[-1] in last.targets else None
    if not isinstance(made, ast.Call) or script.name_of(made) != "Sequential":
        return None
    has_layers = made.args or any(each.arg != "name" for each in made.keywords)
    is_looped = any(isinstance(node, LOOPS) for node in around[: around.index(script.parent(last))])
    return None if has_layers or is_looped else True
