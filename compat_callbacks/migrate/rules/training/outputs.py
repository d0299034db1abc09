"""How losses, weights and targets find their output, in a model that has several."""

import ast
import collections

from ...source.models import (
    built_output_counts,
    compiled_with,
    model_calls,
    output_counts,
    outputs_of,
    training_calls,
    written_outputs,
)
from .. import Findings, Fix, Phase, Script, behaviours, idioms, report, rule


def _keys(script: Script, node: ast.expr | None) -> list[object]:
    """Those of a dictionary that is written out. Anything else has none."""
    table = node and script.values.evident(node)
    return list(map(script.values.constant, table.keys)) if isinstance(table, ast.Dict) else []


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def classes_by_output(script: Script) -> Findings:
    for call in training_calls(script):
        if not (classes := call.value("class_weight")):
            continue
        made = script.values.evident(classes)
        entries = made.values if isinstance(made, ast.Dict) else getattr(made, "elts", [])
        is_by_name = any(isinstance(key, str) and not key.isdigit() for key in _keys(script, made))
        if is_by_name or any(_keys(script, entry) for entry in entries):
            message = "`class_weight` no longer takes an entry for each output: use `sample_weight`"
            yield report(idioms.SAMPLE_WEIGHTS, classes, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def named_weights(script: Script) -> Findings:
    for call in training_calls(script):
        if (weights := call.value("sample_weight")) and isinstance(script.values.evident(weights), ast.Dict):
            message = (
                "Keras 3 takes the samples' weights as a list, with an entry for each output: "
                "give one, with ones for an output that has none"
            )
            yield report(idioms.KERAS3_ARGUMENTS, weights, message)


@rule("keras3", Phase.MODE, keeps=behaviours.KERAS_2)
def loss_for_each_output(script: Script) -> Findings:
    for call, loss in compiled_with(script, "loss"):
        losses, counts = script.values.evident(loss), output_counts(script, call)
        weights = (value := call.value("loss_weights")) and script.values.evident(value)
        if isinstance(losses, ast.Dict):
            if None not in losses.keys and min(counts, default=0) > len(losses.keys):
                yield report(
                    idioms.KERAS3_ARGUMENTS,
                    loss,
                    "Keras 3 needs a loss, or None, for every output: add None for the others",
                )
        elif isinstance(weights, ast.List | ast.Dict) and _is_one_loss(script, losses):
            message, fix = "with `loss_weights`, Keras 3 needs a loss for each output", Fix(script)
            if isinstance(weights, ast.Dict) and len(weights.keys) >= max(counts, default=0):
                names = ", ".join(script.source(key) for key in weights.keys if key)
                fix.wrap(loss, f"dict.fromkeys([{names}], ", ")")
            elif isinstance(weights, ast.List) and len(weights.elts) > 1:
                fix.wrap(loss, "[", f"] * {len(weights.elts)}")
            if fix.edits:
                yield fix.finding(idioms.KERAS3_ARGUMENTS, loss, message)


def _is_one_loss(script: Script, node: ast.expr) -> bool:
    return isinstance(script.values.constant(node), str) or bool(
        script.name_of(node).startswith(("losses.", "compat_callbacks.")) or script.values.definition(node)
    )


@rule("keras3", keeps=behaviours.KERAS_2)
def weights_by_name(script: Script) -> Findings:
    for call, weights in compiled_with(script, "loss_weights"):
        loss, names = call.value("loss"), _keys(script, weights)
        if not loss or not names or ... in names:
            continue
        if isinstance(script.values.evident(loss), ast.List):
            message = "Keras 3 pairs these with a list of losses in alphabetical order: give both by name"
            yield report(idioms.KERAS3_DEFAULTS, weights, message)
        elif len(names) < max([len(_keys(script, loss)), *output_counts(script, call)]):
            yield report(idioms.KERAS3_ARGUMENTS, weights, "Keras 3 needs a weight for every output: add 1.0")


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def spare_targets(script: Script) -> Findings:
    for call in model_calls(script, ("fit", "evaluate", "train_on_batch", "test_on_batch"), "x y"):
        counts, targets = built_output_counts(script, call.receiver), call.value("y")
        if targets and counts and len(_keys(script, targets)) > max(counts) > 1:
            yield report(
                idioms.FLAT_TARGETS, targets, "eager mode refuses a key that names no output: remove that key"
            )


@rule("keras3", keeps=behaviours.KERAS_2)
def lone_output(script: Script) -> Findings:
    for model in script.calls("Model"):
        match written_outputs(model):
            case ast.List(elts=[output]) as listed if not isinstance(output, ast.Starred):
                message = "a list of one output was that output, and in Keras 3 it stays a list"
                fix = Fix(script).replace(listed, script.source(output))
                yield fix.finding(idioms.KERAS3_ARGUMENTS, listed, message)


def _makers(script: Script, output: ast.expr) -> set[object]:
    """The layers or models whose call gives this tensor, alone or as in `valid, label = judge(made)`."""
    made: list[ast.AST] = [script.values.evident(output)]
    for binding in script.scopes.lookup(output.id, output) if isinstance(output, ast.Name) else ():
        targets = script.parent(binding.node)
        if isinstance(targets, ast.Tuple | ast.List) and isinstance(
            step := script.parent(targets), ast.Assign
        ):
            made.append(step.value)
    return {script.values.identity(call.func) for call in made if isinstance(call, ast.Call)}


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, mentions=("compile",))
def outputs_of_one_name(script: Script) -> Findings:
    """As a critic gives for real and for made samples."""
    for model in script.calls("Model"):
        makers = collections.Counter(
            maker for output in outputs_of(script, model) for maker in _makers(script, output)
        )
        if max(makers.values(), default=0) > 1:
            message = "outputs of one layer or model share a name, so Keras 3 logs one's loss for all of them"
            fix = Fix(script).enclose(model.node, "kept.with_distinct_outputs")
            yield fix.finding(idioms.RESULT_ORDER, model.node, message)
