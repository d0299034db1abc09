"""The script's own callbacks."""

import ast
from collections.abc import Iterator

from ....old_apis.removals import BATCH_HOOKS
from ....sources.scopes import Function
from ...source.models import callback_classes, is_in_a_callback, methods_of
from ...source.values import is_self, within
from .. import Findings, Fix, Script, behaviours, idioms, report, rule


def own_attributes(definition: ast.ClassDef, *names: str) -> list[ast.Attribute]:
    return [node for node in within(definition, ast.Attribute) if node.attr in names and is_self(node.value)]


@rule("compat")
def validation_data(script: Script) -> Findings:
    if script.attributes("validation_data", use=ast.Store):
        return
    for definition in callback_classes(script):
        for node in own_attributes(definition, "validation_data"):
            message = "`fit` no longer sets `self.validation_data`: pass the data to the constructor"
            yield report(idioms.CALLBACK_VALIDATION_DATA, node, message)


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


def _in_batch_hooks(script: Script) -> Iterator[tuple[ast.AST, list[str]]]:
    """Each node, with the name that its hook has for the logs, if any."""
    for hook in _batch_hooks(script):
        logs = [found.arg for found in hook.args.args if found.arg != "self"][1:2]
        yield from ((node, logs) for node in ast.walk(hook))


def _batch_keys(script: Script) -> Iterator[tuple[ast.AST, object]]:
    """What the batch hooks read from their logs."""
    for node, logs in _in_batch_hooks(script):
        match node:
            case (
                ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=key), ctx=ast.Load())
                | ast.Call(
                    func=ast.Attribute(value=ast.Name(id=name), attr="get"),
                    args=[ast.Constant(value=key), *_],
                )
            ) if name in logs:
                yield node, key


@rule("compat", keeps=behaviours.MEANS_BY_BATCH, until="compat")
def batch_metrics(script: Script) -> Findings:
    for node, key in _batch_keys(script):
        if key not in ("loss", "size", "batch"):
            yield report(idioms.METRIC_MEANS, node, f"a batch's {key!r} is now the epoch's running mean")


@rule("eager", keeps=behaviours.GRAPH_MODE)
def batch_logs(script: Script) -> Findings:
    for node, key in _batch_keys(script):
        fate = "is gone" if key in ("size", "batch") else "is the epoch's running mean, not this batch's"
        yield report(idioms.BATCH_LOGS, node, f"in eager mode a batch's {key!r} {fate}")


@rule("eager", keeps=behaviours.GRAPH_MODE)
def whole_batch_logs(script: Script) -> Findings:
    for node, logs in _in_batch_hooks(script):
        match node:
            case (
                ast.Attribute(value=ast.Name(id=name), attr="items" | "values")
                | ast.Subscript(value=ast.Name(id=name), slice=ast.Name(), ctx=ast.Load())
            ) if name in logs:
                message = "in eager mode a batch's values are the epoch's running means, with no `size`"
                yield report(idioms.BATCH_LOGS, node, message)


@rule("compat", keeps=behaviours.MEANS_BY_BATCH, mentions=("metrics",))
@rule("eager", keeps=behaviours.GRAPH_MODE)
def shared_means(script: Script) -> Findings:
    for node, _ in _in_batch_hooks(script):
        match node:
            case ast.Call(func=ast.Attribute(attr="evaluate" | "evaluate_generator" | "test_on_batch")):
                message = "this now overwrites the epoch's running means: compute it from `predict`"
                yield report(idioms.METRIC_MEANS, node, message)


@rule("compat", keeps=behaviours.KERAS_2)
def parameter_names(script: Script) -> Findings:
    """Keras now passes a batch's logs by keyword."""
    message = "a batch hook's second parameter must now be called `logs`"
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
                yield report(idioms.BATCH_LOGS, node, f"in eager mode `params` has no {key!r}")


def _stops_midway(script: Script) -> Iterator[ast.AST]:
    for node, _ in _in_batch_hooks(script):
        match node:
            case ast.Attribute(attr="stop_training", ctx=ast.Store()) | ast.Constant(value="stop_training"):
                yield node
    # After a NaN there is nothing left to save, so that stop shows only in the history.
    if script.mentions("history", "CSVLogger"):
        yield from (call.node for call in script.calls("callbacks.TerminateOnNaN"))


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS, mentions=("validation_data", "validation_split"))
def cut_epochs(script: Script) -> Findings:
    for node in _stops_midway(script):
        message = "an epoch that this stops midway had no `val_` values, and is now validated too"
        yield report(idioms.BATCH_LOGS, node, message)
