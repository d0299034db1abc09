"""Keras's callbacks that watch a metric or save a model."""

import ast
import math
from collections.abc import Iterator

from ...source.models import batch_size_for
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_STOPPING = "callbacks.EarlyStopping"


def _was_maximized(call: Call, monitor: str) -> bool:
    return "acc" in monitor or (call.short_name == "ModelCheckpoint" and monitor.startswith("fmeasure"))


def _is_maximized_in_tf_keras(call: Call, monitor: str) -> bool:
    return (
        monitor.endswith(("acc", "accuracy", "auc"))
        if call.name == _STOPPING
        else _was_maximized(call, monitor)
    )


def _automatic(script: Script, *names: str) -> Iterator[tuple[Call, str]]:
    """The callbacks that choose their mode themselves, each with what it monitors."""
    for call in script.stock_calls(*names):
        monitor = script.setting(call, "monitor")
        if isinstance(monitor, str) and not call.is_opaque and not script.given(call, "mode", unless="auto"):
            yield call, monitor


def _with_mode(script: Script, call: Call, is_maximized: bool) -> Fix:
    return Fix(script).set(call, "mode", script.literal("max" if is_maximized else "min"))


def _needs_old_stopping(script: Script, call: Call) -> bool:
    values = filter(None, (call.value("restore_best_weights"), call.value("baseline")))
    return any(script.values.constant(value) not in (None, False) for value in values)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.OLD_EARLY_STOPPING)
def early_stopping(script: Script) -> Findings:
    for call in script.stock_calls(_STOPPING):
        if _needs_old_stopping(script, call):
            message = (
                "it restored the best weights only if it stopped, and took a baseline for the first best"
            )
            yield kept(script, call, idioms.EARLY_STOPPING, message)
    for call, monitor in _automatic(script, _STOPPING):
        old = _was_maximized(call, monitor)
        if old != _is_maximized_in_tf_keras(call, monitor) and not _needs_old_stopping(script, call):
            message = f"it {'maximized' if old else 'minimized'} '{monitor}', and now does the opposite"
            yield _with_mode(script, call, old).finding(idioms.EARLY_STOPPING, call.node, message)


@rule("compat", keeps=behaviours.OLD_TRAINING_LOOP)
def save_frequency(script: Script) -> Findings:
    for call in script.calls("callbacks.ModelCheckpoint"):
        argument = call.get("save_freq")
        if not argument or (samples := script.values.constant(argument.value)) == "epoch":
            continue
        if "{batch" in str(script.values.constant(path := call.value("filepath"))):
            yield report(
                idioms.SAVE_FREQUENCY,
                path or call.node,
                "`{batch}` counted from 0, and now from 1: add 1 wherever these files' names are read",
            )
        message = "`save_freq` counted samples, and now counts batches"
        if isinstance(samples, int) and (size := batch_size_for(script, call.node)):
            fix = Fix(script).change(call, argument, code=str(math.ceil(samples / size)))
            yield fix.finding(idioms.SAVE_FREQUENCY, argument.value, message)
        else:
            yield report(idioms.SAVE_FREQUENCY, argument.value, f"{message}: divide it by the batch size")


@rule("keras3", keeps=behaviours.KERAS_2)
def monitor_mode(script: Script) -> Findings:
    """Keras 2 told by a metric's name whether more is better. Keras 3 asks the metric, if it can."""
    names = (_STOPPING, "callbacks.ModelCheckpoint", "callbacks.ReduceLROnPlateau")
    for call, monitor in _automatic(script, *names):
        if not monitor.endswith("loss"):
            is_maximized = _is_maximized_in_tf_keras(call, monitor)
            message = f"Keras 2 chose the mode from the name '{monitor}', and Keras 3 does not go by names"
            yield _with_mode(script, call, is_maximized).finding(idioms.KERAS3_DEFAULTS, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def logged_rate(script: Script) -> Findings:
    """Reading `history['lr']` has a finding of its own. This is for scripts that take the logs whole."""
    setters = list(script.calls("callbacks.ReduceLROnPlateau", "callbacks.LearningRateScheduler"))
    if not setters:
        return
    histories = script.attributes("history")
    is_whole = any(not isinstance(script.parent(node), ast.Subscript | ast.Attribute) for node in histories)
    if is_whole or script.mentions("CSVLogger"):
        yield report(
            idioms.KERAS3_NAMES,
            setters[0].node,
            "Keras 3 logs the rate as 'learning_rate', not 'lr': "
            "change that key wherever the logs or the CSV file are read",
        )
