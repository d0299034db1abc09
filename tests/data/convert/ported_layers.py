"""The objects of old_layers.py for Keras 3, and what the model's `Lambda` layers need."""

import keras
from keras import ops

SPREAD = 0.5


@keras.saving.register_keras_serializable()
class Attention(keras.Layer):
    def build(self, input_shape):
        self.scale = self.add_weight(name="scale", shape=input_shape[-1:], initializer="uniform")

    def call(self, x):
        return ops.tanh(x * self.scale)


def swish(x):
    return x * ops.sigmoid(x)


def dice(y_true, y_pred):
    return ops.sum(y_true * y_pred)


def looped(x):
    return x * 3
