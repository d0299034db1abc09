"""Functions of `keras.backend`."""

import ast

from ....old_apis.keras_names import IN_TENSORFLOW
from ....old_apis.keywords import KERAS1_VALUES
from ....old_apis.renames import BACKEND_TO_OPS
from .. import Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_FORMATS = {old: new for old, new in KERAS1_VALUES["dim_ordering"].items() if new}
_LAST_AXIS_BY_DEFAULT = ("argmax", "argmin", "concatenate", "expand_dims")
_TRAINING = ("fit", "fit_generator", "train_on_batch")
_FIXED_PHASE = "this fixed the phase of the layers that were built after it: call them with `training=`"


def left_the_backend(name: str) -> str:
    return f"`{name}` has left `keras.backend`"


@rule("compat")
def dimension_ordering(script: Script) -> Findings:
    for call in script.calls("backend.image_dim_ordering", "backend.set_image_dim_ordering"):
        new = call.short_name.replace("dim_ordering", "data_format")
        message, fix = f"`{call.short_name}` is now `{new}`", Fix(script)
        if isinstance(call.node.func, ast.Attribute):
            fix.rename(call.node.func, new)
        else:
            fix.redirect(call, f"keras.backend.{new}")
        parent = script.parent(call.node)
        if call.arguments:
            old = [call.arguments[0].value]
        else:
            old = [parent.left, *parent.comparators] if isinstance(parent, ast.Compare) else []
            old = [operand for operand in old if operand is not call.node]
        if len(old) == 1 and (value := script.values.constant(old[0])) in _FORMATS:
            fix.replace(old[0], script.literal(_FORMATS[str(value)]))
            yield fix.finding(idioms.BACKEND_FUNCTIONS, call.node, message)
        else:
            advice = "whose values are 'channels_last' for 'tf' and 'channels_first' for 'th'"
            yield report(idioms.BACKEND_FUNCTIONS, call.node, f"{message}, {advice}")


@rule("compat", keeps=behaviours.BATCH_AXES_IN_DOT)
def batch_dot(script: Script) -> Findings:
    for call in script.calls("backend.batch_dot"):
        if script.had(behaviours.BATCH_AXES_IN_DOT, call):
            message = (
                "if both tensors have more than three axes, or differ in rank, the result's shape changed"
            )
            yield report(idioms.BATCH_DOT, call.node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def functions_without_outputs(script: Script) -> Findings:
    """The usual way to train a policy: all of the work is in `updates`."""
    for call in script.calls("backend.function"):
        if isinstance(outputs := call.value("outputs"), ast.List) and not outputs.elts:
            fix = Fix(script)
            fix.replace(outputs, f"[{fix.spell_keras('backend.constant', outputs)}(0)]")
            yield fix.finding(idioms.BACKEND_FUNCTIONS, outputs, "a `K.function` now needs an output")


@rule("compat", keeps=behaviours.STANDALONE_KERAS, mentions=_TRAINING)
def fixed_phase(script: Script) -> Findings:
    for call in script.calls("backend.set_learning_phase"):
        yield report(idioms.EDITED_LAYERS, call.node, _FIXED_PHASE)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def fixed_phase_in_eager_mode(script: Script) -> Findings:
    """A phase of 0 changes nothing for a script that only predicts."""
    for call in script.calls("backend.set_learning_phase"):
        if script.mentions(*_TRAINING) or script.setting(call, "value") != 0:
            yield report(idioms.EDITED_LAYERS, call.node, _FIXED_PHASE)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def switch(script: Script) -> Findings:
    for call in script.calls("backend.switch"):
        condition = call.value("condition")
        if not condition or script.name_of(script.values.evident(condition)) != "backend.learning_phase":
            message = "a condition of one axis picked rows, and now picks columns"
            yield kept(script, call, idioms.BACKEND_SWITCH, message)


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2)
def assignments(script: Script) -> Findings:
    """`tf.keras.backend` has these too, but there they fail on the variables of Keras 3."""
    for call in script.calls("backend.set_value", "backend.batch_set_value"):
        message = left_the_backend(call.short_name)
        if call.short_name == "set_value" and len(call.node.args) == 2:
            fix = Fix(script).remove(call, variable := call.arguments[0])
            fix.replace(call.node.func, f"{script.operand(variable.value)}.assign")
            yield fix.finding(idioms.BACKEND_MATH, call.node, message)
        else:
            yield report(idioms.BACKEND_MATH, call.node, f"{message}: use each variable's `assign`")


@rule("keras3", Phase.NAMES)
def to_ops(script: Script) -> Findings:
    for call in script.calls(*(f"backend.{name}" for name in BACKEND_TO_OPS)):
        assert call.reference and call.reference.keras
        works_as_it_is = call.reference.keras.package == IN_TENSORFLOW and not script.had(behaviours.KERAS_2)
        keywords = {keyword.arg for keyword in call.node.keywords}
        # `ops.clip` needs both bounds.
        is_open = call.short_name == "clip" and None in map(script.values.constant, call.node.args)
        if works_as_it_is or is_open or call.is_opaque or keywords - {"axis", "keepdims", "dtype"}:
            continue
        fix, new = Fix(script), BACKEND_TO_OPS[call.short_name]
        match call.node.args:
            case [ast.Attribute(attr="lr" | "learning_rate" | "iterations") as scalar] if (
                new == "convert_to_numpy"
            ):
                # `ops` would give an array without axes, which `LearningRateScheduler` and `round` refuse.
                fix.replace(call.node, f"{script.source(scalar)}.numpy()")
            case _:
                fix.redirect(call, f"keras.ops.{new}")
        if call.short_name in _LAST_AXIS_BY_DEFAULT:
            fix.default(call, {"axis": -1})
        yield fix.finding(idioms.BACKEND_MATH, call.node, left_the_backend(call.short_name))
