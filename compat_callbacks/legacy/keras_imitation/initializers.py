"""Keras 2.2.4's initializers, which draw from NumPy in the order that it did."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src.initializers import initializers

from . import backend, lookup, seeds

# The standard deviation of a unit normal cut off at two of them.
_TRUNCATED_STDDEV = 0.87962566103423978


class Initializer(initializers.Initializer):
    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        names = inspect.signature(type(self)).parameters
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Initializer":
        return cls(**{name: value for name, value in config.items() if name != "dtype"})


class Zeros(Initializer):
    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        return tf.zeros(shape, dtype or current.floatx())


class Ones(Initializer):
    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        return tf.ones(shape, dtype or current.floatx())


class Constant(Initializer):
    def __init__(self, value: Any = 0) -> None:
        self.value = value

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        dtype = tf.as_dtype(dtype or current.floatx())
        return tf.constant(np.asarray(self.value, dtype.as_numpy_dtype), dtype, shape)


class _Random(Initializer):
    seed: int | None

    def _sample(self, shape: tuple[int, ...], dtype: Any) -> Any:
        raise NotImplementedError

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        sizes = tuple(map(int, shape))
        with seeds.for_weights():
            if self.seed is None or not tf.executing_eagerly():
                return self._sample(sizes, dtype)
            # Eager ops with one seed share a stream. An op of a graph starts its own, as they all did.
            return tf.wrap_function(lambda: self._sample(sizes, dtype), [])()


class RandomNormal(_Random):
    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _sample(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return backend.random_normal(shape, self.mean, self.stddev, dtype, self.seed)


class TruncatedNormal(_Random):
    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _sample(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return backend.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


class RandomUniform(_Random):
    def __init__(self, minval: float = -0.05, maxval: float = 0.05, seed: int | None = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _sample(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return backend.random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


def _compute_fans(shape: tuple[int, ...], data_format: str = "channels_last") -> tuple[float, float]:
    if not 2 <= len(shape) <= 5:
        return math.sqrt(math.prod(shape)), math.sqrt(math.prod(shape))
    if data_format == "channels_first" and len(shape) > 2:
        shape = shape[::-1]
    field = math.prod(shape[:-2])
    return shape[-2] * field, shape[-1] * field


class VarianceScaling(_Random):
    def __init__(
        self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "normal", seed: int | None = None
    ) -> None:
        self.scale, self.mode, self.distribution, self.seed = scale, mode.lower(), distribution.lower(), seed
        if scale <= 0:
            raise ValueError(f"scale must be positive, not {scale!r}")
        if self.mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(f"mode must be 'fan_in', 'fan_out' or 'fan_avg', not {mode!r}")
        if self.distribution not in ("normal", "truncated_normal", "uniform"):
            raise ValueError(f"distribution must be 'normal' or 'uniform', not {distribution!r}")

    def _sample(self, shape: tuple[int, ...], dtype: Any) -> Any:
        fan_in, fan_out = _compute_fans(shape)
        fan = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        variance = self.scale / max(1.0, fan)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return backend.random_uniform(shape, -limit, limit, dtype, self.seed)
        return backend.truncated_normal(shape, 0.0, math.sqrt(variance) / _TRUNCATED_STDDEV, dtype, self.seed)


class Orthogonal(Initializer):
    def __init__(self, gain: float = 1.0, seed: int | None = None) -> None:
        self.gain, self.seed = gain, seed

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        *rows, columns = map(int, shape)
        if self.seed is not None:
            np.random.seed(self.seed)
        noise = np.random.normal(size=(math.prod(rows), columns))
        left, _, right = np.linalg.svd(noise, full_matrices=False)
        matrix = left if left.shape == noise.shape else right
        return Constant(self.gain * matrix.reshape(*rows, columns))((*rows, columns), dtype)


class Identity(Initializer):
    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        sizes = tuple(map(int, shape))
        if len(sizes) != 2 or max(sizes) % min(sizes):
            raise ValueError(
                f"Identity needs a matrix whose long side is a multiple of the short, not {sizes}"
            )
        side = min(sizes)
        return Constant(self.gain * np.tile(np.eye(side), [size // side for size in sizes]))(sizes, dtype)


def _scaled(name: str, scale: float, mode: str) -> Callable[..., VarianceScaling]:
    def make(seed: int | None = None) -> VarianceScaling:
        return VarianceScaling(scale, mode, name.partition("_")[2], seed)

    make.__name__ = make.__qualname__ = name
    return make


glorot_normal = _scaled("glorot_normal", 1.0, "fan_avg")
glorot_uniform = _scaled("glorot_uniform", 1.0, "fan_avg")
he_normal = _scaled("he_normal", 2.0, "fan_in")
he_uniform = _scaled("he_uniform", 2.0, "fan_in")
lecun_normal = _scaled("lecun_normal", 1.0, "fan_in")
lecun_uniform = _scaled("lecun_uniform", 1.0, "fan_in")
zero = zeros = Zeros
one = ones = Ones
constant = Constant
uniform = random_uniform = RandomUniform
normal = random_normal = RandomNormal
truncated_normal = TruncatedNormal
identity = Identity
orthogonal = Orthogonal
# tf.keras saved its default under these names.
GlorotNormal, GlorotUniform = glorot_normal, glorot_uniform
serialize = lookup.serialize


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    if isinstance(config, str):
        config = {"class_name": config, "config": {}}
    settings = {name: value for name, value in config["config"].items() if name != "dtype"}
    return lookup.deserialize(
        {**config, "config": settings}, custom_objects, "keras.initializers", "initializer"
    )


def get(identifier: Any) -> Any:
    if isinstance(identifier, str | dict):
        return deserialize(identifier)
    return (
        identifier()
        if isinstance(identifier, type)
        else lookup.get(identifier, "keras.initializers", "initializer")
    )
