"""Saves a model with an earlier commit on PYTHONPATH: python record_models.py NAME...

`cudnn` and `tf2_formula` are from 8f510b9, which is 0.3.0, and `constants` is from a0d5f06. It prints each
model's outputs, which the tests hold.
"""

import sys

import keras
import numpy as np

from compat_callbacks import kept

X = np.linspace(-1, 1, 6, dtype="float32").reshape(1, 3, 2)


class Cell(keras.layers.Layer):
    """It can be built only from a list of shapes."""

    state_size = 2

    def build(self, shapes):
        step, constant = shapes
        self.kernel = self.add_weight((step[-1] + constant[-1], 2))

    def call(self, step, states, constants):
        total = states[0] + keras.ops.concatenate([step, constants[0]], -1) @ self.kernel
        return total, [total]


def cudnn(steps):
    return kept.CuDNNGRU(2, go_backwards=True)(kept.CuDNNLSTM(2, return_sequences=True)(steps))


def tf2_formula(steps):
    # TensorFlow 1's `resize` has another grid.
    return kept.Lambda("lambda x: tf2.image.resize(x[..., None], (2, 1))")(steps)


def constants(steps):
    return kept.RNN(Cell(), build_with_constants=True)(steps, constants=keras.layers.Flatten()(steps))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        model = keras.Model(steps := keras.Input((3, 2)), globals()[name](steps))
        model.set_weights([np.sin(np.arange(w.size) + 1).reshape(w.shape) for w in model.get_weights()])
        model.save(f"{name}.keras")
        print(name, model.predict_on_batch(X).ravel().tolist())
