"""How much a short batch counts in the loss that is logged."""

import ast
from collections.abc import Iterator

from ....old_apis.recorded import Signature
from ....sources.scopes import start
from ...source.batches import DATA, is_dataset
from ...source.models import called_name, compile_calls, fit_calls, methods_of, model_calls, output_counts
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule


def _evaluations(script: Script) -> Iterator[tuple[Call, ast.expr]]:
    """Each call that evaluates a model on ready batches, with those."""
    for call in fit_calls(script):
        data = call.value("validation_data")
        is_plain = data and isinstance(script.values.evident(data), ast.Tuple | ast.List | ast.Constant)
        if data and not is_plain and not call.get("y"):
            yield call, data
    for call in (
        *script.method_calls("evaluate_generator", "generator"),
        *model_calls(script, "evaluate", "x y"),
    ):
        if (data := call.value(*DATA)) and not call.get("y") and not call.is_opaque:
            yield call, data


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.MEANS_BY_BATCH, until="compat")
def short_batches(script: Script) -> Findings:
    message = (
        "the loss over these batches was a mean of the samples, and in graph mode is now one of the batches"
    )
    for call in (call for call, _ in _evaluations(script) if call.name.endswith("_generator")):
        fix = Fix(script).enclose(call.receiver, "kept.weigh_batches")
        yield fix.finding(idioms.METRIC_MEANS, call.node, message)


def _is_even(script: Script, data: ast.expr) -> bool:
    """Whether the source shows that no batch is short."""
    calls = [node for node in script.values.ingredients(data) if isinstance(node, ast.Call)]
    if batchings := [
        Call(node, Signature.parse("batch_size drop_remainder"))
        for node in calls
        if called_name(node) == "batch"
    ]:
        return all(
            script.setting(call, "drop_remainder") is True or _repeats(script, call.receiver)
            for call in batchings
            if isinstance(call.node.func, ast.Attribute)
        )
    definitions = (script.values.definition(node.func) for node in calls)
    lengths = methods_of((each for each in definitions if isinstance(each, ast.ClassDef)), "__len__")
    return any(
        isinstance(node, ast.FloorDiv) or getattr(node, "attr", "") == "floor"
        for _, length in lengths
        for node in ast.walk(length)
    )


def _latest(script: Script, data: ast.expr) -> ast.expr:
    """What a name holds in a chain of statements such as `data = data.shuffle(8)`."""
    if isinstance(data, ast.Name):
        here = script.scopes.statement_of(data)
        earlier = (script.scopes.statement_of(found.node) for found in script.scopes.lookup(data.id, data))
        last = max((each for each in earlier if each.lineno < here.lineno), key=start, default=None)
        if isinstance(last, ast.Assign) and script.parent(last) is script.parent(here):
            return last.value
    return script.values.evident(data)


def _repeats(script: Script, data: ast.expr) -> bool:
    while isinstance(data := _latest(script, data), ast.Call) and isinstance(data.func, ast.Attribute):
        if data.func.attr == "repeat":
            return True
        data = data.func.value
    return False


@rule("eager", keeps=behaviours.GRAPH_MODE, unless=behaviours.MEANS_BY_BATCH)
def means_of_batches(script: Script) -> Findings:
    if script.mentions("weigh_batches"):
        return
    trainings = [
        (call, data) for call in fit_calls(script) if (data := call.value("x")) and is_dataset(script, data)
    ]
    for call in dict.fromkeys(
        call.node for call, data in (*trainings, *_evaluations(script)) if not _is_even(script, data)
    ):
        message = (
            "if a batch here is short, it counted as a full one in the logged loss, and no longer does: "
            "if that does no harm, --allow this"
        )
        yield report(idioms.METRIC_MEANS, call, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, unless=behaviours.STANDALONE_KERAS)
def means_of_each_output(script: Script) -> Findings:
    """Reported a step early, since later the text no longer shows which Keras it was written for.

    Only a script that reads those values can tell. The total and the training are the same.
    """
    keys = (text for _, text in script.strings() if text.endswith("_loss") and text != "val_loss")
    if not any(keys) and not script.mentions("history", "evaluate", "CSVLogger"):
        return
    loops = [*fit_calls(script), *model_calls(script, "evaluate")]
    if all(script.seen(call.node).has_unequal_batches == [False] for call in loops):
        return
    message = (
        "each output's logged loss counted a short last batch as a full one, and eager mode goes by its size"
    )
    for call in compile_calls(script):
        if output_counts(script, call) - {1}:
            yield report(idioms.METRIC_MEANS, call.node, f"{message}: if that does no harm, --allow this")


@rule("eager", Phase.OLD_SPELLINGS)
def weighed_batches(script: Script) -> Findings:
    for call in script.calls():
        is_ours = call.short_name == "weigh_batches" and call.is_kept
        if is_ours and len(call.node.args) == 1 and isinstance(script.parent(call.node), ast.Attribute):
            fix = Fix(script).replace(call.node, script.operand(call.node.args[0]))
            yield fix.finding(idioms.METRIC_MEANS, call.node, "eager mode weighs the batches itself")
