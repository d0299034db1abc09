"""Keras 2.2.4's batch normalization, whose moving averages do not start from 0 and 1."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current

from ...old_apis import idioms
from .. import notice

_frozen_models = threading.local()


@contextlib.contextmanager
def inside_model(is_trainable: bool) -> Iterator[None]:
    """A frozen model leaves its layers' own flags alone, and still must not move their averages."""
    before = getattr(_frozen_models, "any", False)
    _frozen_models.any = before or not is_trainable
    try:
        yield
    finally:
        _frozen_models.any = before


class UnbiasedAverage:
    """A moving average that starts at the first value it sees. Its two helper variables are not saved."""

    def __init__(self, variable: Any) -> None:
        self._variable = variable
        with tf.init_scope():
            self._total = current.zeros(variable.shape, variable.dtype.base_dtype, "biased")
            self._steps = current.zeros((), variable.dtype.base_dtype, "local_step")

    def update(self, value: Any, momentum: Any) -> Any:
        total = self._total.assign(momentum * self._total + (1 - momentum) * value)
        return self._variable.assign(total / (1 - momentum ** self._steps.assign_add(1)))


class OldBatchNormalization:
    """Comes before tf-keras's class among the bases."""

    def build(self: Any, input_shape: Any) -> None:
        axis = self.axis
        super().build(input_shape)  # type: ignore[misc]
        vars(self).update(
            _axes=list(self.axis), axis=axis[0] if isinstance(axis, list) and len(axis) == 1 else axis
        )
        vars(self)["_averages"] = UnbiasedAverage(self.moving_mean), UnbiasedAverage(self.moving_variance)

    def call(self: Any, inputs: Any, training: Any = None) -> Any:
        rank = len(inputs.shape)
        others = [axis for axis in range(rank) if axis not in self._axes]

        def with_averages() -> Any:
            shape = [1 if axis in others else int(inputs.shape[axis]) for axis in range(rank)]
            weights = (self.moving_mean, self.moving_variance, self.beta, self.gamma)
            spread = (None if weight is None else tf.reshape(weight, shape) for weight in weights)
            return tf.nn.batch_normalization(inputs, *spread, self.epsilon)

        training = current.learning_phase() if training is None else training
        if not tf.is_tensor(training) and not training:
            return with_averages()
        outputs, mean, variance = current.normalize_batch_in_training(
            inputs, self.gamma, self.beta, others, self.epsilon
        )
        # A graph is built before its layers are frozen, and Keras picks its updates later.
        if not tf.executing_eagerly_outside_functions() or (
            self.trainable and not getattr(_frozen_models, "any", False)
        ):
            notice.record(idioms.BATCH_NORM_AVERAGES)
            count = tf.cast(tf.reduce_prod(tf.gather(tf.shape(inputs), others)), inputs.dtype)
            statistics = (mean, variance * count / (count - 1 - self.epsilon))
            self.add_update(
                [
                    average.update(value, self.momentum)
                    for average, value in zip(self._averages, statistics, strict=True)
                ]
            )
        return current.in_train_phase(outputs, with_averages, training)
