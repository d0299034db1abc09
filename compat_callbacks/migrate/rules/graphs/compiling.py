"""`compile` settled which weights a model trains, and Keras 3 reads the flags at the first step."""

import ast
import itertools
from collections.abc import Iterator

from ...source.models import compile_calls, is_repeated, may_be_one_model, trainable_flags, training_calls
from ...source.order import Route, is_before, may_follow, may_precede, routes_to
from .. import Finding, Findings, Fix, Phase, Script, behaviours, idioms, report, rule


def _compiled(script: Script) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Each call that compiles a model, with the model."""
    yield from ((call.node, call.receiver) for call in compile_calls(script))
    for call in script.calls("models.load_model"):
        assignment = script.parent(call.node)
        if isinstance(assignment, ast.Assign) and script.setting(call, "compile") is not False:
            yield call.node, assignment.targets[0]


def _trains_after(script: Script, model: ast.expr, flag: Route) -> bool:
    """Whether the model may train after this place, and before its next `compile`."""
    compiles, trainings = (
        [call.node for call in calls if may_be_one_model(script, call.receiver, model)]
        for calls in (compile_calls(script), training_calls(script))
    )
    if later := [route for node in compiles for route in routes_to(script, node) if is_before(flag, route)]:
        return any(
            is_before(flag, route) and all(is_before(route, each) for each in later)
            for node in trainings
            for route in routes_to(script, node)
        )
    return not trainings or any(
        may_follow(script, node, flag) or not may_precede(script, node, flag) or is_repeated(script, node)
        for node in trainings
    )


def _outdated(script: Script) -> Iterator[tuple[ast.Call, ast.expr]]:
    """The calls of `compile` whose flags may have changed by the time that their model trains."""
    flags = [route for target, _ in trainable_flags(script) for route in routes_to(script, target)]
    has_neighbours = script.context.is_in_project and script.program.assigns_trainable
    is_unclear = has_neighbours and (not flags or script.mentions("train_on_batch"))
    for node, model in _compiled(script):
        # A flag in another function that nothing here calls, as in a method, may be set at any time.
        later = (
            flag for flag in flags if may_precede(script, node, flag) or not may_follow(script, node, flag)
        )
        if is_unclear or any(_trains_after(script, model, flag) for flag in later):
            yield node, model


def _is_settled(script: Script, statement: ast.stmt) -> bool:
    later = (each for each in script.nodes(ast.stmt) if each.lineno > (statement.end_lineno or 0))
    names = (script.name_of(getattr(each, "value", None)) for each in later)
    ours = itertools.takewhile(lambda name: name.startswith("compat_callbacks."), names)
    return any(name.endswith(".train_as_compiled") for name in ours)


def _settling(
    script: Script, node: ast.Call, model: ast.expr, message: str, more: str = ""
) -> Iterator[Finding]:
    statement, fix = script.scopes.statement_of(node), Fix(script)
    if _is_settled(script, statement):
        return
    if (
        script.parent(node) is not statement
        or isinstance(statement, ast.Return)
        or isinstance(model, ast.Call)
    ):
        yield report(
            idioms.TRAINABLE_AFTER_COMPILE, node, f"{message}: call `kept.train_as_compiled(model{more})`"
        )
        return
    code = f"{fix.spell_kept('train_as_compiled')}({script.source(model)}{more})"
    fix.insert_after(statement, f"{code}  # whatever `trainable` is set to later")
    yield fix.finding(idioms.TRAINABLE_AFTER_COMPILE, node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS, mentions=("BatchNormalization",))
def averages(script: Script) -> Findings:
    message = "a `BatchNormalization` that was frozen after this held its averages, and now moves them"
    for node, model in _outdated(script):
        parts = set(map(script.name_of, script.values.ingredients(model)))
        if script.context.is_in_project or "layers.BatchNormalization" in parts:
            yield from _settling(script, node, model, message, ", averages_by_later_flags=True")


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def weights(script: Script) -> Findings:
    message = "this model trained the weights that were trainable here, and would now follow the later flags"
    for node, model in _outdated(script):
        yield from _settling(script, node, model, message)
    if not script.mentions("compile", "load_model") and any(training_calls(script)):
        for target, _ in trainable_flags(script):
            message = (
                "a model that is compiled by now would follow this flag, and Keras 2's did not: "
                "call `kept.train_as_compiled` after its `compile`"
            )
            yield report(idioms.TRAINABLE_AFTER_COMPILE, target, message)


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def losses_of_outputs(script: Script) -> Findings:
    """It takes a run to count the outputs. The total and the training are the same."""
    message = "each output's loss was a mean of the samples, and Keras 3 counts a short batch as a full one"
    uneven = [
        call for call in script.method_calls("evaluate") if script.seen(call.node).is_one_batch != [True]
    ]
    for call in compile_calls(script):
        is_evaluated = any(may_be_one_model(script, each.receiver, call.receiver) for each in uneven)
        statement, fix = script.parent(call.node), Fix(script)
        if (
            is_evaluated
            and max(script.seen(call.node).outputs, default=0) > 1
            and isinstance(statement, ast.Expr)
        ):
            code = f"{fix.spell_kept('weigh_output_losses')}({script.source(call.receiver)})"
            fix.insert_after(statement, f"{code}  # a short batch counts by its size")
            yield fix.finding(idioms.METRIC_MEANS, call.node, message)
