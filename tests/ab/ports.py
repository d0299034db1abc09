"""Old scripts whose faithful ports are arranged otherwise: in their weights, their calls or their epochs."""

DATA = """
import numpy as np
import tensorflow as tf
random = np.random.RandomState(1)
x = random.randn(48, 5, 3).astype("float32")
rows, y = x[:, -1], x[:, -1, :1] * 2 - x[:, 0, :1]
"""
OLD = DATA + "tf.compat.v1.disable_eager_execution()\n"
NEW = DATA + "import keras\nL = keras.layers\n"

CELL = """
cells = tf.nn.rnn_cell
given, targets = tf.placeholder(tf.float32, [None, 5, 3]), tf.placeholder(tf.float32, [None, 1])
with tf.variable_scope("net", initializer=tf.random_uniform_initializer(-0.5, 0.5)):
    outputs = OUTPUTS
loss = tf.reduce_mean((tf.layers.dense(outputs[:, -1], 1) - targets) ** 2)
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(4):
        session.run(step, {given: x, targets: y})
"""
RECURRENT = """
def starts(given=None):
    names = "kernel_initializer", "recurrent_initializer"
    return {name: given or keras.initializers.RandomUniform(-0.5, 0.5) for name in names}

def by_gate(*values):
    return lambda shape, dtype=None: np.repeat(np.float32(values), shape[0] // len(values))

def in_two_draws(shape, dtype=None):
    return tf.concat([tf.random.uniform((shape[0], columns), -0.5, 0.5) for columns in (6, 3)], 1)

model = keras.Sequential([LAYERS, L.Dense(1)])
"""
FIT = """
model.build(x.shape)
model.compile(keras.optimizers.SGD(0.1), "mse")
model.fit(x, y, batch_size=48, epochs=4, verbose=0)
"""
TAPE = """
for _ in range(4):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((model(x) - y) ** 2)
    for weight, gradient in zip(model.trainable_weights, tape.gradient(loss, model.trainable_weights)):
        weight.assign_sub(0.1 * gradient)
"""
CUT_UP = """
model.build(x.shape)
whole = tf.random.uniform((7, 16), -0.5, 0.5).numpy()
model.layers[0].set_weights([whole[:3], whole[3:], np.repeat([0, 1, 0, 0], 4)])
"""

BARE = """
first = tf.Variable(tf.random_uniform([3, 3], -1, 1))
second = tf.Variable(tf.random_uniform([4, 3], -1, 1))
hidden = tf.matmul(second, tf.tanh(tf.matmul(first, rows.T)))
step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean((hidden - y.T) ** 2))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(4):
        session.run(step)
"""
LAYERS = """
def dense(units, activation=None):
    return L.Dense(units, activation, False, keras.initializers.RandomUniform(-1, 1))

x, model = rows, keras.Sequential([dense(3, "tanh"), dense(4)])
"""

ESTIMATOR = """
def model_fn(features, labels, mode):
    hidden = tf.layers.dense(tf.layers.dense(features, 3, tf.nn.tanh), 3, tf.nn.tanh)
    loss = tf.reduce_mean((tf.layers.dense(hidden, 1) - labels) ** 2)
    step = tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)

def batches(size=16):
    return tf.data.Dataset.from_tensor_slices((rows, y)).batch(size)

estimator = tf.estimator.Estimator(model_fn)
for _ in range(3):
    estimator.train(batches)
"""
MODEL = """
def made():
    model = keras.Sequential([keras.Input((3,)), L.Dense(3, "tanh"), L.Dense(3, "tanh"), L.Dense(1)])
    model.compile(keras.optimizers.SGD(0.05, 0.9), "mse")
    return model

def batches(size=16):
    return tf.data.Dataset.from_tensor_slices((rows, y)).batch(size)

model = made()
"""
THREE_EPOCHS = "model.fit(batches(), epochs=3, verbose=0)\n"
RELOADED = """
for _ in range(3):
    model.fit(batches(), verbose=0)
    model.save("model.keras")
    model = keras.models.load_model("model.keras")
"""
BY_TAPE = """
for _ in range(3):
    for given, targets in batches():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((model(given) - targets) ** 2)
        model.optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    model.save("model.keras")
    model = keras.models.load_model("model.keras")
"""

GAN = """
def net(given, name, units):
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE, use_resource=True):
        return tf.layers.dense(tf.layers.dense(given, 4, tf.tanh, name="a"), units, name="b")

def judged_fake():
    return tf.reduce_mean(net(net(tf.random_normal([48, 2]), "maker", 3), "judge", 1) ** 2)

def step(loss, name):
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=tf.trainable_variables(name))

judge_step = step(judged_fake() - tf.reduce_mean(net(tf.constant(rows), "judge", 1)), "judge")
maker_step = step(-judged_fake(), "maker")
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(4):
        session.run(judge_step)
        session.run(maker_step)
"""
TURNS = """
def net(inputs, units):
    model = keras.Sequential([keras.Input((inputs,)), L.Dense(4, "tanh"), L.Dense(units)])
    model.compile(keras.optimizers.SGD(0.1))
    model.optimizer.build(model.trainable_weights)
    return model

maker, judge = net(2, 3), net(3, 1)

def update(model, gradients):
    model.optimizer.apply(gradients, model.trainable_weights)

def judge_gradients():
    fake = maker(tf.random.normal([48, 2]))
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(judge(fake) ** 2) - tf.reduce_mean(judge(rows))
    return tape.gradient(loss, judge.trainable_weights)

def maker_gradients():
    noise = tf.random.normal([48, 2])
    with tf.GradientTape() as tape:
        loss = -tf.reduce_mean(judge(maker(noise)) ** 2)
    return tape.gradient(loss, maker.trainable_weights)

def judge_turn():
    update(judge, judge_gradients())

def maker_turn():
    update(maker, maker_gradients())

@tf.function
def train():
    judge_turn()
    maker_turn()

for _ in range(4):
    train()
"""
TRAIN_STEP = """
class Gan(keras.Model):
    def call(self, given):
        return given

    def train_step(self, batch):
        train()
        return {}

gan = Gan()
gan.compile()
gan.fit(rows, batch_size=24, epochs=2, shuffle=False, verbose=0)
"""

TWO_IN_ONE_RUN = """
def step(units):
    hidden = tf.layers.dense(tf.constant(rows), units)
    return tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean((hidden - y) ** 2))

steps = [step(1), step(2)]
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(4):
        session.run(steps)
"""
TWO_MODELS = """
models = [keras.Sequential([keras.Input((3,)), L.Dense(units)]) for units in (1, 2)]
for model in models:
    model.compile(keras.optimizers.SGD(0.1), "mse")
for _ in range(4):
    for model in models:
        model.train_on_batch(rows, y)
"""
OWN_CELL = """
def own_cell(given):
    first, second = (tf.Variable(tf.random_uniform([rows, 16], -0.5, 0.5)) for rows in (3, 4))
    bias = tf.Variable(tf.zeros([16]))
    state = memory = tf.zeros([48, 4])
    for inputs in tf.unstack(given, axis=1):
        forget, take, give, new = tf.split(tf.matmul(inputs, first) + tf.matmul(state, second) + bias, 4, 1)
        memory = tf.sigmoid(forget) * memory + tf.sigmoid(take) * tf.tanh(new)
        state = tf.sigmoid(give) * tf.tanh(memory)
    return state[:, None]
"""
JOINED = """
models = [keras.Sequential([keras.Input((3,)), L.Dense(units)]) for units in (1, 2)]
for _ in range(4):
    with tf.GradientTape(persistent=True) as tape:
        losses = [tf.reduce_mean((model(rows) - y) ** 2) for model in models]
    for weights, loss in zip([model.trainable_weights for model in models], losses):
        for weight, gradient in zip(weights, tape.gradient(loss, weights)):
            weight.assign_sub(0.1 * gradient)
"""
