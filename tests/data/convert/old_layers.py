"""A user's own objects, as written for Keras 2.2.4."""

from keras import backend as K
from keras.engine.topology import Layer


class Attention(Layer):
    def build(self, input_shape):
        self.scale = self.add_weight(name="scale", shape=input_shape[-1:], initializer="uniform")

    def call(self, x):
        return K.tanh(x * self.scale)


def swish(x):
    return x * K.sigmoid(x)


def dice(y_true, y_pred):
    return K.sum(y_true * y_pred)
