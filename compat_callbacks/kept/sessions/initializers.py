"""TensorFlow 1's initializers, and `get_variable`.

Keras's own give equal weights to the layers that share one, and take their seeds from Python's `random`.
These draw from TensorFlow's generator, which `tf.random.set_seed` makes repeatable.
"""

import math
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor, Variable
from .. import registry

# The deviation of a standard normal distribution that is cut off at -2 and 2.
_TRUNCATED_DEVIATION = 0.87962566103423978


class _RandomInitializer:
    seed: int | None

    def __call__(self, shape: Sequence[int], dtype: Any = None) -> Tensor:
        def draw() -> Tensor:
            return self._draw(list(shape), tf.as_dtype(dtype or tf.float32))

        # In a new graph, a seed starts its numbers again, as it did for each variable.
        return draw() if self.seed is None else tf.function(draw, autograph=False)()

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        raise NotImplementedError


@registry.helper
class RandomNormal(_RandomInitializer):
    """Draws from a normal distribution, as `tf.random_normal_initializer` did.

    To drop it, give each layer its own `keras.initializers.RandomNormal`, and name the deviation.

    Args:
        mean: The mean.
        stddev: The standard deviation.
        seed: Gives the same numbers at each call.

    Example:

    ```python
    kept.RandomNormal(stddev=0.1, seed=1)
    ```
    """

    def __init__(self, mean: float = 0.0, stddev: float = 1.0, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        return tf.random.normal(shape, self.mean, self.stddev, dtype, self.seed)


@registry.helper
class TruncatedNormal(RandomNormal):
    """Draws within two deviations of the mean, as `tf.truncated_normal_initializer` did.

    To drop it, give each layer its own `keras.initializers.TruncatedNormal`, and name the deviation.

    Args:
        mean: The mean.
        stddev: The standard deviation before the cut.
        seed: Gives the same numbers at each call.

    Example:

    ```python
    kept.TruncatedNormal(stddev=0.1)
    ```
    """

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        return tf.random.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@registry.helper
class RandomUniform(_RandomInitializer):
    """Draws evenly from a range, as `tf.random_uniform_initializer` did.

    To drop it, give each layer its own `keras.initializers.RandomUniform`, and name both bounds.

    Args:
        minval: The lower bound.
        maxval: The upper bound. None means 1.
        seed: Gives the same numbers at each call.

    Example:

    ```python
    kept.RandomUniform(-0.1, 0.1, seed=1)
    ```
    """

    def __init__(self, minval: float = 0, maxval: float | None = None, seed: int | None = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        return tf.random.uniform(shape, self.minval, self.maxval, dtype, self.seed)


@registry.helper
class VarianceScaling(_RandomInitializer):
    """Draws with a variance of `scale` over a kernel's fan, as `tf.variance_scaling_initializer` did.

    To drop it, give each layer its own `keras.initializers.VarianceScaling`.

    Args:
        scale: The variance, times the fan.
        mode: "fan_in", "fan_out" or "fan_avg".
        distribution: "uniform", "untruncated_normal", "truncated_normal" (also called "normal"), or
            "contrib_normal" for the slightly wider truncated one of `tf.contrib.layers`.
        seed: Gives the same numbers at each call.

    Example:

    ```python
    kept.VarianceScaling(2.0, "fan_in", "truncated_normal")
    ```
    """

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
    ) -> None:
        self.scale, self.mode, self.distribution, self.seed = scale, mode, distribution.lower(), seed

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        inputs, outputs = (shape * 2)[-2:] if shape else (1, 1)
        fan = {"fan_in": inputs, "fan_out": outputs, "fan_avg": (inputs + outputs) / 2}[self.mode]
        deviation = math.sqrt(self.scale / max(1, fan * math.prod(shape[:-2])))
        if self.distribution == "uniform":
            limit = math.sqrt(3) * deviation
            return tf.random.uniform(shape, -limit, limit, dtype, self.seed)
        if self.distribution == "untruncated_normal":
            return tf.random.normal(shape, 0.0, deviation, dtype, self.seed)
        widening = dict.fromkeys(("normal", "truncated_normal"), 1 / _TRUNCATED_DEVIATION)
        widening["contrib_normal"] = math.sqrt(1.3)
        return tf.random.truncated_normal(
            shape, 0.0, deviation * widening[self.distribution], dtype, self.seed
        )


@registry.helper
class GlorotUniform(VarianceScaling):
    """The default initializer of TensorFlow 1, which contrib called `xavier_initializer`.

    To drop it, leave Keras's layers their default, and seed them with `keras.utils.set_random_seed`.

    Args:
        seed: Gives the same numbers at each call.

    Example:

    ```python
    keras.layers.Dense(10, kernel_initializer=kept.GlorotUniform())
    ```
    """

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed)


@registry.helper
class GlorotNormal(VarianceScaling):
    """Draws as `tf.glorot_normal_initializer` did.

    To drop it, pass "glorot_normal" to the layer.

    Args:
        seed: Gives the same numbers at each call.

    Example:

    ```python
    keras.layers.Dense(10, kernel_initializer=kept.GlorotNormal())
    ```
    """

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed)


@registry.helper
class Orthogonal(_RandomInitializer):
    """Draws an orthogonal matrix, as `tf.orthogonal_initializer` did.

    To drop it, give each layer its own `keras.initializers.Orthogonal`.

    Args:
        gain: A factor for the matrix.
        seed: Gives the same numbers at each call.

    Example:

    ```python
    kept.Orthogonal(gain=2**0.5)
    ```
    """

    def __init__(self, gain: float = 1.0, seed: int | None = None) -> None:
        self.gain, self.seed = gain, seed

    def _draw(self, shape: list[int], dtype: Any) -> Tensor:
        rows, columns = math.prod(shape[:-1]), shape[-1]
        tall = tf.random.normal([max(rows, columns), min(rows, columns)], dtype=dtype, seed=self.seed)
        basis, triangle = tf.linalg.qr(tall)
        basis *= tf.sign(tf.linalg.diag_part(triangle))
        return self.gain * tf.reshape(tf.transpose(basis) if rows < columns else basis, shape)


@registry.helper
def variable(
    shape: Any,
    initializer: Any = None,
    dtype: Any = None,
    trainable: bool | None = None,
    regularizer: Any = None,
    name: str | None = None,
) -> Variable:
    """A new `tf.Variable`, with the defaults of `tf.get_variable`.

    To drop it, write `tf.Variable(initializer(shape))`.

    Args:
        shape: The shape. It may be None if the initializer is a value.
        initializer: An initializer, its class, or a value. The default is Glorot's, and zero for integers.
        dtype: The default is a value's own type, and otherwise float32.
        trainable: The default is true.
        regularizer: Is stored as the variable's `regularizer`, which Keras's weights have too.
        name: The variable's name.

    Example:

    ```python
    weights = kept.variable([784, 10], name="weights")
    ```
    """
    if initializer is None or callable(initializer):
        dtype = tf.as_dtype(dtype or tf.float32)
        initializer = initializer or (GlorotUniform if dtype.is_floating else tf.zeros_initializer)
        initializer = initializer() if isinstance(initializer, type) else initializer
        with tf.init_scope():
            initializer = initializer(tf.TensorShape(shape).as_list(), dtype=dtype)
    made = tf.Variable(initializer, trainable, name=name, dtype=dtype)
    made.regularizer = regularizer
    return made
