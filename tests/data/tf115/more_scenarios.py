"""Further runs in the form of scenarios.py, for kinds of model and data that those four lack."""
import os
import runpy

import numpy as np

_base = runpy.run_path(os.path.join(os.path.dirname(os.path.abspath(__file__)), "scenarios.py"))
seed_weights, sgd, classes, fit_arguments = (_base[name] for name in ("seed_weights", "sgd", "classes", "fit_arguments"))
EVERYTHING = dict(histogram_freq=1, write_grads=True, write_images=True, write_graph=False)


def normalized(keras):
    """A Sequential with batch normalization, flat integer labels, float64 data and a validation split."""
    rng, layers = np.random.RandomState(5), keras.layers
    model = keras.Sequential([layers.Dense(5, use_bias=False, input_shape=(4,), name="a"), layers.BatchNormalization(name="norm"),
                              layers.Activation("tanh", name="act"), layers.Dense(3, activation="softmax", name="b")])
    model.compile(sgd(keras), "sparse_categorical_crossentropy", metrics=["acc"])
    seed_weights(model, rng)
    fit = dict(x=rng.normal(size=(60, 4)), y=rng.randint(3, size=60), validation_split=0.3, batch_size=16,
               epochs=2, shuffle=False, verbose=0)
    return model, fit, dict(EVERYTHING, update_freq="batch")


def recurrent(keras):
    """Tokens through recurrent wrappers, and a layer with several outputs."""
    rng, layers = np.random.RandomState(6), keras.layers
    x = keras.Input((4,), dtype="int32", name="tokens")
    h = layers.Embedding(9, 3, name="words")(x)
    h = layers.Bidirectional(layers.SimpleRNN(2, return_sequences=True, name="r"), name="bi")(h)
    h = layers.TimeDistributed(layers.Dense(3), name="each")(h)
    h = layers.LSTM(2, recurrent_activation="sigmoid", return_state=True, name="lstm")(h)[0]
    model = keras.Model(x, layers.Dense(2, name="head")(h))
    model.compile(sgd(keras), "mse")
    seed_weights(model, rng)
    tokens = rng.randint(9, size=(40, 4)).astype("int32")
    fit = fit_arguments(tokens, rng.normal(size=(40, 2)).astype("float32"), 32, epochs=2)
    return model, fit, dict(EVERYTHING, embeddings_freq=1, embeddings_data=tokens[:7], batch_size=4)


def weighted(keras):
    """Inputs by name, a frozen layer, sample weights and a clipping optimizer."""
    rng, layers = np.random.RandomState(7), keras.layers
    z, a = keras.Input((2,), name="z"), keras.Input((3,), name="a")
    h = layers.Dense(4, trainable=False, name="frozen")(layers.Concatenate(name="join")([z, a]))
    model = keras.Model([z, a], layers.Dense(2, name="head")(layers.Dense(3, name="mid")(h)))
    model.compile(type(sgd(keras))(0.05, clipvalue=0.1), "mse")
    seed_weights(model, rng)

    def data(n):
        inputs = {"z": rng.normal(size=(n, 2)).astype("float32"), "a": rng.normal(size=(n, 3)).astype("float32")}
        return inputs, rng.normal(size=(n, 2)).astype("float32"), rng.uniform(0.5, 2, n).astype("float32")

    x, y, weights = data(32)
    fit = dict(x=x, y=y, sample_weight=weights, validation_data=data(24), batch_size=16, epochs=2, shuffle=False, verbose=0)
    return model, fit, dict(EVERYTHING, embeddings_freq=1, embeddings_data=data(5)[0], embeddings_layer_names=["mid"])


def uneven_heads(keras):
    """Two outputs with short last batches."""
    rng, layers = np.random.RandomState(8), keras.layers
    x = keras.Input((4,), name="x")
    model = keras.Model(x, [layers.Dense(1, name="left")(x), layers.Dense(2, name="right")(x)])
    model.compile(sgd(keras), ["mse", "mae"], loss_weights=[1.0, 0.5])
    seed_weights(model, rng)
    x, left, right = (rng.normal(size=(60, n)).astype("float32") for n in (4, 1, 2))
    return model, fit_arguments(x, [left, right], 40, epochs=2), dict(EVERYTHING, update_freq="batch")


def streamed(keras):
    """Datasets, of which TensorFlow 1.15 counts batches as samples, and a resumed epoch count."""
    import tensorflow as tf

    rng, layers = np.random.RandomState(9), keras.layers
    x = keras.Input((4,), name="x")
    model = keras.Model(x, layers.Dense(2, name="head")(x))
    model.compile(sgd(keras), "mse")
    seed_weights(model, rng)
    train, val = (tf.data.Dataset.from_tensor_slices((rng.normal(size=(n, 4)).astype("float32"), rng.normal(size=(n, 2)).astype("float32"))).batch(8) for n in (40, 16))
    fit = dict(x=train, validation_data=val, initial_epoch=1, epochs=4, verbose=0)
    return model, fit, dict(EVERYTHING, histogram_freq=2, update_freq=2)


SCENARIOS = {f.__name__: f for f in (normalized, recurrent, weighted, uneven_heads, streamed)}
