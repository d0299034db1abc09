"""Our histograms against TensorFlow's own summary ops, on arbitrary arrays."""

import hypothesis.extra.numpy as arrays
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st
from tensorboard.plugins.histogram.summary_v2 import _buckets as stock_buckets

from compat_callbacks.summaries import histograms
from compat_callbacks.summaries.pooled_histogram import PooledHistogram

DTYPES = [
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    "float16",
    "float32",
    "float64",
]
SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=9)


def arrays_of(dtype, largest):
    if not dtype.startswith("float"):
        return arrays.arrays(dtype, SHAPES)
    largest = min(float(np.finfo(dtype).max), largest)
    # TensorFlow's kernels flush subnormal numbers to zero.
    numbers = st.floats(-largest, largest, width=np.finfo(dtype).bits, allow_subnormal=dtype == "float16")
    return arrays.arrays(dtype, SHAPES, elements=numbers)


def any_array(largest):
    return st.sampled_from(DTYPES).flatmap(lambda dtype: arrays_of(dtype, largest))


def around_edges(dtype):
    edges = histograms._LIMITS[1:-1].astype(dtype)
    edges = edges[edges != 0]
    return np.concatenate(
        [edges, np.nextafter(edges, dtype(np.inf)), np.nextafter(edges, dtype(-np.inf)), [0]]
    ).astype(dtype)


@given(any_array(1e150))
@example(np.zeros(0))
@example(np.full(5, 3.0))
@example(around_edges(np.float32))
@example(around_edges(np.float64))
@example(around_edges(np.float32)[::5])
@example(np.random.RandomState(0).normal(size=300_000).astype("float32"))
@example(np.linspace(-3, 3, 50).astype(tf.bfloat16.as_numpy_dtype))
def test_v1_histograms_equal_the_ops(array):
    summary = tf.raw_ops.HistogramSummary(tag="t", values=array).numpy()
    theirs = tf.compat.v1.Summary.FromString(summary).value[0].histo
    _, ours, _ = histograms.exponential_histograms(
        [np.ones(3), histograms.finite_values(array)[0], np.ones(0)]
    )
    assert (ours.min, ours.max, ours.num) == (theirs.min, theirs.max, theirs.num)
    assert (ours.bucket_limit, ours.bucket) == (list(theirs.bucket_limit), list(theirs.bucket))
    assert ours.sum == pytest.approx(theirs.sum, abs=1e-12 * np.abs(array.astype(float)).sum())
    assert ours.sum_squares == pytest.approx(theirs.sum_squares)


@given(any_array(1e300).filter(lambda a: not a.size or not 0 < np.ptp(a.astype(float)) < 1e-300))
@example(np.zeros(0))
@example(np.full(5, 3.0))
@example(np.arange(31) / 10)
@example(np.random.RandomState(0).normal(size=300_000).astype("float32"))
@example(np.linspace(-3, 3, 50).astype(tf.bfloat16.as_numpy_dtype))
def test_v2_histograms_equal_the_ops(array):
    theirs = stock_buckets(array).numpy()
    ours = histograms.equal_width_histogram(histograms.finite_values(array)[0])
    assert ours[:, 2].tolist() == theirs[:, 2].tolist()
    np.testing.assert_allclose(ours[:, :2], theirs[:, :2], rtol=0, atol=1e-14 * np.abs(theirs[:, :2]).max())


def test_the_widest_range_and_non_finite_values():
    largest = np.finfo(float).max
    values, had_others = histograms.finite_values(np.array([-largest, np.nan, 1, np.inf, largest]))
    rows = histograms.equal_width_histogram(values)
    assert had_others and np.isfinite(rows).all()
    assert rows[:, 2].sum() == sum(histograms.exponential_histograms([values])[0].bucket) == 3


def pooled(batches):
    pool = PooledHistogram()
    for batch in batches:
        pool.add(batch)
    return pool.result()


def test_a_small_pool_is_the_stock_histogram():
    batches = list(np.random.RandomState(0).normal(size=(5, 100)))
    np.testing.assert_allclose(pooled(batches), stock_buckets(np.concatenate(batches)))


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, -1e6, 1e-20]), st.sampled_from([0, 1e-9, 1, 1e30])),
        min_size=2,
        max_size=4,
    ),
    st.sampled_from(["float32", "float64"]),
)
def test_a_large_pool_counts_exactly_in_nearly_equal_buckets(centres_and_spreads, dtype):
    noise = np.random.RandomState(0).normal(size=70_000)
    batches = [(centre + spread * noise).astype(dtype) for centre, spread in centres_and_spreads]
    values, rows = np.sort(np.concatenate(batches).astype(float)), pooled(batches)
    assert (rows[0, 0], rows[-1, 1], rows[:, 2].sum()) == (values[0], values[-1], values.size)
    assert np.cumsum(rows[:-1, 2]).tolist() == values.searchsorted(rows[1:, 0]).tolist()
    ideal_width = (values[-1] - values[0]) / 30
    np.testing.assert_allclose(
        rows[:, 1] - rows[:, 0], ideal_width, rtol=0.01, atol=4 * np.spacing(abs(values).max())
    )
