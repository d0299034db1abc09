"""Histograms with the buckets of TensorFlow's own summary ops, computed in NumPy at a fraction of the cost.

Arrays are read in chunks that fit the CPU's cache, so no array is copied whole.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

BUCKET_COUNT = 30
_CHUNK = 1 << 16
_SMALL = 1 << 10
_MOST_THREADS = 4
_LARGEST = sys.float_info.max
Item = TypeVar("Item")
Result = TypeVar("Result")


def _exponential_limits() -> np.ndarray:
    # Repeated multiplication, not powers: the limits must equal TensorFlow's to the last bit.
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    positive.append(_LARGEST)
    return np.array([*(-limit for limit in reversed(positive)), 0.0, *positive])


_LIMITS = _exponential_limits()
_BUCKET_OF_ZERO = _LIMITS.searchsorted(0.0, "right")


@dataclass(frozen=True)
class ExponentialHistogram:
    """The fields of a HistogramProto."""

    min: float
    max: float
    num: int
    sum: float
    sum_squares: float
    bucket_limit: list[float]
    bucket: list[float]


def finite_values(array: np.ndarray) -> tuple[np.ndarray, bool]:
    """The array as a flat float32 or float64 one without NaN and infinity, and whether it had any."""
    values = np.asarray(array).reshape(-1)
    if values.dtype not in (np.float32, np.float64):
        values = values.astype(np.float32 if values.dtype.itemsize <= 2 else np.float64)
    if all(np.isfinite(chunk).all() for chunk in chunks(values)):
        return values, False
    return values[np.isfinite(values)], True


def chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[start : start + _CHUNK] for start in range(0, values.size, _CHUNK))


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], value_count: int) -> list[Result]:
    """NumPy releases the GIL, so threads help once there are enough values to pay for them."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS, value_count // (2 * _CHUNK))
    if threads < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def exponential_histograms(arrays: Sequence[np.ndarray]) -> list[ExponentialHistogram]:
    """The v1 histogram of each of several `finite_values`."""
    counts = np.zeros((len(arrays), _LIMITS.size), np.int64)
    moments = np.tile([_LARGEST, -_LARGEST, 0, 0], (len(arrays), 1))
    small = [index for index, values in enumerate(arrays) if 0 < values.size <= _SMALL]
    if small:
        counts[small], moments[small] = _count_together([arrays[index] for index in small])
    pieces = [
        (i, chunk) for i, values in enumerate(arrays) if values.size > _SMALL for chunk in chunks(values)
    ]
    results = in_parallel(lambda piece: _count_by_sorting(piece[1]), pieces, sum(c.size for _, c in pieces))
    for (index, _), (found, (low, high, total, squares)) in zip(pieces, results, strict=True):
        counts[index] += found
        before = moments[index].tolist()
        moments[index] = min(before[0], low), max(before[1], high), before[2] + total, before[3] + squares
    # A run of empty buckets is stored as its last one.
    kept = counts > 0
    kept[:, :-1] |= kept[:, 1:].copy()
    kept[:, -1] = True
    cells = np.flatnonzero(kept)
    limits, buckets = _LIMITS[cells % _LIMITS.size].tolist(), counts.ravel()[cells].astype(float).tolist()
    ends = np.count_nonzero(kept, axis=1).cumsum().tolist()
    return [
        ExponentialHistogram(low, high, values.size, total, squares, limits[start:end], buckets[start:end])
        for values, (low, high, total, squares), start, end in zip(
            arrays, moments.tolist(), [0, *ends], ends, strict=False
        )
    ]


def _count_together(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For small arrays NumPy's cost per call outweighs its cost per value, so they share each call."""
    sizes = [values.size for values in arrays]
    values = np.concatenate(arrays, dtype=np.float64)
    cells = _LIMITS[:-1].searchsorted(values, "right") + np.repeat(
        np.arange(len(arrays)) * _LIMITS.size, sizes
    )
    counts = np.bincount(cells, minlength=len(arrays) * _LIMITS.size).reshape(len(arrays), -1)
    starts = np.cumsum([0, *sizes[:-1]])
    with np.errstate(over="ignore"):
        moments = [reduce.reduceat(values, starts) for reduce in (np.minimum, np.maximum, np.add)]
        return counts, np.column_stack([*moments, np.add.reduceat(values * values, starts)])


def _count_by_sorting(chunk: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """Sorting a chunk and searching it for the limits beats searching the limits for each value."""
    # TensorFlow's threads take denormals for zero, and then NumPy 2's sort of floats is several times slower
    # on the many zeros of a ReLU. As integers, floats sort alike, but the negative ones come in reverse.
    bits = np.sort(chunk.view(f"i{chunk.itemsize}"))
    first_zero, end_of_zeros = bits.searchsorted(np.array([0, 1], bits.dtype))
    # One zero stands for all in the extremes and the sums.
    skipped = max(end_of_zeros - first_zero - 1, 0)
    ordered = bits.view(chunk.dtype)
    wide = np.concatenate([ordered[:first_zero][::-1], ordered[first_zero + skipped :]], dtype=np.float64)
    below = wide.searchsorted(_LIMITS)
    below[-1] = wide.size
    below[1:] -= below[:-1].copy()
    below[_BUCKET_OF_ZERO] += skipped
    return below, [
        float(x) for x in (wide[0], wide[-1], np.einsum("i->", wide), np.einsum("i,i", wide, wide))
    ]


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
