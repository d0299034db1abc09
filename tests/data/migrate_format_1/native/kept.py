"""Parts that keep an old behaviour of Keras or TensorFlow, on which this project depends.

Import this module before you load a model that was saved with any of them.
"""

import keras
import tensorflow as tf

# `compat-callbacks migrate` knows this file by the next line. It may add parts, and changes none.
__origin__ = "compat-callbacks kept"


@keras.saving.register_keras_serializable("compat_callbacks", "hard_sigmoid")
def hard_sigmoid(x):
    """The hard sigmoid of Keras 1 and 2, with a slope of 0.2. That of Keras 3 has a slope of 1/6.

    To drop it, use `"sigmoid"` and train again: weights that were learnt with one do not suit another.

    Args:
        x: A tensor.
    """
    return tf.clip_by_value(0.2 * tf.convert_to_tensor(x) + 0.5, 0.0, 1.0)


# Early releases of Keras 3 save an activation by this name, and would load their own function for it.
hard_sigmoid.__name__ = "kept_hard_sigmoid"
