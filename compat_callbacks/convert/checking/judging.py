"""Compares the two sides' results."""

from dataclasses import dataclass

import numpy as np

from ..request import Verdict
from .reference import Results

# As a fraction of an array's largest value, for float32. Rounding stays well below it, even in deep models.
_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 2e-2
_FLOOR = 1e-6
# Layers only locate a difference, or show one that a saturated output hides.
_LAYER_LENIENCE = 10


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
