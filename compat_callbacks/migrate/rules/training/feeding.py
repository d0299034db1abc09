"""Generators and their steps, and the weights of samples."""

import ast
from collections.abc import Iterator, Sequence

from ....old_apis.defaults import QUEUE_ARGUMENTS
from ....old_apis.recorded import Signature
from ...source.batches import DATA, batches_of, is_dataset
from ...source.calls import Argument
from ...source.models import LOOP_METHODS, built_output_counts, called_name, fit_calls, model_calls
from ...source.values import is_self, within
from .. import Call, Findings, Fix, Phase, Script, behaviours, dropped, idioms, report, rule

_FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")


def _is_wrapped(script: Script, data: ast.expr) -> bool:
    return any(call.node is data and call.is_kept for call in script.calls())


def _is_generator(script: Script, data: ast.expr) -> bool:
    origins = script.values.origins(data)
    return all(
        isinstance(each, ast.GeneratorExp) or script.values.makes_a_generator(each) for each in origins
    )


def _is_length_of(script: Script, steps: ast.expr, data: ast.expr) -> bool:
    match script.values.evident(steps):
        case (
            ast.Call(func=ast.Name(id="len"), args=[sized])
            | ast.Call(func=ast.Attribute(attr="__len__", value=sized))
        ):
            return script.values.identity(sized) == script.values.identity(data)
    return script.values.constant(steps) is None


def _partly_read(
    script: Script, data_names: Sequence[str], *step_names: str
) -> Iterator[tuple[Call, ast.expr, Argument]]:
    """Each `fit` whose steps may end elsewhere than its batches, with the data and the steps."""
    for call in fit_calls(script):
        data, steps = call.value(*data_names), call.get(*step_names)
        if not data or not steps or call.get("y") or _is_wrapped(script, data):
            continue
        if not _is_length_of(script, steps.value, data):
            yield call, data, steps


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def validation(script: Script) -> Findings:
    for call, data, steps in _partly_read(script, ["validation_data"], "validation_steps"):
        message, fix = "each validation went on where the last one stopped, and now starts anew", Fix(script)
        if isinstance(script.values.evident(data), ast.Tuple | ast.List):
            fix.change(call, steps, code="None") if steps.is_positional else fix.remove(call, steps)
            yield fix.finding(
                idioms.GENERATOR_STEPS, steps.value, "arrays ignored `validation_steps`, and now obey it"
            )
        elif script.setting(call, "use_multiprocessing") is True:
            yield report(idioms.GENERATOR_STEPS, data, f"{message}: leave `validation_steps` out")
        else:
            fix.enclose(data, "kept.in_turns", f", {script.source(steps.value)}")
            yield fix.finding(idioms.GENERATOR_STEPS, data, message)


def _stepped(script: Script) -> Iterator[tuple[Call, ast.expr, ast.expr]]:
    """Those that train on a `Sequence`."""
    for call, data, steps in _partly_read(script, DATA, "steps_per_epoch", "samples_per_epoch"):
        if not _is_generator(script, data) and not is_dataset(script, data):
            yield call, data, steps.value


def _made_endless(script: Script, call: Call, data: ast.expr, more: str = "") -> Fix:
    fix = Fix(script)
    for keyword in ("shuffle", "workers"):
        more += f", {keyword}={script.source(value)}" if (value := call.value(keyword)) else ""
    for argument in call.arguments:
        if argument.name in QUEUE_ARGUMENTS:
            fix.remove(call, argument)
    return fix.enclose(data, "kept.endless", more)


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.MODELS_AS_GRAPHS)
def continuing(script: Script) -> Findings:
    for call, data, _ in _stepped(script):
        message = (
            "each epoch went on where the last one stopped, and now a `Sequence` starts anew or runs out"
        )
        yield _made_endless(script, call, data).finding(idioms.GENERATOR_STEPS, call.node, message)


@rule("keras3", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_2, unless=behaviours.MODELS_AS_GRAPHS)
def restarting(script: Script) -> Findings:
    for call, data, steps in _stepped(script):
        message = "each epoch started a `Sequence` anew, and Keras 3 spends one on what the last left over"
        fix = _made_endless(script, call, data, f", restart_after={script.source(steps)}")
        yield fix.finding(idioms.GENERATOR_STEPS, call.node, message)


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def weighted_generators(script: Script) -> Findings:
    for call in fit_calls(script):
        data, classes = call.value(*DATA), call.get("class_weight")
        if not data or not classes or script.values.constant(classes.value) is None:
            continue
        fix, code = Fix(script).remove(call, classes), script.source(classes.value)
        if isinstance(data, ast.Call) and _is_wrapped(script, data):
            fix.add(Call(data, Signature()), "class_weight", code)
        elif _is_generator(script, data):
            fix.enclose(data, "kept.endless", f", class_weight={code}")
        else:
            continue
        yield fix.finding(
            idioms.SAMPLE_WEIGHTS, classes.value, "Keras 3 takes no `class_weight` with a generator"
        )


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def other_steps(script: Script) -> Findings:
    for call in fit_calls(script):
        steps = script.given(call, "steps_per_epoch")
        if steps and call.get("y") and not is_dataset(script, call.value("x") or steps):
            message = "with `steps_per_epoch`, arrays were cut into other batches: give `batch_size` instead"
            yield report(idioms.GENERATOR_STEPS, steps, message)
    for call in script.method_calls(("evaluate_generator", "predict_generator"), "generator steps"):
        data = call.value("generator")
        if data and not _is_wrapped(script, data) and True in script.seen(call.node).runs_past_the_end:
            fix = _made_endless(script, call, data, ", shuffle=False")
            message = "this went round its `Sequence`, and now stops at the end"
            yield fix.finding(idioms.GENERATOR_STEPS, call.node, message)


def _is_a_list(script: Script, node: ast.expr) -> bool:
    made = script.values.evident(node)
    if isinstance(made, ast.List):
        return bool(made.elts) and not script.values.is_appended_to(node)
    return isinstance(made, ast.Call) and called_name(made) == "list"


def _as_tuples(script: Script, nodes: list[ast.expr], idiom: idioms.Idiom, message: str) -> Findings:
    for node in dict.fromkeys(nodes):
        if not _is_a_list(script, node):
            continue
        # Replacing a list would lose the edits of the lists inside it.
        if isinstance(node, ast.List) and len(node.elts) > 1 and within(node, ast.List) == [node]:
            fix = Fix(script).replace(node, f"({script.source(node)[1:-1]})")
        else:
            fix = Fix(script).wrap(node, "tuple(", ")")
        yield fix.finding(idiom, node, message)


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def batches_as_lists(script: Script) -> Findings:
    message = "a list was taken for inputs and targets, and is now taken for inputs alone"
    yield from _as_tuples(script, batches_of(script), idioms.GENERATOR_STEPS, message)


@rule("eager", keeps=behaviours.GRAPH_MODE, unless=behaviours.STANDALONE_KERAS)
def lists_as_inputs(script: Script) -> Findings:
    if not script.mentions("predict_generator"):
        message = "tf.keras 1.15 took a list for the inputs alone, and eager mode does not: give a tuple"
        for batch in batches_of(script) if any(fit_calls(script)) else ():
            if _is_a_list(script, batch):
                yield report(idioms.GENERATOR_STEPS, batch, message)


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def no_workers(script: Script) -> Findings:
    for call in model_calls(script, LOOP_METHODS):
        if (argument := call.get("workers")) and script.values.constant(argument.value) == 0:
            yield dropped(script, call, argument, idioms.GENERATOR_STEPS, "eager mode refuses `workers=0`")


@rule("keras3", keeps=behaviours.KERAS_2)
def lists_in_batches(script: Script) -> Findings:
    batches = [
        batch.args[0]
        if isinstance(batch, ast.Call) and called_name(batch) == "tuple" and batch.args
        else batch
        for batch in batches_of(script)
    ]
    parts = [part for batch in batches for part in getattr(batch, "elts", ())]
    for part in (part for part in parts if isinstance(part, ast.List) and not part.elts):
        yield report(idioms.KERAS3_ARGUMENTS, part, "Keras 3 takes no empty targets: give `(inputs,)`")
    yield from _as_tuples(
        script,
        [*batches_of(script), *parts],
        idioms.KERAS3_ARGUMENTS,
        "Keras 3 wants tuples in a batch, not lists",
    )


def _weighted_calls(script: Script) -> list[Call]:
    return [*fit_calls(script), *model_calls(script, ("train_on_batch", "evaluate", "test_on_batch"))]


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def weights(script: Script) -> Findings:
    for call in _weighted_calls(script):
        if (argument := call.get("class_weight")) and _is_ignored(script, call, argument.value):
            message = "a `class_weight` that is no dictionary was ignored, and is now refused"
            fix = Fix(script)
            fix.change(call, argument, code="None") if argument.is_positional else fix.remove(call, argument)
            yield fix.finding(idioms.SAMPLE_WEIGHTS, argument.value, message)


@rule("compat", keeps=behaviours.MEANS_BY_BATCH)
def zero_weights(script: Script) -> Findings:
    for call in _weighted_calls(script):
        if _may_have_zeros(script, call):
            message = (
                "samples of weight 0 were left out of the loss's mean, and now count in it: "
                "divide each batch's weights by the share of them that is not 0"
            )
            samples = call.value("sample_weight")
            if not samples or not call.name.endswith("_on_batch") or script.mentions("weighted_metrics"):
                yield report(idioms.SAMPLE_WEIGHTS, call.node, message)
            elif not script.name_of(samples).endswith(".among_nonzero"):
                fix = Fix(script).enclose(samples, "kept.among_nonzero")
                fix.because(samples, "Samples of weight 0 did not count in the loss's mean")
                yield fix.finding(idioms.SAMPLE_WEIGHTS, call.node, message)


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def weighted_validation(script: Script) -> Findings:
    message = "`class_weight` weighted the validation split too, and no longer does"
    for call in fit_calls(script):
        classes, targets = script.given(call, "class_weight"), call.value("y")
        if (
            not classes
            or not script.given(call, "validation_split", unless=0)
            or _is_ignored(script, call, classes)
        ):
            continue
        argument, counts = call.get("class_weight"), built_output_counts(script, call.receiver)
        is_one_array = (
            targets and not isinstance(script.values.evident(targets), ast.List | ast.Dict) and counts <= {1}
        )
        if (
            argument
            and targets
            and is_one_array
            and not within(targets, ast.Call)
            and not call.get("sample_weight")
        ):
            fix = Fix(script).because(call.node, f"{message}.")
            code = f"{fix.spell_kept('weights_by_class')}({script.source(targets)}, {script.source(classes)})"
            yield fix.change(call, argument, "sample_weight", code).finding(
                idioms.SAMPLE_WEIGHTS, classes, message
            )
        else:
            yield report(idioms.SAMPLE_WEIGHTS, classes, f"{message}: use `sample_weight`")


def _is_ignored(script: Script, call: Call, value: ast.expr) -> bool:
    if kinds := script.seen(call.node).class_weight:
        return kinds == ["other"]

    def is_no_dictionary(origin: ast.expr) -> bool:
        if isinstance(origin, ast.List | ast.Tuple):
            return all(isinstance(script.values.constant(item), int | float) for item in origin.elts)
        name = script.name_of(origin)
        return (
            isinstance(script.values.constant(origin), str)
            or name.startswith("numpy.")
            or name.endswith("compute_class_weight")
        )

    return all(map(is_no_dictionary, script.values.origins(value)))


def _may_have_zeros(script: Script, call: Call) -> bool:
    if seen := script.seen(call.node).has_zero_weights:
        return True in seen
    classes = (value := call.value("class_weight")) and script.values.evident(value)
    if isinstance(classes, ast.Dict) and any(
        script.values.constant(weight) == 0 for weight in classes.values
    ):
        return True
    if not (samples := script.given(call, "sample_weight")):
        return False
    match made := script.values.evident(samples):
        case ast.Call(args=[ast.List(elts=items), *_]) if script.name_of(made) == "numpy.array":
            return any(script.values.constant(item) in (0, ...) for item in items)
    return not script.name_of(made).endswith(("numpy.ones", "compute_sample_weight"))


@rule("keras3", keeps=behaviours.KERAS_2, mentions=_FLOWS)
def next_batch(script: Script) -> Findings:
    message = "a flow has no `next` method in Keras 3"
    for call in (call for call in script.method_calls("next") if not call.arguments):
        origins = script.values.origins(call.receiver)
        makers = {called_name(origin) for origin in origins if isinstance(origin, ast.Call)}
        if makers and makers.issubset(_FLOWS):
            fix = Fix(script).call_instead(call.node, "builtins.next", script.source(call.receiver))
            yield fix.finding(idioms.KERAS3_NAMES, call.node, message)
        elif not makers and not is_self(call.receiver):
            yield report(idioms.KERAS3_NAMES, call.node, f"{message}: if this is one, use `next(flow)`")
