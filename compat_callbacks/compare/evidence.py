"""The points behind a series' verdict, which the HTML report draws."""

from dataclasses import dataclass

import numpy as np

from ..summaries.decoding import Histogram


@dataclass(frozen=True)
class Evidence:
    """One entry for each compared point. For anything but scalars, `a` and `b` hold the worst `quantity`."""

    unit: str
    steps: np.ndarray
    a: np.ndarray
    b: np.ndarray
    relative_differences: np.ndarray
    differs: np.ndarray
    # Of the first point that differs, or else of the last.
    histograms: tuple[Histogram, Histogram] | None = None
    # What a scalar's `a` and `b` are, and the relative difference that it may have if that is not `rtol`.
    quantity: str = "value"
    tolerance: float | None = None
