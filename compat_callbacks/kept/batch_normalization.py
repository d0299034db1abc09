"""Batch normalization as Keras 2.2.4 and tf.keras 1.15 did it."""

from typing import Any

import tensorflow as tf
from tensorflow.python.eager import record

from ..internals.fused import LEAST_FUSED_EPSILON
from ..internals.shapes import Tensor, Variable
from . import registry


class _DebiasedAverage(tf.__internal__.tracking.AutoTrackable):
    """Corrects a moving average for its start. Its state is no weight, so old weight files still fit."""

    def __init__(self, average: Variable) -> None:
        with tf.init_scope():
            self.total, self.steps = (
                tf.Variable(
                    tf.zeros(shape, average.dtype),
                    trainable=False,
                    synchronization=tf.VariableSynchronization.ON_READ,
                    aggregation=tf.VariableAggregation.MEAN,
                )
                for shape in (average.shape, ())
            )

    def after(self, value: Tensor, momentum: float) -> Tensor:
        total = self.total.assign(momentum * self.total + (1 - momentum) * value)
        return total / (1 - momentum ** self.steps.assign_add(1))


@registry.subclass_of("layers.BatchNormalization")
class BatchNormalization:
    """`BatchNormalization` that uses each batch's statistics in training even when frozen, and ignores masks.

    To drop it, use Keras's layer, which takes the same weights and predicts the same with them. A frozen one
    then trains on its moving averages, and new averages need about `5 / (1 - momentum)` batches to settle.

    Args:
        args: As for Keras's layer, with one axis.
        debias: Correct the moving averages for their start, as Keras 2.1.3 to 2.2.5 did. As there, the first
            batch after loading replaces them.
        sample_variance: Average the variance of a sample, as standalone Keras did from 2.1.3. False for
            tf.keras 1.15.
        fused_variance: Correct the variance of images as TensorFlow's fused op did. False before Keras 2.1.3.
        as_in_tensorflow_2: Train on the moving averages when frozen, and correct the variance of volumes and
            of `channels_first` images too, as tf.keras did from 2.0.
        moves_in_predict: False moves the averages only under a gradient tape. In graph mode, a layer that was
            called with `training=True` left them alone in `predict` and `evaluate`.
        fused_epsilon: For images, raise `epsilon` to 1.001e-5, as the fused op did before TensorFlow 2.12.
        kwargs: As for Keras's layer.

    Example:

    ```python
    kept.BatchNormalization(momentum=0.9)
    ```
    """

    # Whether to move them in the step that is being traced. None leaves it to `trainable`.
    moves_averages: bool | None = None

    def __init__(
        self,
        *args: Any,
        debias: bool = True,
        sample_variance: bool = True,
        fused_variance: bool = True,
        as_in_tensorflow_2: bool = False,
        moves_in_predict: bool = True,
        fused_epsilon: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.as_in_tensorflow_2 = as_in_tensorflow_2
        self.moves_in_predict = moves_in_predict
        self.fused_epsilon = fused_epsilon
        self.debias = debias
        self.sample_variance = sample_variance
        self.fused_variance = fused_variance

    def build(self: Any, input_shape: Any) -> None:
        if getattr(self, "renorm", False) or len(tf.nest.flatten(self.axis)) != 1:
            raise ValueError("kept.BatchNormalization takes one axis, and no `renorm`.")
        super().build(input_shape)  # type: ignore[misc]
        if self.debias:
            self._mean, self._variance = self._new_corrections()
            if not tf.compat.v1.executing_eagerly_outside_functions():
                for average in (self._mean, self._variance):
                    self._keras.__internal__.backend.track_variable(average.total)
                    self._keras.__internal__.backend.track_variable(average.steps)

    def call(self: Any, inputs: Tensor, training: Any = None) -> Tensor:
        values = tf.cast(inputs, self.moving_mean.dtype)
        rank = len(values.shape)
        axis = tf.nest.flatten(self.axis)[0] % rank
        is_fused = (rank, axis) in ((4, 3), *[(4, 1), (5, 1), (5, 4)] * self.as_in_tensorflow_2)
        epsilon = max(self.epsilon, LEAST_FUSED_EPSILON) if is_fused and self.fused_epsilon else self.epsilon

        def normalized(mean: Tensor, variance: Tensor) -> Tensor:
            shape = [-1 if index == axis else 1 for index in range(rank)]
            terms = (mean, variance, self.beta if self.center else None, self.gamma if self.scale else None)
            spread = (
                None if term is None else tf.reshape(tf.cast(term, values.dtype), shape) for term in terms
            )
            return tf.cast(tf.nn.batch_normalization(values, *spread, epsilon), inputs.dtype)

        if training is None and not self._is_keras_3:
            training = self._keras.backend.learning_phase()
        if (not tf.is_tensor(training) and not training) or (self.as_in_tensorflow_2 and not self.trainable):
            return normalized(self.moving_mean, self.moving_variance)
        if not self._may_move():  # as in the old graph they are part of the step, where a comparison looks
            tf.identity_n([self.moving_mean, self.moving_variance])
        is_image = (rank, axis) == (4, 3) and values.dtype == tf.float32
        if self._is_keras_3 and is_image and self.fused_variance and not tf.is_tensor(training):
            return tf.cast(self._train_fused(values, epsilon), inputs.dtype)
        mean, variance = tf.nn.moments(values, [index for index in range(rank) if index != axis])
        # A graph is built before its layers are frozen, and Keras picks its updates later.
        if self._may_move() or not tf.compat.v1.executing_eagerly_outside_functions():
            count = tf.cast(tf.size(values) // tf.size(mean), values.dtype)
            self._move_averages(mean, self._corrected(variance, count, is_fused))
        if not tf.is_tensor(training):
            return normalized(mean, variance)
        is_training = tf.cast(training, tf.bool)
        return normalized(
            tf.where(is_training, mean, self.moving_mean),
            tf.where(is_training, variance, self.moving_variance),
        )

    def _train_fused(self: Any, images: Tensor, epsilon: float) -> Tensor:
        """The op that old Keras used. Its gradient is much quicker than that of the formula."""
        channels = self.moving_mean.shape
        normalized, mean, variance, *_ = tf.raw_ops.FusedBatchNormV3(
            x=images,
            scale=tf.cast(self.gamma, tf.float32) if self.scale else tf.ones(channels),
            offset=tf.cast(self.beta, tf.float32) if self.center else tf.zeros(channels),
            mean=tf.zeros(0),
            variance=tf.zeros(0),
            epsilon=epsilon,
        )
        if self._may_move():
            count = tf.cast(tf.size(images) // tf.size(mean), tf.float32)
            self._move_averages(mean, self._corrected(variance, count, is_fused=False))
        return normalized

    def _new_corrections(self: Any) -> tuple[_DebiasedAverage, _DebiasedAverage]:
        return _DebiasedAverage(self.moving_mean), _DebiasedAverage(self.moving_variance)

    def _may_move(self: Any) -> bool:
        is_allowed = self.trainable if self.moves_averages is None else self.moves_averages
        return is_allowed and (self.moves_in_predict or record.could_possibly_record())

    def _corrected(self: Any, variance: Tensor, count: Tensor, is_fused: bool) -> Tensor:
        # TensorFlow's fused op had already corrected it once.
        if is_fused and self.fused_variance:
            variance *= count / tf.maximum(count - 1, 1)
        return variance * count / (count - 1 - self.epsilon) if self.sample_variance else variance

    def _move_averages(self: Any, mean: Tensor, variance: Tensor) -> None:
        averages = (self.moving_mean, self.moving_variance)
        if self.debias:
            moved = [self._mean.after(mean, self.momentum), self._variance.after(variance, self.momentum)]
        else:
            moved = [
                self.momentum * tf.cast(average, value.dtype) + (1 - self.momentum) * value
                for average, value in zip(averages, (mean, variance), strict=True)
            ]
        for average, value in zip(averages, moved, strict=True):
            if self._is_keras_3:
                average.assign(value)
            else:
                self.add_update(average.assign(value))

    def get_config(self) -> dict[str, Any]:
        own = {"debias": self.debias, "sample_variance": self.sample_variance}
        if not self.fused_variance:
            own["fused_variance"] = False
        if self.as_in_tensorflow_2:
            own["as_in_tensorflow_2"] = True
        if self.fused_epsilon:
            own["fused_epsilon"] = True
        if not self.moves_in_predict:
            own["moves_in_predict"] = False
        return {**super().get_config(), **own}  # type: ignore[misc]
