"""`TensorBoardV2` becomes Keras's callback where the two write the same."""

from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.recorded import Signature
from ...sources.references import Reference
from ..editing.findings import Finding, Fix, report
from ..source.calls import Call
from ..source.script import Script
from .copying.sources import OURS

OUR_CALLBACK = "TensorBoardV2"
REMARK = "Keras's TensorBoard callback draws the graph of the model's layers, and not that of its ops."
_POSITIONAL = Signature.parse(
    "log_dir histogram_freq write_graph write_images write_steps_per_second update_freq profile_batch "
    "embeddings_freq embeddings_metadata"
)
_ONLY_OURS = ("write_grads", "write_activations", "embeddings_data", "embeddings_layer_names", "batch_size")
# What an argument gives, if the second one is on too.
_LOST = {
    ("write_grads", "histogram_freq"): "the histograms of gradients",
    ("write_activations", "histogram_freq"): "the histograms of activations",
    ("write_images", "histogram_freq"): "the images of most kernels",
    ("embeddings_freq", "embeddings_freq"): "the projector's tensors",
}
_OUR_MEMBERS = ("validation_writer", "_write_logs", "add_summary", "set_model")


def to_stock(script: Script, is_forced: bool) -> Iterator[Finding]:
    for reference in script.references:
        if reference.dotted != f"{OURS}.{OUR_CALLBACK}":
            continue
        call = script.call_of(reference, _POSITIONAL)
        if not is_forced and (lost := list(_losses(script, call))):
            message = (
                f"Keras's own callback would lose {', and '.join(lost)}. "
                f"Take it with `--drop {OUR_CALLBACK}`, or keep this package for these logs"
            )
            yield report(idioms.NOT_NATIVE, reference.node, message)
        else:
            yield _replaced(script, reference, call)


def _losses(script: Script, call: Call | None) -> Iterator[str]:
    if not call or call.is_opaque:
        yield "any histograms of gradients and activations, which nothing here rules out"
        return
    for names, what in _LOST.items():
        if all(script.given(call, name, unless=0) for name in names):
            yield what
    if script.given(call, "update_freq", unless="epoch") and script.mentions("initial_epoch"):
        yield "the count of batches after `initial_epoch`"
    yield from (f"what the program does with `{name}`" for name in _OUR_MEMBERS if script.mentions(name))


def _replaced(script: Script, reference: Reference, call: Call | None) -> Finding:
    fix = Fix(script)
    fix.replace(reference.node, fix.spell("keras.callbacks.TensorBoard", reference.node))
    for argument in call.arguments if call else ():
        if call and argument.name in _ONLY_OURS:
            fix.remove(call, argument)
    return fix.finding(idioms.NOT_NATIVE, reference.node, REMARK)
