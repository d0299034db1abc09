"""Activations whose formula changed."""

import tensorflow as tf

from ..internals.shapes import Tensor
from . import registry


@registry.function
def hard_sigmoid(x: Tensor) -> Tensor:
    """The hard sigmoid of Keras 1 and 2, with a slope of 0.2. That of Keras 3 has a slope of 1/6.

    To drop it, use `"sigmoid"` and train again: weights that were learnt with one do not suit another.

    Args:
        x: A tensor.

    Example:

    ```python
    keras.layers.LSTM(8, recurrent_activation=kept.hard_sigmoid)
    ```
    """
    return tf.clip_by_value(0.2 * tf.convert_to_tensor(x) + 0.5, 0.0, 1.0)


# Early releases of Keras 3 save an activation by this name, and would load their own function for it.
hard_sigmoid.__name__ = "kept_hard_sigmoid"
