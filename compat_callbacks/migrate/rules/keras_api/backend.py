"""Functions of `keras.backend`."""

import ast

from ....old_apis.keywords import KERAS1_VALUES
from ...source.models import is_symbolic
from .. import Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_FORMATS = {old: new for old, new in KERAS1_VALUES["dim_ordering"].items() if new}
_TRAINING = ("fit", "fit_generator", "train_on_batch")
_FIXED_PHASE = "this fixed the phase of the layers that were built after it: call them with `training=`"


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


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.BATCH_AXES_IN_DOT)
def batch_dot(script: Script) -> Findings:
    message = "if a tensor has more than three axes, or the two differ in rank, the result has another shape"
    for call in script.calls("backend.batch_dot"):
        if not script.had(behaviours.BATCH_AXES_IN_DOT, call):
            continue
        if any(is_symbolic(script, argument.value) for argument in call.arguments):
            yield report(idioms.BATCH_DOT, call.node, f"{message}: call `kept.batch_dot` in a `Lambda`")
        else:
            yield kept(script, call, idioms.BATCH_DOT, message)


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def unshared_convolutions(script: Script) -> Findings:
    for call in script.calls("backend.local_conv1d"):
        if not call.get("data_format") and not script.mentions("channels_first"):
            yield kept(script, call, idioms.KERAS3_NAMES, "Keras 3 has no `backend.local_conv1d`")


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


@rule("keras3", keeps=behaviours.KERAS_2)
def training_phase(script: Script) -> Findings:
    for call in script.calls("backend.in_train_phase"):
        method = script.scopes.scope_of(call.node)
        has_flag = isinstance(method, ast.FunctionDef) and "training" in (
            each.arg for each in method.args.args
        )
        message = "Keras 3 has no `in_train_phase`"
        if call.get("training") or has_flag:
            fix = Fix(script).keep(call.node.func, "in_train_phase")
            fix = fix if call.get("training") else fix.add(call, "training", "training")
            yield fix.finding(idioms.KERAS3_NAMES, call.node, message)
        else:
            advice = "choose by the `training=None` argument of a layer's `call`"
            yield report(idioms.KERAS3_NAMES, call.node, f"{message}: {advice}")
