"""The metrics given to `compile`."""

import ast
from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.defaults import METRIC_NAMES
from ..editing.findings import Finding, Fix, report
from ..registry import rule
from ..source.calls import Call
from ..source.models import compile_calls
from ..source.scopes import start
from ..source.script import Script


def _strings(script: Script, node: ast.expr | None) -> Iterator[ast.Constant]:
    """The strings in a list of metrics, a list of such lists, or a dictionary's values."""
    for origin in script.values.origins(node) if node else ():
        if isinstance(origin, ast.Constant):
            yield origin
        for item in origin.values if isinstance(origin, ast.Dict) else getattr(origin, "elts", ()):
            if isinstance(item, ast.Constant | ast.List | ast.Tuple):
                yield from _strings(script, item)
            elif isinstance(value := script.values.evident(item), ast.Constant):
                yield value


@rule("compat")
def names(script: Script) -> Iterator[Finding]:
    """A metric is now logged as it is spelled. Spelling it as it was logged keeps every key that reads it."""
    if not script.age.is_tf1:
        return
    texts = {text for _, text in script.strings()}
    given = [
        node
        for call in compile_calls(script)
        for keyword in ("metrics", "weighted_metrics")
        for node in _strings(script, call.value(keyword))
    ]
    for node in dict.fromkeys(given):
        old = METRIC_NAMES.get(str(node.value))
        if "cosine" in str(node.value) and node.value != "cosine_similarity":
            yield report(idioms.REMOVED_API, node, "this is now `cosine_similarity`, with the opposite sign")
        elif old and f"val_{node.value!s}" not in texts:
            message = f"{node.value!r} was logged as '{old}', and is now logged as it is spelled"
            yield Fix(script).replace(node, script.literal(old)).finding(idioms.METRIC_NAMES, node, message)


def _built_from(script: Script, call: Call, name: str) -> list[Call]:
    parts = script.values.ingredients(call.receiver)
    return sorted((found for found in script.calls(name) if found.node in parts), key=lambda c: start(c.node))


@rule("eager")
def multi_label_accuracy(script: Script) -> Iterator[Finding]:
    """Accuracy was binary if the loss was. Now the output's shape decides."""
    if not (script.age.graph_mode or script.age.is_tf1):
        return
    for call in compile_calls(script):
        loss = call.value("loss")
        is_binary = script.values.constant(loss) == "binary_crossentropy" or (
            script.name_of(loss).endswith(".binary_crossentropy")
        )
        dense = _built_from(script, call, "layers.Dense") if is_binary else []
        units = script.values.constant(dense[-1].value("units", "output_dim")) if dense else 1
        for node in _strings(script, call.value("metrics")):
            if node.value in ("acc", "accuracy") and isinstance(units, int) and units > 1:
                message = "with several outputs this was binary accuracy, and would now be categorical"
                fix = Fix(script)
                metric = fix.spell_keras("metrics.BinaryAccuracy", node)
                fix.replace(node, f"{metric}(name={script.source(node)})")
                yield fix.finding(idioms.METRIC_NAMES, node, message)


@rule("keras3")
def per_output(script: Script) -> Iterator[Finding]:
    """Keras 2 applied a flat list of metrics to every output. Keras 3 wants an entry for each."""
    if not script.age.before_keras3:
        return
    for call in compile_calls(script):
        argument = call.get("metrics")
        metrics = argument and script.values.evident(argument.value)
        if not argument or not isinstance(metrics, ast.List) or not metrics.elts:
            continue
        origins = script.values.origins(call.receiver)
        counts = {_output_count(script, model) for model in script.calls("Model") if model.node in origins}
        if counts <= {1} or any(isinstance(item, ast.List) for item in metrics.elts):
            continue
        message = "in Keras 3 a model with several outputs needs a list of metrics for each"
        if len(counts) > 1 or any(isinstance(item, ast.Call) for item in metrics.elts):
            yield report(idioms.KERAS3_ARGUMENTS, argument.value, message)
        else:
            fix = Fix(script).wrap(argument.value, "[", f"] * {counts.pop()}")
            yield fix.finding(idioms.KERAS3_ARGUMENTS, argument.value, message)


def _output_count(script: Script, model: Call) -> int:
    outputs = model.value("outputs", "output") or next(iter(model.node.args[1:]), None)
    return len(getattr(outputs and script.values.evident(outputs), "elts", [outputs]))
