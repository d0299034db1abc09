"""What Keras 3 turns on by itself where it sees a GPU, and so what no proof on a CPU has tried."""

import ast

from ...source.masks import may_have_masks
from ...source.models import COMPILE, base_names, compile_calls, is_made_by_keras
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule


def _compiles_a_keras_model(script: Script, call: Call, evident: set[ast.Call]) -> bool:
    """Other classes have a `compile` too, which would not take the keyword."""
    receiver = call.receiver
    if isinstance(receiver, ast.Call) and getattr(receiver.func, "id", "") == "super":
        owner = next((n for n in script.scopes.ancestors(call.node) if isinstance(n, ast.ClassDef)), None)
        return bool({"Model", "Sequential"} & set(base_names(script, owner)))
    has_own = any(function.name == "compile" for function in script.nodes(ast.FunctionDef))
    return is_made_by_keras(script, receiver) or (
        call.node in evident and bool(call.get("loss")) and not has_own
    )


@rule("keras3", Phase.ENVIRONMENT, keeps=behaviours.KERAS_2)
def xla(script: Script) -> Findings:
    evident = {call.node for call in compile_calls(script)}
    message = "on a GPU, Keras 3 would compile this model with XLA"
    for call in script.method_calls("compile", COMPILE):
        if call.get("jit_compile") or not _compiles_a_keras_model(script, call, evident):
            continue
        if call.is_opaque and not script.had(behaviours.COMPILE_WITHOUT_XLA):
            yield report(idioms.AUTOMATIC_XLA, call.node, f"{message}: pass `jit_compile`, unless it is set")
        else:
            fix = Fix(script).add(call, "jit_compile", "False")
            fix.because(
                call.node, "On a GPU, Keras 3 would turn on XLA, which changes results and refuses some ops."
            )
            yield fix.finding(idioms.AUTOMATIC_XLA, call.node, message)


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2)
def cudnn(script: Script) -> Findings:
    """Only our layers save the switch with the model."""
    for call in script.calls("layers.LSTM", "layers.GRU") if _may_pass_masks(script) else ():
        if not call.get("use_cudnn") and _may_suit_cudnn(script, call):
            fix = Fix(script).add(call, "use_cudnn", "False")
            fix.because(call.node, "cuDNN would refuse sequences that are padded in front.")
            if call.reference and not call.reference.is_kept:
                fix.keep(call.node.func, call.short_name)
            message = "on a GPU, Keras 3 would use cuDNN, which stops at a sequence that is padded in front"
            yield fix.finding(idioms.AUTOMATIC_CUDNN, call.node, message)


def _may_pass_masks(script: Script) -> bool:
    by_hand = any(keyword.arg == "mask" for keyword in script.nodes(ast.keyword))
    return by_hand or may_have_masks(script)


def _may_suit_cudnn(script: Script, call: Call) -> bool:
    gates = call.value("recurrent_activation")
    is_hard = gates and "hard_sigmoid" in ast.unparse(gates)
    return not is_hard and script.values.constant(call.value("reset_after")) is not False
