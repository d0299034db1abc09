"""One v2 histogram of many batches, in bounded memory."""

import math

import numpy as np

from .histograms import BUCKET_COUNT, bucket_rows, chunks, equal_width_histogram

_KEPT_VALUES = 1 << 17
_CELLS = 1 << 13


class PooledHistogram:
    """Small totals are kept, and give exactly the stock histogram.

    Equal-width edges depend on the extremes, which are known only at the end. So larger totals are
    counted in fine cells of a power-of-two width, which merge exactly when the range grows. The final
    edges are the cell borders nearest to the ideal ones: counts stay exact, and widths differ by under 1%.
    """

    def __init__(self) -> None:
        self._kept: list[np.ndarray] = []
        self._kept_size = 0
        self._low, self._high = math.inf, -math.inf
        self._exponent = -1022
        self._first_cell = 0
        self._cells = np.zeros(0, np.int64)

    def add(self, values: np.ndarray) -> None:
        """Add `finite_values`."""
        self._kept_size += values.size
        if self._kept_size > _KEPT_VALUES:
            self._count(values)
            self._count_kept()
        else:
            # The caller's array may be a view of a buffer that TensorFlow reuses.
            self._kept.append(values.copy())

    def result(self) -> np.ndarray:
        if not self._cells.size:
            return equal_width_histogram(np.concatenate(self._kept))
        self._count_kept()
        fractions = np.arange(1, BUCKET_COUNT) / BUCKET_COUNT
        low, high = (math.ldexp(value, -self._exponent) for value in (self._low, self._high))
        borders = np.rint(low + (high - low) * fractions).astype(np.int64)
        below = np.r_[0, np.cumsum(self._cells)]
        counts = np.diff(np.r_[0, below[borders - self._first_cell], below[-1]])
        if self._low == self._high:
            counts = np.r_[np.zeros(BUCKET_COUNT - 1), below[-1]]
        edges = np.ldexp(borders.astype(np.float64), self._exponent).clip(self._low, self._high)
        return bucket_rows(np.r_[self._low, edges, self._high], counts)

    def _count_kept(self) -> None:
        if self._kept:
            self._count(np.concatenate(self._kept))
        self._kept, self._kept_size = [], 0

    def _count(self, values: np.ndarray) -> None:
        if not values.size:
            return
        self._cover(float(values.min()), float(values.max()))
        scale = math.ldexp(1.0, -self._exponent)
        for chunk in chunks(values):
            positions = np.multiply(chunk, scale, dtype=np.float64)
            cells = np.floor(positions, out=positions).astype(np.int64)
            cells -= self._first_cell
            self._cells += np.bincount(cells, minlength=self._cells.size)

    def _cover(self, low: float, high: float) -> None:
        if self._low <= low and high <= self._high:
            return
        self._low, self._high = low, high = min(self._low, low), max(self._high, high)
        # The second term keeps cell numbers within the integers that a float64 holds exactly.
        width = max((high / 2 - low / 2) / _CELLS, math.ulp(max(abs(low), abs(high))))
        exponent = max(math.frexp(width)[1], self._exponent)
        first, last = (math.floor(value * math.ldexp(1.0, -exponent)) for value in (low, high))
        cells = np.zeros(last - first + 1, np.int64)
        old = self._first_cell + np.arange(self._cells.size)
        np.add.at(cells, (old >> min(exponent - self._exponent, 63)) - first, self._cells)
        self._exponent, self._first_cell, self._cells = exponent, first, cells
