"""The initializers and regularizers of `tf.contrib.layers`, which need no tf-slim."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from .....internals.shapes import Tensor


def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: int | None = None,
    dtype: Any = tf.float32,
) -> Callable[..., Any]:
    if mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(f"mode must be FAN_IN, FAN_OUT or FAN_AVG, not {mode!r}")

    def initialize(shape: Sequence[Any], dtype: Any = dtype, partition_info: Any = None) -> Any:
        sizes = [int(size) for size in shape] or [1]
        field = math.prod(sizes[:-2])
        fan_in, fan_out = field * sizes[-2:][0], field * sizes[-1]
        variance = factor / {"FAN_IN": fan_in, "FAN_OUT": fan_out, "FAN_AVG": (fan_in + fan_out) / 2}[mode]
        if uniform:
            limit = math.sqrt(3 * variance)
            return tf.random_uniform(shape, -limit, limit, dtype or tf.float32, seed)
        # contrib made up for the truncation with a round 1.3, where Keras uses the exact factor.
        return tf.truncated_normal(shape, 0.0, math.sqrt(1.3 * variance), dtype or tf.float32, seed)

    return initialize


def xavier_initializer(
    uniform: bool = True, seed: int | None = None, dtype: Any = tf.float32
) -> Callable[..., Any]:
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


xavier_initializer_conv2d = xavier_initializer


def _regularizer(scale: Any, penalty: Callable[[Any], Any], name: str) -> Callable[[Any], Any]:
    if isinstance(scale, int | float) and scale < 0:
        raise ValueError(f"A regularizer's scale cannot be negative: {scale}")
    if isinstance(scale, int | float) and scale == 0:
        return lambda weights: None
    return lambda weights: tf.multiply(tf.cast(scale, weights.dtype.base_dtype), penalty(weights), name=name)


def l1_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    return _regularizer(scale, lambda weights: tf.reduce_sum(tf.abs(weights)), scope or "l1_regularizer")


def l2_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    return _regularizer(scale, tf.nn.l2_loss, scope or "l2_regularizer")


def sum_regularizer(regularizer_list: Sequence[Any], scope: str | None = None) -> Callable[[Any], Any]:
    def total(weights: Tensor) -> Any:
        terms = [term for each in regularizer_list if each and (term := each(weights)) is not None]
        return tf.add_n(terms, name=scope or "sum_regularizer") if terms else None

    return total


def l1_l2_regularizer(
    scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None
) -> Callable[[Any], Any]:
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope or "l1_l2_regularizer")


def apply_regularization(regularizer: Callable[[Any], Any], weights_list: Sequence[Any] | None = None) -> Any:
    weights_list = weights_list or tf.get_collection(tf.GraphKeys.WEIGHTS)
    if not weights_list:
        raise ValueError("There are no weights to regularize.")
    terms = [tf.constant(0.0) if term is None else term for term in map(regularizer, weights_list)]
    total = tf.add_n(terms, name="get_regularization_penalty")
    tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, total)
    return total
