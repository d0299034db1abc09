import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
data = rng.randn(8, 3).astype("float32")
wanted = data[:, :1] * 2


def start(*shape):
    return tf.Variable(rng.randn(*shape).astype("float32"))


def plain_block(h, width):
    return tf.tanh(tf.matmul(h, start(3, width)))


def residual_block(h, width):
    return h + tf.tanh(tf.matmul(h, start(3, width)))


def regression(x, y, depth):
    if depth > 2:
        block = residual_block
    else:
        block = plain_block
    h = x
    for _ in range(depth):
        h = block(h, 3)
    # The head
    guess = tf.matmul(h, start(3, 1))
    return guess, tf.reduce_mean(tf.square(guess - y))


class Trainer:
    def __init__(self, cost):
        self.cost = cost
        gradients = self._gradients()
        self.op = tf.train.GradientDescentOptimizer(0.05).apply_gradients(gradients)

    def _gradients(self):
        self.doubled = 2 * self.cost
        return tf.train.GradientDescentOptimizer(1).compute_gradients(self.doubled)


x = tf.placeholder(tf.float32, [None, 3])
y = tf.placeholder(tf.float32, [None, 1])
prediction, loss = regression(x, y, 3)
trainer = Trainer(cost=loss + 0.1 * tf.reduce_mean(tf.abs(prediction)))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(3):
        _, doubled = sess.run([trainer.op, trainer.doubled], {x: data, y: wanted})
        print("%.4f" % doubled)
    print("%.4f" % sess.run(prediction, {x: data}).sum())
