"""The ops behind `layers.crossed_column`. Each returns a sparse tensor's indices, values and shape."""

from collections.abc import Sequence

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.gen_sparse_ops import sparse_cross as sparse_feature_cross_v2

from .....internals.shapes import Tensor

_FIRST_HASH = 0xDECAFCAFFE
_GOLDEN_RATIO = 0x9E3779B97F4A7800 - 2**64
_LARGEST = 2**63 - 1


def _hash_as_text(feature: Tensor) -> Tensor:
    if feature.dtype != tf.string:
        return tf.as_string(feature)
    hashes = tf.bitcast(tf.fingerprint(tf.reshape(feature, [-1, 1])), tf.int64)
    return tf.as_string(tf.reshape(hashes, tf.shape(feature)))


def sparse_feature_cross(
    indices: Sequence[Tensor],
    values: Sequence[Tensor],
    shapes: Sequence[Tensor],
    dense: Sequence[Tensor],
    hashed_output: bool,
    num_buckets: int,
    out_type: tf.DType,
    internal_type: tf.DType,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Its way to mix hashes is gone from TensorFlow, and trained weights depend on it.

    So TensorFlow's op only lists the combinations, as text, and they are mixed here.
    """
    if hashed_output:
        values, dense = [list(map(_hash_as_text, features)) for features in (values, dense)]
    places, texts, shape = sparse_feature_cross_v2(
        indices, values, shapes, dense, False, 0, 0, tf.string, tf.string, name
    )
    if not hashed_output:
        return places, texts, shape
    numbers = tf.strings.to_number(tf.strings.split(texts, "_X_").values, tf.int64)
    mixed = tf.fill(tf.shape(texts), tf.constant(_FIRST_HASH, tf.int64))
    for column in tf.unstack(tf.reshape(numbers, [-1, len(values) + len(dense)]), axis=1):
        shifted = tf.bitwise.left_shift(mixed, 10) + tf.bitwise.right_shift(mixed, 4)
        mixed = tf.bitwise.bitwise_xor(mixed, column + _GOLDEN_RATIO + shifted)
    buckets = tf.bitcast(mixed, tf.uint64) % tf.constant(num_buckets or _LARGEST, tf.uint64)
    return places, tf.bitcast(buckets, tf.int64), shape
