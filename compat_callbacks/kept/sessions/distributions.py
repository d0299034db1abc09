"""The two distributions of `tf.distributions` that policies use. TensorFlow Probability has them all."""

import math
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry

_LOG_OF_ROOT_2_PI = 0.5 * math.log(2 * math.pi)


def _as_shape(sample_shape: Any) -> Tensor:
    return tf.reshape(tf.convert_to_tensor(sample_shape, tf.int32), [-1])


@registry.helper
class Normal:
    """`tf.distributions.Normal`. To drop it, use TensorFlow Probability's.

    Args:
        loc: The means.
        scale: The standard deviations.

    Example:

    ```python
    kept.Normal(0.0, 2.0).log_prob(1.0)
    ```
    """

    def __init__(self, loc: Any, scale: Any) -> None:
        self.loc = tf.convert_to_tensor(loc)
        self.scale = tf.convert_to_tensor(scale, self.loc.dtype)

    def sample(self, sample_shape: Any = (), seed: int | None = None) -> Tensor:
        shape = tf.concat([_as_shape(sample_shape), tf.shape(self.mean())], 0)
        return tf.random.normal(shape, dtype=self.loc.dtype, seed=seed) * self.scale + self.loc

    def log_prob(self, value: Any) -> Tensor:
        return -0.5 * tf.square(self._standardized(value)) - (_LOG_OF_ROOT_2_PI + tf.math.log(self.scale))

    def prob(self, value: Any) -> Tensor:
        return tf.exp(self.log_prob(value))

    def cdf(self, value: Any) -> Tensor:
        return 0.5 * tf.math.erfc(-self._standardized(value) / math.sqrt(2))

    def entropy(self) -> Tensor:
        return 0.5 + _LOG_OF_ROOT_2_PI + tf.math.log(self.stddev())

    def mean(self) -> Tensor:
        return self.loc * tf.ones_like(self.scale)

    mode = mean

    def stddev(self) -> Tensor:
        return self.scale * tf.ones_like(self.loc)

    def variance(self) -> Tensor:
        return tf.square(self.stddev())

    def kl_divergence(self, other: "Normal") -> Tensor:
        ratio = tf.square(self.scale) / tf.square(other.scale)
        distance = tf.square(self.loc - other.loc) / (2 * tf.square(other.scale))
        return distance + 0.5 * (ratio - 1 - tf.math.log(ratio))

    def _standardized(self, value: Any) -> Tensor:
        return (tf.convert_to_tensor(value, self.loc.dtype) - self.loc) / self.scale


@registry.helper
class Categorical:
    """`tf.distributions.Categorical`. To drop it, use TensorFlow Probability's.

    Args:
        logits: A score for each class, along the last axis.
        probs: Or else a probability for each.
        dtype: The type of the samples.

    Example:

    ```python
    kept.Categorical(probs=[0.2, 0.8]).sample()
    ```
    """

    def __init__(self, logits: Any = None, probs: Any = None, dtype: Any = tf.int32) -> None:
        self.logits = tf.math.log(probs) if logits is None else tf.convert_to_tensor(logits)
        self.probs = tf.nn.softmax(self.logits) if probs is None else tf.convert_to_tensor(probs)
        self.dtype = dtype

    def sample(self, sample_shape: Any = (), seed: int | None = None) -> Tensor:
        shape, sizes = _as_shape(sample_shape), tf.shape(self.logits)
        rows = tf.reshape(self.logits, [-1, sizes[-1]])
        drawn = tf.random.categorical(rows, tf.reduce_prod(shape), tf.int32, seed)
        return tf.cast(tf.reshape(tf.transpose(drawn), tf.concat([shape, sizes[:-1]], 0)), self.dtype)

    def log_prob(self, value: Any) -> Tensor:
        classes = tf.cast(value, tf.int32)
        logits = self.logits * tf.ones_like(classes, self.logits.dtype)[..., None]
        classes *= tf.ones_like(logits[..., 0], tf.int32)
        return -tf.nn.sparse_softmax_cross_entropy_with_logits(classes, logits)

    def prob(self, value: Any) -> Tensor:
        return tf.exp(self.log_prob(value))

    def entropy(self) -> Tensor:
        return -tf.reduce_sum(tf.nn.log_softmax(self.logits) * self.probs, -1)

    def mode(self) -> Tensor:
        return tf.cast(tf.argmax(self.logits, -1), self.dtype)

    def kl_divergence(self, other: "Categorical") -> Tensor:
        difference = tf.nn.log_softmax(self.logits) - tf.nn.log_softmax(other.logits)
        return tf.reduce_sum(tf.nn.softmax(self.logits) * difference, -1)


@registry.helper
def kl_divergence(distribution_a: Any, distribution_b: Any) -> Tensor:
    """`tf.distributions.kl_divergence`. To drop it, call the first distribution's method of this name.

    Args:
        distribution_a: A `Normal` or a `Categorical`.
        distribution_b: Another of the same class.

    Example:

    ```python
    kept.kl_divergence(kept.Normal(0.0, 1.0), kept.Normal(1.0, 2.0))
    ```
    """
    return distribution_a.kl_divergence(distribution_b)
