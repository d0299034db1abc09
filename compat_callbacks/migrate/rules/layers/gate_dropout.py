"""How many dropout masks an `LSTM` or a `GRU` draws: one for each gate, or one for all of them.

`implementation` chooses that. Its default went from 1, a mask for each gate, to 2.
"""

from collections.abc import Iterator

from .. import Call, Findings, Fix, Phase, Script, behaviours, dropped, idioms, kept, report, rule

_LAYERS = ("layers.LSTM", "layers.GRU")
_GATED = (*_LAYERS, "layers.LSTMCell", "layers.GRUCell")
_REASON = "implementation=1 draws a dropout mask for each gate. Today's default shares one."


def _drops_states(script: Script, call: Call) -> bool:
    """Today that forces a mask for each gate."""
    return script.setting(call, "recurrent_dropout") not in (0, ...)


def _depends_on_implementation(script: Script, call: Call) -> bool:
    return bool(script.given(call, "dropout", unless=0)) and not _drops_states(script, call)


def _with_a_mask_for_each_gate(script: Script, *names: str) -> Iterator[Call]:
    for call in script.stock_calls(*names):
        if script.given(call, "implementation", unless=2) and _depends_on_implementation(script, call):
            yield call


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def old_default(script: Script) -> Findings:
    for call in script.calls(*_GATED):
        if script.setting(call, "implementation") == 2 and _drops_states(script, call):
            message = "the gates shared one dropout mask, and with `recurrent_dropout` each now has its own"
            yield report(idioms.RNN_DEFAULTS, call.node, f"{message}: remove `implementation=2` to accept it")
        elif (
            script.had(behaviours.MASK_FOR_EACH_GATE, call)
            and not call.get("implementation")
            and not call.is_opaque
            and _depends_on_implementation(script, call)
        ):
            fix = Fix(script).add(call, "implementation", "1").because(call.node, _REASON)
            message = "each gate had a dropout mask of its own, and now they share one"
            yield fix.finding(idioms.RNN_DEFAULTS, call.node, message)


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.GRAPH_MODE)
def in_eager_mode(script: Script) -> Findings:
    """With other gates than sigmoids, the layer cannot take the fused path that ignores the keyword."""
    for call in _with_a_mask_for_each_gate(script, *_LAYERS):
        if script.setting(call, "recurrent_activation") != "hard_sigmoid" and call.get(
            "recurrent_activation"
        ):
            yield kept(script, call, idioms.RNN_DEFAULTS, "in eager mode the gates share one dropout mask")


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def in_keras_3(script: Script) -> Findings:
    for call in _with_a_mask_for_each_gate(script, *_LAYERS):
        message = "Keras 3 fails on a dropout mask for each gate, and does not save `implementation`"
        yield kept(script, call, idioms.RNN_DEFAULTS, message)
    for call in script.calls("layers."):
        argument = call.get("implementation")
        if argument and not (call.name in _GATED and _depends_on_implementation(script, call)):
            yield dropped(script, call, argument, idioms.KERAS3_ARGUMENTS, "Keras 3 has no `implementation=`")
