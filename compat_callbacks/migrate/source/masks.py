"""Where a script's masks may go."""

import ast
from collections.abc import Iterator

from .calls import Call
from .script import Script

RECURRENT = ("layers.LSTM", "layers.GRU", "layers.SimpleRNN", "layers.RNN")
_ENDING = (*RECURRENT, "layers.GlobalAveragePooling1D", "layers.GlobalMaxPooling1D", "layers.Flatten")


def mask_makers(script: Script) -> list[Call]:
    calls = script.calls("layers.Masking", "layers.Embedding")
    return [
        call
        for call in calls
        if call.name == "layers.Masking" or script.given(call, "mask_zero", unless=False)
    ]


def may_have_masks(script: Script) -> bool:
    return bool(mask_makers(script) or script.program.masks)


def masked_calls(script: Script, *names: str) -> Iterator[Call]:
    """Calls of Keras's own layers that a mask may reach."""
    if may_have_masks(script):
        yield from script.stock_calls(*names)


def masks_its_output(script: Script, model: ast.expr | None = None) -> bool:
    """Whether a mask may last to the output of a model, or of any model of the script."""
    parts = script.values.ingredients(model) if model else set(script.scopes.nodes)
    if model and not any(call.node in parts for call in script.calls("layers.")):
        return script.program.masks_its_output or masks_its_output(script)
    if not any(call.node in parts for call in mask_makers(script)):
        return False
    # An encoder that hands on its state ends only its own mask.
    ending = [call for call in script.calls(*_ENDING) if call.node in parts and not call.get("return_state")]
    return all(script.given(call, "return_sequences", unless=False) for call in ending)
