"""Losses that are computed or scaled differently today."""

import ast
from collections.abc import Iterator

from ...source.masks import masks_its_output
from ...source.models import compile_calls, given_functions, last_activation, leaves, objectives
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

# Each crossentropy, with the activation whose logits tf.keras 1.15 used for it.
_CROSSENTROPIES = {
    "binary_crossentropy": "sigmoid",
    "categorical_crossentropy": "softmax",
    "sparse_categorical_crossentropy": "softmax",
}
# A `Dense` without an activation goes by its own name.
_REACHING_1 = (
    "dense",
    "linear",
    "relu",
    "leakyrelu",
    "prelu",
    "elu",
    "selu",
    "softplus",
    "tanh",
    "hard_sigmoid",
)
_BY_CLASS = {name.title().replace("_", ""): name for name in _CROSSENTROPIES}
_LOGITS = "this clipped the probabilities, and now looks behind a softmax or sigmoid for the logits"


def on_probabilities(script: Script, name: str) -> str:
    """Our part that computes a crossentropy as the script's Keras did."""
    return f"offset_{name}" if name == "binary_crossentropy" and not script.is_standalone else name


def loss_name(script: Script, node: ast.expr) -> str:
    """`binary_crossentropy` for that string, for Keras's function, and for ours."""
    if script.name_of(node).endswith(".MeanOfAllSteps") and isinstance(node, ast.Call):
        node = node.args[0]
    value = script.values.constant(node)
    return (
        value if isinstance(value, str) else script.name_of(node).rpartition(".")[2].removeprefix("offset_")
    )


def _is_ours(script: Script, node: ast.expr) -> bool:
    reference = script.reference(node.func if isinstance(node, ast.Call) else node)
    return reference is not None and reference.is_kept


def _needs_probabilities(script: Script, call: Call, loss: ast.expr) -> bool | None:
    """None if that is not evident."""
    name = loss_name(script, loss)
    if name not in _CROSSENTROPIES or isinstance(loss, ast.Call) or _is_ours(script, loss):
        return False
    if script.suspects(idioms.CROSSENTROPY):
        return True
    if script.is_standalone or (name == "binary_crossentropy" and may_reach_1(script, call)):
        return True
    return _follows_the_other_activation(script, call, name)


def _last_activations(script: Script, call: Call) -> list[str | None]:
    return [*script.seen(call.node).last_activation] or [last_activation(script, call.receiver)]


def may_reach_1(script: Script, call: Call) -> bool:
    """Such outputs are clipped, and each Keras gives those another loss."""
    return all(name in _REACHING_1 for name in _last_activations(script, call))


def _follows_the_other_activation(script: Script, call: Call, name: str) -> bool | None:
    (other,) = {"sigmoid", "softmax"} - {_CROSSENTROPIES[name]}
    found = _last_activations(script, call)
    if found == [None]:
        return None if script.mentions(other) and not script.mentions(_CROSSENTROPIES[name]) else False
    # Above two axes, its softmax was no single op in which the logits could be found.
    return found == [other] or (found == ["softmax"] and _gives_sequences(script, call))


def _gives_sequences(script: Script, call: Call) -> bool:
    if ranks := script.seen(call.node).output_rank:
        return min(ranks) > 2
    parts = script.values.ingredients(call.receiver)
    layers = [found for found in script.calls("layers.", "Input") if found.node in parts]
    shapes = (found.value("input_shape", "shape") for found in layers)
    has_axes = any(isinstance(shape, ast.Tuple) and len(shape.elts) > 1 for shape in shapes)
    ends_them = any(
        found.short_name.startswith(("Flatten", "Global", "Reshape", "Lambda"))
        or (found.short_name.endswith(("LSTM", "GRU", "RNN")) and not found.get("return_sequences"))
        for found in layers
    )
    is_all_known = not any(
        isinstance(node, ast.Call)
        and not script.name_of(node).startswith(("layers.", "Input", "Model", "Sequential", "numpy."))
        and not isinstance(node.func, ast.Call)
        for node in parts
    )
    return (
        is_all_known
        and not ends_them
        and (has_axes or any(found.short_name == "Embedding" for found in layers))
    )


def _counts_masked_steps(script: Script, call: Call) -> bool:
    if not script.had(behaviours.MASKED_STEPS_IN_MEAN):
        return False
    seen = script.seen(call.node).masks_its_output
    if not seen and script.suspects(idioms.MASKED_STEPS):
        return True
    return True in seen if seen else masks_its_output(script, call.receiver)


def is_replaced(script: Script, call: Call) -> bool:
    """Whether the loss becomes a function of ours, from which Keras cannot tell what `'acc'` means."""
    losses = leaves(script, call.value("loss"))
    is_clipped = script.had(behaviours.CLIPPED_PROBABILITIES)
    return _counts_masked_steps(script, call) or (
        is_clipped and any(_needs_probabilities(script, call, loss) for loss in losses)
    )


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.CLIPPED_PROBABILITIES)
def crossentropies(script: Script) -> Findings:
    elsewhere = f"after an activation of the other kind, {_LOGITS}: use the loss of that name from `kept`"
    for call, loss in objectives(script, "loss"):
        if is_needed := _needs_probabilities(script, call, loss):
            fix = Fix(script).keep(loss, on_probabilities(script, loss_name(script, loss)))
            yield fix.finding(idioms.CROSSENTROPY, loss, _LOGITS)
        elif is_needed is None:
            yield report(idioms.CROSSENTROPY, loss, elsewhere)
    for call, node in objectives(script, "loss", "metrics"):
        name = _BY_CLASS.get(script.name_of(node).rpartition(".")[2])
        if name and _follows_the_other_activation(script, call, name):
            yield report(idioms.CROSSENTROPY, node, elsewhere)
    for call, node in objectives(script, "metrics"):
        if script.values.constant(node) in _CROSSENTROPIES and _needs_probabilities(script, call, node):
            yield Fix(script).keep(node, loss_name(script, node)).finding(idioms.CROSSENTROPY, node, _LOGITS)
    for call in script.stock_calls(
        *(f"{module}.{name}" for module in ("losses", "metrics") for name in _CROSSENTROPIES)
    ):
        if call.is_standalone and len(call.arguments) == 2:
            yield kept(script, call, idioms.CROSSENTROPY, _LOGITS)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def backend_crossentropies(script: Script) -> Findings:
    """As the script's own losses call them."""
    for call in script.calls(*(f"backend.{name}" for name in _CROSSENTROPIES)):
        logits, tensors = call.get("from_logits"), [call.get("target"), call.get("output")]
        if not call.is_standalone or (logits and script.values.constant(logits.value) is True):
            continue
        is_plain = not logits or script.values.constant(logits.value) is False
        if not is_plain or not all(tensors) or call.get("axis"):
            yield report(idioms.CROSSENTROPY, call.node, f"{_LOGITS}: pass `tf.identity` of them")
            continue
        fix = Fix(script).keep(call.node.func, call.short_name)
        fix.rename_keyword(call, "target", "y_true").rename_keyword(call, "output", "y_pred")
        if call.short_name == "binary_crossentropy":  # ours takes the mean of the last axis
            for argument in filter(None, tensors):
                fix.follow(argument.value, "[..., None]")
        yield (fix.remove(call, logits) if logits else fix).finding(idioms.CROSSENTROPY, call.node, _LOGITS)


@rule("compat", keeps=behaviours.CLIPPED_PROBABILITIES)
def logits_twice(script: Script) -> Findings:
    """`from_logits=True` after a softmax was a common mistake, and trained another model."""
    for call in compile_calls(script):
        given = {script.values.evident(node) for node in leaves(script, call.value("loss"))}
        for loss in script.calls(*(f"losses.{name}" for name in _BY_CLASS)):
            own = _CROSSENTROPIES[_BY_CLASS[loss.short_name]]
            is_of_logits = loss.node in given and script.setting(loss, "from_logits") is True
            if is_of_logits and _last_activations(script, call) == [own]:
                message = (
                    f"this applied a second {own}, and now looks behind the first for the logits: "
                    "to train as before, give the loss `tf.identity` of the output"
                )
                yield report(idioms.CROSSENTROPY, loss.node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.MASKED_STEPS_IN_MEAN)
def masked(script: Script) -> Findings:
    message = "masked steps counted as 0 in this loss's mean, and are now left out"
    for call, loss in objectives(script, "loss"):
        is_done = script.values.constant(loss) is None or script.name_of(loss).endswith(".MeanOfAllSteps")
        if not is_done and _counts_masked_steps(script, call):
            yield Fix(script).enclose(loss, "kept.MeanOfAllSteps").finding(idioms.MASKED_STEPS, loss, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def scaling(script: Script) -> Findings:
    message = "this penalty was summed over the batch, and is now averaged"
    for call in script.calls("layers."):
        if call.name == "layers.ActivityRegularization" and not call.is_kept:
            yield kept(script, call, idioms.LOSS_SCALING, message)
        if not (penalty := script.given(call, "activity_regularizer")) or _is_ours(script, penalty):
            continue
        makers = [
            script.name_of(origin) or script.values.constant(origin)
            for origin in script.values.origins(penalty)
        ]
        if all(isinstance(maker, str) for maker in makers):
            yield (
                Fix(script)
                .enclose(penalty, "kept.SummedOverBatch")
                .finding(idioms.LOSS_SCALING, penalty, message)
            )
        else:
            advice = "unless it is None, wrap it in `kept.SummedOverBatch`"
            yield report(idioms.LOSS_SCALING, penalty, f"{message}: {advice}")


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, unless=behaviours.POSITIVE_COSINE)
def cosine_by_name(script: Script) -> Findings:
    for _, loss in objectives(script, "loss"):
        if script.values.constant(loss) in ("cosine", "cosine_proximity"):
            fix = Fix(script).replace(loss, script.literal("cosine_similarity"))
            yield fix.finding(idioms.KERAS_MODULE_PATHS, loss, "this loss is now called 'cosine_similarity'")


@rule("compat", keeps=behaviours.SIGNED_HINGE_TARGETS)
def hinge(script: Script) -> Findings:
    for _, node in objectives(script, "loss", "metrics"):
        if loss_name(script, node) in ("hinge", "squared_hinge"):
            yield report(
                idioms.LOSS_SCALING,
                node,
                "if its targets are 0 and 1, this now turns each 0 into -1: "
                "write the old formula as a loss of your own, or give it -1 and 1",
            )


@rule("compat", keeps=behaviours.POSITIVE_COSINE, unless=behaviours.STANDALONE_KERAS)
def cosine(script: Script) -> Findings:
    for _, node in objectives(script, "loss"):
        if loss_name(script, node).lower().startswith("cosine"):
            yield report(
                idioms.LOSS_SCALING,
                node,
                "tf.keras 1.15 gave this loss the opposite sign: "
                "negate it in a loss of your own to train as before",
            )


@rule("compat", keeps=behaviours.NEAREST_THRESHOLD)
def thresholds(script: Script) -> Findings:
    for _, node in objectives(script, "loss", "metrics"):
        if loss_name(script, node) in ("SensitivityAtSpecificity", "SpecificityAtSensitivity"):
            yield report(
                idioms.METRIC_MEANS,
                node,
                "this took the nearest threshold, and now takes the best: if that does no harm, --allow this",
            )


def own_functions(script: Script, call: Call, keyword: str) -> Iterator[ast.expr]:
    """The losses or metrics of a `compile` that the project wrote itself."""
    for node in leaves(script, call.value(keyword)):
        reference = script.reference(node.func if isinstance(node, ast.Call) else node)
        is_imported = reference and not (
            reference.keras or reference.dotted.startswith(("tensorflow", "compat_callbacks"))
        )
        is_partial = "functools.partial" in map(script.name_of, script.values.origins(node))
        if is_imported or is_partial or any(given_functions(script, node)):
            yield node
