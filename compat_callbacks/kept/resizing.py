"""Bilinear resizing on TensorFlow 1's grid."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ..internals.shapes import Tensor
from . import registry


def enlarged(inputs: Tensor, factors: Sequence[int], data_format: str, interpolation: str) -> Tensor:
    is_first = data_format == "channels_first"
    images = tf.transpose(inputs, [0, 2, 3, 1]) if is_first else inputs
    resize = tf.raw_ops.ResizeBilinear if interpolation == "bilinear" else tf.raw_ops.ResizeNearestNeighbor
    resized = tf.cast(resize(images=images, size=tf.shape(images)[1:3] * tuple(factors)), inputs.dtype)
    sizes = zip(images.shape.as_list(), (1, *factors, 1), strict=True)
    resized.set_shape([size and size * factor for size, factor in sizes])
    return tf.transpose(resized, [0, 3, 1, 2]) if is_first else resized


@registry.subclass_of("layers.UpSampling2D")
class UpSampling2D:
    """`UpSampling2D`, whose bilinear interpolation lines up the first pixels' corners, as TensorFlow 1's did.

    Today's lines up the pixels' centres, which shifts the picture. To drop it, use Keras's layer and train
    again. The arguments are those of Keras's layer.

    Example:

    ```python
    kept.UpSampling2D(2, interpolation="bilinear")
    ```
    """

    def call(self: Any, inputs: Tensor) -> Tensor:
        if self.interpolation != "bilinear":
            return super().call(inputs)  # type: ignore[misc]
        return enlarged(inputs, self.size, self.data_format, self.interpolation)
