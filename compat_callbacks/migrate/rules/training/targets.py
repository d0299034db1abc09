"""The shape, type and nesting in which targets reach a model."""

import ast
from collections.abc import Iterator

from ....old_apis import idioms
from ...editing.findings import Finding, Fix, report
from ...registry import Phase, rule
from ...source.batches import batches_of
from ...source.calls import Call
from ...source.models import compile_calls, given_functions, model_calls, output_counts
from ...source.scopes import Function
from ...source.script import Script
from .losses import own_functions


def _reads_its_targets(function: Function) -> bool:
    names = [parameter.arg for parameter in function.args.args if parameter.arg != "self"][:1]
    return not names or any(getattr(node, "id", None) in names for node in ast.walk(function))


def _with_old_targets(script: Script, call: Call, keyword: str, message: str) -> Iterator[Finding]:
    for node in own_functions(script, call, keyword):
        functions = list(given_functions(script, node))
        if not functions or any(map(_reads_its_targets, functions)):
            fix = Fix(script)
            fix.wrap(node, fix.spell_kept("column_targets") + "(", ")")
            yield fix.finding(idioms.FLAT_TARGETS, node, message)


@rule("eager")
def whole_numbers(script: Script) -> Iterator[Finding]:
    message = "a loss got its targets as floats, and in eager mode gets whole numbers as they are"
    for call in compile_calls(script) if script.age.graph_mode else ():
        if script.observed(call.node, "has_float_targets") != [True]:
            yield from _with_old_targets(script, call, "loss", message)


@rule("keras3")
def flat_targets(script: Script) -> Iterator[Finding]:
    message = "Keras 2 made a column of floats of flat targets, and Keras 3 does not"
    for call in compile_calls(script) if script.age.before_keras3 else ():
        seen = [script.observed(call.node, fact) for fact in ("has_flat_targets", "has_float_targets")]
        for keyword in ("loss", "metrics", "weighted_metrics") if seen != [[False], [True]] else ():
            yield from _with_old_targets(script, call, keyword, message)


def _given_targets(script: Script) -> Iterator[tuple[Call, ast.expr, str]]:
    """Each expression for the targets of arrays, with the parameter that it goes to."""
    for method in ("fit", "evaluate", "train_on_batch", "test_on_batch"):
        for call in model_calls(script, method, "x y"):
            if targets := call.value("y"):
                yield call, targets, "y"
            pair = (data := call.value("validation_data")) and script.values.evident(data)
            if isinstance(pair, ast.Tuple | ast.List) and len(pair.elts) > 1:
                yield call, pair.elts[1], "validation_data"


def _lists_samples(script: Script, targets: ast.expr) -> bool:
    """Whether it is a list with an item for each sample, and not one for each output."""
    made = script.values.evident(targets)
    if isinstance(made, ast.BinOp):  # as in `[1] * good + [0] * bad`
        return _lists_samples(script, made.left)
    if isinstance(made, ast.List) and made.elts:
        return all(isinstance(script.values.constant(item), int | float) for item in made.elts)
    has_one_output = all(output_counts(script, call) <= {1} for call in compile_calls(script))
    is_built_here = any(compile_calls(script)) and any(script.calls("Model", "Sequential"))
    return isinstance(made, ast.List | ast.ListComp) and has_one_output and is_built_here


@rule("eager", Phase.ARGUMENTS)
def lists_of_samples(script: Script) -> Iterator[Finding]:
    for call, targets, parameter in _given_targets(script) if script.age.before_eager else ():
        is_seen = script.observed(call.node, f"{parameter}_lists_numbers") == [True]
        if script.name_of(targets) != "numpy.array" and (is_seen or _lists_samples(script, targets)):
            fix = Fix(script)
            fix.wrap(targets, fix.spell("numpy.array", targets) + "(", ")")
            yield fix.finding(
                idioms.FLAT_TARGETS, targets, "a plain list of targets is now refused beside arrays"
            )


@rule("keras3")
def named_single_targets(script: Script) -> Iterator[Finding]:
    if not script.age.before_keras3:
        return
    in_batches = [batch.elts[1] for batch in batches_of(script) if len(getattr(batch, "elts", ())) > 1]
    message = "Keras 3 takes no dictionary for the targets of a single output"
    for targets in dict.fromkeys([*in_batches, *(node for _, node, _ in _given_targets(script))]):
        match script.values.evident(targets):
            case ast.Dict(keys=[ast.expr() as key], values=[value]) as made:
                fix = Fix(script)
                if made is targets:
                    fix.replace(targets, script.source(value))
                elif not _gains_entries(script, targets):
                    fix.follow(targets, f"[{script.source(key)}]")
                if fix.edits:
                    yield fix.finding(idioms.KERAS3_ARGUMENTS, targets, message)


def _gains_entries(script: Script, table: ast.expr) -> bool:
    members = [node for node in script.nodes(ast.Subscript) if isinstance(node.ctx, ast.Store)]
    changed = [node.value for node in members] + [call.receiver for call in script.method_calls("update")]
    return script.values.identity(table) in map(script.values.identity, changed)


@rule("keras3", Phase.MODE)
def loss_for_each_output(script: Script) -> Iterator[Finding]:
    for call in compile_calls(script) if script.age.before_keras3 else ():
        if not (loss := call.value("loss")):
            continue
        losses, counts = script.values.evident(loss), output_counts(script, call)
        weights = (value := call.value("loss_weights")) and script.values.evident(value)
        if isinstance(losses, ast.Dict):
            if None not in losses.keys and min(counts, default=0) > len(losses.keys):
                yield report(idioms.KERAS3_ARGUMENTS, loss, "Keras 3 needs a loss, or None, for every output")
        elif isinstance(weights, ast.List | ast.Dict) and _is_one_loss(script, losses):
            message, fix = "with `loss_weights`, Keras 3 needs a loss for each output", Fix(script)
            if isinstance(weights, ast.Dict):
                names = ", ".join(script.source(key) for key in weights.keys if key)
                fix.wrap(loss, f"dict.fromkeys([{names}], ", ")")
            elif len(weights.elts) > 1:
                fix.wrap(loss, "[", f"] * {len(weights.elts)}")
            if fix.edits:
                yield fix.finding(idioms.KERAS3_ARGUMENTS, loss, message)


def _is_one_loss(script: Script, node: ast.expr) -> bool:
    return isinstance(script.values.constant(node), str) or bool(
        script.name_of(node).startswith(("losses.", "compat_callbacks.")) or script.values.definition(node)
    )
