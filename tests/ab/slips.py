"""Old scripts, their faithful ports, and the slips that a port may make.

A slip is a name, an edit of the port, and what the report must say: the kind of cause, and a part of its place.
"""

from dataclasses import dataclass

_DATA = "import numpy as np\nimport tensorflow as tf\nrandom = np.random.RandomState(7)\n"


@dataclass(frozen=True)
class Model:
    old: str
    port: str
    slips: tuple[tuple[str, str, str, str, str], ...]


def _keras(body, *slips, ported=()):
    port = body
    for old, new in ported:
        assert old in port
        port = port.replace(old, new)
    old = f"{_DATA}from tensorflow import keras\nL = keras.layers\n{body}"
    return Model(old, f"{_DATA}import keras\nL = keras.layers\n{port}", slips)


MLP = _keras(
    """
x, y = random.randn(80, 6).astype("float32"), random.randint(0, 3, 80)
start = keras.initializers.RandomNormal(stddev=0.3)
net = keras.Sequential([
    L.Dense(6, activation="tanh", kernel_initializer=start, input_shape=(6,), name="first"),
    L.Dropout(0.25, name="drop"),
    L.Dense(6, activation="relu", kernel_initializer=keras.initializers.RandomNormal(stddev=0.3), name="second",
            kernel_regularizer=keras.regularizers.l2(0.01)),
    L.GaussianNoise(0.1, name="noise"),
    L.Dense(3, activation="softmax", name="out"),
])
net.compile(keras.optimizers.Adam(0.01, beta_2=0.99), "sparse_categorical_crossentropy", metrics=["accuracy"])
rates = keras.callbacks.LearningRateScheduler(lambda epoch: 0.01 if epoch < 2 else 0.005)
net.fit(x, y, batch_size=16, epochs=3, validation_split=0.2, callbacks=[rates], verbose=0)
""",
    ("activation", '"relu"', '"elu"', "output", "second"),
    ("dropout rate", "0.25,", "0.3,", "output", "drop"),
    ("noise level", "Noise(0.1", "Noise(0.12", "output", "noise"),
    ("kind of noise", "GaussianNoise", "GaussianDropout", "output", "noise"),
    ("penalty", "l2(0.01)", "l2(0.02)", "loss", ""),
    ("beta_2", "beta_2=0.99", "beta_2=0.9", "update", "first/"),
    ("schedule", "epoch < 2", "epoch < 3", "update", "first/"),
    ("initializer", "start = keras.initializers.RandomNormal(stddev=0.3", "start = keras.initializers.RandomNormal(stddev=0.29", "setup", "first/kernel"),
    ("copied start", "=keras.initializers.RandomNormal(stddev=0.3), name", "=start, name", "setup", "second/kernel"),
    ("bias initializer", 'name="out"', 'name="out", bias_initializer="ones"', "setup", "out/bias"),
    ("no shuffling", "verbose=0", "verbose=0, shuffle=False", "setup", "shuffling"),
    ("epochs", "epochs=3", "epochs=2", "ending", "epochs"),
    ("metric", '["accuracy"]', "[]", "ending", "accuracy"),
    ("width", 'L.Dense(6, activation="relu"', 'L.Dense(7, activation="relu"', "setup", "shapes"),
)  # fmt: skip

CONVNET = _keras(
    """
x, y = random.rand(48, 8, 8, 2).astype("float32"), random.rand(48, 2).astype("float32")
image = keras.Input((8, 8, 2))
base = L.Conv2D(4, 3, padding="same", trainable=False, name="base")
hidden = L.Conv2D(4, 3, name="conv")(base(image))
hidden = L.Activation("relu")(L.BatchNormalization(momentum=0.9, name="norm")(hidden))
hidden = L.MaxPooling2D(2, name="pool")(L.SpatialDropout2D(0.2, name="maps")(hidden))
net = keras.Model(image, L.Dense(2, name="out")(L.Flatten()(hidden)))
base.set_weights([random.randn(3, 3, 2, 4) * 0.3, np.zeros(4)])
net.compile(keras.optimizers.Adam(0.003), "mse")
net.fit(x, y, batch_size=16, epochs=2, validation_data=(x[:20], y[:20]), verbose=0)
""",
    ("pooling", "MaxPooling2D", "AveragePooling2D", "output", "pool"),
    ("shape of dropout", "SpatialDropout2D", "Dropout", "output", "maps"),
    ("momentum of averages", "momentum=0.9", "momentum=0.99", "update", "norm/moving_"),
    ("not frozen", "trainable=False", "trainable=True", "update", "base/"),
    ("not loaded", "base.set_weights", "list", "setup", "base/kernel"),
    ("scaled inputs", "net.fit(x,", "net.fit(x * 2,", "batch", ""),
    ("validation data", "(x[:20], y[:20])", "(x[:24], y[:24])", "ending", "val_loss"),
)

RECURRENT = _keras(
    """
x, y = random.randint(1, 12, (24, 5)), random.randint(0, 2, (24, 1)).astype("float32")
x[::2, 3:] = 0
net = keras.Sequential([
    L.Embedding(12, 4, mask_zero=True, name="words"),
    L.GRU(4, recurrent_activation="sigmoid", reset_after=True, name="gru"),
    L.Dense(1, activation="sigmoid", name="out"),
])
net.compile(keras.optimizers.SGD(0.1), "binary_crossentropy")
net.fit(x, y, batch_size=8, epochs=2, verbose=0)
""",
    ("mask", "mask_zero=True", "mask_zero=False", "output", "gru"),
    ("weight decay", "SGD(0.1)", "SGD(0.1, weight_decay=0.1)", "update", "words/"),
    ("sample weights", "verbose=0", "verbose=0, sample_weight=1 + y[:, 0]", "batch loss", ""),
)

TWO_HEADS = _keras(
    """
def batches():
    while True:
        x = np.random.randn(8, 4).astype("float32")
        yield x + np.random.normal(0, 0.1, x.shape).astype("float32"), (x[:, :1], x[:, 1:2])

rows = keras.Input((4,))
left = L.Dense(5, activation="relu", name="left")(rows)
right = L.Dense(5, activation="tanh", name="right")(rows)
both = L.concatenate([left, right])
net = keras.Model(rows, [L.Dense(1)(both), L.Dense(1)(both)])
net.compile(keras.optimizers.SGD(0.05), ["mse", "mae"], loss_weights=[1.0, 0.5])
net.fit_generator(batches(), steps_per_epoch=3, epochs=2, validation_data=batches(), validation_steps=2, verbose=0)
net.set_weights([weight * 0.5 for weight in net.get_weights()])
""",
    ("loss weights", "[1.0, 0.5]", "[1.0, 0.6]", "loss", ""),
    ("augmentation", "normal(0, 0.1", "normal(0, 0.2", "batch", ""),
    ("batches of an epoch", "steps_per_epoch=3", "steps_per_epoch=4", "ending", "batches"),
    ("last weights", "weight * 0.5", "weight", "update", "left/"),
    ("clipping", "SGD(0.05)", "SGD(0.05, clipvalue=0.1)", "update", "left/"),
    ported=[("fit_generator", "fit")],
)

PIPELINE = _keras(
    """
x = random.rand(16, 4, 4, 1).astype("float32")
flip = tf.image.random_flip_left_right
flip_both = lambda image, mask: (flip(image, seed=1), flip(mask, seed=1))
net = keras.Sequential([L.Conv2D(1, 1, input_shape=(4, 4, 1))])
net.compile("sgd", "mse")
rows = tf.data.Dataset.from_tensor_slices((x, 2 * x))
flipped = rows.cache().shuffle(16).map(flip_both)
best = keras.callbacks.ModelCheckpoint("best.h5", save_best_only=True)
net.fit(flipped.batch(8), epochs=2, validation_data=rows.take(9).shuffle(9).batch(9), callbacks=[best], verbose=0)
net.save("last.h5")
net = keras.models.load_model("last.h5")
net.fit(rows.shuffle(16).batch(16), verbose=0)
net.evaluate(x, x, verbose=0)
net.predict_on_batch(random.randn(4000, 4, 4, 1))
""",
    ("cached noise", "cache().shuffle(16).map(flip_both)", "map(flip_both).cache().shuffle(16)", "setup", "noise"),
    ("cached order", "cache().shuffle(16)", "shuffle(16).cache()", "setup", "shuffling"),
    ("unpaired flips", "mask, seed=1", "mask", "batch", ""),
    ("second fit unshuffled", "shuffle(16).batch(16)", "batch(16)", "setup", "fit 2"),
    ("last for best", ", save_best_only=True", "", "ending", "ModelCheckpoint"),
    ("test data", "net.evaluate(x, x,", "net.evaluate(x, 3 * x)\nnet.evaluate(x, 2 * x,", "ending", "evaluate"),
    ("inputs of predict", "4, 4, 1))\n", "4, 4, 1) + 0.1 * random.randn(4000, 4, 4, 1))\n", "ending", "predict"),
    ported=[(".h5", ".keras"), (".shuffle(9)", "")],
)  # fmt: skip

_ROWS = 'x = random.randn(32, 5).astype("float32")\ny = x[:, :1] * 2\n'
SESSION = Model(
    f"""{_DATA}{_ROWS}
rows, targets, keep = tf.placeholder(tf.float32, [None, 5]), tf.placeholder(tf.float32, [None, 1]), tf.placeholder(tf.float32)
w1, b1 = tf.Variable(tf.truncated_normal([5, 8], stddev=0.1), name="w1"), tf.Variable(tf.zeros([8]), name="b1")
w2 = tf.Variable(tf.random_uniform([8, 1], -0.5, 0.5), name="w2")
hidden = tf.nn.dropout(tf.tanh(tf.matmul(rows, w1) + b1), keep)
loss = tf.reduce_mean((tf.matmul(hidden + tf.random_normal(tf.shape(hidden), stddev=0.1), w2) - targets) ** 2)
step = tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(8):
        chosen = np.random.choice(32, 16)
        session.run(step, {{rows: x[chosen], targets: y[chosen], keep: 0.8}})
""",
    f"""{_DATA}import keras\n{_ROWS}
w2 = tf.Variable(tf.random.uniform([8, 1], -0.5, 0.5))
w1, b1 = tf.Variable(tf.random.truncated_normal([5, 8], stddev=0.1)), tf.Variable(tf.zeros([8]))
optimizer, trained = keras.optimizers.SGD(0.05, momentum=0.9), [w1, b1, w2]
for _ in range(8):
    chosen = np.random.choice(32, 16)
    with tf.GradientTape() as tape:
        hidden = tf.nn.dropout(tf.tanh(x[chosen] @ w1 + b1), 0.2)
        noise = tf.random.normal(tf.shape(hidden), stddev=0.1)
        loss = tf.reduce_mean(((hidden + noise) @ w2 - y[chosen]) ** 2)
    optimizer.apply_gradients(zip(tape.gradient(loss, trained), trained))
""",
    (
        ("keep_prob as rate", "b1), 0.2)", "b1), 0.8)", "loss", ""),
        ("sum for mean", "reduce_mean", "reduce_sum", "loss", ""),
        ("no momentum", ", momentum=0.9", "", "update", "w1"),
        ("nesterov", "momentum=0.9", "momentum=0.9, nesterov=True", "update", "w1"),
        ("rate", "SGD(0.05", "SGD(0.0505", "update", "w1"),
        ("untrained bias", "[w1, b1, w2]", "[w1, w2]", "setup update", ""),
        ("truncation", "truncated_normal", "normal", "setup", "w1"),
        ("steps", "range(8)", "range(7)", "ending", "batches"),
        ("fixed noise", "tf.random.normal(tf.shape(hidden),", "keras.random.normal((16, 8), seed=1,", "setup", "noise"),
    ),
)  # fmt: skip

MODELS = {
    "mlp": MLP,
    "convnet": CONVNET,
    "recurrent": RECURRENT,
    "two heads": TWO_HEADS,
    "session": SESSION,
    "pipeline": PIPELINE,
}
