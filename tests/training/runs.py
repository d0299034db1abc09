"""A run that can be repeated to the last bit, and callbacks that watch it or break it off."""

import os
import signal

import numpy as np
import tensorflow as tf

from compat_callbacks.callbacks.base import Callback
from compat_callbacks.callbacks.saving import backup_owners
from tests.models import optimizers, rows

X, Y = rows(20)
VALID = rows(8, seed=1)


def model_of(keras, units=4, activation="tanh", optimizer=None, **options):
    """Its BatchNorm and its Adam both have state that a resume must bring back."""
    start = keras.initializers.Constant
    model = keras.Sequential(
        [
            keras.Input((3,)),
            keras.layers.Dense(units, activation, kernel_initializer=start(rows(3, (units,))[0].tolist())),
            keras.layers.BatchNormalization(),
            keras.layers.Dense(1, kernel_initializer=start(0.3)),
        ]
    )
    model.compile(optimizer or optimizers(keras).Adam(0.05), "mse", metrics=["mae"], **options)
    return model


def linear(keras, rate=0.05, **options):
    """The quickest model to trace."""
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(optimizers(keras).SGD(rate), "mse", **options)
    return model


def batches(size=4, data=(X, Y)):
    return tf.data.Dataset.from_tensor_slices(data).batch(size)


def of_unknown_length(dataset):
    return dataset.filter(lambda *_: True)


def train(model, callbacks, **options):
    """By default three epochs of five batches."""
    data = {} if "x" in options else {"x": X, "y": Y, "batch_size": 4}
    return model.fit(callbacks=callbacks, **{"epochs": 3, "shuffle": False, "verbose": 0, **data, **options})


def assert_same_weights(actual, expected, atol=0.0):
    assert len(actual) == len(expected)
    for one, other in zip(actual, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=0, atol=atol, equal_nan=False)


class Interrupted(Exception):
    pass


def interrupt():
    raise Interrupted


def restart():
    """Forget this process's fits, as a new one would."""
    backup_owners._histories.clear()


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


class At(Callback):
    """Runs `action` before a batch, before the epoch's "validation", or by default before the epoch."""

    def __init__(self, epoch, batch=None, action=interrupt):
        self.target, self.action = (epoch, batch), action

    def on_epoch_begin(self, epoch, logs=None):
        self.epoch = epoch
        self.on_batch_begin(None)

    def on_test_begin(self, logs=None):
        self.on_batch_begin("validation")

    def on_batch_begin(self, batch, logs=None):
        if (self.epoch, batch) == self.target:
            self.action()


class Watcher(Callback):
    def __init__(self):
        self.epochs, self.batches, self.validations, self.weights, self.logs = [], [], [], {}, []

    def on_epoch_begin(self, epoch, logs=None):
        self.epochs.append(epoch)

    def on_batch_begin(self, batch, logs=None):
        self.batches.append((self.epochs[-1], batch))

    def on_batch_end(self, batch, logs=None):
        self.weights[self._runtime.iterations()] = self.model.get_weights()

    def on_test_end(self, logs=None):
        self.validations.append(self._runtime.iterations())

    def on_epoch_end(self, epoch, logs=None):
        self.logs.append(dict(logs))
