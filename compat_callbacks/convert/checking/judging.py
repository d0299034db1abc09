"""Compares the two sides' results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..request import Verdict
from .reference import Results, Step

# As a fraction of an array's largest value, for float32. Rounding stays well below it, even in deep models.
_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 2e-2
_FLOOR = 1e-6
# Layers only locate a difference, or show one that a saturated output hides.
_LAYER_LENIENCE = 10
# As a fraction of an update's length. A gradient has passed through every layer twice.
_UPDATE_TOLERANCE = 2e-3
# How far two implementations' rounding may exceed that which one of them shows by itself.
_ROUNDING_LENIENCE = 4
# The same for an update that is largely rounding, which depends wholly on the order of a sum.
_NOISE_LENIENCE = 10
# An update that may be off by more than this fraction shows little.
_VAGUE = 0.2


@dataclass(frozen=True)
class _Difference:
    size: float
    allowed: float


def _difference(old: np.ndarray, new: np.ndarray) -> _Difference:
    if old.shape != new.shape:
        return _Difference(np.inf, 0)
    if old.dtype.kind in "SUO" or new.dtype.kind in "SUO":
        return _Difference(0 if old.tolist() == new.tolist() else np.inf, 0)
    tolerance = _HALF_PRECISION_TOLERANCE if old.dtype == np.float16 else _TOLERANCE * (old.dtype.kind == "f")
    old, new = old.astype(np.float64), new.astype(np.float64)
    is_finite = np.isfinite(old)
    if (
        not np.array_equal(old[~is_finite], new[~is_finite], equal_nan=True)
        or not np.isfinite(new[is_finite]).all()
    ):
        return _Difference(np.inf, 0)
    size = np.abs(old[is_finite] - new[is_finite]).max(initial=0)
    return _Difference(float(size), float(tolerance * np.abs(old[is_finite]).max(initial=0) + _FLOOR))


def _differences(old: list[np.ndarray], new: list[np.ndarray]) -> list[_Difference]:
    return list(map(_difference, old, new)) if len(old) == len(new) else [_Difference(np.inf, 0)]


def _first_differing_layer(old: Results, new: Results) -> str | None:
    calls: dict[str, list[list[np.ndarray]]] = {}
    for name, values in new.layers:
        calls.setdefault(name, []).append(values)
    for name, values in old.layers:
        # A shared layer's calls may come in another order.
        own = calls.get(name) or calls.get(name.replace("/", "_"), [])
        found = [_differences(values, each) for each in own]
        if found and not any(all(d.size <= _LAYER_LENIENCE * d.allowed for d in each) for each in found):
            return name
    return None


def judge(old: Results, new: Results, against: str) -> tuple[Verdict, str]:
    """`against` names what ran the old model."""
    differences = _differences(old.outputs, new.outputs)
    largest = max(difference.size for difference in differences)
    layer = _first_differing_layer(old, new)
    measured = f"the largest difference from {against} is {largest:.2g}"
    if not np.isfinite(largest):
        measured = f"the outputs' shapes or finite values are not those of {against}"
    if layer or any(difference.size > difference.allowed for difference in differences):
        return Verdict.DIFFERENT, f"{measured}." + (
            f" The first layer that differs is {layer!r}." if layer else ""
        )
    if any(output.dtype.kind == "f" and not np.isfinite(output).any() for output in old.outputs):
        return (
            Verdict.UNCHECKED,
            "the old model gives no finite numbers for these inputs. Give others with --inputs.",
        )
    return Verdict.SAME, f"{measured}."


def _distances(first: Step, second: Step) -> np.ndarray:
    """That of the losses, and then that of each weight's updates."""
    updates = [
        np.linalg.norm(np.subtract(a, b, dtype=np.float64)) if a.shape == b.shape else np.inf
        for a, b in zip(first.updates, second.updates, strict=True)
    ]
    return np.array([abs(first.loss - second.loss), *updates])


def judge_step(
    old: Step, new: Step, labels: Sequence[str], roundings: Sequence[float], jittered: Iterable[Step]
) -> tuple[Verdict, str]:
    """`jittered` are further steps of the new model, from weights that differ in their last bits.

    They are taken only if needed, and show how much of an update is rounding. That of a bias before batch
    normalization is nothing else, and Adam scales it up to a full step.
    """
    lengths = np.array([abs(old.loss), *(np.linalg.norm(each.astype(np.float64)) for each in old.updates)])
    if not np.isfinite(lengths).all():
        return (
            Verdict.UNCHECKED,
            "the old training step is not finite. Give other data with --inputs.",
        )
    allowed = lengths * [_TOLERANCE, *[_UPDATE_TOLERANCE] * len(labels)] + [_FLOOR, *roundings]
    distances = _distances(old, new)
    if np.isfinite(distances).all() and (distances > allowed).any():
        noise = np.max([_distances(new, each) for each in jittered], axis=0)
        noise *= np.where(noise > _VAGUE * lengths, _NOISE_LENIENCE, _ROUNDING_LENIENCE)
        allowed += noise
        is_vague = noise > _VAGUE * lengths
        sizes = np.array([each.size for each in old.updates]) * (lengths[1:] > 0)
        if (distances <= allowed).all() and (is_vague[0] or sizes[is_vague[1:]].sum() > sizes.sum() / 2):
            return (
                Verdict.UNCHECKED,
                "rounding decides the training step. Give real data with --inputs.",
            )
    is_off = ~(distances <= allowed)
    if is_off[0]:
        return Verdict.DIFFERENT, f"a training step has the loss {new.loss:.6g}, where it had {old.loss:.6g}."
    if is_off.any():
        first = int(np.argmax(is_off))
        return Verdict.DIFFERENT, (
            f"a training step moves {is_off.sum()} of {len(labels)} weights otherwise. The update of "
            f"{labels[first - 1]!r} had the length {lengths[first]:.2g}, "
            f"and is off by {distances[first]:.2g}."
        )
    return Verdict.SAME, f"a training step has the same loss, {old.loss:.6g}, and moves each weight alike."
