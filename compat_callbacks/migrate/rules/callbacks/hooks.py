"""The script's own callbacks."""

import ast
from collections.abc import Iterator

from ....old_apis.removals import BATCH_HOOKS
from ....sources.scopes import Function
from ...source.models import callback_classes, fit_calls, is_in_a_callback, methods_of
from ...source.values import is_self, within
from .. import Findings, Fix, Script, behaviours, idioms, report, rule

_OWN_VALUES = "work it out from two running means, or call `train_on_batch`"


def own_attributes(definition: ast.ClassDef, *names: str) -> list[ast.Attribute]:
    return [node for node in within(definition, ast.Attribute) if node.attr in names and is_self(node.value)]


@rule("compat")
def validation_data(script: Script) -> Findings:
    if script.attributes("validation_data", use=ast.Store):
        return
    message = "`fit` no longer sets `self.validation_data`"
    for definition in callback_classes(script):
        if not (reads := own_attributes(definition, "validation_data")):
            continue
        fits = [
            (callbacks, call.value("validation_data"))
            for call in fit_calls(script)
            if (callbacks := call.value("callbacks"))
            and not script.values.ingredients(callbacks).isdisjoint(script.values.calls_of(definition))
        ]
        pending = [pair for pair in fits if not script.name_of(pair[0]).endswith(".with_validation_data")]
        fix = Fix(script)
        for callbacks, data in pending if script.had(behaviours.STANDALONE_KERAS) else ():
            if data and _are_plain_arrays(script, data):
                fix.enclose(callbacks, "kept.with_validation_data", f", {script.source(data)}")
                pending = [pair for pair in pending if pair[0] is not callbacks]
        if pending or not fits:
            advice = f"{message}: pass the data to the constructor"
            yield from (report(idioms.CALLBACK_VALIDATION_DATA, node, advice) for node in reads)
        elif fix.edits:
            yield fix.finding(idioms.CALLBACK_VALIDATION_DATA, reads[0], message)


def _are_plain_arrays(script: Script, data: ast.expr) -> bool:
    """Whether they are in the model's order, and may be spelled a second time."""
    parts = [script.values.evident(part) for part in getattr(script.values.evident(data), "elts", ())]
    return (
        bool(parts) and not within(data, ast.Call) and not any(isinstance(each, ast.Dict) for each in parts)
    )


@rule("compat", keeps=behaviours.KERAS_2)
def log_items(script: Script) -> Findings:
    for call in script.method_calls("item"):
        if call.arguments or not is_in_a_callback(script, call.node):
            continue
        if any(getattr(node, "id", "") == "logs" for node in script.values.ingredients(call.receiver)):
            fix = Fix(script).call_instead(call.node, "builtins.float", script.source(call.receiver))
            yield fix.finding(idioms.NUMPY_LOG_VALUES, call.node, "log values have no `.item()` now")


def _batch_hooks(script: Script) -> list[Function]:
    given = (each for call in script.calls("callbacks.LambdaCallback") for each in call.arguments)
    hooks = [script.values.definition(each.value) for each in given if each.name in BATCH_HOOKS]
    methods = [method for _, method in methods_of(callback_classes(script), *BATCH_HOOKS)]
    return [hook for hook in dict.fromkeys([*methods, *hooks]) if isinstance(hook, Function)]


def _in_batch_hooks(script: Script) -> Iterator[ast.AST]:
    return (node for hook in _batch_hooks(script) for node in ast.walk(hook))


def _log_reads(script: Script, hook: Function) -> Iterator[tuple[ast.AST, object]]:
    """What a batch hook reads from today's logs, with the key. That is `...` where it may be any."""
    if any(script.name_of(each).endswith(".batch_values") for each in getattr(hook, "decorator_list", ())):
        return
    logs = [found.arg for found in hook.args.args if found.arg != "self"][1:2]
    for node in ast.walk(hook):
        match node:
            case (
                ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=key), ctx=ast.Load())
                | ast.Call(
                    func=ast.Attribute(value=ast.Name(id=name), attr="get"),
                    args=[ast.Constant(value=key), *_],
                )
            ) if name in logs:
                yield node, key
            case (
                ast.Attribute(value=ast.Name(id=name), attr="items" | "values")
                | ast.Subscript(value=ast.Name(id=name), slice=ast.Name(), ctx=ast.Load())
            ) if name in logs:
                yield node, ...


def _with_batch_values(script: Script, hook: Function, arguments: str = "") -> Fix | None:
    """Only for a hook that Keras itself calls after a batch, and whose logs go to no other."""
    owner = script.parent(hook)
    if not isinstance(hook, ast.FunctionDef) or not isinstance(owner, ast.ClassDef) or hook.decorator_list:
        return None
    is_plain = [script.name_of(base) for base in owner.bases] == ["callbacks.Callback"]
    writes_logs = any(
        isinstance(node.ctx, ast.Store)
        and getattr(node.value, "id", "") in (each.arg for each in hook.args.args)
        for node in within(hook, ast.Subscript)
    )
    if not is_plain or writes_logs or not hook.name.endswith("_end"):
        return None
    fix = Fix(script)
    return fix.insert_before(hook, f"@{fix.spell_kept('batch_values')}({arguments})")


@rule("compat", keeps=behaviours.MEANS_BY_BATCH, until="compat")
def batch_metrics(script: Script) -> Findings:
    for hook in _batch_hooks(script):
        reads = {node: key for node, key in _log_reads(script, hook) if key not in ("loss", "size", "batch")}
        # Graph mode takes the mean of an output's loss without the batches' sizes.
        is_of_an_output = any(str(key).endswith("_loss") for key in reads.values())
        if reads and not is_of_an_output and (fix := _with_batch_values(script, hook, "of_metrics=True")):
            yield fix.finding(
                idioms.METRIC_MEANS, hook, "a batch's metrics are now the epoch's running means"
            )
            continue
        for node, key in reads.items():
            if key is not ...:
                yield report(
                    idioms.METRIC_MEANS,
                    node,
                    f"a batch's {key!r} is now the epoch's running mean: {_OWN_VALUES}",
                )


@rule("eager", keeps=behaviours.GRAPH_MODE)
def batch_logs(script: Script) -> Findings:
    message = "in eager mode a batch's values are the epoch's running means, with no `size`"
    for hook in _batch_hooks(script):
        reads = dict(_log_reads(script, hook))
        is_of_an_output = any(str(key).endswith("_loss") for key in reads.values())
        if reads and not is_of_an_output and (fix := _with_batch_values(script, hook)):
            # Graph mode's metrics were running means already.
            if {*reads.values()} & {"loss", "size", "batch", ...}:
                yield fix.finding(idioms.BATCH_LOGS, hook, message)
            continue
        for node, key in reads.items():
            fate = "is gone" if key in ("size", "batch") else "is the epoch's running mean, not this batch's"
            harm = message if key is ... else f"in eager mode a batch's {key!r} {fate}"
            yield report(idioms.BATCH_LOGS, node, f"{harm}: {_OWN_VALUES}")


@rule("compat", keeps=behaviours.MEANS_BY_BATCH, mentions=("metrics",))
@rule("eager", keeps=behaviours.GRAPH_MODE)
def shared_means(script: Script) -> Findings:
    for node in _in_batch_hooks(script):
        match node:
            case ast.Call(func=ast.Attribute(attr="evaluate" | "evaluate_generator" | "test_on_batch")):
                message = "this now overwrites the epoch's running means: compute it from `predict`"
                yield report(idioms.METRIC_MEANS, node, message)


@rule("compat", keeps=behaviours.KERAS_2)
def parameter_names(script: Script) -> Findings:
    """Keras now passes a batch's logs by keyword."""
    message = "Keras now passes a batch's logs by keyword, and this hook would raise: call it `logs`"
    for hook in _batch_hooks(script):
        names = [parameter for parameter in hook.args.args if parameter.arg != "self"]
        if len(names) < 2 or names[1].arg == "logs":
            continue
        if names[1].annotation or any(getattr(node, "id", "") == "logs" for node in ast.walk(hook)):
            yield report(idioms.HOOK_PARAMETERS, names[1], message)
            continue
        fix = Fix(script).replace(names[1], "logs")
        for node in within(hook, ast.Name):
            if any(found.node is names[1] for found in script.scopes.lookup(node.id, node)):
                fix.replace(node, "logs")
        yield fix.finding(idioms.HOOK_PARAMETERS, names[1], message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def parameters_of_fit(script: Script) -> Findings:
    own = {node for definition in callback_classes(script) for node in own_attributes(definition, "params")}
    fits = {call.node for call in script.method_calls(("fit", "fit_generator"))}
    for node in script.attributes("params"):
        if node in own or fits.intersection(script.values.origins(node.value)):
            item = script.parent(node)
            key = script.values.constant(item.slice) if isinstance(item, ast.Subscript) else None
            if key in ("samples", "batch_size", "metrics", "do_validation"):
                yield report(
                    idioms.BATCH_LOGS,
                    node,
                    f"in eager mode `params` has no {key!r}: pass it to the callback's constructor",
                )


def _stops_midway(script: Script) -> Iterator[ast.AST]:
    for node in _in_batch_hooks(script):
        match node:
            case ast.Attribute(attr="stop_training", ctx=ast.Store()) | ast.Constant(value="stop_training"):
                yield node
    # After a NaN there is nothing left to save, so that stop shows only in the history.
    if script.mentions("history", "CSVLogger"):
        yield from (call.node for call in script.calls("callbacks.TerminateOnNaN"))


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS, mentions=("validation_data", "validation_split"))
def cut_epochs(script: Script) -> Findings:
    for node in _stops_midway(script):
        message = (
            "an epoch that this stops midway had no `val_` values, and is now validated too: "
            "if that does no harm, --allow this"
        )
        yield report(idioms.BATCH_LOGS, node, message)
