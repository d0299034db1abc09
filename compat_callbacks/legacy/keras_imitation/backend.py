"""The functions of `keras.backend` that tf-keras has dropped, or that behave differently there."""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current

from ...internals.patching import around
from ...old_apis.keywords import KERAS1_VALUES
from ..tf_keras_1_15.backend import eager_guards
from . import seeds, sessions

Function = current.GraphExecutionFunction
_BACKEND = "tensorflow"
_VARIABLE_SEED_LIMIT = 10**9


def get_session() -> Any:
    sessions.track_all_variables()
    return eager_guards()["get_session"]()() if eager_guards() else current.get_session()


def function(inputs: Any, outputs: Any, updates: Any = None, **kwargs: Any) -> Any:
    sessions.track_all_variables()
    make = eager_guards()["function"]() if eager_guards() else current.function
    return make(inputs, list(outputs) if isinstance(outputs, tuple) else outputs, updates, **kwargs)


def image_dim_ordering() -> str:
    return "th" if current.image_data_format() == "channels_first" else "tf"


def set_image_dim_ordering(dim_ordering: str) -> None:
    if dim_ordering not in ("tf", "th"):
        raise ValueError(f"dim_ordering must be 'tf' or 'th', not {dim_ordering!r}")
    current.set_image_data_format(KERAS1_VALUES["dim_ordering"][dim_ordering])


def normalize_data_format(value: str | None) -> str:
    data_format = (value or current.image_data_format()).lower()
    if data_format not in ("channels_first", "channels_last"):
        raise ValueError(f"data_format must be 'channels_first' or 'channels_last', not {value!r}")
    return data_format


def is_tensor(x: Any) -> bool:
    return bool(tf.is_tensor(x))


def get_variable_shape(x: Any) -> Any:
    return current.int_shape(x)


def slice(x: Any, start: Any, size: Any) -> Any:
    return tf.slice(x, start, size)


def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """A condition of a lower rank chooses rows. tf-keras spreads it over the columns."""
    if not current.ndim(condition):
        return current.switch(condition, then_expression, else_expression)
    then, otherwise = (each() if callable(each) else each for each in (then_expression, else_expression))
    by_row = tf.cast(condition, tf.bool)[(..., *[None] * (current.ndim(then) - current.ndim(condition)))]
    return tf.where_v2(by_row, then, otherwise)


def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Any:
    """Bilinear resizing put a pixel's value at its corner, not at its centre."""
    if interpolation != "bilinear":
        return current.resize_images(x, height_factor, width_factor, data_format, interpolation)
    if data_format == "channels_first":
        last = resize_images(
            tf.transpose(x, (0, 2, 3, 1)), height_factor, width_factor, "channels_last", interpolation
        )
        return tf.transpose(last, (0, 3, 1, 2))
    resized = tf.image.resize_bilinear(x, tf.shape(x)[1:3] * (height_factor, width_factor))
    batch, height, width, channels = current.int_shape(x)
    resized.set_shape((batch, height and height * height_factor, width and width * width_factor, channels))
    return resized


@around(current, "bias_add")
def _add_to_rows(bias_add: Any, x: Any, bias: Any, data_format: str | None = None) -> Any:
    """A matrix has one layout. With channels first, tf-keras refuses it, and so every recurrent layer."""
    return bias_add(x, bias, "channels_last" if current.ndim(x) == 2 else data_format)


bias_add = current.bias_add


def _get_available_gpus() -> list[str]:
    return [device.name for device in tf.config.list_logical_devices("GPU")]


def _to_tensor(x: Any, dtype: Any) -> Any:
    return tf.convert_to_tensor(x, dtype)


def moving_average_update(x: Any, value: Any, momentum: Any) -> Any:
    from .normalization import UnbiasedAverage

    return UnbiasedAverage(x).update(value, momentum)


def _sizes(shape: Any) -> Any:
    is_static = isinstance(shape, Sequence | tf.TensorShape)
    return [tf.dimension_value(size) for size in shape] if is_static else shape


def random_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None
) -> Any:
    return seeds.Generator(seed).random_normal(_sizes(shape), mean, stddev, dtype or current.floatx())


def random_uniform(
    shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: int | None = None
) -> Any:
    return seeds.Generator(seed).random_uniform(_sizes(shape), minval, maxval, dtype or current.floatx())


def random_binomial(shape: Any, p: Any = 0.0, dtype: Any = None, seed: int | None = None) -> Any:
    uniform = random_uniform(shape, dtype=dtype, seed=seed)
    return tf.cast(uniform <= p, uniform.dtype)


def truncated_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None
) -> Any:
    return seeds.seeded(
        lambda seed: tf.truncated_normal(_sizes(shape), mean, stddev, dtype or current.floatx(), seed), seed
    )


def dropout(x: Any, level: Any, noise_shape: Any = None, seed: int | None = None) -> Any:
    return seeds.Generator(seed).dropout(x, level, noise_shape)


def random_uniform_variable(
    shape: Any, low: float, high: float, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    value = seeds.seeded(
        lambda seed: random_uniform(shape, low, high, dtype, seed), seed, _VARIABLE_SEED_LIMIT
    )
    return current.variable(value, dtype, name)


def random_normal_variable(
    shape: Any, mean: float, scale: float, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    value = seeds.seeded(
        lambda seed: random_normal(shape, mean, scale, dtype, seed), seed, _VARIABLE_SEED_LIMIT
    )
    return current.variable(value, dtype, name)


# tf-keras reaches behind a softmax or a sigmoid for its logits. Keras 2.2.4 clipped the probabilities,
# which caps the loss of a confident mistake and stops its gradient.
def _clipped(probabilities: Any) -> Any:
    return tf.clip_by_value(probabilities, current.epsilon(), 1 - current.epsilon())


def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Any:
    if from_logits:
        return tf.nn.softmax_cross_entropy_with_logits_v2(tf.stop_gradient(target), output, axis)
    return -tf.reduce_sum(
        target * tf.log(_clipped(output / tf.reduce_sum(output, axis, keepdims=True))), axis
    )


def sparse_categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    logits = output if from_logits else tf.log(_clipped(output))
    return current.sparse_categorical_crossentropy(target, logits, from_logits=True, axis=axis)


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Any:
    if not from_logits:
        output = _clipped(output)
        output = tf.log(output / (1 - output))
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=target, logits=output)
