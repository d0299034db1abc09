"""Small models and data that every runtime can train."""

import runpy
from pathlib import Path
from unittest import mock

import numpy as np
import tensorflow as tf

DATA = Path(__file__).with_name("data")


def optimizers(keras):
    """Graph mode trains with the legacy optimizers only."""
    return keras.optimizers if hasattr(keras, "ops") else keras.optimizers.legacy


def compiled(keras, model, loss="mse", rate=0.05, **options):
    model.compile(optimizers(keras).SGD(rate), loss, **options)
    return model


def chain(keras, *layers, shape=(3,), dtype="float32", **options):
    """A compiled functional model: the layers in turn, and then one output."""
    inputs = hidden = keras.Input(shape, dtype=dtype, name="x")
    for layer in layers:
        hidden = layer(hidden)
    return compiled(keras, keras.Model(inputs, keras.layers.Dense(1, name="head")(hidden)), **options)


def rows(count, shape=(3,), seed=0):
    rng = np.random.RandomState(seed)
    return rng.normal(size=(count, *shape)).astype("float32"), rng.normal(size=(count, 1)).astype("float32")


def fit(model, callbacks, shape=(3,), **options):
    """By default an epoch has four batches of 4 rows, and two more for validation."""
    x, y = rows(16, shape)
    defaults = {"x": x, "y": y, "validation_data": rows(8, shape, 1), "batch_size": 4, "shuffle": False}
    return model.fit(callbacks=list(callbacks), **{"verbose": 0, **defaults, **options})


def scenarios(file_name="scenarios.py"):
    """The runs that TensorFlow 1.15.5 recorded. They need `np.random.shuffle` switched off."""
    with mock.patch.object(np.random, "shuffle"):
        return runpy.run_path(str(DATA / "tf115" / file_name))["SCENARIOS"]


def talkative(keras):
    """A layer that writes a summary of each kind."""

    class Talkative(keras.layers.Layer):
        def call(self, x):
            tf.summary.scalar("talk_mean", tf.reduce_mean(x))
            tf.summary.histogram("talk_values", x)
            tf.summary.image("talk_picture", x[None, :, :, None])
            return x

    return Talkative()
