"""Histograms with the buckets of TensorFlow's own summary ops, computed in NumPy at a fraction of the cost.

Arrays are read in chunks that fit the CPU's cache, so no array is copied whole.
"""

import functools
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

BUCKET_COUNT = 30
_CHUNK = 1 << 16
_LARGEST = sys.float_info.max


def _exponential_limits() -> np.ndarray:
    # Repeated multiplication, not powers: the limits must equal TensorFlow's to the last bit.
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    positive.append(_LARGEST)
    return np.array([*(-limit for limit in reversed(positive)), 0.0, *positive])


_LIMITS = _exponential_limits()


@dataclass(frozen=True)
class ExponentialHistogram:
    """The fields of a HistogramProto."""

    min: float
    max: float
    num: int
    sum: float
    sum_squares: float
    bucket_limit: list[float]
    bucket: list[int]


def finite_values(array: np.ndarray) -> tuple[np.ndarray, bool]:
    """The array as a flat float32 or float64 one without NaN and infinity, and whether it had any."""
    values = np.asarray(array).reshape(-1)
    if values.dtype not in (np.float32, np.float64):
        values = values.astype(np.float32 if values.dtype.itemsize <= 2 else np.float64)
    if not values.size or (np.isfinite(values.min()) and np.isfinite(values.max())):
        return values, False
    return values[np.isfinite(values)], True


def chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[start : start + _CHUNK] for start in range(0, values.size, _CHUNK))


@functools.cache
def _limits_in(dtype: np.dtype) -> np.ndarray:
    """The limits rounded up to `dtype`, so that `value < limit` holds for the same values."""
    with np.errstate(over="ignore"):
        limits = _LIMITS.astype(dtype)
        return np.where(limits < _LIMITS, np.nextafter(limits, dtype.type(np.inf)), limits)


def exponential_histogram(values: np.ndarray) -> ExponentialHistogram:
    """The v1 histogram of `finite_values`."""
    limits = _limits_in(values.dtype)
    below = np.zeros(limits.size, np.int64)
    low, high, total, squares = _LARGEST, -_LARGEST, 0.0, 0.0
    for chunk in chunks(values):
        ordered = np.sort(chunk)
        below += ordered.searchsorted(limits)
        low, high = min(low, float(ordered[0])), max(high, float(ordered[-1]))
        wide = ordered.astype(np.float64, copy=False)
        total += float(np.einsum("i->", wide))
        squares += float(np.einsum("i,i", wide, wide))
    below[-1] = values.size
    counts = below.copy()
    counts[1:] -= below[:-1]
    # A run of empty buckets is stored as its last one.
    kept = counts > 0
    kept[:-1] |= kept[1:].copy()
    kept[-1] = True
    return ExponentialHistogram(
        low, high, values.size, total, squares, _LIMITS[kept].tolist(), counts[kept].tolist()
    )


def equal_width_histogram(values: np.ndarray) -> np.ndarray:
    """The v2 histogram of `finite_values`: a row of left edge, right edge and count for each bucket."""
    counts = np.zeros(BUCKET_COUNT, np.int64)
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    # Halving is exact, and keeps a range near the largest float64 from overflowing.
    scale = 1.0 if np.isfinite(high - low) else 0.5
    width = (high * scale - low * scale) / BUCKET_COUNT
    if width == 0:
        counts[-1] = values.size
    else:
        for chunk in chunks(values):
            positions = np.multiply(chunk, scale, dtype=np.float64)
            positions -= low * scale
            positions /= width
            found = np.bincount(positions.astype(np.intp), minlength=BUCKET_COUNT)
            counts += found[:BUCKET_COUNT]
            counts[-1] += found[BUCKET_COUNT:].sum()
    inner_edges = (low * scale + width * np.arange(1, BUCKET_COUNT)) / scale
    return bucket_rows(np.r_[low, inner_edges, high], counts)


def bucket_rows(edges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.column_stack([edges[:-1], edges[1:], counts])
