"""Unseeded scripts that run as plain Python on each runtime. `keras`, `SGD` and `np` come from the header."""

_HEADERS = {
    "graph": "import tensorflow as tf\ntf.compat.v1.disable_eager_execution()\nimport tf_keras as keras\n"
    "SGD = keras.optimizers.legacy.SGD\n",
    "eager": "import tensorflow as tf\nimport tf_keras as keras\nSGD = keras.optimizers.SGD\n",
    "keras3": "import tensorflow as tf\nimport keras\nSGD = keras.optimizers.SGD\n",
}


def write_script(folder, runtime, body, name=None):
    path = folder / f"{name or runtime}.py"
    path.write_text(f"import numpy as np\n{_HEADERS[runtime]}L = keras.layers\n{body}")
    return path


ARRAYS = """
net = keras.Sequential([L.Dense(8, "tanh"), L.Dropout(0.4), L.GaussianNoise(0.3), L.Dense(3, "softmax")])
net.compile(SGD(0.05), "sparse_categorical_crossentropy", metrics=["accuracy"])
x = np.random.randn(70, 5).astype("float32")
y = np.random.default_rng().integers(3, size=70)
net.fit(x, y, batch_size=16, epochs=2, validation_split=0.25, verbose=0)
"""

SOURCES = """
import random

def new_model():
    model = keras.Sequential([keras.Input((3,)), L.Dense(4, activation="tanh"), L.Dense(1)])
    model.compile(SGD(0.05), "mse")
    return model

def batches():
    while True:
        x = np.random.randn(random.choice([4, 8]), 3).astype("float32")
        yield x, x.sum(axis=1, keepdims=True)

class Shuffled(keras.utils.Sequence):
    def __init__(self):
        super().__init__()
        self.x = np.random.rand(24, 3).astype("float32")
    def __len__(self):
        return 3
    def __getitem__(self, index):
        x = self.x[8 * index : 8 * index + 8]
        return x + np.random.rand(8, 3).astype("float32"), x[:, :1]
    def on_epoch_end(self):
        np.random.shuffle(self.x)

net, train, validation = new_model(), batches(), batches()
for _ in range(2):
    net.fit(train, steps_per_epoch=3, epochs=2, validation_data=validation, validation_steps=2, verbose=0)
new_model().fit(Shuffled(), epochs=3, validation_data=Shuffled(), verbose=0)

def rows():
    for _ in range(16):
        x = np.random.rand(3).astype("float32")
        yield x, x[:1]

signature = tf.TensorSpec([3]), tf.TensorSpec([1])
data = tf.data.Dataset.from_generator(rows, output_signature=signature).shuffle(16).batch(5).repeat()
new_model().fit(data, steps_per_epoch=4, epochs=2, verbose=0)
"""

# In both, the sleeps make certain a race that a busy machine has now and then.
SLOW_STEPS = """
import time

class Views(keras.utils.Sequence):
    x = np.random.rand(16, 3).astype("float32")
    def __len__(self):
        return 2
    def __getitem__(self, index):
        return self.x[8 * index : 8 * index + 8], self.x[8 * index : 8 * index + 8, :1]
    def on_epoch_end(self):
        np.random.shuffle(self.x)

class Slow(keras.callbacks.Callback):
    def on_train_batch_begin(self, batch, logs=None):
        time.sleep(0.3)

net = keras.Sequential([keras.Input((3,)), L.Dense(1)])
net.compile(SGD(0.05), "mse")
net.fit(Views(), epochs=2, callbacks=[Slow()], verbose=0)
"""

SEVERAL_READERS = """
import time

class Lazy(keras.utils.Sequence):
    x, order = np.random.rand(32, 3).astype("float32"), None
    def __len__(self):
        return 4
    def __getitem__(self, index):
        # As Keras's image flows make their first order.
        if self.order is None:
            self.order = np.arange(32)
            time.sleep(0.3)
            self.order = self.order[::-1]
        x = self.x[self.order[8 * index : 8 * index + 8]]
        return x, x[:, :1]

net = keras.Sequential([keras.Input((3,)), L.Dense(1)])
net.compile(SGD(0.05), "mse")
net.fit(Lazy(), verbose=0, workers=4)
"""

LOOP = """
class Sampling(L.Layer):
    def call(self, inputs):
        normal = keras.random.normal if hasattr(keras, "ops") else keras.backend.random_normal
        return inputs + normal(tf.shape(inputs))

teacher = keras.Sequential([keras.Input((4, 2)), L.Flatten(), L.Dense(1)])
sequence = keras.Input((4, 2))
# In a loop, tf-keras draws its masks anew for each time step, and Keras 3 does not.
state = L.SimpleRNN(3, dropout=0.3, recurrent_dropout=0.3, unroll=True)(sequence)
student = keras.Model(sequence, L.Dense(1)(Sampling()(state)))
student.compile(SGD(0.05), "mse", metrics=["mae"])
student.train_on_batch(np.ones((8, 4, 2), "float32"), np.ones((8, 1), "float32"))
for step in range(5):
    x = np.random.randn(8, 4, 2).astype("float32")
    student.train_on_batch(x, teacher.predict_on_batch(x))
"""

# The convolution's bias has no gradient but rounding noise, and the last batches are short.
NORMALIZED = """
image = keras.Input((8, 8, 1))
hidden = L.Flatten()(L.ReLU()(L.BatchNormalization()(L.Conv2D(8, 3)(image))))
net = keras.Model(image, [L.Dense(1)(hidden), L.Dense(2)(hidden)])
net.compile(keras.optimizers.legacy.Adam(), ["mse", "mse"])
x, y = np.random.rand(300, 8, 8, 1), [np.random.rand(300, 1), np.random.rand(300, 2)]
net.fit(x, y, epochs=2, validation_split=0.25, verbose=0)
"""

TINY = """
net = keras.Sequential([keras.Input((2,)), L.Dense(2)])
net.compile(SGD(0.01), "mse")
x = np.random.rand(4, 2)
"""

SESSION = """
tf = tf.compat.v1
x = np.random.rand(24, 3).astype("float32")
rows = tf.placeholder(tf.float32, [None, 3])
kernel, bias = tf.Variable(tf.random_normal([3, 2], stddev=0.1)), tf.Variable(tf.zeros([2]))
loss = tf.reduce_mean((tf.matmul(rows, kernel) + bias - rows[:, :2]) ** 2)
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for epoch in range(2):
        for chosen in np.random.permutation(24).reshape(3, 8):
            session.run(step, {rows: x[chosen]})
"""

NORMALIZING_SESSION = """
tf = tf.compat.v1
x = np.random.rand(8, 3).astype("float32")
norm = L.BatchNormalization()
loss = tf.reduce_mean((norm(tf.constant(x), training=True) - x) ** 2)
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        session.run([step, norm.updates])
"""

NORMALIZING_TAPE = """
x = np.random.rand(8, 3).astype("float32")
norm, optimizer = L.BatchNormalization(), SGD(0.1)
for _ in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((norm(x, training=True) - x) ** 2)
    optimizer.apply_gradients(zip(tape.gradient(loss, norm.trainable_weights), norm.trainable_weights))
"""

CALLBACKS = """
C = keras.callbacks
stop = C.EarlyStopping("loss", patience=4)
rates = C.LearningRateScheduler(lambda epoch, rate: rate / 2 if epoch == 9 else rate)
net.fit(x, x, epochs=12, callbacks=[stop, rates], verbose=0)
"""

FIT_OF_SESSION = """
x = np.random.rand(24, 3).astype("float32")
net = keras.Sequential([L.Dense(2, kernel_initializer=keras.initializers.RandomNormal(stddev=0.1))])
net.compile(SGD(0.1), "mse")
net.fit(x, x[:, :2], batch_size=8, epochs=2, verbose=0)
"""

# Two tapes in one traced step, with noise from TensorFlow.
GAN = """
forger = keras.Sequential([keras.Input((2,)), L.Dense(4, activation="tanh"), L.Dense(3)])
judge = keras.Sequential([keras.Input((3,)), L.Dense(4, activation="tanh"), L.Dropout(0.2), L.Dense(1)])
optimizers = SGD(0.05), SGD(0.02)

@tf.function
def step(real):
    with tf.GradientTape() as first, tf.GradientTape() as second:
        fake = judge(forger(tf.random.normal([8, 2])), training=True)
        losses = -tf.reduce_mean(fake), tf.reduce_mean(fake - judge(real, training=True))
    for tape, loss, net, optimizer in zip((first, second), losses, (forger, judge), optimizers):
        optimizer.apply_gradients(zip(tape.gradient(loss, net.trainable_weights), net.trainable_weights))

data = tf.data.Dataset.from_tensor_slices(np.random.rand(32, 3).astype("float32")).shuffle(32)
for real in data.map(lambda row: row + tf.random.uniform([3], 0, 0.1), 2).batch(8).prefetch(2):
    step(real)
"""

FLOWS = """
class Noisy(keras.utils.Sequence):
    x = np.random.rand(20, 3).astype("float32")
    def __len__(self):
        return 5
    def __getitem__(self, index):
        x = self.x[4 * index : 4 * index + 4]
        return x + np.random.rand(4, 3).astype("float32"), x[:, :1]
    def on_epoch_end(self):
        np.random.shuffle(self.x)

def batches():
    while True:
        x = np.random.rand(4, 3).astype("float32")
        yield x, x[:, :1]

net = keras.Sequential([L.Dense(4, input_shape=(3,)), L.Dense(1)])
net.compile("sgd", "mse")
for train in (Noisy(), batches()):
    held_out = batches()
    net.fit_generator(train, steps_per_epoch=3, epochs=2, validation_data=held_out, validation_steps=2)
"""

BRANCHES = """
rows = keras.Input((3,))
left, right = L.Dense(4, activation="relu")(rows), L.Dense(4, activation="tanh")(rows)
net = keras.Model(rows, L.Dense(1)(L.add([left, right])))
net.compile(SGD(0.05), "mse")
net.fit(np.random.rand(8, 3), np.random.rand(8, 1), epochs=2, verbose=0)
"""

TAPE = """
import tensorflow.summary
from tensorflow.nn import dropout

net, optimizer = keras.Sequential([L.Dense(2)]), SGD(0.1)
x = np.random.rand(4, 2).astype("float32")
with tf.summary.create_file_writer("own").as_default():
    for step in range(3):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(dropout(net(x), 0.5) ** 2)
        optimizer.apply_gradients(zip(tape.gradient(loss, net.trainable_weights), net.trainable_weights))
        tf.summary.scalar("loss", loss, step)
"""

# A whole script for Keras 2.2.4, whose initializers draw from NumPy's generator before the data does.
OLD = """
import sys

import numpy as np
from keras.callbacks import TensorBoard
from keras.layers.core import Dense, Dropout
from keras.models import Sequential
from keras.optimizers import Adadelta

net = Sequential([Dense(8, activation='tanh', input_dim=5), Dropout(0.5), Dense(1)])
net.compile(Adadelta(), 'mse')
x = np.random.randn(80, 5)
net.fit(x, x[:, :1], batch_size=16, nb_epoch=2, validation_split=0.25, verbose=0,
        callbacks=[TensorBoard(sys.argv[1], histogram_freq=1, write_grads=True)])

def batches():
    while True:
        rows = x[np.random.randint(80, size=8)]
        yield rows, rows[:, :1]

net.fit_generator(batches(), 3, nb_epoch=2, validation_data=batches(), validation_steps=2, verbose=0)
"""

NEW = """
import sys

net = keras.Sequential([keras.Input((5,)), L.Dense(8, "tanh"), L.Dropout(0.5), L.Dense(1)])
net.compile(keras.optimizers.Adadelta(RATE, rho=0.95), "mse")
x = np.random.randn(80, 5)
board = keras.callbacks.TensorBoard(sys.argv[1], histogram_freq=1)
net.fit(x, x[:, :1], batch_size=16, epochs=2, validation_split=0.25, verbose=0, callbacks=[board])

def batches():
    while True:
        rows = x[np.random.randint(80, size=8)]
        yield rows, rows[:, :1]

net.fit(batches(), steps_per_epoch=3, epochs=2, validation_data=batches(), validation_steps=2, verbose=0)
"""
