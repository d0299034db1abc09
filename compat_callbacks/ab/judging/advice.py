"""What to do about a difference in training. An idiom is named only if its conditions were seen to hold."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...old_apis import idioms
from ...old_apis.idioms import Idiom
from ...recording import events
from ...recording.events import LayerMade, OptimizerMade
from .record import Record

_OLD_RATES, _TODAYS_RATE = {"adadelta": 1.0, "adagrad": 0.01, "adamax": 0.002, "nadam": 0.002}, 0.001
_OFF_UNLESS_GIVEN = dict.fromkeys(
    ["momentum", "clipnorm", "clipvalue", "global_clipnorm", "weight_decay"], 0.0
)


class Advice(NamedTuple):
    words: str
    idiom: Idiom | None = None


def other_settings(a: Mapping[str, Any], b: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    def is_same(one: Any, other: Any) -> bool:
        are_numbers = isinstance(one, float) and isinstance(other, float)
        return math.isclose(one, other, rel_tol=1e-6) if are_numbers else one == other

    return {name: (a[name], b[name]) for name in a if name in b and not is_same(a[name], b[name])}


def _in_words(settings: Mapping[str, tuple[Any, Any]]) -> str:
    def shown(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value)

    return ", and ".join(
        f"`{name}` is {shown(a)} in A and {shown(b)} in B" for name, (a, b) in settings.items()
    )


def _is_standalone(layer: LayerMade) -> bool:
    return layer.module.startswith("keras.layers")


def on_layers(a: LayerMade | None, b: LayerMade | None) -> Advice:
    """For the first layers whose outputs differ."""
    usual = "Compare the two layers' arguments, and what the scripts do to their inputs."
    if a is None or b is None:
        return Advice(usual)
    if a.kind != b.kind:
        return Advice(f"A has a {a.kind} here, and B a {b.kind}. Check that they do the same.")
    gaps = other_settings(a.settings, b.settings)
    if gaps.get("recurrent_activation") == ("hard_sigmoid", "sigmoid") or gaps.get("reset_after") == (
        False,
        True,
    ):
        return Advice(f"Give B's layer the old gates: {_in_words(gaps)}.", idioms.RNN_DEFAULTS)
    if gaps:
        return Advice(f"Give B's layer the arguments of A's: {_in_words(gaps)}.")
    is_keras_3 = [layer.module.startswith("keras.src.") for layer in (a, b)]
    if "hard_sigmoid" in b.settings.values() and is_keras_3 == [False, True]:
        return Advice("Unless B has it already, use `kept.hard_sigmoid` there.", idioms.HARD_SIGMOID)
    if a.kind == "BatchNormalization" and _is_standalone(a) and not _is_standalone(b) and _is_frozen(b):
        return Advice("Use `kept.BatchNormalization` in B.", idioms.FROZEN_BATCH_NORM)
    return Advice(usual)


def _is_frozen(layer: LayerMade) -> bool:
    return layer.settings.get("trainable") is False


def on_loss(a: Record, b: Record, last_in_b: LayerMade | None, is_less_in_b: bool) -> Advice:
    """For losses that differ though no layer's output does."""
    layers_a, layers_b = a[events.LayerMade], b[events.LayerMade]
    compiled = [layer.settings for layer in layers_b if "loss" in layer.settings]
    wants_chances = ["crossentropy" in each["loss"].lower() and not each["from_logits"] for each in compiled]
    if last_in_b and last_in_b.settings.get("activation") == "linear" and compiled and all(wants_chances):
        return Advice(
            f"B's last layer, at {last_in_b.line}, gives logits, and its loss takes them for "
            "probabilities. Give it a loss with `from_logits=True`."
        )
    active = [layer for layer in layers_a if "activity_regularizer" in layer.settings]
    if is_less_in_b and any(map(_is_standalone, active)) and not any(map(_is_standalone, layers_b)):
        words = f"Multiply the activity penalty, which A has at {active[0].line}, by the batch size."
        return Advice(words, idioms.LOSS_SCALING)
    in_a, in_b = ([layer for layer in layers if _has_penalty(layer)] for layers in (layers_a, layers_b))
    if is_less_in_b and in_b and not compiled:
        return Advice(
            f"B's loss is the smaller, and its layer at {in_b[0].line} has a penalty. A loop of your own "
            "has to add `sum(model.losses)` to its loss."
        )
    if bool(in_a) != bool(in_b) and is_less_in_b == bool(in_a):
        return Advice(f"Only {'A' if in_a else 'B'} gives a layer a penalty, at {(in_a + in_b)[0].line}.")
    return Advice("Compare how the losses are computed: the function, sum or mean, weights and penalties.")


def _has_penalty(layer: LayerMade) -> bool:
    return any(name.endswith("_regularizer") for name in layer.settings)


def on_averages(a: LayerMade | None, b: LayerMade | None, moves: tuple[float, float]) -> Advice:
    """`moves` says how far the layer's moving mean first moved in A and in B."""
    if a is None or b is None:
        return Advice("Compare the decay of the averages, and how often each side updates them.")
    if gaps := other_settings(a.settings, b.settings):
        return Advice(f"Give B's layer the arguments of A's: {_in_words(gaps)}.")
    if math.isclose(moves[0] * (1 - a.settings.get("momentum", 0)), moves[1], rel_tol=0.02):
        return Advice("Use `kept.BatchNormalization` in B.", idioms.BATCH_NORM_AVERAGES)
    if _is_frozen(b) and moves[0] and not moves[1]:
        return Advice("Use `kept.BatchNormalization` in B.", idioms.FROZEN_BATCH_NORM)
    return Advice(
        "The layers have the same momentum, so one side moves the averages more often. Keras moves them in "
        "every call with `training=True`, also outside a training step, and a `Session` only in the runs "
        "that fetch the update ops. Look for such a call or run."
    )


def optimizer_gaps(a: OptimizerMade, b: OptimizerMade) -> dict[str, tuple[Any, Any]]:
    if a.kind != b.kind:
        return {"the class": (a.kind, b.kind)}
    return other_settings({**_OFF_UNLESS_GIVEN, **a.settings}, {**_OFF_UNLESS_GIVEN, **b.settings})


def on_optimizers(a: OptimizerMade, b: OptimizerMade, *, is_first: bool, only_embeddings: bool) -> Advice:
    """For updates that differ though the loss does not. `is_first` says that the weight's first one does."""
    if a.kind != b.kind:
        return Advice(f"A's optimizer is {a.kind}, and B's is {b.kind}. Check that they do the same.")
    gaps, is_todays = optimizer_gaps(a, b), b.family == "today's"
    if "learning_rate" in gaps and is_todays and "lr" in b.settings:
        return Advice("B's optimizer ignores `lr=`. Write `learning_rate=`.", idioms.OPTIMIZER_LR)
    if a.family == "standalone" and gaps.get("learning_rate") == (_OLD_RATES.get(a.kind), _TODAYS_RATE):
        return Advice(f"Give B's optimizer the old rate, {_OLD_RATES[a.kind]}.", idioms.OPTIMIZER_DEFAULTS)
    is_joint_in_a = a.settings.get("global_clipnorm") or (a.family == "standalone" and "clipnorm" not in gaps)
    clips_each_in_b = b.settings.get("clipnorm") and b.family != "standalone"
    if is_joint_in_a and clips_each_in_b and set(gaps) <= {"clipnorm", "global_clipnorm", "epsilon"}:
        return Advice(
            "Give B's optimizer `global_clipnorm` in place of `clipnorm`.", idioms.GRADIENT_CLIPPING
        )
    # A loop may clip by itself what the other side's optimizer clips.
    if a.settings.get("global_clipnorm") is True or b.settings.get("global_clipnorm") is True:
        gaps.pop("global_clipnorm", None)
    change = f"Give B's optimizer the settings of A's: {_in_words(gaps)}."
    if set(gaps) - {"epsilon"}:
        return Advice(change)
    if a.settings.get("decay") and is_todays and "learning_rate" in b.settings and not is_first:
        return Advice(
            "Give B's optimizer an `InverseTimeDecay` schedule as its rate.", idioms.OPTIMIZER_DECAY
        )
    if only_embeddings and a.family == "standalone" != b.family:
        return Advice("Give B's `Embedding` a regularizer of weight 0.", idioms.EMBEDDING_GRADIENTS)
    if a.kind in ("rmsprop", "adagrad", "nadam") and is_todays and a.family in ("standalone", "legacy"):
        return Advice("Use the optimizer of the same name from `kept` in B.", idioms.OPTIMIZER_FORMULAS)
    if gaps:
        return Advice(change)
    return Advice(
        "The optimizers were given the same numbers. Compare the schedules of their rates, what is done to "
        "the gradients, and what sets this weight between steps."
    )
