"""Products of the old back end."""

from typing import Any

import tensorflow as tf

from ..internals.shapes import Tensor
from . import registry


@registry.helper
def batch_dot(x: Tensor, y: Tensor, axes: Any = None) -> Tensor:
    """`K.batch_dot` in which every axis but the last two is a batch axis. Today only the first is.

    To drop it, write the product with `einsum`. Today's is the same if both have rank 2, or both 3.

    Args:
        x: A tensor.
        y: A tensor.
        axes: The axis of each to sum over. By default, those of a matrix product.

    Example:

    ```python
    votes = kept.batch_dot(queries, keys, axes=[3, 3])
    ```
    """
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


@registry.helper
def local_conv1d(inputs: Tensor, kernel: Tensor, kernel_size: Any, strides: Any) -> Tensor:
    """A convolution over steps with other weights at each place, which Keras 3 lacks.

    To drop it, use `keras.ops.einsum("bsf,sfo->bso", inputs, kernel)` if the size and the stride are 1.

    Args:
        inputs: A tensor of shape (batch, steps, channels).
        kernel: Weights of shape (places, size * channels, filters).
        kernel_size: A list of one size.
        strides: A list of one stride.

    Example:

    ```python
    votes = kept.local_conv1d(capsules, kernel, [1], [1])
    ```
    """
    places, features, _ = kernel.shape
    windows = tf.signal.frame(inputs, kernel_size[0], strides[0], axis=1)[:, :places]
    return tf.einsum("bsf,sfo->bso", tf.reshape(windows, (-1, places, features)), kernel)
