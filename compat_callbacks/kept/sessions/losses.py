"""The losses of `tf.losses`, with their weights and their reduction.

To drop one that has no weights, take `tf.reduce_mean` of its formula.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry
from .collecting import collect

_BY_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"


@registry.helper
def compute_weighted_loss(
    losses: Tensor,
    weights: Any = 1.0,
    loss_collection: str | None = "losses",
    reduction: str = _BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Weigh and reduce losses, as `tf.losses` did: by default, to the mean of those whose weight is not zero.

    To drop it where there are no weights, use `tf.reduce_mean`.

    Args:
        losses: A tensor.
        weights: A factor, or a tensor of them with the same rank.
        loss_collection: The collection that gets the result, or None.
        reduction: A value of the old `tf.losses.Reduction`.

    Example:

    ```python
    kept.compute_weighted_loss([1.0, 3.0], weights=[1.0, 0.0])
    ```
    """
    losses, weights = tf.convert_to_tensor(losses), tf.cast(weights, tf.float32)
    loss = tf.cast(losses, tf.float32) * weights
    if reduction != "none":
        shares = {
            "weighted_sum": None,
            "weighted_mean": weights,
            "weighted_sum_over_batch_size": 1.0,
            _BY_NONZERO_WEIGHTS: tf.cast(tf.not_equal(weights, 0), tf.float32),
        }[reduction]
        count = 1.0 if shares is None else tf.reduce_sum(tf.ones_like(loss) * shares)
        loss = tf.math.divide_no_nan(tf.reduce_sum(loss), count)
    loss = tf.cast(loss, losses.dtype)
    if loss_collection:
        collect(loss_collection, loss)
    return loss


def _as_floats(labels: Tensor, predictions: Tensor) -> tuple[Tensor, Tensor]:
    labels, predictions = tf.cast(labels, tf.float32), tf.cast(predictions, tf.float32)
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions


@registry.helper
def mean_squared_error(labels: Tensor, predictions: Tensor, weights: Any = 1.0, **options: Any) -> Tensor:
    """`tf.losses.mean_squared_error`. To drop it, take the mean of the squared differences.

    Args:
        labels: The targets.
        predictions: A tensor of the same shape.
        weights: As for `compute_weighted_loss`.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.mean_squared_error([1.0, 2.0], [1.5, 2.0])
    ```
    """
    labels, predictions = _as_floats(labels, predictions)
    return compute_weighted_loss(tf.math.squared_difference(predictions, labels), weights, **options)


@registry.helper
def absolute_difference(labels: Tensor, predictions: Tensor, weights: Any = 1.0, **options: Any) -> Tensor:
    """`tf.losses.absolute_difference`. To drop it, take the mean of the absolute differences.

    Args:
        labels: The targets.
        predictions: A tensor of the same shape.
        weights: As for `compute_weighted_loss`.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.absolute_difference([1.0, 2.0], [1.5, 2.0])
    ```
    """
    labels, predictions = _as_floats(labels, predictions)
    return compute_weighted_loss(tf.abs(predictions - labels), weights, **options)


@registry.helper
def huber_loss(
    labels: Tensor, predictions: Tensor, weights: Any = 1.0, delta: float = 1.0, **options: Any
) -> Tensor:
    """`tf.losses.huber_loss`. To drop it, use `keras.losses.Huber`, which weighs whole rows.

    Args:
        labels: The targets.
        predictions: A tensor of the same shape.
        weights: As for `compute_weighted_loss`.
        delta: The error from which the loss is linear.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.huber_loss([1.0, 2.0], [1.5, 5.0])
    ```
    """
    labels, predictions = _as_floats(labels, predictions)
    error = tf.abs(predictions - labels)
    near = tf.minimum(error, delta)
    return compute_weighted_loss(0.5 * near * near + delta * (error - near), weights, **options)


@registry.helper
def log_loss(
    labels: Tensor, predictions: Tensor, weights: Any = 1.0, epsilon: float = 1e-7, **options: Any
) -> Tensor:
    """`tf.losses.log_loss`. To drop it, use `keras.losses.BinaryCrossentropy`, which clips instead.

    Args:
        labels: The targets.
        predictions: Probabilities of the same shape.
        weights: As for `compute_weighted_loss`.
        epsilon: Is added inside each logarithm.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.log_loss([1.0, 0.0], [0.8, 0.1])
    ```
    """
    labels, predictions = _as_floats(labels, predictions)
    losses = -labels * tf.math.log(predictions + epsilon) - (1 - labels) * tf.math.log(
        1 - predictions + epsilon
    )
    return compute_weighted_loss(losses, weights, **options)


@registry.helper
def hinge_loss(labels: Tensor, logits: Tensor, weights: Any = 1.0, **options: Any) -> Tensor:
    """`tf.losses.hinge_loss`. To drop it, use `keras.losses.Hinge`, which weighs whole rows.

    Args:
        labels: Zeros and ones.
        logits: A tensor of the same shape.
        weights: As for `compute_weighted_loss`.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.hinge_loss([1.0, 0.0], [0.8, 0.1])
    ```
    """
    labels, logits = _as_floats(labels, logits)
    return compute_weighted_loss(tf.nn.relu(1 - (2 * labels - 1) * logits), weights, **options)


@registry.helper
def sigmoid_cross_entropy(
    multi_class_labels: Tensor, logits: Tensor, weights: Any = 1.0, label_smoothing: float = 0, **options: Any
) -> Tensor:
    """`tf.losses.sigmoid_cross_entropy`. To drop it, take the mean of the op in `tf.nn`.

    Args:
        multi_class_labels: Zeros and ones.
        logits: A tensor of the same shape.
        weights: As for `compute_weighted_loss`.
        label_smoothing: Moves the labels towards a half.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.sigmoid_cross_entropy([1, 0], [0.8, 0.1])
    ```
    """
    logits = tf.convert_to_tensor(logits)
    labels = tf.cast(multi_class_labels, logits.dtype) * (1 - label_smoothing) + 0.5 * label_smoothing
    return compute_weighted_loss(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits), weights, **options)


@registry.helper
def softmax_cross_entropy(
    onehot_labels: Tensor, logits: Tensor, weights: Any = 1.0, label_smoothing: float = 0, **options: Any
) -> Tensor:
    """`tf.losses.softmax_cross_entropy`. To drop it, take the mean of the op in `tf.nn`.

    Args:
        onehot_labels: A distribution for each row. No gradient reaches it.
        logits: A tensor of the same shape.
        weights: A factor, or one for each row.
        label_smoothing: Moves the labels towards an even distribution.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.softmax_cross_entropy([[1, 0]], [[0.8, 0.1]])
    ```
    """
    logits = tf.convert_to_tensor(logits)
    labels = tf.stop_gradient(tf.cast(onehot_labels, logits.dtype))
    if label_smoothing:
        labels = labels * (1 - label_smoothing) + label_smoothing / tf.cast(
            tf.shape(labels)[-1], logits.dtype
        )
    return compute_weighted_loss(tf.nn.softmax_cross_entropy_with_logits(labels, logits), weights, **options)


@registry.helper
def sparse_softmax_cross_entropy(
    labels: Tensor, logits: Tensor, weights: Any = 1.0, **options: Any
) -> Tensor:
    """`tf.losses.sparse_softmax_cross_entropy`. To drop it, take the mean of the op in `tf.nn`.

    Args:
        labels: The class of each row, flat or as a column.
        logits: A score for each row and class.
        weights: A factor, or one for each row.
        options: As for `compute_weighted_loss`.

    Example:

    ```python
    kept.sparse_softmax_cross_entropy([0], [[0.8, 0.1]])
    ```
    """
    logits = tf.convert_to_tensor(logits)
    labels, weights = (
        tf.squeeze(each, -1) if each.shape.rank == logits.shape.rank else each
        for each in map(tf.convert_to_tensor, (labels, weights))
    )
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    return compute_weighted_loss(losses, weights, **options)


@registry.helper
def sequence_loss(
    logits: Tensor,
    targets: Tensor,
    weights: Tensor,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Tensor] | None = None,
) -> Tensor:
    """The weighted crossentropy of `tf.contrib.seq2seq`. To drop it, write out the weighted mean.

    Args:
        logits: A score for each example, step and class.
        targets: A class for each example and step.
        weights: A factor for each example and step.
        average_across_timesteps: Whether to average over the steps.
        average_across_batch: Whether to average over the examples.
        softmax_loss_function: Takes flat `labels` and `logits`, in place of the crossentropy.

    Example:

    ```python
    kept.sequence_loss(tf.zeros([1, 2, 3]), [[0, 2]], tf.ones([1, 2]))
    ```
    """
    loss_of = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
    flat = loss_of(labels=tf.reshape(targets, [-1]), logits=tf.reshape(logits, [-1, tf.shape(logits)[2]]))
    losses = tf.reshape(flat, tf.shape(logits)[:2]) * weights
    axes = [0] * average_across_batch + [1] * average_across_timesteps
    return (
        tf.math.divide_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(weights, axes)) if axes else losses
    )
