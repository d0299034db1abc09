"""Saves models with the Keras 2 of a real TensorFlow 2, and records what they predict and how they train on.

    python record_keras_2.py FOLDER [MODEL[.h5|.keras|.saved] ...]
"""
import os
import sys

os.environ["TF_USE_LEGACY_KERAS"] = "1"
import numpy as np
import tensorflow as tf

keras = tf.keras
layers = keras.layers
VERSION = tuple(int(part) for part in tf.__version__.split(".")[:2])
rng = np.random.RandomState(0)


def numbers(*shape):
    return rng.randn(*shape).astype("float32")


def words():
    ids = rng.randint(1, 9, (6, 5))
    ids[0, 3:] = ids[1, :2] = 0
    return ids.astype("int32")


def convnet():
    model = keras.Sequential([
        layers.Conv2D(3, 2, input_shape=(5, 5, 2), kernel_regularizer="l2", use_bias=False),
        layers.BatchNormalization(momentum=0.5),
        layers.LeakyReLU(0.1),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(4, activation="swish" if VERSION >= (2, 2) else "elu"),
        layers.BatchNormalization(momentum=0.5),
        layers.Dense(3, activation="softmax"),
    ])
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model, numbers(6, 5, 5, 2), rng.randint(0, 3, (6, 1))


def operators():
    image = layers.Input((4, 4, 2), name="image")
    x = layers.Conv2D(2, 1)(image / 127.5 - 1)
    x = tf.image.resize(x, (6, 6))
    x = tf.reshape(x, [tf.shape(x)[0], 6, 12]) if VERSION >= (2, 4) else tf.reshape(x, [-1, 6, 12])
    first, second = tf.split(layers.Dense(4)(x), 2, axis=-1)
    x = tf.concat([2.0 - first * np.float32([1, 2]), tf.nn.softmax(second, axis=1)], -1)
    x = tf.where(x > 0, x, tf.sin(x))[:, ::2, :, tf.newaxis]
    x = tf.reduce_mean(tf.transpose(tf.squeeze(x, -1), [0, 2, 1]), axis=[1]) ** 2
    model = keras.Model(image, layers.Dense(1)(tf.cast(x, tf.float32) + tf.constant([1.0, 2.0, 3.0])))
    model.compile(keras.optimizers.SGD(0.01, momentum=0.9), keras.losses.Huber(0.5), metrics=["mae"])
    return model, 100 * numbers(6, 4, 4, 2), numbers(6, 1)


def padded():
    model = keras.Sequential([
        layers.Embedding(9, 3, mask_zero=True, input_length=5),
        layers.Bidirectional(layers.LSTM(2, return_sequences=True)),
        layers.GRU(3, return_sequences=True),
        layers.TimeDistributed(layers.Dense(4, activation="softmax")),
    ])
    model.compile(keras.optimizers.RMSprop(0.01), "sparse_categorical_crossentropy")
    return model, words(), rng.randint(0, 4, (6, 5, 1))


def attention():
    ids = layers.Input((5,), dtype="int32")
    x = layers.Embedding(9, 4, mask_zero=True)(ids)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 3)(x, x))
    x = layers.Dense(4, activation="gelu")(layers.MultiHeadAttention(1, 2)(x, value=x, key=x))
    model = keras.Model(ids, layers.Dense(1)(layers.GlobalAveragePooling1D()(x)))
    rate = keras.optimizers.schedules.ExponentialDecay(0.01, 2, 0.5)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=0.1) if VERSION >= (2, 12) else keras.optimizers.Adam(rate)
    model.compile(optimizer, keras.losses.BinaryCrossentropy(from_logits=True), metrics=[keras.metrics.BinaryAccuracy()])
    return model, words(), rng.randint(0, 2, (6, 1)).astype("float32")


def transfer():
    """A frozen base, inputs by name, two outputs and a Lambda whose `tf` is TensorFlow 2."""
    inner = layers.Input((4, 4, 2))
    base = keras.Model(inner, layers.BatchNormalization()(layers.Conv2D(2, 2)(inner)), name="base")
    base.trainable = False
    image, facts = layers.Input((3, 3, 2), name="image"), layers.Input((2,), name="facts")
    x = base(layers.Lambda(lambda t: tf.image.resize(t, (4, 4)))(image), training=False)
    x = layers.concatenate([layers.GlobalAveragePooling2D()(x), facts])
    outputs = [layers.Dense(1, name="size")(x), layers.Dense(1, activation="sigmoid", name="kind")(x)]
    model = keras.Model({"image": image, "facts": facts}, outputs)
    losses = {"size": "mse", "kind": "binary_crossentropy"}
    model.compile(keras.optimizers.Nadam(0.01), losses, loss_weights={"size": 0.5, "kind": 2.0}, metrics={"kind": ["acc"]})
    return model, {"facts": numbers(6, 2), "image": numbers(6, 3, 3, 2)}, [numbers(6, 1), np.ones((6, 1), "float32")]


def preprocessing():
    early = layers if VERSION >= (2, 6) else layers.experimental.preprocessing
    x, normalization = 3 + 2 * numbers(6, 4, 4, 2), early.Normalization()
    normalization.adapt(x)
    model = keras.Sequential([
        layers.InputLayer((4, 4, 2)), normalization, early.Rescaling(0.5, 1), early.Resizing(3, 3),
        layers.Flatten(), layers.Dense(1),
    ])
    model.compile(keras.optimizers.Adagrad(0.1), "mse")
    return model, x, numbers(6, 1)


def record(name, folder, forms):
    keras.backend.clear_session()
    model, x, y = globals()[name]()
    for _ in range(3):
        model.train_on_batch(x, y)
    path = os.path.join(folder, name)
    for form in forms or ["h5", "saved", *["keras"] * (VERSION >= (2, 13))]:
        model.save(path + "." + form, **({"save_traces": False} if form == "saved" and forms and VERSION >= (2, 4) else {}))
    arrays = {"inputs": x, "targets": y, "predictions": model.predict_on_batch(x)}
    arrays["losses"] = [np.ravel(model.train_on_batch(x, y))[0] for _ in range(3)]
    np.savez(path, **{
        "%s_%d" % (key, place): np.asarray(each) for key in arrays for place, each in enumerate(tf.nest.flatten(arrays[key]))
    })


if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    known = ["convnet", "operators", "padded", "transfer", *["attention", "preprocessing"] * (VERSION >= (2, 4))]
    for wanted in sys.argv[2:] or known:
        record(wanted.split(".")[0], sys.argv[1], wanted.split(".")[1:])
