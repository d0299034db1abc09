"""The loss of `tf.contrib.seq2seq`, which language models used without its decoders."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from .....internals.shapes import Tensor


def sequence_loss(
    logits: Tensor,
    targets: Tensor,
    weights: Tensor,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Any:
    averaged, summed = (average_across_batch, average_across_timesteps), (sum_over_batch, sum_over_timesteps)
    if any(averaged) and any(summed):
        raise ValueError("To use a `sum_over_` option, set both `average_across_` options to False.")
    cross_entropy = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
    with tf.name_scope(name, "sequence_loss"):
        scores = tf.reshape(logits, [-1, tf.shape(logits)[2]])
        flat = cross_entropy(labels=tf.reshape(targets, [-1]), logits=scores) * tf.reshape(weights, [-1])
        losses = tf.reshape(flat, tf.shape(logits)[:2])
        axes = [axis for axis in (0, 1) if averaged[axis] or summed[axis]]
        if not axes:
            return losses
        # The "sums" are divided too, by the number of steps that count.
        size = tf.reduce_sum(weights, axes) if any(averaged) else tf.count_nonzero(weights, axes)
        return tf.div_no_nan(tf.reduce_sum(losses, axes), tf.cast(size, losses.dtype))
