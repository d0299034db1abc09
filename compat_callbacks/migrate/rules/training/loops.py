"""Calls that cost little in graph mode, and now build an input pipeline and pay more for each batch."""

import ast

from ....old_apis.defaults import FIT
from ...source.models import GENERATOR_METHODS, called_name, is_repeated, model_calls
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_PREDICT = "x batch_size verbose steps"
_QUICK = {
    "predict": {"x", "batch_size", "verbose"},
    "fit": {"x", "y", "batch_size", "epochs", "verbose", "shuffle"},
}
_QUICK_EPOCHS = set(FIT.split()) - {"steps_per_epoch", "validation_steps"}
_NEED_THE_STOCK_LOOP = ("compat_callbacks.", "callbacks.TensorBoard", "callbacks.BackupAndRestore")
_SLOWER = "each call now takes about 50 ms, however little it is given"
_MANY_CALLS = 3


def _is_in_a_loop(script: Script, call: Call) -> bool:
    counts = script.seen(call.node).call_number
    return is_repeated(script, call.node) or max(counts, default=0) >= _MANY_CALLS


def _has_few_turns(script: Script, call: Call) -> bool:
    """Whether all that repeats it is a loop over items that are written out."""
    loop = script.parent(script.scopes.statement_of(call.node))
    loop = script.parent(loop) if isinstance(loop, ast.Try | ast.If | ast.With) else loop
    if not isinstance(loop, ast.For) or not isinstance(loop.iter, ast.Tuple | ast.List):
        return False
    return not is_repeated(script, loop) and not any(
        isinstance(node, ast.comprehension) for node in ast.walk(loop)
    )


def _can_be_quick(script: Script, call: Call) -> bool:
    verbose, epochs = (script.setting(call, name) for name in ("verbose", "epochs"))
    names = {"epochs" if argument.name == "nb_epoch" else argument.name for argument in call.arguments}
    if not names <= _QUICK[call.name] or len(call.node.args) > 3 or verbose not in (0, ...):
        return False
    return call.name == "predict" or ({"y", "verbose"} <= names and epochs in (1, ...))


def _gets_single_rows(script: Script, call: Call) -> bool:
    if seen := script.seen(call.node).is_one_batch:
        return True in seen
    data = call.value("x")
    for node in ast.walk(script.values.evident(data)) if data else ():
        match node:
            case (
                ast.Slice(upper=ast.BinOp(op=ast.Add(), right=ast.Constant(value=1)))
                | ast.Slice(lower=None | ast.Constant(value=0), upper=ast.Constant(value=1))
                | ast.Attribute(attr="expand_dims" | "newaxis")
                | ast.Subscript(slice=ast.Constant(value=None))
                | ast.Call(func=ast.Attribute(attr="array"), args=[ast.List(elts=[_])])
                | ast.Call(func=ast.Attribute(attr="reshape"), args=[ast.Constant(value=1), *_])
                | ast.Call(
                    func=ast.Attribute(attr="reshape"),
                    args=[
                        *_,
                        ast.Tuple(elts=[ast.Constant(value=1), *_])
                        | ast.List(elts=[ast.Constant(value=1), *_]),
                    ],
                )
            ):
                return True
    return False


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.MODELS_AS_GRAPHS)
def small_calls(script: Script) -> Findings:
    calls = [
        *model_calls(script, "predict", _PREDICT),
        *model_calls(script, "fit", FIT),
        *model_calls(script, "evaluate", "x"),
    ]
    for call in calls:
        fix, is_repeated_call = Fix(script), _is_in_a_loop(script, call)
        if is_repeated_call and call.name in _QUICK and _can_be_quick(script, call):
            fix.keep(call.node.func, call.name).add(call, None, script.source(call.receiver))
            yield fix.finding(idioms.SMALL_CALLS, call.node, _SLOWER)
        elif is_repeated_call and _gets_single_rows(script, call) and not _has_few_turns(script, call):
            quicker = {"fit": "train", "evaluate": "test"}.get(call.name, call.name)
            yield report(idioms.SMALL_CALLS, call.node, f"{_SLOWER}: use `{quicker}_on_batch`")
        elif call.name == "predict":
            yield from _silenced(script, call)
    for call in script.method_calls("predict_generator", GENERATOR_METHODS["predict_generator"]):
        yield from _silenced(script, call)


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.MODELS_AS_GRAPHS, mentions=("keras",))
def small_calls_of_unknown_models(script: Script) -> Findings:
    """Only Keras's `fit` is both told to be silent and given row after row, but that is no proof."""
    known = {call.node for call in model_calls(script, "fit")}
    for call in script.method_calls("fit", FIT):
        is_unknown = call.node not in known and not script.name_of(call.node) and call.get("verbose")
        if is_unknown and is_repeated(script, call.node) and _gets_single_rows(script, call):
            edit = "use `kept.fit` and `kept.predict`, as `--prove` would"
            yield report(idioms.SMALL_CALLS, call.node, f"if this is a Keras model, {_SLOWER}: {edit}")


@rule("keras3", Phase.ENVIRONMENT, keeps=behaviours.KERAS_2)
def long_fits(script: Script) -> Findings:
    """Last, so that all other rules see Keras's `fit`. Only a run shows that it gets arrays, and how many."""
    shares_traces = any(call.short_name == "fit" for call in script.calls("compat_callbacks."))
    for call in model_calls(script, "fit", FIT):
        seen = script.seen(call.node)
        if (seen.has_many_steps or (shares_traces and seen.is_one_batch)) and _has_plain_epochs(script, call):
            fix = Fix(script)
            fix.replace(call.node.func, fix.spell_kept("fit", has_moved=True))
            fix.add(call, None, script.source(call.receiver))
            fix.because(call.node, "Keras 3's own `fit` spends longer on each batch than the old one did.")
            yield fix.finding(
                idioms.SMALL_CALLS, call.node, "each batch now costs more than a small model's step"
            )


def _has_plain_epochs(script: Script, call: Call) -> bool:
    names, callbacks = {argument.name for argument in call.arguments}, call.value("callbacks")
    parts = script.values.ingredients(callbacks) if callbacks else ()
    return (
        {"x", "y"} <= names <= _QUICK_EPOCHS
        and len(call.node.args) <= 4
        and not call.is_opaque
        and not (isinstance(call.receiver, ast.Call) and called_name(call.receiver) == "super")
        and not any(
            script.name_of(part).startswith(_NEED_THE_STOCK_LOOP)
            for part in parts
            if isinstance(part, ast.Call)
        )
    )


def _silenced(script: Script, call: Call) -> Findings:
    if not call.get("verbose") and all(argument.name for argument in call.arguments):
        fix = Fix(script).add(call, "verbose", "0")
        yield fix.finding(
            idioms.SMALL_CALLS, call.node, f"`{call.name}` was silent, and now draws a progress bar"
        )
