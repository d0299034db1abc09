"""Adam's update as TensorFlow's one op for it. Keras 3 spells the same formula out in about thirty."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Nested, Tensor

# The op divides a larger weight among threads, which costs more than it saves.
_LARGEST_FUSED = 256


def with_fused_adam(keras: Any, adam: Any, step: Callable[[Nested], Nested]) -> Callable[[Nested], Nested]:
    if type(adam) is not keras.optimizers.Adam or adam.amsgrad or "update_step" in vars(adam):
        return step

    def update(gradient: Tensor, variable: tf.Variable, learning_rate: Tensor) -> None:
        is_suited = variable.dtype == tf.float32 and variable.shape.num_elements() <= _LARGEST_FUSED
        if not is_suited or isinstance(gradient, tf.IndexedSlices):
            type(adam).update_step(adam, gradient, variable, learning_rate)
            return
        index = adam._get_variable_index(variable)
        given = (gradient, learning_rate, adam.beta_1, adam.beta_2, adam.iterations + 1)
        gradient, rate, beta_1, beta_2, count = (tf.cast(each, tf.float32) for each in given)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=adam._momentums[index].value.handle,
            v=adam._velocities[index].value.handle,
            beta1_power=beta_1**count,
            beta2_power=beta_2**count,
            lr=rate,
            beta1=beta_1,
            beta2=beta_2,
            epsilon=adam.epsilon,
            grad=gradient,
        )

    def fused_step(data: Nested) -> Nested:
        vars(adam)["update_step"] = update
        try:
            return step(data)
        finally:
            del vars(adam)["update_step"]

    return fused_step
