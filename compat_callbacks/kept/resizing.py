"""Bilinear resizing on TensorFlow 1's grid."""

from typing import Any

import tensorflow as tf

from ..internals.shapes import Tensor
from . import registry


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
        is_first = self.data_format == "channels_first"
        images = tf.transpose(inputs, [0, 2, 3, 1]) if is_first else inputs
        resized = tf.raw_ops.ResizeBilinear(images=images, size=tf.shape(images)[1:3] * tuple(self.size))
        resized = tf.cast(tf.transpose(resized, [0, 3, 1, 2]) if is_first else resized, inputs.dtype)
        resized.set_shape(self.compute_output_shape(inputs.shape))
        return resized
