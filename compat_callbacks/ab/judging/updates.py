"""Judges each weight's updates. Both sides start every step from the same weights, so rounding cannot grow.

It can still tip a ReLU or a maximum, which moves one update by a few percent and fades from an optimizer's
averages. So a small error has to last, and only a large one counts alone.
"""

import dataclasses

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...compare.facts import percent
from ...compare.measured import measured_series
from ...compare.settings import Settings
from ...old_apis import idioms
from ...old_apis.idioms import Idiom
from ...recording import events
from ...recording.lockstep.pairing import layer_of
from .differences import Difference, Findings
from .record import Record

# In multiples of rtol: the error of most steps of the run, of most steps in a stretch, and of one step.
_LASTING, _STRETCH, _ALONE = 2, 5, 250
_STEPS_IN_STRETCH = 21
# The same for the size of an update, which a tipped ReLU hardly changes.
_SIZE, _STEPS_FOR_SIZE = 20, 3
_RECENT_STEPS, _SHARE_OF_RECENT = 10, 0.25
_GRAINS, _ROUNDING_OF_LARGEST = 2, 1e-5
# Fused batch normalization corrects its variance for the size of the sample, and Keras 3's does not.
_GRAINS_OF_VARIANCE, _LENIENCY_FOR_VARIANCE = 10_000, 20


class _Updates:
    def __init__(self, rows: np.ndarray, is_variance: bool) -> None:
        self.steps = rows["step"]
        self.a, self.b, gap, grain = (rows[name].astype(np.float64) for name in ("a", "b", "gap", "grain"))
        larger = np.nan_to_num(np.fmax(self.a, self.b), posinf=0)
        # An update of a small weight may pass through zero.
        recent = np.convolve(larger, np.ones(_RECENT_STEPS) / _RECENT_STEPS)[: len(larger)]
        scale = np.maximum(larger, _SHARE_OF_RECENT * recent) * (_LENIENCY_FOR_VARIANCE if is_variance else 1)
        floor = (_GRAINS_OF_VARIANCE if is_variance else _GRAINS) * np.nan_to_num(grain, posinf=0)
        floor += _ROUNDING_OF_LARGEST * np.maximum.accumulate(larger)
        self.holds_no_number = ~np.isfinite(self.a) & ~np.isfinite(self.b)
        with np.errstate(all="ignore"):
            errors = np.maximum(gap - floor, 0) / scale
            growth = np.sign(self.b - self.a) * np.maximum(abs(self.b - self.a) - floor, 0) / scale
        self.errors = np.where(self.holds_no_number, 0, np.where(np.isnan(errors), np.inf, errors))
        self.growth = np.nan_to_num(growth)

    def differing(self, rtol: float) -> np.ndarray:
        errors = self.errors
        differs = errors > _ALONE * rtol
        differs |= in_stretches(errors > _LASTING * rtol, len(errors), 0.5)
        differs |= in_stretches(errors > _STRETCH * rtol, _STEPS_IN_STRETCH, 0.5)
        return differs | in_stretches(abs(self.growth) > _SIZE * rtol, _STEPS_FOR_SIZE, 1)


def in_stretches(flags: np.ndarray, length: int, share: float) -> np.ndarray:
    """The flags that lie in a stretch of this length of which at least that share is flagged."""
    if length >= len(flags):
        return flags & (flags.mean() >= share)
    is_full = sliding_window_view(flags, length).mean(axis=1) >= share
    return flags & (np.convolve(is_full, np.ones(length)) > 0)


def judge_updates(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    rows, partners = b.updates, b.partners
    rows = rows[rows["step"] < min(len(a.steps), len(b.steps))]
    rows = rows[np.argsort(rows["weight"], kind="stable")]
    numbers, starts = np.unique(rows["weight"], return_index=True)
    parts = {(partners[n], n): part for n, part in zip(numbers, np.split(rows, starts[1:]), strict=False)}
    updates = {n: _Updates(parts[n], a.weights[n[0]].role == "moving_variance") for n in sorted(parts)}
    other_rate = _steps_at_another_rate([u for n, u in updates.items() if n[0] in a.trained], settings.rtol)
    model_of = {
        n: model
        for model, trained in reversed(list(enumerate(a[events.ModelTrained])))
        for n in trained.numbers
    }
    model = 0
    for (number, in_b), own in updates.items():
        weight = dataclasses.replace(a.weights[number], name=b.name_of_partner(in_b, a))
        model = model_of.get(number, model)
        differs = own.differing(settings.rtol)
        differs |= np.isin(own.steps, other_rate) & (abs(own.growth) > _SIZE * settings.rtol)
        # If no step hands it over, nothing tells when it changed. A batch or a loss that it spoils does.
        is_untimed = is_outside_the_steps(weight, a)
        if is_untimed:
            own.steps = np.full_like(own.steps, min(len(a.steps), len(b.steps)) - 1)
        series = measured_series(
            f"{a.model_name(model)}/{weight.name}/update",
            own.steps,
            own.a,
            own.b,
            differs=differs,
            errors=own.errors,
            tolerance=_LASTING * settings.rtol,
            quantity="size of the update",
            layer=layer_of(weight.name),
        )
        if not differs.any():
            found.series.append(series)
            if own.holds_no_number.any():
                found.doubts.append(f"{weight.name} becomes NaN or infinite on both sides")
            continue
        first = int(differs.argmax())
        step, detail = int(own.steps[first]), "by then, " * is_untimed + _in_words(own, first)
        found.differences.append(
            Difference("updates", step, weight.name, detail, series, _suspects(weight, own), number)
        )


def _steps_at_another_rate(trained: list[_Updates], rtol: float) -> np.ndarray:
    """The steps in which every trained weight moves further in B, or every one less far."""
    steps = np.concatenate([np.empty(0, int), *(own.steps for own in trained)])
    growth = np.concatenate([np.empty(0), *(own.growth for own in trained)])
    votes = np.bincount(steps, np.sign(growth) * (abs(growth) > _SIZE * rtol))
    return np.flatnonzero((abs(votes) == np.bincount(steps)) & (abs(votes) > 1))


def _in_words(own: _Updates, index: int) -> str:
    in_a, in_b = own.a[index], own.b[index]
    if not in_a or not in_b:
        moving, still = ("A", "B") if in_a else ("B", "A")
        return f"it moves by {in_a or in_b:.3g} in {moving}, and not at all in {still}"
    if not np.isfinite([in_a, in_b]).all():
        return f"it moves by {in_a:.3g} in A and by {in_b:.3g} in B"
    if abs(own.growth[index]) > 0.8 * own.errors[index]:
        return f"it moves {in_b / in_a:.3g} times as far in B as in A"
    return f"the two updates are {percent(own.errors[index])} apart"


def is_outside_the_steps(weight: events.WeightMet, a: Record) -> bool:
    """Whether no training step of A uses the weight, as with a target network."""
    placed = a[events.WeightsPlaced]
    used = a.trained.union(*(each.numbers for each in placed))
    return bool(placed) and weight.number not in used and not weight.role.startswith("moving_")


def _suspects(weight: events.WeightMet, own: _Updates) -> tuple[Idiom, ...]:
    """The idioms that can do this to an update."""
    is_one_sided = not own.a.any() or not own.b.any()
    if weight.role.startswith("moving_"):
        return (idioms.FROZEN_BATCH_NORM if is_one_sided else idioms.BATCH_NORM_AVERAGES,)
    if is_one_sided:
        return (idioms.TRAINABLE_AFTER_COMPILE,)
    return (
        *[idioms.EMBEDDING_GRADIENTS] * (weight.role == "embeddings"),
        idioms.OPTIMIZER_DEFAULTS,
        idioms.OPTIMIZER_ARGUMENT_ORDER,
        idioms.OPTIMIZER_LR,
        idioms.OPTIMIZER_DECAY,
        idioms.OPTIMIZER_FORMULAS,
        idioms.GRADIENT_CLIPPING,
        idioms.SHARED_OPTIMIZER,
    )
