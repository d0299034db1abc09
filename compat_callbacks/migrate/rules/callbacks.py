"""The script's own callbacks, and the stock ones that watch a metric."""

import ast
from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.removals import BATCH_HOOKS
from ..editing.findings import Finding, Fix, report
from ..registry import rule
from ..source.models import callback_classes, is_callback
from ..source.script import Script
from ..source.values import is_self


def own_attributes(definition: ast.ClassDef, *names: str) -> list[ast.Attribute]:
    attributes = (node for node in ast.walk(definition) if isinstance(node, ast.Attribute))
    return [node for node in attributes if node.attr in names and is_self(node.value)]


@rule("compat")
def validation_data(script: Script) -> Iterator[Finding]:
    stored = {node.attr for node in script.nodes(ast.Attribute) if isinstance(node.ctx, ast.Store)}
    if "validation_data" in stored:
        return
    for definition in callback_classes(script):
        for node in own_attributes(definition, "validation_data"):
            message = "`fit` no longer sets `self.validation_data`: pass the data to the constructor"
            yield report(idioms.CALLBACK_VALIDATION_DATA, node, message)


@rule("compat")
def log_items(script: Script) -> Iterator[Finding]:
    for call in script.method_calls("item") if script.age.before_keras3 else ():
        owner = script.values.class_of(call.node)
        if call.arguments or not owner or not is_callback(script, owner):
            continue
        if any(getattr(node, "id", "") == "logs" for node in script.values.ingredients(call.receiver)):
            fix = Fix(script)
            fix.replace(
                call.node, f"{fix.spell('builtins.float', call.node)}({script.source(call.receiver)})"
            )
            yield fix.finding(idioms.NUMPY_LOG_VALUES, call.node, "log values have no `.item()` now")


def _batch_hooks(script: Script) -> Iterator[ast.AST]:
    for definition in callback_classes(script):
        yield from (member for member in definition.body if getattr(member, "name", "") in BATCH_HOOKS)
    for call in script.calls("callbacks.LambdaCallback"):
        hooks = (argument.value for argument in call.arguments if argument.name in BATCH_HOOKS)
        yield from filter(None, map(script.values.definition, hooks))


@rule("eager")
def batch_logs(script: Script) -> Iterator[Finding]:
    if not script.age.graph_mode:
        return
    for node in (node for hook in _batch_hooks(script) for node in ast.walk(hook)):
        match node:
            case (
                ast.Subscript(value=ast.Name(id="logs"), slice=ast.Constant(value=key), ctx=ast.Load())
                | ast.Call(
                    func=ast.Attribute(value=ast.Name(id="logs"), attr="get"),
                    args=[ast.Constant(value=key), *_],
                )
            ):
                fate = (
                    "is gone" if key in ("size", "batch") else "is the epoch's running mean, not this batch's"
                )
                yield report(idioms.BATCH_LOGS, node, f"in eager mode a batch's {key!r} {fate}")


@rule("keras3")
def monitor_mode(script: Script) -> Iterator[Finding]:
    """Keras 2 told by a metric's name whether more is better. Keras 3 asks the metric, if it can."""
    if not script.age.before_keras3:
        return
    for call in script.calls(
        "callbacks.EarlyStopping", "callbacks.ModelCheckpoint", "callbacks.ReduceLROnPlateau"
    ):
        monitor, mode = script.values.constant(call.value("monitor")), call.value("mode")
        is_automatic = not call.is_opaque and (mode is None or script.values.constant(mode) == "auto")
        if not is_automatic or not isinstance(monitor, str) or monitor.endswith(("loss", "auc")):
            continue
        chosen = "max" if "acc" in monitor or monitor.startswith("fmeasure") else "min"
        fix = Fix(script).set(call, "mode", script.literal(chosen))
        message = f"Keras 2 chose mode='{chosen}' from the name '{monitor}', and Keras 3 does not go by names"
        yield fix.finding(idioms.KERAS3_DEFAULTS, call.node, message)
