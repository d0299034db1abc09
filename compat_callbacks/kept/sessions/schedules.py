"""The rate schedules of `tf.train`, as functions of the step."""

import math
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry


def _rate_and_periods(
    learning_rate: Any, global_step: Any, decay_steps: Any, staircase: bool = False
) -> tuple[Tensor, Tensor]:
    rate = tf.convert_to_tensor(learning_rate, dtype_hint=tf.float32)
    periods = tf.cast(global_step, rate.dtype) / tf.cast(decay_steps, rate.dtype)
    return rate, tf.floor(periods) if staircase else periods


@registry.helper
def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """The rate, multiplied by `decay_rate` once in every `decay_steps`.

    To drop it, use `keras.optimizers.schedules.ExponentialDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.exponential_decay(0.1, global_step, 1000, 0.96))
    ```
    """
    rate, periods = _rate_and_periods(learning_rate, global_step, decay_steps, staircase)
    return rate * tf.pow(tf.cast(decay_rate, rate.dtype), periods)


@registry.helper
def natural_exp_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """The rate, multiplied by `exp(-decay_rate)` once in every `decay_steps`.

    To drop it, use `keras.optimizers.schedules.ExponentialDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.natural_exp_decay(0.1, global_step, 1000, 0.5))
    ```
    """
    return exponential_decay(learning_rate, global_step, decay_steps, tf.exp(-decay_rate), staircase)


@registry.helper
def inverse_time_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """The rate, divided by a number that grows from one by `decay_rate` in every `decay_steps`.

    To drop it, use `keras.optimizers.schedules.InverseTimeDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.inverse_time_decay(0.1, global_step, 1000, 0.5))
    ```
    """
    rate, periods = _rate_and_periods(learning_rate, global_step, decay_steps, staircase)
    return rate / (1 + tf.cast(decay_rate, rate.dtype) * periods)


@registry.helper
def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    """A rate that falls to `end_learning_rate` in `decay_steps`, or with `cycle` at each multiple of them.

    To drop it, use `keras.optimizers.schedules.PolynomialDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.polynomial_decay(0.1, global_step, 1000))
    ```
    """
    rate, periods = _rate_and_periods(learning_rate, global_step, decay_steps)
    done = periods / tf.maximum(tf.math.ceil(periods), 1) if cycle else tf.minimum(periods, 1)
    end = tf.cast(end_learning_rate, rate.dtype)
    return (rate - end) * tf.pow(1 - done, tf.cast(power, rate.dtype)) + end


@registry.helper
def cosine_decay(
    learning_rate: Any, global_step: Any, decay_steps: Any, alpha: Any = 0.0, name: str | None = None
) -> Tensor:
    """A rate that falls along half a cosine to the share `alpha` of itself, in `decay_steps`.

    To drop it, use `keras.optimizers.schedules.CosineDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.cosine_decay(0.1, global_step, 1000))
    ```
    """
    rate, periods = _rate_and_periods(learning_rate, global_step, decay_steps)
    return rate * ((1 - alpha) * (0.5 * (1 + tf.cos(math.pi * tf.minimum(periods, 1)))) + alpha)


@registry.helper
def piecewise_constant(
    x: Any, boundaries: Sequence[Any], values: Sequence[Any], name: str | None = None
) -> Tensor:
    """The first value up to and including the first boundary, then the second, and so on.

    To drop it, use `keras.optimizers.schedules.PiecewiseConstantDecay`.

    Example:

    ```python
    optimizer.at_rate(kept.piecewise_constant(global_step, [1000], [0.1, 0.01]))
    ```
    """
    if len(values) != len(boundaries) + 1:
        raise ValueError(f"Expected {len(boundaries) + 1} values, but received {len(values)}.")
    x = tf.convert_to_tensor(x)
    passed = x > tf.stack([tf.cast(boundary, x.dtype) for boundary in boundaries])
    return tf.gather(tf.stack(list(values)), tf.math.count_nonzero(passed))
