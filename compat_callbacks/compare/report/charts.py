"""Draws a series' evidence as SVG. No text from a log is drawn, so none can be read as markup."""

import io
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...summaries.decoding import Histogram
from ..evidence import Evidence

_BLUE, _ORANGE, _RED, _GREY = "#1f6fb2", "#e08214", "#c0262d", "#667085"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "compat-callbacks",
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "text.usetex": False,
}
_MOST_POINTS, _MOST_MARKERS, _BINS = 600, 40, 40
_LARGEST_DRAWN = 1e150  # Matplotlib overflows when it scales an axis near float64's limit.


def chart(evidence: Evidence, is_scalar: bool, rtol: float) -> bytes:
    with rc_context(_STYLE), np.errstate(all="ignore"):
        figure = Figure(figsize=(10, 2.5))
        left, right = figure.subplots(1, 2)
        figure.subplots_adjust(left=0.07, right=0.98, bottom=0.18, top=0.88, wspace=0.2)
        shown = _thinned(evidence)
        title = evidence.quantity.capitalize() if is_scalar else "The element that is furthest off"
        if evidence.histograms:
            _draw_histograms(left, evidence, evidence.histograms)
        else:
            _draw_curves(left, evidence, shown, title)
        _draw_differences(right, evidence, shown, rtol if evidence.tolerance is None else evidence.tolerance)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _thinned(evidence: Evidence) -> np.ndarray:
    """A drawable number of points: the worst of each stretch, and the first that differs."""
    stretches = np.array_split(np.arange(len(evidence.steps)), min(len(evidence.steps), _MOST_POINTS))
    worst = [points[evidence.relative_differences[points].argmax()] for points in stretches]
    return np.union1d(worst, [evidence.differs.argmax()])


def _drawable(values: np.ndarray) -> np.ndarray:
    return np.where(abs(values) < _LARGEST_DRAWN, values, np.nan)


def _places(evidence: Evidence) -> np.ndarray:
    """The steps, or where they start again, a count that goes on."""
    gaps = np.diff(evidence.steps)
    if (gaps > 0).all():
        return evidence.steps
    return np.cumsum(np.append(evidence.steps[0], gaps.clip(min=1)))


def _step_axis(axes: Axes, evidence: Evidence) -> None:
    places = _places(evidence)
    axes.set_xlabel(evidence.unit + ("" if places is evidence.steps else ", counted on through all fits"))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    if evidence.differs.any():
        axes.axvline(places[evidence.differs.argmax()], color=_RED, linewidth=0.8, linestyle=":")


def _draw_curves(axes: Axes, evidence: Evidence, shown: np.ndarray, title: str) -> None:
    size = 4 if len(shown) <= _MOST_MARKERS else 0
    steps = _places(evidence)[shown]
    axes.plot(
        steps,
        _drawable(evidence.a[shown]),
        "o-",
        color=_BLUE,
        linewidth=2.4,
        markersize=1.5 * size,
        label="A",
    )
    axes.plot(
        steps,
        _drawable(evidence.b[shown]),
        "o--",
        color=_ORANGE,
        linewidth=1.4,
        markersize=0.8 * size,
        label="B",
    )
    axes.set_title(title)
    axes.legend()
    _step_axis(axes, evidence)


def _draw_differences(axes: Axes, evidence: Evidence, shown: np.ndarray, tolerance: float) -> None:
    steps, differs = _places(evidence)[shown], evidence.differs[shown]
    percents = 100 * evidence.relative_differences[shown]
    is_number = np.isfinite(percents)
    top = 1.15 * max(percents[is_number].max(initial=0), 100 * tolerance, 1e-6)
    axes.plot(steps, _drawable(percents), ".-", color=_GREY, linewidth=1, markersize=3, clip_on=False)
    axes.plot(
        steps[differs],
        np.where(is_number, percents, top)[differs],
        "o",
        color=_RED,
        markersize=4,
        clip_on=False,
    )
    axes.axhspan(0, 100 * tolerance, color="#2e9e5b", alpha=0.15, linewidth=0)
    axes.set_ylim(0, top)
    axes.set_title(
        "Difference in %; the tolerance is shaded" + ("" if is_number.all() else "; NaN is at the top")
    )
    _step_axis(axes, evidence)


def _draw_histograms(axes: Axes, evidence: Evidence, histograms: tuple[Histogram, Histogram]) -> None:
    index = evidence.differs.argmax() if evidence.differs.any() else -1
    axes.set_title(f"Histogram at {evidence.unit} {evidence.steps[index]}, on common buckets")
    bounds = _drawable(np.concatenate([edges for h in histograms for edges in (h.lows, h.highs)]))
    if np.isnan(bounds).all():
        return
    low, high = np.nanmin(bounds), np.nanmax(bounds)
    margin = max(0.02 * (high - low), 1e-6 * abs(high)) or 0.5
    edges = np.linspace(low - margin, high + margin, _BINS + 1)
    axes.stairs(_spread(histograms[0], edges), edges, color=_BLUE, fill=True, alpha=0.45, label="A")
    axes.stairs(_spread(histograms[1], edges), edges, color=_ORANGE, linewidth=1.6, label="B")
    axes.set_xlabel("value")
    axes.legend()


def _spread(histogram: Histogram, edges: np.ndarray) -> np.ndarray:
    """The counts between `edges`, with each bucket's values spread evenly over it."""
    widths = np.maximum(histogram.highs - histogram.lows, np.finfo(float).tiny)
    below = [histogram.counts @ np.nan_to_num((edge - histogram.lows) / widths).clip(0, 1) for edge in edges]
    return np.diff(below)
