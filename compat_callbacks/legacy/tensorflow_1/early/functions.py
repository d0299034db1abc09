"""Functions of TensorFlow 0.12 that have no equal in 1.15, and the old forms of those that have."""

import functools
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import tensorflow.compat.v1 as tf

from ....internals.patching import Function
from ....internals.shapes import Tensor
from ....old_apis import idioms
from ....old_apis.early import EarlyCall
from ...hooks import notice

Keys = Iterable[str] | None


def _collected(summary: Tensor, collections: Keys) -> Tensor:
    tf.add_to_collections([tf.GraphKeys.SUMMARIES] if collections is None else collections, summary)
    return summary


# A tag is taken as it is: it may be a tensor, and no name scope goes before it.
def scalar_summary(tags: Any, values: Any, collections: Keys = None, name: str | None = None) -> Tensor:
    return _collected(tf.raw_ops.ScalarSummary(tags=tags, values=values, name=name), collections)


def histogram_summary(tag: Any, values: Any, collections: Keys = None, name: str | None = None) -> Tensor:
    return _collected(tf.raw_ops.HistogramSummary(tag=tag, values=values, name=name), collections)


def image_summary(
    tag: Any, tensor: Any, max_images: int = 3, collections: Keys = None, name: str | None = None
) -> Tensor:
    summary = tf.raw_ops.ImageSummary(tag=tag, tensor=tensor, max_images=max_images, name=name)
    return _collected(summary, collections)


def audio_summary(
    tag: Any,
    tensor: Any,
    sample_rate: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    name: str | None = None,
) -> Tensor:
    rate = tf.cast(sample_rate, tf.float32)
    summary = tf.raw_ops.AudioSummaryV2(
        tag=tag, tensor=tensor, sample_rate=rate, max_outputs=max_outputs, name=name
    )
    return _collected(summary, collections)


def _linear(args: Any, output_size: int, bias: bool, bias_start: float = 0.0, scope: Any = None) -> Tensor:
    """It was private, but many a script's own cell is built on it."""
    joined = tf.concat(tf.nest.flatten(args), 1)
    with tf.variable_scope(scope or "Linear"):
        product = joined @ tf.get_variable("Matrix", [joined.shape[1], output_size], joined.dtype)
        start = tf.constant_initializer(bias_start)
        return product + tf.get_variable("Bias", [output_size], joined.dtype, start) if bias else product


def in_old_form(todays: Function, call: EarlyCall) -> Function:
    @functools.wraps(todays)
    def old(*args: Any, **kwargs: Any) -> Any:
        given = {call.renamed.get(key, key): value for key, value in kwargs.items()}
        names = call.order.split()
        is_ported = call.starts_with_axis and args and not isinstance(args[0], Integral)
        if 0 < len(args) <= len(names) and not is_ported:
            args, given = (), dict(**dict(zip(names, args, strict=False)), **given)
        if given.keys() != kwargs.keys():
            notice.record(idioms.EARLY_NAMES)
        return todays(*args, **given)

    return old


def filling(initializer: type, fill: Function) -> Function:
    def old(shape: Any = None, dtype: tf.DType = tf.float32, partition_info: Any = None) -> Any:
        if shape is None or isinstance(shape, tf.DType):
            return initializer(shape or dtype)
        notice.record(idioms.EARLY_NAMES)
        return fill(shape, dtype)

    return old


def reverse(tensor: Any, dims: Any = None, name: str | None = None, axis: Any = None) -> Tensor:
    """`dims` had a boolean for each axis."""
    if axis is None and tf.convert_to_tensor(dims).dtype == tf.bool:
        notice.record(idioms.EARLY_NAMES)
        return tf.raw_ops.Reverse(tensor=tensor, dims=dims, name=name)
    return tf.reverse(tensor, dims if axis is None else axis, name)
