"""Tells whether the same values, give or take the tolerance, could have given two histograms."""

import math

import numpy as np

from ...summaries.decoding import Histogram
from ..settings import Settings
from .outcome import Measure, differ, relative_difference, same

# TensorBoard's own op sums its counts in float32.
_COUNT_ROUNDING = 2.0**-23


def magnitude(*histograms: Histogram) -> float:
    extremes = [abs(value) for h in histograms for value in (h.minimum, h.maximum) if math.isfinite(value)]
    return max(extremes, default=0.0)


def have_same_count(a: Histogram, b: Histogram) -> bool:
    return abs(a.count - b.count) <= a.count * _COUNT_ROUNDING


def compare_histograms(a: Histogram, b: Histogram, settings: Settings) -> Measure:
    if not have_same_count(a, b):
        return Measure("count", a.count, b.count, float(relative_difference(a.count, b.count)), True)
    if not a.count:
        return Measure("count", 0, 0, 0, False)
    # Rounding in a tensor goes with its largest values, also for the values near zero.
    scale = magnitude(a, b)
    allowance = settings.allowance(scale)

    def measure(quantity: str, x: float, y: float) -> Measure:
        gap = 0.0 if same(x, y) else abs(x - y) / scale if math.isfinite(x - y) and scale else math.inf
        return Measure(quantity, x, y, gap, bool(differ(x, y, allowance)))

    measures = [measure("minimum", a.minimum, b.minimum), measure("maximum", a.maximum, b.maximum)]
    moments_a, moments_b = _moments(a), _moments(b)
    measures += [measure(name, moments_a[name], moments_b[name]) for name in moments_a if name in moments_b]
    if all(np.isfinite(edges).all() for h in (a, b) for edges in (h.lows, h.highs)):
        measures.append(measure(*_widest_gap(a, b)))
    return max(measures, key=lambda found: (found.differs, found.relative_difference))


def _moments(histogram: Histogram) -> dict[str, float]:
    if histogram.total is None or histogram.total_of_squares is None:
        return {}
    mean_square = abs(histogram.total_of_squares / histogram.count)
    return {"mean": histogram.total / histogram.count, "root mean square": math.sqrt(mean_square)}


def _widest_gap(a: Histogram, b: Histogram) -> tuple[str, float, float]:
    """Each histogram bounds its k-th smallest value. Find the k whose two ranges lie furthest apart."""
    bounds = [_sorted_bound(h, edges) for h in (a, b) for edges in (h.lows, h.highs)]
    ranks = np.unique(np.concatenate([cumulative for _, cumulative in bounds]))
    slack = math.floor(a.count * _COUNT_ROUNDING)
    low_a, high_a, low_b, high_b = (
        edges[np.searchsorted(cumulative, ranks + shift).clip(max=len(edges) - 1)]
        for (edges, cumulative), shift in zip(bounds, (-slack, slack) * 2, strict=True)
    )
    with np.errstate(over="ignore"):
        a_above, b_above = low_a - high_b, low_b - high_a
    worst = int(np.argmax(np.maximum(a_above, b_above)))
    quantity = f"percentile {100 * ranks[worst] / a.count:.3g}"
    if a_above[worst] > 0:
        return quantity, float(low_a[worst]), float(high_b[worst])
    if b_above[worst] > 0:
        return quantity, float(high_a[worst]), float(low_b[worst])
    return quantity, 0.0, 0.0


def _sorted_bound(histogram: Histogram, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(edges, kind="stable")
    return edges[order], np.cumsum(histogram.counts[order])
