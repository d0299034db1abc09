"""An `Embedding`'s gradient is sparse, and each Keras steps differently on a sparse gradient.

All of them step alike on a dense one, which a regularizer of weight zero gives without changing the loss.
"""

from collections.abc import Iterator

from .. import Call, Finding, Findings, Fix, Script, behaviours, idioms, report, rule
from ..training.optimizers import optimizer_calls, optimizer_strings

_PLAIN, _MOMENTUM = "SGD", "SGD with momentum"
# tf-keras's legacy versions leave alone the rows that a batch does not use.
_LAZY = {_MOMENTUM, "Adadelta", "Adamax", "Nadam"}
_REASON = "l2(0.0) makes the gradient dense: today's optimizers step differently on a sparse one."


def _sparse_layers(script: Script) -> Iterator[Call]:
    for call in script.calls("layers.Embedding"):
        is_frozen = script.setting(call, "trainable") is False
        if not is_frozen and not call.get("embeddings_regularizer", "W_regularizer"):
            yield call


def _optimizers(script: Script) -> set[str]:
    """Empty if they are not known."""
    if script.suspects(idioms.EMBEDDING_GRADIENTS):
        return set()
    kinds = {name for _, name in optimizer_strings(script)}
    for call in optimizer_calls(script):
        has_momentum = script.given(call, "momentum", unless=0)
        kinds.add(_MOMENTUM if call.short_name == _PLAIN and has_momentum else call.short_name)
    return kinds


def _made_dense(script: Script, call: Call, message: str) -> Finding:
    if call.is_opaque:
        return report(idioms.EMBEDDING_GRADIENTS, call.node, f"{message}: give it a regularizer of weight 0")
    fix = Fix(script).because(call.node, _REASON)
    fix.add(call, "embeddings_regularizer", fix.spell_keras("regularizers.l2", call.node) + "(0.0)")
    return fix.finding(idioms.EMBEDDING_GRADIENTS, call.node, message)


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def for_tf_keras(script: Script) -> Findings:
    kinds = _optimizers(script)
    for call in _sparse_layers(script):
        if call.is_standalone and (not kinds or kinds & _LAZY):
            yield _made_dense(
                script, call, "Keras 2.2.4 moved all rows at each step, and tf-keras moves those in use"
            )


@rule("keras3", keeps=behaviours.KERAS_2)
def for_keras3(script: Script) -> Findings:
    kinds = _optimizers(script)
    if kinds == {_PLAIN}:
        return
    for call in _sparse_layers(script):
        if not kinds & _LAZY:
            yield _made_dense(
                script, call, "Keras 3 squares the gradients of a repeated index before adding them"
            )
        elif not call.is_standalone:
            message = (
                "this optimizer moved only the rows in use, and in Keras 3 it moves them all: "
                "use the optimizer of that name from `kept`, with `lazy=True`"
            )
            yield report(idioms.EMBEDDING_GRADIENTS, call.node, message)
