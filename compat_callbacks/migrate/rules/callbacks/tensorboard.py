"""The TensorBoard callback: to `compat_callbacks.TensorBoard`, and from there to `TensorBoardV2`."""

import ast
import math

from ....old_apis.keras_names import keras_name
from ....old_apis.recorded import TF_KERAS_1_15, Signature, join
from ....sources.references import Reference
from ...editing.relocation import Move, relocate
from ...source.models import batch_size_for
from ...source.values import within
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, idioms, report, rule
from .hooks import own_attributes

_STOCK = "callbacks.TensorBoard"
_V1 = "compat_callbacks.TensorBoard"
_V2 = "compat_callbacks.TensorBoardV2"
_V1_ONLY_MEMBERS = (
    *("merged", "sess", "batch_size", "samples_seen", "_samples_seen", "_total_batches_seen", "update_freq"),
    *("_init_writer", "_write_custom_summaries", "_fetch_callback"),
)
_STOCK_CHANGED = "the stock callback now has other arguments, tags and steps, and no gradient histograms"
_NEED_CONVERTING = ("histogram_freq", "batch_size", "update_freq")


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def no_profiler(script: Script) -> Findings:
    for call in script.calls(_STOCK):
        if call.is_standalone and not call.is_opaque and not call.get("profile_batch"):
            fix = Fix(script).add(call, "profile_batch", "0")
            message = "Keras 2.2.4 ran no profiler, and the v1 callback profiles its second batch"
            yield fix.finding(idioms.TENSORBOARD_CALLBACK, call.node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def v1_callback(script: Script) -> Findings:
    yield from relocate(script, _to_v1)
    for call in script.calls(_STOCK):  # the cure may be in an import, but this is the line to look at
        yield Fix(script).finding(idioms.TENSORBOARD_CALLBACK, call.node, _STOCK_CHANGED)


def _log_readers(script: Script, message: str) -> Findings:
    readers = (call for call in script.calls() if call.short_name in ("summary_iterator", "EventAccumulator"))
    for call in readers if script.mentions("TensorBoard", "TensorBoardV2") else ():
        yield report(
            idioms.TENSORBOARD_CALLBACK,
            call.node,
            f"if this reads the callback's logs, {message}: change how it finds and reads them",
        )


@rule("compat", keeps=behaviours.STANDALONE_KERAS, until="eager")
def readers(script: Script) -> Findings:
    yield from _log_readers(script, "their tags now start with `epoch_` or `batch_`")


@rule("keras3", keeps=behaviours.KERAS_2)
def readers_of_v2(script: Script) -> Findings:
    yield from _log_readers(script, "they are now tensors, in the folders `train` and `validation`")


def _to_v1(dotted: str) -> Move | None:
    keras = keras_name(dotted)
    if not keras or not join(keras.name, "_").startswith(_STOCK + "."):
        return None
    return Move(_V1 + keras.name.removeprefix(_STOCK), idioms.TENSORBOARD_CALLBACK, _STOCK_CHANGED)


@rule("keras3", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_2)
def v2_callback(script: Script) -> Findings:
    names = (_V1, _STOCK) if script.had(behaviours.KERAS_OF_TENSORFLOW_1) else (_V1,)
    for reference in script.references:
        parent = script.parent(reference.node)
        if reference.name not in names:
            continue
        if call := script.call_of(reference, _v1_signature()):
            yield _convert_call(script, call, reference)
        elif isinstance(parent, ast.ClassDef):
            yield _convert_subclass(script, parent, reference)
        else:
            yield _left(reference.node, "nothing here shows its arguments")


def _v1_signature() -> Signature:
    return TF_KERAS_1_15.signature(_STOCK) or Signature()


def _left(node: ast.AST, reason: str) -> Finding:
    return report(
        idioms.TENSORBOARD_V2, node, f"this stays the v1 callback, which Keras 3 runs too: {reason}"
    )


def _convert_call(script: Script, call: Call, reference: Reference) -> Finding:
    if call.is_opaque:
        return _left(call.node, "`*` hides some of its arguments")
    fix = Fix(script).respell(reference, _V2)
    for argument in call.arguments:
        value = script.values.constant(argument.value)
        if argument.name == "batch_size" or (argument.name == "profile_batch" and value == 0):
            fix.remove(call, argument)
        elif argument.name == "update_freq" and value not in ("epoch", "batch"):
            size = batch_size_for(script, call.node)
            if not isinstance(value, int) or not size:
                return _left(argument.value, "divide `update_freq` by the batch size for `TensorBoardV2`")
            fix.change(call, argument, "update_freq", str(math.ceil(value / size)))
        elif argument.is_positional and argument.index > 1:
            fix.change(call, argument, argument.name)
    if script.given(call, "histogram_freq", unless=0):
        fix.add(call, "write_activations", "True")
    return fix.finding(idioms.TENSORBOARD_V2, call.node, "`TensorBoardV2` writes the same things as v2 logs")


def _convert_subclass(script: Script, definition: ast.ClassDef, base: Reference) -> Finding:
    members = [getattr(member, "name", "") for member in definition.body]
    members += [node.attr for node in within(definition, ast.Attribute) if node.attr[0] == "_"]
    members += [node.attr for node in own_attributes(definition, *_V1_ONLY_MEMBERS)]
    if used := sorted(set(members) & set(_V1_ONLY_MEMBERS)):
        return _left(base.node, f"`TensorBoardV2` has no `{used[0]}`")
    initializers = [
        Call(call.node, _v1_signature())
        for call in script.method_calls("__init__")
        if script.values.class_of(call.node) is definition
    ]
    constructions = [Call(node, Signature()) for node in script.values.calls_of(definition)]
    if "__init__" not in members:
        initializers = [Call(call.node, _v1_signature()) for call in constructions]
    forwards = not initializers or any(call.is_opaque for call in initializers)
    is_hidden = forwards and (not constructions or any(call.is_opaque for call in constructions))
    if is_hidden or any(
        call.get(*_NEED_CONVERTING) for call in initializers + (constructions if forwards else [])
    ):
        return _left(base.node, "convert the arguments that reach its base class")
    if any(script.reference(call.node.func) for call in initializers):
        return _left(base.node, "it names its base class instead of calling `super()`")
    fix = Fix(script).respell(base, _V2)
    return fix.finding(idioms.TENSORBOARD_V2, base.node, "`TensorBoardV2` writes the same things as v2 logs")
