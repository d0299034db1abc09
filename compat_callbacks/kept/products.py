"""The old `K.batch_dot`."""

from typing import Any

import tensorflow as tf

from ..internals.shapes import Tensor


def batch_dot(x: Tensor, y: Tensor, axes: Any = None) -> Tensor:
    """Every axis but the last two is a batch axis. Today only the first is."""
    x_rank, y_rank = len(x.shape), len(y.shape)
    x_axis, y_axis = (
        (x_rank - 1, y_rank - 2) if axes is None else (axes, axes) if isinstance(axes, int) else axes
    )
    if isinstance(x_axis, list | tuple) or isinstance(y_axis, list | tuple):
        raise ValueError(f"batch_dot takes one axis of each tensor, not {axes!r}")
    rank, padding = max(x_rank, y_rank), abs(x_rank - y_rank)
    if rank == 2:
        product = x * y if x_axis == y_axis else tf.transpose(x) * y
        return tf.expand_dims(tf.reduce_sum(product, y_axis), 1)
    x, y = x[(..., *[None] * (rank - x_rank))], y[(..., *[None] * (rank - y_rank))]
    product = tf.matmul(x, y, adjoint_a=x_axis != rank - 1, adjoint_b=y_axis == rank - 1)
    if padding:
        first = x_rank + y_rank - 3 if x_rank > y_rank else x_rank - 1
        product = tf.squeeze(product, list(range(first, first + padding)))
    return tf.expand_dims(product, 1) if len(product.shape) == 1 else product
