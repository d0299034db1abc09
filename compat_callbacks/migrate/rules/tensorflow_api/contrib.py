"""`tf.contrib`, and the other packages that left TensorFlow."""

from collections.abc import Iterator

from ....old_apis.contrib import CONTRIB_NAMES, successor
from ....old_apis.keras_names import keras_name
from ....old_apis.recorded import Signature, below, join
from ....old_apis.renames import KEPT_MODULES
from ....old_apis.tensorflow_names import COMPAT_V1, v1_name
from ...editing.relocation import Move, relocate
from .. import Call, Findings, Fix, Script, behaviours, idioms, rule

_CONTRIB = "tensorflow.contrib"
_XAVIER = (f"{_CONTRIB}.layers.xavier_initializer", f"{_CONTRIB}.layers.xavier_initializer_conv2d")
_WARPS = (
    *("transform", "rotate", "translate", "compose_transforms"),
    *("angles_to_projective_transforms", "translations_to_projective_transforms"),
)
_SUMMARY_SIGNATURES = {"scalar": "name tensor", "histogram": "name tensor", "create_file_writer": "logdir"}


def _summary_fixes(script: Script) -> Iterator[tuple[Call, Fix]]:
    """In eager mode, `tf.contrib.summary` is what became `tf.summary`."""
    for found in () if script.had(behaviours.GRAPH_MODE) else script.calls(f"{_CONTRIB}.summary."):
        name = found.short_name
        call, fix = (
            Call(found.node, Signature.parse(_SUMMARY_SIGNATURES.get(name, "")), found.reference),
            Fix(script),
        )
        names = {argument.name for argument in call.arguments}
        if name == "always_record_summaries":
            fix.add(call, None, "True")
            name = "record_if"
        elif name in ("scalar", "histogram") and names == {"name", "tensor", "step"}:
            fix.rename_keyword(call, "tensor", "data")
        elif name != "create_file_writer" or not names <= {
            "logdir",
            "max_queue",
            "flush_millis",
            "filename_suffix",
        }:
            continue
        yield call, fix.redirect(call, f"tensorflow.summary.{name}")


@rule("compat")
def summaries(script: Script) -> Findings:
    for call, fix in _summary_fixes(script):
        yield fix.finding(idioms.TF_CONTRIB, call.node, "`tf.contrib.summary` is now `tf.summary`")


def _plain_xavier_calls(script: Script) -> list[Call]:
    return [call for call in script.calls(*_XAVIER) if all(found.name == "seed" for found in call.arguments)]


@rule("compat")
def xavier(script: Script) -> Findings:
    for call in _plain_xavier_calls(script):
        fix = Fix(script).redirect(call, f"{COMPAT_V1}.glorot_uniform_initializer")
        yield fix.finding(
            idioms.TF_CONTRIB, call.node, "`xavier_initializer` is `glorot_uniform_initializer`"
        )


def _warp_calls(script: Script) -> list[Call]:
    return list(script.calls(*(f"{_CONTRIB}.image.{name}" for name in _WARPS)))


@rule("compat")
def warps(script: Script) -> Findings:
    for call in _warp_calls(script):
        fix = Fix(script).keep(call.node.func, call.short_name)
        if name := call.get("name"):
            fix.remove(call, name)
        yield fix.finding(idioms.TF_CONTRIB, call.node, f"`tf.contrib.image.{call.short_name}` is gone")


@rule("compat")
def moves(script: Script) -> Findings:
    rewritten = (
        [call for call, _ in _summary_fixes(script)] + _plain_xavier_calls(script) + _warp_calls(script)
    )
    return relocate(script, _move, skipped={call.node.func for call in rewritten})


def _move(dotted: str) -> Move | None:
    for old, new in KEPT_MODULES.items():
        if (rest := below(dotted, old)) is not None:
            idiom = idioms.MNIST_TUTORIAL if "mnist" in old else idioms.TF_CONTRIB
            return Move(join(new, rest), idiom, f"`{old}` is gone, and `{new}` stands in for it")
    if below(dotted, "tensorflow.examples") is not None:
        return Move(None, idioms.MNIST_TUTORIAL, "the tutorials' modules are gone: use `keras.datasets`")
    if below(v1_name(dotted), "estimator") is not None:
        return Move(
            None, idioms.TF_ESTIMATOR, "`tf.estimator` is gone after TensorFlow 2.15: port it to Keras"
        )
    path = below(dotted, _CONTRIB)
    if path is None or keras_name(dotted):
        return None
    target = successor(path)
    fate = f"is now `{target}`" if target else "is gone: replace it, or stay behind `enable()`"
    if not target and path in CONTRIB_NAMES:
        fate = "has moved name by name, so refer to each name in full"
    keeps_import = bool(target) and not str(target).startswith("tensorflow.")
    return Move(target, idioms.TF_CONTRIB, f"`{join('tf.contrib', path)}` {fate}", keeps_import)
