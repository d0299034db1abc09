"""Crossentropies of clipped probabilities, as standalone Keras computed them.

Today's look behind a final softmax or sigmoid for its logits. They then clip nothing, so a confidently wrong
sample has a larger loss, and a gradient where it had none.
"""

import tensorflow as tf

from ..internals.shapes import Tensor
from . import registry

_EPSILON = 1e-7


def _clipped(probabilities: Tensor) -> Tensor:
    epsilon = tf.constant(_EPSILON, probabilities.dtype)
    return tf.clip_by_value(probabilities, epsilon, 1 - epsilon)


@registry.function
def binary_crossentropy(y_true: Tensor, y_pred: Tensor) -> Tensor:
    """Binary crossentropy of the probabilities themselves.

    Today's treats the logits behind a softmax as if a sigmoid had followed them, which is another loss. To
    drop it, use `"binary_crossentropy"` after a sigmoid, and `"categorical_crossentropy"` after a softmax.

    Args:
        y_true: The targets, from 0 to 1.
        y_pred: The probabilities.

    Example:

    ```python
    model.compile("adam", kept.binary_crossentropy)
    ```
    """
    clipped = _clipped(tf.convert_to_tensor(y_pred))
    targets = tf.cast(y_true, clipped.dtype)
    return -tf.reduce_mean(targets * tf.math.log(clipped) + (1 - targets) * tf.math.log(1 - clipped), -1)


@registry.function
def categorical_crossentropy(y_true: Tensor, y_pred: Tensor) -> Tensor:
    """Categorical crossentropy of the probabilities themselves, scaled to a sum of 1.

    To drop it, use `"categorical_crossentropy"`. After a softmax, that differs only where the right class has
    a probability below 1e-7.

    Args:
        y_true: The one-hot targets.
        y_pred: The probabilities.

    Example:

    ```python
    model.compile("adam", kept.categorical_crossentropy)
    ```
    """
    y_pred = tf.convert_to_tensor(y_pred)
    clipped = _clipped(y_pred / tf.reduce_sum(y_pred, -1, keepdims=True))
    return -tf.reduce_sum(tf.cast(y_true, clipped.dtype) * tf.math.log(clipped), -1)


@registry.function
def sparse_categorical_crossentropy(y_true: Tensor, y_pred: Tensor) -> Tensor:
    """Crossentropy of the probabilities themselves, for integer targets.

    To drop it, use `"sparse_categorical_crossentropy"`. After a softmax, that differs only where the right
    class has a probability below 1e-7.

    Args:
        y_true: The classes' numbers, with or without a last axis of size 1.
        y_pred: The probabilities.

    Example:

    ```python
    model.compile("adam", kept.sparse_categorical_crossentropy)
    ```
    """
    logits = tf.math.log(_clipped(tf.convert_to_tensor(y_pred)))
    labels = tf.reshape(tf.cast(y_true, tf.int64), tf.shape(logits)[:-1])
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
