"""The metrics given to `compile`."""

import ast
from collections.abc import Iterator

from ....old_apis.defaults import METRIC_NAMES
from ....old_apis.renames import OBJECTIVES_RENAMED_IN_KERAS_3
from ....sources.scopes import Function
from ...source.masks import masks_its_output
from ...source.models import (
    compile_calls,
    compiled_with,
    given_functions,
    last_layer,
    leaves,
    objectives,
    output_counts,
)
from ...source.values import returned
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule
from .losses import is_replaced, loss_name, may_reach_1, on_probabilities, own_functions
from .targets import is_an_objective

_KEYWORDS = ("metrics", "weighted_metrics")
_GIVING_LISTS = ("evaluate", "evaluate_generator", "train_on_batch", "test_on_batch")
_SPARSE = "sparse_categorical_crossentropy"
_BY_LOSS = {"binary_crossentropy": "Binary", _SPARSE: "SparseCategorical"}
_BY_NAME = {"acc": "Accuracy", "accuracy": "Accuracy", "ce": "Crossentropy", "crossentropy": "Crossentropy"}


def _strings(script: Script, call: Call) -> Iterator[tuple[ast.expr, str]]:
    for node in (node for keyword in _KEYWORDS for node in leaves(script, call.value(keyword))):
        if isinstance(text := script.values.constant(node), str):
            yield node, text


def _logged_as(script: Script, text: str) -> str:
    is_as_spelled = not script.had(behaviours.RENAMED_METRICS) or script.mentions(f"val_{text}")
    return text if is_as_spelled else METRIC_NAMES.get(text, text)


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def names(script: Script) -> Findings:
    """A metric is now logged as it is spelled. Spelling it as it was logged keeps every key that reads it."""
    for _, node in objectives(script, *_KEYWORDS):
        if not isinstance(text := script.values.constant(node), str):
            continue
        old = _logged_as(script, text)
        if "cosine" in text and text != "cosine_similarity":
            yield report(
                idioms.REMOVED_API,
                node,
                "this is now `cosine_similarity`, with the opposite sign: "
                "use that name, and turn around whatever monitors it",
            )
        elif old != text:
            message = f"{text!r} was logged as '{old}', and is now logged as it is spelled"
            yield Fix(script).replace(node, script.literal(old)).finding(idioms.METRIC_NAMES, node, message)


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.LOGCOSH)
def logcosh(script: Script) -> Findings:
    for _, node in objectives(script, *_KEYWORDS):
        if (text := script.values.constant(node)) == "logcosh":
            fix = Fix(script).call_instead(node, "keras.metrics.LogCoshError", f"name={script.literal(text)}")
            yield fix.finding(idioms.METRIC_NAMES, node, "'logcosh' is now logged as 'log_cosh'")


def _width(script: Script, call: Call) -> object:
    if widths := script.seen(call.node).output_width:
        return max(widths)
    layer = last_layer(script, call.receiver, ignoring=("Activation", "Dropout", "Softmax"))
    return script.values.constant(layer.value("units", "output_dim", "filters")) if layer else ...


def _chosen_by_loss(script: Script, call: Call, kinds: tuple[str, ...]) -> Findings:
    losses = {_BY_LOSS.get(loss_name(script, loss)) for loss in leaves(script, call.value("loss"))}
    if not losses.intersection(kinds):
        return
    for node, text in _strings(script, call):
        if text not in _BY_NAME or (losses == {"Binary"} and _width(script, call) == 1):
            continue
        message = f"{text!r} was chosen by the loss, and is now chosen by the output's shape"
        if len(losses) > 1:
            yield report(idioms.METRIC_NAMES, node, f"{message}: name each output's metric in full")
            continue
        fix = Fix(script)
        metric = fix.spell_keras(f"metrics.{next(iter(losses))}{_BY_NAME[text]}", node) + "("
        if _BY_NAME[text] == "Crossentropy" and is_replaced(script, call):
            function = on_probabilities(script, loss_name(script, leaves(script, call.value("loss"))[0]))
            metric = f"{fix.spell_keras('metrics.MeanMetricWrapper', node)}({fix.spell_kept(function)}, "
        fix.replace(node, f"{metric}name={script.literal(_logged_as(script, text))})")
        yield fix.finding(idioms.METRIC_NAMES, node, message)


@rule("compat")
def beside_our_loss(script: Script) -> Findings:
    for call in compile_calls(script):
        if is_replaced(script, call):
            yield from _chosen_by_loss(script, call, tuple(_BY_LOSS.values()))


@rule("compat", keeps=behaviours.MEANS_BY_BATCH)
def rounded_outputs(script: Script) -> Findings:
    for call in compile_calls(script):
        for node, text in _strings(script, call):
            if _BY_NAME.get(text) == "Accuracy" and _width(script, call) == 1 and may_reach_1(script, call):
                fix = Fix(script)
                wrapper = fix.spell_keras("metrics.MeanMetricWrapper", node)
                name = script.literal(_logged_as(script, text))
                fix.replace(node, f"{wrapper}({fix.spell_kept('rounded_accuracy')}, name={name})")
                yield fix.finding(
                    idioms.METRIC_NAMES, node, f"{text!r} rounded this output, and now cuts it at 0.5"
                )


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def multi_label_accuracy(script: Script) -> Findings:
    for call in compile_calls(script):
        if not is_replaced(script, call):
            yield from _chosen_by_loss(script, call, ("Binary",))


def _has_own_loss_of_labels(script: Script, call: Call) -> bool:
    """Whether the project's own loss gets the numbers of classes, and not one-hot rows."""
    losses = list(own_functions(script, call, "loss"))
    if not losses or _width(script, call) == 1 or output_counts(script, call) - {1}:
        return False
    texts = [ast.unparse(function) for loss in losses for function in given_functions(script, loss)]
    is_named_so = any("sparse_" in text or "one_hot(" in text for text in texts)
    seen = script.seen(call.node)
    return is_named_so or (seen.has_flat_targets == [True] and min(seen.output_width, default=1) > 1)


@rule("eager", Phase.ARGUMENTS, keeps=behaviours.MODELS_AS_GRAPHS)
def accuracy_beside_own_loss(script: Script) -> Findings:
    for call in (call for call in compile_calls(script) if _has_own_loss_of_labels(script, call)):
        for node, text in _strings(script, call):
            if _BY_NAME.get(text) == "Accuracy":
                fix = Fix(script)
                metric = fix.spell_keras("metrics.categorical_accuracy", node)
                function = f"{fix.spell_kept('column_targets')}({metric})"
                fix.call_instead(
                    node, "keras.metrics.MeanMetricWrapper", f"{function}, name={script.literal(text)}"
                )
                fix.because(
                    node,
                    f"{text!r} took every label for 0 here. The true one is 'sparse_categorical_accuracy'",
                )
                message = (
                    f"beside a loss of your own, {text!r} was the categorical one, and is now the sparse one"
                )
                yield fix.finding(idioms.METRIC_NAMES, node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.MEANS_BY_BATCH)
def batch_means(script: Script) -> Findings:
    message = "a batch's value counted by the batch's size, and now a short batch counts as a full one"
    for call in compile_calls(script):
        for node in own_functions(script, call, "metrics"):
            if all(map(_may_give_one_number, given_functions(script, node))):
                fix = Fix(script).enclose(node, "kept.weighted_by_batch")
                yield fix.finding(idioms.METRIC_MEANS, node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.MEANS_BY_BATCH)
def loaded_batch_means(script: Script) -> Findings:
    """A file holds a metric's name, and not the wrapper that `compile` was given."""
    message = "in a loaded model, this metric now counts a short batch as a full one"
    losses = {
        function for _, loss in compiled_with(script, "loss") for function in given_functions(script, loss)
    }
    for call in script.calls("models.load_model"):
        table = (given := call.value("custom_objects")) and script.values.evident(given)
        if not isinstance(table, ast.Dict) or script.setting(call, "compile") is False:
            continue
        for node in (node for node in table.values if is_an_objective(script, node)):
            functions = set(given_functions(script, node))
            if functions - losses and all(map(_may_give_one_number, functions)):
                fix = Fix(script).enclose(node, "kept.weighted_by_batch")
                yield fix.finding(idioms.METRIC_MEANS, node, message)


def _may_give_one_number(function: Function) -> bool:
    keywords = (getattr(value, "keywords", ()) for value in returned(function))
    return not all(any(keyword.arg == "axis" for keyword in each) for each in keywords)


@rule("compat", keeps=behaviours.MEANS_BY_BATCH)
def weighted(script: Script) -> Findings:
    message = (
        "a weighted metric was divided by the number of samples, and now by the sum of their weights: "
        "if that does no harm, --allow this"
    )
    for call in compile_calls(script):
        if value := script.given(call, "weighted_metrics"):
            yield report(idioms.METRIC_MEANS, value, message)
    for call, value in compiled_with(script, "metrics"):
        if leaves(script, value) and masks_its_output(script, call.receiver):
            message = (
                "a masked metric was the mean of the batches' means, and is now that of all steps: "
                "if that does no harm, --allow this"
            )
            yield report(idioms.METRIC_MEANS, value, message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def weighted_names(script: Script) -> Findings:
    for call in compile_calls(script):
        if value := script.given(call, "weighted_metrics"):
            message = (
                "these were logged as `weighted_NAME`, and now are so only if `metrics` has NAME too: "
                "read them as `NAME`"
            )
            yield report(idioms.METRIC_NAMES, value, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def spellings(script: Script) -> Findings:
    for call in compile_calls(script):
        for node in leaves(script, call.value("loss")):
            if new := OBJECTIVES_RENAMED_IN_KERAS_3.get(str(text := script.values.constant(node))):
                fix = Fix(script).replace(node, script.literal(new))
                yield fix.finding(idioms.KERAS3_NAMES, node, f"Keras 3 calls {text!r} '{new}'")
        for node, text in _strings(script, call):
            new = OBJECTIVES_RENAMED_IN_KERAS_3.get(text)
            if _BY_NAME.get(text) == "Crossentropy":
                new = "binary_crossentropy" if _width(script, call) == 1 else "categorical_crossentropy"
                if _SPARSE in (loss_name(script, loss) for loss in leaves(script, call.value("loss"))):
                    new = _SPARSE
            if new:
                fix = Fix(script)
                wrapper = fix.spell_keras("metrics.MeanMetricWrapper", node)
                function = f"{fix.spell_keras('losses.get', node)}({script.literal(new)})"
                fix.replace(node, f"{wrapper}({function}, name={script.literal(text)})")
                yield fix.finding(idioms.KERAS3_NAMES, node, f"Keras 3 has no metric {text!r}")


@rule("keras3", Phase.MODE, keeps=behaviours.KERAS_2)
def per_output(script: Script) -> Findings:
    """Keras 2 applied a flat list of metrics to every output. Keras 3 wants an entry for each."""
    message = (
        "in Keras 3 a model with several outputs needs a list of metrics for each: "
        "give a list of lists, or a dictionary by output"
    )
    for call, value in compiled_with(script, *_KEYWORDS):
        counts, metrics = output_counts(script, call), script.values.evident(value)
        items = metrics.elts if isinstance(metrics, ast.List) else []
        if counts <= {1} or not items or any(isinstance(item, ast.List) for item in items):
            continue
        made = (script.name_of(item) for item in items if isinstance(item, ast.Call))
        has_state = any(name.startswith("metrics.") for name in made)
        if len(counts) > 1 or (has_state and metrics is not value):
            yield report(idioms.KERAS3_ARGUMENTS, value, message)
        else:
            ending = f" for _ in range({min(counts)})]" if has_state else f"] * {min(counts)}"
            yield Fix(script).wrap(value, "[", ending).finding(idioms.KERAS3_ARGUMENTS, value, message)


@rule("keras3", keeps=behaviours.KERAS_2, mentions=_GIVING_LISTS)
def order_of_results(script: Script) -> Findings:
    for call in compile_calls(script):
        has_metrics = any(leaves(script, call.value(keyword)) for keyword in _KEYWORDS)
        if not output_counts(script, call) - {1}:
            continue
        if any(script.values.constant(loss) is None for loss in leaves(script, call.value("loss"))):
            message = "with an output that has no loss, Keras 3 lists other values: pass `return_dict=True`"
            yield report(idioms.RESULT_ORDER, call.node, message)
        elif has_metrics:
            message = "for several outputs, Keras 3 sorts the metrics' values by name"
            if isinstance(statement := script.parent(call.node), ast.Expr):
                fix = Fix(script)
                listing = f"{fix.spell_kept('list_by_output')}({script.source(call.receiver)})"
                fix.insert_after(statement, f"{listing}  # Keras 3 would sort the metrics by name")
                yield fix.finding(idioms.RESULT_ORDER, call.node, message)
            else:
                yield report(idioms.RESULT_ORDER, call.node, f"{message}: pass `return_dict=True`")
