"""Judges the loss of every step, and traces the first that differs back to a layer or the batch."""

import math

import numpy as np

from ...compare.facts import SeriesResult
from ...compare.judging.outcome import differ
from ...compare.measured import measured_series
from ...compare.settings import Settings
from ...old_apis import idioms
from ...old_apis.idioms import Idiom
from ...recording import events
from ...recording.events import Digest
from .differences import Difference, Findings
from .judges import judges
from .record import Record
from .updates import in_stretches

# Late in training a loss is small, and its rounding is not.
_ROUNDING_OF_LARGEST = 1e-6
_SAME_DATA = 1e-5
# Rounding changes its sign, and a lost term does not. So this share of rtol counts if it lasts.
_ONE_SIDED, _FEWEST_STEPS, _STEPS_IN_STRETCH = 0.05, 5, 21
_ONLY_IN_B = "B's "
_ACTIVATIONS = ("Activation", "ReLU", "LeakyReLU", "Softmax", "ELU")
_IDIOMS_OF_LAYERS = {
    ("LSTM", "GRU", "Bidirectional"): (idioms.RNN_DEFAULTS, idioms.HARD_SIGMOID),
    ("BatchNormalization",): (idioms.FROZEN_BATCH_NORM,),
    ("Lambda",): (idioms.TF1_MEANINGS, idioms.BATCH_DOT),
}


@judges(events.StepTaken)
def judge_losses(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    by_model: dict[int, list[tuple[int, float, float]]] = {}
    for step, (in_a, in_b) in enumerate(zip(a.steps, b.steps, strict=False)):
        if in_a.losses and in_b.losses:
            by_model.setdefault(in_a.model, []).append((step, *_furthest(in_a.losses, in_b.losses)))
    for model, points in by_model.items():
        steps, in_a, in_b = np.array(points).T
        larger = np.maximum(abs(in_a), abs(in_b))
        floor = _ROUNDING_OF_LARGEST * np.maximum.accumulate(np.nan_to_num(larger, posinf=0))
        differs = differ(in_a, in_b, settings.allowance(larger) + floor)
        with np.errstate(invalid="ignore"):  # Two infinite losses have no gap, and get their doubt below.
            gaps = in_b - in_a
        lasts = _lasts(gaps, settings.atol + _ONE_SIDED * settings.rtol * larger + floor)
        tolerance = _ONE_SIDED * settings.rtol if (lasts & ~differs).any() else None
        differs |= lasts
        name = f"{a.model_name(model)}/batch_loss"
        series = measured_series(
            name, steps, in_a, in_b, differs=differs, tolerance=tolerance, quantity="loss"
        )
        if differs.any():
            first = differs.argmax()
            step, losses = int(steps[first]), f"{in_a[first]:.7g} in A and {in_b[first]:.7g} in B"
            kind, place, detail, suspects = _cause(a.steps[step], b.steps[step], losses, settings.rtol)
            found.differences.append(Difference(kind, step, place, detail, series, suspects))
            continue
        found.series.append(series)
        if not np.isfinite(in_a).all():
            step = int(steps[np.isfinite(in_a).argmin()])
            found.doubts.append(f"the loss is NaN or infinite on both sides at batch {step:,}")


def _lasts(gaps: np.ndarray, allowance: np.ndarray) -> np.ndarray:
    """The steps of the stretches in which one side's loss is always the greater."""
    above, below = (in_stretches(sign * gaps > allowance, _STEPS_IN_STRETCH, 1) for sign in (1, -1))
    return (above | below) & (len(gaps) >= _FEWEST_STEPS)


def trace_back(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    """An untrained model's loss may be within the tolerance, though its outputs and updates are not."""
    first = min((d for d in found.differences if d.step is not None), key=lambda d: d.rank, default=None)
    if first is None or first.kind != "updates" or first.step is None:
        return
    in_a, in_b = a.steps[first.step], b.steps[first.step]
    if in_a.losses and in_b.losses:
        losses = _furthest(in_a.losses, in_b.losses)
        words = "{:.7g} in A and {:.7g} in B".format(*losses)
        kind, place, detail, suspects = _cause(in_a, in_b, words, settings.rtol)
        if kind != "loss" and not math.isclose(*losses, rel_tol=_SAME_DATA, abs_tol=settings.atol):
            name = f"the output of {place}" if place else "the batch"
            series = SeriesResult(name, "other", "differs", name, name, note=detail)
            found.differences.append(Difference(kind, first.step, place, detail, series, suspects))


def _furthest(in_a: list[float], in_b: list[float]) -> tuple[float, float]:
    """A step may have several losses, as a GAN's has, in any order."""

    def gap(pair: tuple[float, float]) -> float:
        if not all(map(math.isfinite, pair)):
            return 0 if str(pair[0]) == str(pair[1]) else math.inf
        return abs(pair[0] - pair[1]) / (max(map(abs, pair)) or 1)

    nearest = [min(((loss, other) for other in in_b), key=gap) for loss in in_a]
    nearest += [min(((other, loss) for other in in_a), key=gap) for loss in in_b]
    return nearest[0] if max(map(gap, nearest)) < _SAME_DATA else max(nearest, key=gap)


def is_same(a: Digest, b: Digest, rtol: float) -> bool:
    allowance = rtol * max(a[1], b[1])
    return a[0] == b[0] and not differ(np.array(a[1:]), np.array(b[1:]), allowance).any()


def first_layers_apart(a: events.StepTaken, b: events.StepTaken, place: str) -> tuple[str, str]:
    """The names in A and in B, for the place of a difference in the outputs."""
    if place.startswith(_ONLY_IN_B):
        return "", place.removeprefix(_ONLY_IN_B)
    index = next((index for index, output in enumerate(a.outputs) if output[0] == place), 0)
    kind = a.outputs[index][1]
    # Only some Kerases count a model, or an activation, as a layer. So the layers of one class are counted.
    alike = [output[0] for output in b.outputs if output[1] == kind]
    number = sum(output[1] == kind for output in a.outputs[:index])
    if len(alike) == sum(output[1] == kind for output in a.outputs):
        return place, alike[number]
    own = [output[2] for output in a.outputs]
    apart = (out[0] for out in b.outputs if not any(is_same(out[2], other, 10 * _SAME_DATA) for other in own))
    return place, next(apart, "")


def _cause(
    a: events.StepTaken, b: events.StepTaken, losses: str, rtol: float
) -> tuple[str, str, str, tuple[Idiom, ...]]:
    if detail := _other_batch(a.batch, b.batch):
        return "batches", "", detail, (idioms.IMAGE_SHIFT_AXES, idioms.NUMPY_SEEDING)
    outputs, others = a.outputs, b.outputs
    is_matched = [any(is_same(own[2], other[2], rtol / 10) for other in others) for own in outputs]
    for index, (name, kind, _) in enumerate(outputs if others else ()):
        # B may have the activation inside this layer.
        is_merged = (
            index + 1 < len(outputs) and is_matched[index + 1] and outputs[index + 1][1] in _ACTIVATIONS
        )
        if not is_matched[index] and not is_merged:
            suspects = (
                found for kinds, found in _IDIOMS_OF_LAYERS.items() if any(part in kind for part in kinds)
            )
            source = outputs[index - 1][0] if index else "the batch"
            detail = f"look at this {kind}, and at what lies between it and {source}. The loss is {losses}"
            return "outputs", name, detail, next(suspects, ())
    # B may have a layer that A lacks, at the very end.
    if outputs and others and not any(is_same(others[-1][2], own[2], rtol / 10) for own in outputs):
        name = next(
            own[0] for own in others if not any(is_same(own[2], other[2], rtol / 10) for other in outputs)
        )
        return "outputs", _ONLY_IN_B + name, f"no layer of A gives it. The loss is {losses}", ()
    if outputs and others:
        return "loss", "", f"the layers' outputs agree, and it is {losses}", (idioms.LOSS_SCALING,)
    return "loss", "", f"it is {losses}", ()


def _other_batch(in_a: list[Digest], in_b: list[Digest]) -> str | None:
    """Graph mode also feeds sample weights and the like, so only arrays that have a counterpart count."""
    if not in_a or not in_b:
        return None
    only_a = [own for own in in_a if not any(is_same(own, other, _SAME_DATA) for other in in_b)]
    only_b = [own for own in in_b if not any(is_same(own, other, _SAME_DATA) for other in in_a)]
    pairs = [(own, other) for own in only_a for other in only_b if own[0] == other[0]]
    if not pairs and max(in_a) in only_a and max(in_b) in only_b:
        return f"its largest array has {max(in_a)[0]:,} values in A and {max(in_b)[0]:,} in B"
    for own, other in sorted(pairs, key=lambda pair: (-pair[0][0], pair[0][1] == 1))[:1]:
        if math.isclose(own[1], other[1], rel_tol=_SAME_DATA):
            return f"an array of {own[0]:,} values has them in another order, or with other signs"
        return (
            f"an array of {own[0]:,} values has a mean magnitude of {own[1]:.4g} in A and {other[1]:.4g} in B"
        )
    return None
