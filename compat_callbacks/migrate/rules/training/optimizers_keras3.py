"""Optimizers, from tf-keras's legacy classes to those of Keras 3."""

import ast

from ....old_apis.keras_names import TF_KERAS_PACKAGE
from .. import Call, Findings, Fix, Script, behaviours, idioms, report, rule
from .optimizers import RATE, kept_optimizer, optimizer_attributes, optimizer_calls

_RATE_SETTERS = ("callbacks.ReduceLROnPlateau", "callbacks.LearningRateScheduler")
_FIXED_IN_KERAS_3 = ("momentum", "beta_1", "beta_2", "rho")


@rule("keras3")
def decay(script: Script) -> Findings:
    rate_is_set = any(script.calls(*_RATE_SETTERS)) or any(optimizer_attributes(script, *RATE))
    rate_is_set |= script.context.is_in_project and script.mentions(
        "ReduceLROnPlateau", "LearningRateScheduler", "set_value"
    )
    for call in optimizer_calls(script):
        if not (argument := call.get("decay")) or call.is_kept:
            continue
        message, fix = "Keras 3 ignores `decay=`", Fix(script).remove(call, argument)
        if script.values.constant(argument.value) == 0:
            yield fix.finding(idioms.OPTIMIZER_DECAY, argument.value, message)
            continue
        rate = call.get(*RATE)
        if _formula_changed(script, call):
            continue
        if rate_is_set or (call.is_opaque and not rate):
            message += ", and other code may set the rate"
            yield kept_optimizer(script, call).finding(idioms.OPTIMIZER_DECAY, argument.value, message)
            continue
        first = script.source(rate.value) if rate else ("0.01" if call.short_name == "SGD" else "0.001")
        schedule = fix.spell_keras("optimizers.schedules.InverseTimeDecay", call.node)
        code = f"{schedule}({first}, 1, {script.source(argument.value)})"
        fix.because(call.node, "This schedule is the old decay=, which Keras 3 ignores.")
        if rate:
            fix.change(call, rate, code=code)
        else:
            fix.add(call, "learning_rate", code)
        yield fix.finding(idioms.OPTIMIZER_DECAY, argument.value, f"{message}: it needs a schedule")


@rule("keras3", keeps=behaviours.KERAS_2)
def no_epsilon(script: Script) -> Findings:
    for call in optimizer_calls(script):
        epsilon = call.get("epsilon")
        if epsilon and script.values.constant(epsilon.value) is None:
            fix = Fix(script).change(call, epsilon, code="1e-7")
            yield fix.finding(idioms.KERAS3_ARGUMENTS, epsilon.value, "Keras 3 does not take `epsilon=None`")


@rule("keras3", keeps=behaviours.KERAS_2)
def formulas(script: Script) -> Findings:
    for call in optimizer_calls(script):
        if _formula_changed(script, call):
            message = (
                f"Keras 3's {call.short_name} adds epsilon under the square root, which damps small gradients"
            )
            if call.short_name == "Nadam":
                message = "Keras 3's Nadam warms its momentum up 250 times faster"
            yield kept_optimizer(script, call).finding(idioms.OPTIMIZER_FORMULAS, call.node, message)


def _formula_changed(script: Script, call: Call) -> bool:
    if not (keras := call.reference and call.reference.keras):
        return False
    is_implied = keras.package != TF_KERAS_PACKAGE and script.had(behaviours.LEGACY_OPTIMIZERS, call)
    is_legacy = is_implied or "legacy" in keras.written
    return is_legacy and (call.short_name == "Nadam" or _epsilon_matters(script, call))


def _epsilon_matters(script: Script, call: Call) -> bool:
    if call.short_name == "Adagrad" and script.suspects(idioms.OPTIMIZER_FORMULAS):
        return True
    if call.short_name == "RMSprop":  # with momentum, epsilon was under the root already
        momentum = script.setting(call, "momentum")
        return not (isinstance(momentum, float) and momentum > 0)
    if call.short_name == "Adagrad" and call.get("epsilon"):
        return True
    if start := call.value("initial_accumulator_value"):  # any other start dwarfs epsilon
        return script.values.constant(start) in (0, ...)
    return call.short_name == "Adagrad" and script.had(behaviours.STANDALONE_DEFAULTS, call)


@rule("keras3", keeps=behaviours.KERAS_2)
def rate_attribute(script: Script) -> Findings:
    for node in optimizer_attributes(script, "lr", "decay"):
        if node.attr == "lr":
            fix = Fix(script).rename(node, "learning_rate")
            yield fix.finding(idioms.KERAS3_NAMES, node, "an optimizer's `lr` is now `learning_rate`")
        else:
            yield report(
                idioms.OPTIMIZER_DECAY,
                node,
                "Keras 3's own optimizers have no `decay`: use the optimizer of the same name from `kept`",
            )


@rule("keras3", keeps=behaviours.KERAS_2)
def state(script: Script) -> Findings:
    for node in optimizer_attributes(script, "get_weights", "weights"):
        yield report(idioms.KERAS3_NAMES, node, f"a Keras 3 optimizer has no `{node.attr}`: use `variables`")


@rule("keras3", keeps=behaviours.KERAS_2)
def plain_numbers(script: Script) -> Findings:
    """As a one-cycle schedule sets them."""
    for node in optimizer_attributes(script, *_FIXED_IN_KERAS_3):
        if isinstance(node.ctx, ast.Store) or script.name_of(script.parent(node)).endswith(".set_value"):
            message = (
                f"in Keras 3 `{node.attr}` is no variable, and the first step fixes it: "
                "subclass the optimizer, so that it reads a variable of yours"
            )
            yield report(idioms.KERAS3_DEFAULTS, node, message)
