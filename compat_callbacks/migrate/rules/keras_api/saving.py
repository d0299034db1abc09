"""Saving, whose format now follows from the file's name.

No file is renamed, since settings, shell scripts and a test for an earlier run's file have its name too.
"""

from ...source.saved_files import (
    HDF5,
    NEW_WEIGHTS,
    checkpoints,
    ending_of,
    is_keras_own,
    model_saves,
    path_of,
    weight_saves,
)
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, dropped, idioms, kept, report, rule

_BY_NAME = "this wrote HDF5 whatever the name, and now does so only for .h5 and .hdf5"
_READERS_OF_CHECKPOINTS = ("latest_checkpoint", "get_checkpoint_state", "load_checkpoint", "list_variables")


def _keep_hdf5(script: Script, saves: list[Call], callbacks: list[Call]) -> Findings:
    for call in (call for call in saves if not call.get("save_format") and not call.is_opaque):
        if not ending_of(script, call).endswith(HDF5) and is_keras_own(script, call):
            fix = Fix(script).add(call, "save_format", script.literal("h5"))
            yield fix.finding(idioms.SAVE_FORMAT, call.node, _BY_NAME)
    for call in callbacks:
        if not call.is_kept and not ending_of(script, call).endswith(HDF5):
            yield kept(script, call, idioms.SAVE_FORMAT, _BY_NAME)


def _kept_save(script: Script, call: Call, idiom: idioms.Idiom, message: str) -> Finding:
    if call.short_name == "ModelCheckpoint":
        return kept(script, call, idiom, message)
    part = "save_weights" if call.short_name == "save_weights" else "save_model"
    names = {argument.name for argument in call.arguments}
    if not is_keras_own(script, call) or not names <= {
        "model",
        "filepath",
        "overwrite",
        "include_optimizer",
        "save_format",
    }:
        return report(idiom, call.node, f"{message}: where this saves a Keras model, call `kept.{part}`")
    fix = Fix(script).keep_method(call, part)
    if argument := call.get("save_format"):
        fix.remove(call, argument)
    return fix.finding(idiom, call.node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def weights_format(script: Script) -> Findings:
    yield from _keep_hdf5(script, weight_saves(script), checkpoints(script, of_weights=True))


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.GRAPH_MODE, until="compat")
def new_format(script: Script) -> Findings:
    for call in (*weight_saves(script), *checkpoints(script, of_weights=True)):
        if ending_of(script, call).endswith(NEW_WEIGHTS) and not call.is_kept:
            message = "this ending now picks a format that graph mode cannot write"
            yield _kept_save(script, call, idioms.SAVE_FORMAT, message)


@rule("eager", Phase.KEPT_PARTS, keeps=behaviours.MODELS_AS_GRAPHS)
def model_format(script: Script) -> Findings:
    yield from _keep_hdf5(script, model_saves(script), checkpoints(script, of_weights=False))


def _is_refused(script: Script, call: Call, allowed: tuple[str, ...]) -> bool:
    """A script that may be Keras 3's already is given the benefit of the doubt."""
    ending = ending_of(script, call)
    is_whole = isinstance(script.values.constant(path_of(call)), str)
    is_evident = is_whole or ending.endswith((*HDF5, ".ckpt", ".model"))
    return (
        not call.is_kept and not ending.endswith(allowed) and (is_evident or script.had(behaviours.KERAS_2))
    )


def _was_hdf5(script: Script, call: Call, was_the_default: bool) -> bool:
    if call.get("save_format"):
        return script.setting(call, "save_format") in ("h5", "hdf5")
    return was_the_default or ending_of(script, call).endswith(HDF5)


@rule("keras3", Phase.KEPT_PARTS)
def names_of_weights(script: Script) -> Findings:
    """A checkpoint of TensorFlow's may become HDF5 too, unless the program looks for its other files."""
    message = f"Keras 3 raises an error for a file of weights whose name does not end in {NEW_WEIGHTS}"
    reads_checkpoints = script.mentions(*_READERS_OF_CHECKPOINTS) or any(
        text.endswith(".index") for _, text in script.strings()
    )
    for call in (*weight_saves(script), *checkpoints(script, of_weights=True)):
        if not _is_refused(script, call, (NEW_WEIGHTS,)):
            continue
        if reads_checkpoints and not _was_hdf5(script, call, script.had(behaviours.STANDALONE_KERAS)):
            advice = "rename it, and change the code that looks for a TensorFlow checkpoint"
            yield report(idioms.FILE_SUFFIXES, path_of(call), f"{message}: {advice}")
        else:
            yield _kept_save(script, call, idioms.FILE_SUFFIXES, message)


@rule("keras3", Phase.KEPT_PARTS)
def names_of_models(script: Script) -> Findings:
    demands = (
        (model_saves(script), (".keras", *HDF5)),
        (checkpoints(script, of_weights=False), (".keras", ".h5")),
    )
    for calls, allowed in demands:
        message = f"Keras 3 raises an error unless this file's name ends in {' or '.join(allowed)}"
        for call in (call for call in calls if _is_refused(script, call, allowed)):
            if _was_hdf5(script, call, script.had(behaviours.MODELS_AS_GRAPHS)):
                yield _kept_save(script, call, idioms.FILE_SUFFIXES, message)
            else:
                advice = "rename it, or call `model.export` for a SavedModel"
                yield report(idioms.FILE_SUFFIXES, path_of(call), f"{message}: {advice}")


@rule("keras3", Phase.KEPT_PARTS)
def period(script: Script) -> Findings:
    for call in script.stock_calls("callbacks.ModelCheckpoint"):
        if argument := call.get("period"):
            message = "Keras 3 has no `period=`"
            if script.values.constant(argument.value) == 1:
                yield dropped(script, call, argument, idioms.KERAS3_ARGUMENTS, message)
            else:
                yield kept(script, call, idioms.KERAS3_ARGUMENTS, message)


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def format_argument(script: Script) -> Findings:
    for call in (*model_saves(script), *weight_saves(script)):
        if (argument := call.get("save_format")) and is_keras_own(script, call):
            yield dropped(
                script, call, argument, idioms.KERAS3_ARGUMENTS, "in Keras 3 the name sets the format"
            )
