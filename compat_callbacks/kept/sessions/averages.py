"""Averages that last from step to step: moving ones, and the streaming metrics of `tf.metrics`."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry
from .collecting import collect, collected
from .holders import SlotHolder, Tally


@registry.helper
class ExponentialMovingAverage(SlotHolder):
    """Moving averages of variables and tensors, as in `tf.train`.

    A variable's average starts at the variable, and a tensor's at zero. Each trace makes new tensors, so they
    are told apart by the order in which a step first names them: give steps that average different tensors an
    object each. To drop it, pass `use_ema=True` to a Keras optimizer.

    Args:
        decay: The share of the average that an update keeps. With None, each step calls `at_decay`.
        num_updates: A count of steps, which lowers the decay at first.
        zero_debias: Whether to correct the averages of tensors for their start at zero.
        name: What the averages' names end with in a checkpoint.

    Example:

    ```python
    averages = kept.ExponentialMovingAverage(0.99)
    averages.apply(kept.weights_of(model, trainable=True))  # inside a step
    ```
    """

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        super().__init__(name)
        self.decay, self.num_updates, self.zero_debias = decay, num_updates, zero_debias
        self.of_tensors: list[list[tf.Variable]] = []

    def at_decay(self, decay: Any) -> "ExponentialMovingAverage":
        """Use a decay that the current step was fed or has worked out."""
        self.decay = decay
        return self

    def apply(self, var_list: Iterable[Any]) -> None:
        decay = tf.convert_to_tensor(self.decay, dtype_hint=tf.float32)
        if self.num_updates is not None:
            count = tf.cast(self.num_updates, decay.dtype)
            decay = tf.minimum(decay, (1 + count) / (10 + count))
        for source in var_list:
            average, *debiasing = self._state_of(source)
            value, share = tf.convert_to_tensor(source), tf.cast(1 - decay, average.dtype)
            if debiasing:
                biased, updates = debiasing
                with tf.control_dependencies([biased.assign_sub((biased - value) * share, read_value=False)]):
                    average.assign(biased / (1 - tf.pow(1 - share, updates.assign_add(1))))
            else:
                average.assign_sub((average - value) * share)

    def average(self, source: Any) -> tf.Variable:
        return self._state_of(source)[0]

    def first_values(self, weight: tf.Variable) -> list[Tensor]:
        return [weight.read_value()]

    def _state_of(self, source: Any) -> list[tf.Variable]:
        if not isinstance(source, tf.Tensor):
            return self.slots_of(source)
        key = f"averaged by {id(self)}"
        if not any(source is tensor for tensor in collected(key)):
            collect(key, source)
        place = [source is tensor for tensor in collected(key)].index(True)
        if place == len(self.of_tensors):
            name = f"{source.op.name}/{self.name}"
            shapes = {name: source.shape}
            if self.zero_debias:
                shapes |= {f"{name}/biased": source.shape, f"{name}/local_step": []}
            with tf.init_scope():
                made = {
                    name: tf.Variable(tf.zeros(shape, source.dtype), trainable=False, name=name)
                    for name, shape in shapes.items()
                }
            self.of_tensors.append(list(made.values()))
            self.own += made.items()
        return self.of_tensors[place]


def _in_one_rank(first: Any, second: Any) -> tuple[Tensor, Tensor]:
    """One of them may have a last axis of size one that the other lacks."""
    first, second = tf.convert_to_tensor(first), tf.convert_to_tensor(second)
    if first.shape.rank is not None and second.shape.rank is not None:
        if first.shape.rank == second.shape.rank + 1:
            first = tf.squeeze(first, -1)
        elif second.shape.rank == first.shape.rank + 1:
            second = tf.squeeze(second, -1)
    first.shape.assert_is_compatible_with(second.shape)
    return first, second


class _StreamingRatio(Tally):
    def result(self) -> Tensor:
        total, count = self.variables
        return tf.math.divide_no_nan(total, tf.maximum(count, 0))

    def _add(self, values: Any, weights: Any, counted: Any = 1.0) -> tuple[Tensor, Tensor]:
        values = tf.cast(values, tf.float32)
        weights = tf.cast(1.0 if weights is None else weights, tf.float32)
        if weights.shape.rank and values.shape.rank is not None:
            if weights.shape.rank == values.shape.rank + 1:
                weights = tf.squeeze(weights, -1)
            elif weights.shape.rank == values.shape.rank - 1:
                weights = weights[..., None]
        weights = tf.broadcast_to(weights, tf.shape(values)) * tf.cast(counted, tf.float32)
        before, (total, count) = self.result(), self.variables
        # A step that finds its data at an end must count nothing.
        with tf.control_dependencies([total.assign_add(tf.reduce_sum(values * weights), read_value=False)]):
            count.assign_add(tf.reduce_sum(weights))
        return before, self.result()


@registry.helper
class StreamingMean(_StreamingRatio):
    """`tf.metrics.mean`. A call adds a batch, and returns the value before and after it.

    To drop it, use `keras.metrics.Mean`.

    Example:

    ```python
    mean = kept.StreamingMean()
    before, after = mean(losses)
    ```
    """

    def __call__(self, values: Any, weights: Any = None, *, name: str | None = None) -> tuple[Tensor, Tensor]:
        return self._add(values, weights)


@registry.helper
class StreamingAccuracy(_StreamingRatio):
    """`tf.metrics.accuracy`. A call adds a batch, and returns the value before and after it.

    To drop it, use `keras.metrics.Accuracy`.

    Example:

    ```python
    accuracy = kept.StreamingAccuracy()
    before, after = accuracy(labels, tf.argmax(logits, 1))
    ```
    """

    def __call__(
        self, labels: Any, predictions: Any, weights: Any = None, *, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        labels, predictions = _in_one_rank(labels, predictions)
        return self._add(tf.equal(labels, tf.cast(predictions, labels.dtype)), weights)


@registry.helper
class StreamingMeanSquaredError(_StreamingRatio):
    """`tf.metrics.mean_squared_error`. A call adds a batch, and returns the value before and after it.

    To drop it, use `keras.metrics.MeanSquaredError`.

    Example:

    ```python
    mean_squared_error = kept.StreamingMeanSquaredError()
    before, after = mean_squared_error(labels, predictions)
    ```
    """

    def __call__(
        self, labels: Any, predictions: Any, weights: Any = None, *, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        labels, predictions = _in_one_rank(labels, predictions)
        return self._add(tf.math.squared_difference(labels, predictions), weights)


@registry.helper
class StreamingPrecision(_StreamingRatio):
    """`tf.metrics.precision`. A call adds a batch, and returns the value before and after it.

    To drop it, use `keras.metrics.Precision`.

    Example:

    ```python
    precision = kept.StreamingPrecision()
    before, after = precision(labels, logits > 0)
    ```
    """

    def __call__(
        self, labels: Any, predictions: Any, weights: Any = None, *, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        labels, predictions = _in_one_rank(tf.cast(labels, tf.bool), tf.cast(predictions, tf.bool))
        return self._add(labels, weights, counted=predictions)


@registry.helper
class StreamingRecall(_StreamingRatio):
    """`tf.metrics.recall`. A call adds a batch, and returns the value before and after it.

    To drop it, use `keras.metrics.Recall`.

    Example:

    ```python
    recall = kept.StreamingRecall()
    before, after = recall(labels, logits > 0)
    ```
    """

    def __call__(
        self, labels: Any, predictions: Any, weights: Any = None, *, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        labels, predictions = _in_one_rank(tf.cast(labels, tf.bool), tf.cast(predictions, tf.bool))
        return self._add(predictions, weights, counted=labels)
