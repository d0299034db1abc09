"""Members of a model that Keras 3 lacks or has changed, and that a part of ours stands in for."""

import ast
from collections.abc import Iterator

from ....sources.scopes import start
from ...source.models import (
    LOOP_METHODS,
    compile_calls,
    is_layer_of_a_model,
    is_model,
    may_be_a_layer,
    may_be_one_model,
)
from ...source.tensors import listed_pairs
from ...source.values import is_self
from .. import Findings, Fix, Script, behaviours, idioms, report, rule

_MEASURING = (*(name for name in LOOP_METHODS if "predict" not in name), "train_on_batch", "test_on_batch")


def _names_read(script: Script) -> Iterator[ast.Attribute]:
    rewritten = {name.func for _, name in listed_pairs(script)}
    for node in script.attributes("metrics_names"):
        if script.parent(node) not in rewritten and (is_model(script, node.value) or not is_self(node.value)):
            yield node


def _is_read_too_early(script: Script, node: ast.Attribute) -> bool:
    """Whether the last thing that its function did with the model was to compile it."""
    compiles = list(compile_calls(script))
    earlier = [
        call
        for call in (*compiles, *script.method_calls(_MEASURING))
        if call.node.lineno <= node.lineno
        and script.scopes.scope_of(call.node) is script.scopes.scope_of(node)
        and may_be_one_model(script, call.receiver, node.value)
    ]
    return bool(earlier) and max(earlier, key=lambda call: start(call.node)) in compiles


def _is_edited(script: Script, node: ast.Attribute) -> bool:
    member = getattr(script.parent(node), "attr", "")
    return not isinstance(node.ctx, ast.Load) or member in ("append", "extend", "insert")


@rule("eager", keeps=behaviours.GRAPH_MODE, imports_keras=True)
def early_names(script: Script) -> Findings:
    for node in _names_read(script):
        if _is_read_too_early(script, node) and not _is_edited(script, node):
            message = "`metrics_names` is now empty until the model has met a batch: read it after that"
            yield report(idioms.METRIC_NAMES, node, message)


@rule("keras3", keeps=behaviours.KERAS_2, mentions=("compile", "load_model"))
def metrics_names(script: Script) -> Findings:
    message = "in Keras 3 `metrics_names` has one entry for all the metrics"
    for node in _names_read(script):
        if _is_edited(script, node):
            yield report(idioms.KERAS3_NAMES, node, f"{message}, and is a copy: keep a `Metric` in a layer")
        else:
            fix = Fix(script).call_instead(node, "kept.metrics_names", script.source(node.value))
            yield fix.finding(idioms.KERAS3_NAMES, node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def reset_states(script: Script) -> Findings:
    for node in script.attributes("reset_states", use=ast.Load):
        makers, use = (
            [script.name_of(each) for each in script.values.origins(node.value)],
            script.parent(node),
        )
        message = "Keras 3's models and metrics have no `reset_states`"
        if makers and all(name.startswith("metrics.") for name in makers):
            yield Fix(script).rename(node, "reset_state").finding(idioms.KERAS3_NAMES, node, message)
        elif not is_model(script, node.value):
            if getattr(use, "args", None) or getattr(use, "keywords", None):
                advice = "in Keras 3 `reset_states` takes no values: `assign` each of the layer's `states`"
                yield from [report(idioms.KERAS3_ARGUMENTS, node, advice)] * script.mentions("stateful")
        elif isinstance(use, ast.Call) and use.func is node:
            fix = Fix(script).call_instead(use, "kept.reset_states", script.source(node.value))
            yield fix.finding(idioms.KERAS3_NAMES, node, message)
        else:
            yield report(idioms.KERAS3_NAMES, node, f"{message}: call `kept.reset_states(model)`")


@rule("keras3", keeps=behaviours.KERAS_2)
def sequential_from_config(script: Script) -> Findings:
    for call in script.calls("Sequential.from_config"):
        message = "Keras 3 gives this model no weights until its first batch"
        yield Fix(script).enclose(call.node, "kept.built").finding(idioms.KERAS3_DEFAULTS, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def shapes_of_layers(script: Script) -> Findings:
    for node in script.attributes("input_shape", "output_shape", use=ast.Load):
        if is_layer_of_a_model(script, node.value) or may_be_a_layer(script, node.value):
            fix = Fix(script).call_instead(node, f"kept.{node.attr}", script.source(node.value))
            yield fix.finding(idioms.KERAS3_NAMES, node, f"Keras 3's layers have no `{node.attr}`")


@rule("keras3", keeps=behaviours.KERAS_2)
def input_names(script: Script) -> Findings:
    for node in script.attributes("input_names", use=ast.Load):
        if is_model(script, node.value):
            fix = Fix(script).replace(node, f"[tensor.name for tensor in {script.source(node.value)}.inputs]")
            yield fix.finding(idioms.KERAS3_NAMES, node, "Keras 3's models have no `input_names`")
