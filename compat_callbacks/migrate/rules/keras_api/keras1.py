"""The Keras 1 spellings that Keras 2.2.4 still accepted."""

import ast
import re

from ....old_apis.keywords import IDLE_KEYWORDS, KERAS1_KEYWORDS, KERAS1_VALUES, KERNEL_SIDES
from ...source.calls import Argument
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, dropped, idioms, report, rule


def _class_name(call: Call) -> str:
    """Of the two names that these layers have, the record of tf-keras gives the short one."""
    return re.sub(r"MaxPool(?=\dD)", "MaxPooling", call.short_name)


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.STANDALONE_KERAS)
def kernel_sides(script: Script) -> Findings:
    """`Conv2D(32, 3, 3)` had a 3x3 kernel. Today it has a stride of 3."""
    for call in script.calls("layers."):
        names = KERNEL_SIDES.get(_class_name(call))
        if not names or not call.is_standalone or call.is_opaque:
            continue
        sides = [argument for argument in call.arguments[1:] if argument.is_positional]
        by_keyword = [argument for name in names if (argument := call.get(name))]
        if len(sides + by_keyword) != len(names):
            continue
        values = [script.values.evident(side.value) for side in sides]
        if any(isinstance(value, ast.Tuple | ast.List) for value in values):
            continue  # a Keras 2 kernel size, and strides
        message = "the kernel's sides are given one by one, and today the second would be the stride"
        is_keras1 = any(argument.name in KERAS1_KEYWORDS[_class_name(call)] for argument in call.arguments)
        sizes = (script.values.constant(each) for side in sides for each in script.values.origins(side.value))
        if not is_keras1 and not by_keyword and not all(isinstance(size, int) for size in sizes):
            yield report(
                idioms.ARGUMENT_ORDER, call.node, f"if these are integers, {message}: make them a pair"
            )
            continue
        first, *others = sides + by_keyword
        size = ", ".join(script.source(side.value) for side in (first, *others))
        fix = Fix(script).change(call, first, None if first.is_positional else "kernel_size", f"({size})")
        for side in others:
            fix.remove(call, side)
        yield fix.finding(idioms.ARGUMENT_ORDER, call.node, message)


@rule("compat", Phase.OLD_SPELLINGS)
def keywords(script: Script) -> Findings:
    for call in script.calls("layers.", "Model"):
        yield from _old_keywords(script, call)


def _renamed(script: Script, call: Call, argument: Argument, new: str) -> Finding:
    message, code = f"`{argument.name}=` is now `{new}=`", None
    if values := KERAS1_VALUES.get(argument.name or ""):
        value = script.values.constant(argument.value)
        if not isinstance(value, str) or value not in values:
            return report(idioms.KERAS1_KEYWORDS, argument.value, f"{message}, with other values: {values}")
        code = script.literal(values[value])
    elif argument.name == "samples_per_epoch" and not (code := _steps_for_samples(script, call, argument)):
        advice = "divide it by the generator's `batch_size`, if it has that attribute"
        return report(idioms.KERAS1_KEYWORDS, argument.value, f"{message}: {advice}")
    return (
        Fix(script).change(call, argument, new, code).finding(idioms.KERAS1_KEYWORDS, argument.value, message)
    )


def _steps_for_samples(script: Script, call: Call, samples: Argument) -> str | None:
    """Keras 2.2.4 divided the samples by the generator's `batch_size`, if it had one."""
    generator = call.value("generator") or next(iter(call.node.args), None)
    made = generator and script.values.evident(generator)
    if not generator or not isinstance(made, ast.Call):
        return None
    if script.values.makes_a_generator(made):
        return script.source(samples.value)
    if not (isinstance(made.func, ast.Attribute) and made.func.attr.startswith("flow")):
        return None
    if isinstance(generator, ast.Name):
        return f"{script.operand(samples.value)} // {generator.id}.batch_size"
    size = next((keyword.value for keyword in made.keywords if keyword.arg == "batch_size"), None)
    return f"{script.operand(samples.value)} // {script.operand(size)}" if size else None


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_2)
def keywords_of_methods(script: Script) -> Findings:
    for call in script.method_calls(filter(str.islower, KERAS1_KEYWORDS)):
        yield from _old_keywords(script, call)


def _old_keywords(script: Script, call: Call) -> Findings:
    name = _class_name(call)
    for argument in (argument for argument in call.arguments if not argument.is_positional):
        if new := KERAS1_KEYWORDS.get(name, {}).get(argument.name or ""):
            yield _renamed(script, call, argument, new)
        elif argument.name and argument.name == IDLE_KEYWORDS.get(name):
            message = f"`{argument.name}=` had no effect, and is refused today"
            yield dropped(script, call, argument, idioms.KERAS1_KEYWORDS, message)
        elif argument.name == "init" and name == "SeparableConv2D":
            fix = Fix(script).change(call, argument, "depthwise_initializer")
            fix.add(call, "pointwise_initializer", script.source(argument.value))
            yield fix.finding(idioms.KERAS1_KEYWORDS, argument.value, "`init=` is now two keywords")


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def sequence_shape(script: Script) -> Findings:
    for call in script.calls(*(f"layers.{name}" for name in ("SimpleRNN", "GRU", "LSTM", "Conv1D"))):
        if width := call.get("input_dim"):
            length = call.get("input_length")
            shape = f"({script.source(length.value) if length else None}, {script.source(width.value)})"
            fix = Fix(script).change(call, width, "input_shape", shape)
            if length:
                fix.remove(call, length)
            yield fix.finding(
                idioms.KERAS1_KEYWORDS, width.value, "`input_dim=` is now part of `input_shape=`"
            )
