"""`K.function` and `K.gradients`, and the arithmetic on a model's tensors that leads to them."""

import ast
from collections.abc import Iterator

from ....old_apis.recorded import Signature
from ....old_apis.renames import BACKEND_TO_OPS
from ...source.models import called_name, training_calls
from ...source.tensors import GRADIENTS, computed_too_early, graph_uses, symbolic
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

# What needs graph mode in Keras 2, and has a rewrite for Keras 3.
_REWRITTEN = (*GRADIENTS, "backend.placeholder", "backend.learning_phase")
_PLAIN_LOSSES = tuple(f"{kind}_crossentropy" for kind in ("binary", "offset_binary", "categorical"))
_NO_GRAPH = "Keras 3 has no graph to run"


@rule("eager", keeps=behaviours.KERAS_2, imports_keras=True, until="eager")
def in_keras_2(script: Script) -> Findings:
    for reference in (found for found in script.references if found.name in _REWRITTEN):
        name = reference.name.rpartition(".")[2]
        yield report(idioms.GRAPH_ONLY, reference.node, f"`{name}` needs graph mode: go on to `keras3`")


@rule("eager", unless=behaviours.KERAS_2)
def in_a_new_script(script: Script) -> Findings:
    for reference in (found for found in script.references if found.keras and found.name in _REWRITTEN):
        yield report(
            idioms.GRAPH_ONLY,
            reference.node,
            f"`{reference.name}` needs graph mode: "
            "compute this in a `tf.function`, with a `tf.GradientTape` for gradients",
        )


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2, imports_keras=True)
def arithmetic(script: Script) -> Findings:
    """`keras.ops` takes a model's tensors, and has a rule of its own."""
    for call in _arithmetic(script):
        fix, message = Fix(script), f"in Keras 3 `{call.short_name}` refuses a model's tensor"
        if call.name == "backend.ndim":
            fix.redirect(call, "keras.ops.ndim")
        else:
            fix.enclose(call.node.func, "kept.deferred")
        yield fix.finding(idioms.SYMBOLIC_TENSORS, call.node, message)


def _arithmetic(script: Script) -> Iterator[Call]:
    for call in script.calls() if graph_uses(script) else ():
        if call.is_kept:
            is_of_tensorflow = call.short_name in (
                *_PLAIN_LOSSES,
                "sparse_categorical_crossentropy",
                "switch",
            )
        elif call.name.startswith("backend."):
            others = (*BACKEND_TO_OPS, "function", "int_shape", "is_keras_tensor")
            is_of_tensorflow = call.short_name not in others
        else:
            is_of_tensorflow = call.name.startswith(("tensorflow.", "losses.", "metrics."))
        takes_one = is_of_tensorflow and any(each.value in symbolic(script) for each in call.arguments)
        if takes_one and call.name not in _REWRITTEN and call.short_name.islower():
            yield call


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def phase_of_prediction(script: Script) -> Findings:
    """A script that trains has a finding of its own."""
    calls = list(script.calls("backend.set_learning_phase"))
    if all(script.setting(call, "value") == 0 for call in calls) and not any(training_calls(script)):
        for statement in (each for call in calls if isinstance(each := script.parent(call.node), ast.Expr)):
            fix = Fix(script).replace_statement(statement)
            yield fix.finding(
                idioms.GRAPH_ONLY, statement, "Keras 3 has no learning phase, and predicts as with 0"
            )


@rule("keras3", Phase.MODE, keeps=behaviours.KERAS_2, imports_keras=True)
def variables_read_once(script: Script) -> Findings:
    uses = graph_uses(script)
    early = computed_too_early(script) if uses else ()
    for call in (call for call in uses if any(argument.value in early for argument in call.arguments)):
        message = (
            "a part of this is computed from variables alone, and Keras 3 would keep its first value: "
            "compute that part in a layer, or give it a regularizer"
        )
        yield report(idioms.SYMBOLIC_TENSORS, call.node, message)


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def inputs(script: Script) -> Findings:
    for call in script.calls("backend.placeholder"):
        shape, rank, fix = call.value("shape"), call.value("ndim"), Fix(script)
        if call.is_opaque or not (shape or rank) or call.get("sparse"):
            yield report(idioms.GRAPH_ONLY, call.node, f"{_NO_GRAPH}: use `keras.Input(batch_shape=...)`")
            continue
        fix.redirect(call, "keras.Input").name_arguments(call, kept=1)
        for argument in (each for each in call.arguments if each.name in ("shape", "ndim")):
            if argument.value is shape:
                fix.change(call, argument, "batch_shape")
            elif shape:
                fix.remove(call, argument)
            else:
                fix.change(call, argument, "batch_shape", f"(None,) * {script.operand(argument.value)}")
        yield fix.finding(idioms.GRAPH_ONLY, call.node, "Keras 3's placeholder is an `Input`")
    for call in script.calls("Input") if any(script.calls("backend.function")) else ():
        if tensor := call.value("tensor"):
            name = call.value("name")
            arguments = script.source(tensor) + (f", name={script.source(name)}" if name else "")
            fix = Fix(script).call_instead(call.node, "kept.held_input", arguments)
            yield fix.finding(idioms.SYMBOLIC_TENSORS, call.node, "in Keras 3 an `Input` cannot hold a value")


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def calls(script: Script) -> Findings:
    functions = [
        Call(call.node, Signature.parse("inputs outputs updates name"), call.reference)
        for call in script.calls("backend.function")
    ]
    fed = {
        node
        for call in functions
        if (given := call.value("inputs"))
        for node in script.values.ingredients(given)
    }
    for call in script.calls("backend.learning_phase"):
        if call.node in fed:
            yield kept(script, call, idioms.GRAPH_ONLY, "Keras 3 has no learning phase to feed")
        else:
            message = "Keras 3 has no learning phase: take `training=` in a layer's `call`"
            yield report(idioms.GRAPH_ONLY, call.node, message)
    for call in script.calls(*GRADIENTS):
        if len(call.node.args) == len(call.arguments) == 2 or (call.get("loss") and call.get("variables")):
            yield kept(script, call, idioms.GRAPH_ONLY, f"{_NO_GRAPH} for `gradients`")
        else:
            yield report(idioms.GRAPH_ONLY, call.node, f"{_NO_GRAPH}: use a `tf.GradientTape`")
    for call in functions:
        is_plain = all(each.name in ("inputs", "outputs", "updates", "name") for each in call.arguments)
        if is_plain and _has_only_training_steps(script, call.value("updates")):
            yield kept(script, call, idioms.GRAPH_ONLY, f"{_NO_GRAPH} for `K.function`")
        else:
            message = f"{_NO_GRAPH}: make these updates with `assign`, in a `tf.function`"
            yield report(idioms.GRAPH_ONLY, call.node, message)
    for reference in (found for found in script.references if found.name in _REWRITTEN):
        if not script.call_of(reference):
            yield report(idioms.GRAPH_ONLY, reference.node, f"{_NO_GRAPH}: call this where it is named")


def _has_only_training_steps(script: Script, updates: ast.expr | None) -> bool:
    """Eager mode would make any other update once, where it is written."""
    if updates is None:
        return True
    return not script.values.is_appended_to(updates) and all(
        called_name(origin) == "get_updates"
        if isinstance(origin, ast.Call)
        else ast.unparse(origin) in ("[]", "None")
        for origin in script.values.origins(updates)
    )
