"""Parts of the loss that Keras 2.2.4 scaled in its own way. No argument brings that back."""

import ast
from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.keras_names import STANDALONE
from ..editing.findings import Finding, report
from ..registry import rule
from ..source.models import compile_calls
from ..source.script import Script

_RECURRENT = ("layers.LSTM", "layers.GRU", "layers.SimpleRNN", "layers.RNN")


@rule("compat")
def scaling(script: Script) -> Iterator[Finding]:
    if not script.age.is_tf1 or STANDALONE not in script.keras_packages:
        return
    mask_ends_early = any(not call.get("return_sequences") for call in script.calls(*_RECURRENT))
    for call in script.calls("layers."):
        penalty = call.value("activity_regularizer")
        if call.name == "layers.ActivityRegularization" or (
            penalty and script.values.constant(penalty) is not None
        ):
            message = (
                "this penalty was summed over the batch, and is now averaged: multiply it by the batch size"
            )
            yield report(idioms.LOSS_SCALING, penalty or call.node, message)
        masks = call.name == "layers.Masking" or script.values.constant(call.value("mask_zero")) is True
        if masks and not mask_ends_early:
            message = "a masked loss was the mean of the steps in use, and may now count the masked ones as 0"
            yield report(idioms.LOSS_SCALING, call.node, message)
    for loss in filter(None, (call.value("loss") for call in compile_calls(script))):
        for node in ast.walk(script.values.evident(loss)):
            if isinstance(node, ast.Constant) and node.value in ("cosine", "cosine_proximity"):
                yield report(idioms.LOSS_SCALING, node, "this loss is now called 'cosine_similarity'")
