import hypothesis.extra.numpy as arrays
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from compat_callbacks.summaries.images import encode_png, weight_pictures
from tests.logs import picture

WIDE = st.tuples(st.integers(2, 4), st.integers(4, 7))


@given(arrays.arrays(st.sampled_from(["float16", "float32", "float64", "int8", "uint16", "int64"]), WIDE))
@example(np.zeros((2, 4)))
@example(np.full((2, 4), 1e-7))
@example(np.array([[np.nan, -1, np.inf, 2], [0, 1, -np.inf, 3]]))
def test_grey_levels_equal_the_v1_ops(matrix):
    with np.errstate(over="ignore"):
        floats = matrix.astype("float32")
        (ours,) = weight_pictures(matrix)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        summary = session.run(tf.compat.v1.summary.image("t", floats[None, :, :, None]))
    theirs = tf.compat.v1.Summary.FromString(summary).value[0].image.encoded_image_string
    assert picture(encode_png(ours)).tolist() == picture(theirs).tolist()


@pytest.mark.parametrize(
    ("shape", "pictures"),
    [
        *[((), [(1, 1)]), ((0, 3), []), ((5,), [(5, 1)]), ((5, 2), [(2, 5)]), ((3, 2, 1, 8), [(3, 2)] * 3)],
        *[((3, 2, 4, 8), [(12, 16)]), ((2, 3, 2, 4, 8), [(24, 16)])],
    ],
)
def test_layouts(shape, pictures):
    assert [drawn.shape for drawn in weight_pictures(np.ones(shape))] == pictures


def test_each_filter_is_one_tile():
    kernel = np.zeros((2, 2, 3, 4))
    kernel[:, :, 1, 2] = 1
    assert np.argwhere(weight_pictures(kernel)[0]).tolist() == [[2, 4], [2, 5], [3, 4], [3, 5]]
