"""Losses and metrics that get their arguments, and are averaged, as they used to be."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry

_EPSILON = 1e-7


def _as_column(targets: Tensor, predictions: Tensor) -> Tensor:
    if not tf.is_tensor(targets) or not tf.is_tensor(predictions):
        return targets
    if targets.dtype != tf.string and predictions.dtype.is_floating:
        targets = tf.cast(targets, predictions.dtype)
    return targets[:, None] if targets.shape.rank == 1 and predictions.shape.rank != 1 else targets


def _wrapped(function: Any, finish: Callable[[Tensor, Tensor], Tensor]) -> Any:
    if not (
        inspect.isfunction(function) or inspect.ismethod(function) or isinstance(function, functools.partial)
    ):
        return function

    @functools.wraps(function)
    def wrapper(y_true: Tensor, y_pred: Tensor) -> Tensor:
        return finish(function(_as_column(y_true, y_pred), y_pred), y_pred)

    return wrapper


@registry.helper
def column_targets(function: Any) -> Any:
    """A loss or metric that gets its targets in the output's type, and flat ones as a column.

    In Keras 3, `y_true - y_pred` of shapes (n,) and (n, 1) silently has the shape (n, n). To drop it, give
    `fit` targets of floats with two axes.

    Args:
        function: A function of `y_true` and `y_pred`. Anything else is returned as it is.

    Example:

    ```python
    model.compile("adam", "mse", metrics=[kept.column_targets(r_squared)])
    ```
    """
    return _wrapped(function, lambda value, predictions: value)


@registry.helper
def weighted_by_batch(function: Any) -> Any:
    """A metric whose one number for a batch counts as often as the batch has samples, as in standalone Keras.

    Today a short last batch counts as much as any other. Its targets are those of `column_targets`. To drop
    it, return a value for each sample, or accept the small difference.

    Args:
        function: A function of `y_true` and `y_pred`. Anything else is returned as it is.

    Example:

    ```python
    model.compile("adam", "mse", metrics=[kept.weighted_by_batch(f1_score)])
    ```
    """

    def for_each_sample(value: Tensor, predictions: Tensor) -> Tensor:
        value = tf.convert_to_tensor(value)
        return tf.fill(tf.shape(predictions)[:1], value) if value.shape.rank == 0 else value

    return _wrapped(function, for_each_sample)


@registry.function
def rounded_accuracy(y_true: Tensor, y_pred: Tensor) -> Tensor:
    """The share of outputs that round to their target, which was Keras 2.2's `acc` for a single output.

    Today's takes any output above 0.5 for 1, and any other for 0. To drop it, use `"acc"` where the outputs
    lie between 0 and 1, and a metric such as `"mae"` for a regression.

    Args:
        y_true: The targets.
        y_pred: The outputs.

    Example:

    ```python
    model.compile("adam", "mse", metrics=[keras.metrics.MeanMetricWrapper(kept.rounded_accuracy, name="acc")])
    ```
    """
    y_pred = tf.convert_to_tensor(y_pred)
    targets = tf.reshape(tf.cast(y_true, y_pred.dtype), tf.shape(y_pred))
    return tf.reduce_mean(tf.cast(tf.equal(targets, tf.round(y_pred)), y_pred.dtype), -1)


@registry.function
def offset_binary_crossentropy(y_true: Tensor, y_pred: Tensor) -> Tensor:
    """tf.keras 1.15's binary crossentropy of probabilities, which added 1e-7 inside each logarithm.

    Today's treats the logits behind a softmax as if a sigmoid had followed them, which is another loss. To
    drop it, use `"categorical_crossentropy"` after a softmax.

    Args:
        y_true: The targets, from 0 to 1.
        y_pred: The probabilities.

    Example:

    ```python
    model.compile("adam", kept.offset_binary_crossentropy)
    ```
    """
    clipped = tf.clip_by_value(y_pred, _EPSILON, 1 - _EPSILON)
    targets = tf.cast(y_true, clipped.dtype)
    # Without `abs`, TensorFlow 2's graph optimizer adds the two constants first, which rounds otherwise.
    rest = tf.abs(1 - clipped)
    terms = targets * tf.math.log(clipped + _EPSILON) + (1 - targets) * tf.math.log(rest + _EPSILON)
    return -tf.reduce_mean(terms, -1)


@registry.subclass_of("losses.Loss")
class MeanOfAllSteps:
    """A loss that counts masked steps as 0, as tf.keras 1.15 and Keras 2.3 did. Today's leaves them out.

    To drop it, pass the loss itself. It is then larger by the share of padding, and so are its gradients.

    Args:
        loss: A loss's name, or a function of `y_true` and `y_pred`.
        name: The name for logs.

    Example:

    ```python
    model.compile("adam", kept.MeanOfAllSteps("mse"))
    ```
    """

    def __init__(self: Any, loss: Any, name: str | None = None) -> None:
        # Keras corrects only a mean for the mask, so this sums what it has divided itself.
        super().__init__(reduction="sum", name=name)  # type: ignore[call-arg]
        self.loss = self._keras.losses.get(loss)

    def call(self: Any, y_true: Tensor, y_pred: Tensor) -> Tensor:
        if y_true.shape.rank is not None and y_true.shape.rank == y_pred.shape.rank - 1:
            y_true = y_true[..., None]
        values = getattr(self.loss, "call", self.loss)(y_true, y_pred)
        return values / tf.cast(tf.size(values), values.dtype)

    def get_config(self: Any) -> dict[str, Any]:
        # From HDF5, Keras 2 reads a function only by its name.
        if not self._is_keras_3 and inspect.isfunction(self.loss):
            return {"loss": self._keras.saving.get_registered_name(self.loss), "name": self.name}
        return {"loss": self._keras.losses.serialize(self.loss), "name": self.name}


@registry.helper
def switch(condition: Tensor, then_expression: Any, else_expression: Any) -> Tensor:
    """`K.switch` whose condition of one axis picks rows. Today's picks columns.

    To drop it, use `tf.where(condition[:, None], a, b)`, with as many axes as the values have.

    Args:
        condition: A tensor with no more axes than the values.
        then_expression: A tensor, or a function that gives one.
        else_expression: The same.

    Example:

    ```python
    kept.switch(is_known, errors, tf.zeros_like(errors))
    ```
    """
    condition = tf.cast(condition, tf.bool)
    first, second = (
        choice if callable(choice) else (lambda choice=choice: choice)
        for choice in (then_expression, else_expression)
    )
    if not condition.shape.rank:
        return tf.cond(condition, first, second)
    chosen = tf.convert_to_tensor(first())
    return tf.where(condition[(..., *[None] * (chosen.shape.rank - condition.shape.rank))], chosen, second())


@registry.helper
def among_nonzero(sample_weight: Any) -> Any:
    """One batch's weights, scaled so that samples of weight 0 stay out of the loss's mean, as in Keras 2.2.

    To drop it, pass the weights themselves. The loss is then smaller by the share of those samples.

    Args:
        sample_weight: An array, or a list or dictionary with one for each output.

    Example:

    ```python
    model.train_on_batch(x, y, sample_weight=kept.among_nonzero(weights))
    ```
    """
    return tf.nest.map_structure(
        lambda weights: weights / np.mean(weights != 0) if np.any(weights) else weights, sample_weight
    )
