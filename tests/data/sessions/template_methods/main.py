import os
import sys

import numpy as np
import tensorflow as tf


class Layer:
    def __init__(self, name, inputs, first):
        # Each layer takes its own part of the inputs
        self.gain = inputs["gains"][0] if first else inputs["gains"][1]
        self.shift = inputs["shift"]
        with tf.variable_scope(name):
            self.kernel = tf.Variable(tf.fill([2, 2], 0.4 if first else -0.3), name="kernel")

    def __call__(self, x):
        gain = tf.abs(self.gain)
        return tf.tanh(tf.matmul(x, self.kernel) * gain + self.shift * self.gain)


class Model:
    def __init__(self, inputs):
        self.inputs = inputs
        self.layers = []
        self.output = None
        self.loss = 0

    def build(self):
        for name in ("first", "second"):
            self.layers.append(Layer(name, self.inputs, name == "first"))
        x = self.inputs["rows"]
        for layer in self.layers:
            x = layer(x)
        self.output = x
        self.named = {each.name: each for each in tf.trainable_variables()}
        self._add_loss()
        self.train = tf.train.GradientDescentOptimizer(0.5).minimize(self.loss)

    def _add_loss(self):
        raise NotImplementedError

    def save(self, sess=None):
        if sess is None:
            raise ValueError("There is no session.")
        return tf.train.Saver(self.named).save(sess, os.path.abspath("model"))


class Squared(Model):
    def _add_loss(self):
        self.loss += tf.reduce_mean(tf.square(self.output - self.inputs["rows"]))


class Absolute(Model):
    def _add_loss(self):
        gap = self.output - self.inputs["rows"]
        self.loss += tf.reduce_mean(tf.abs(gap))


if len(sys.argv) > 1:
    kind = Absolute
else:
    kind = Squared
inputs = {
    "rows": tf.placeholder(tf.float32, [None, 2]),
    "gains": [tf.placeholder(tf.float32, []) for _ in range(2)],
    "shift": tf.placeholder_with_default(0.25, []),
}
model = kind(inputs)
model.build()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    feed = {inputs["gains"][number]: gain for number, gain in enumerate([1.5, -0.5])}
    feed[inputs["rows"]] = np.linspace(-1, 1, 8).reshape(4, 2)
    for step in range(4):
        if step == 2:
            feed[inputs["shift"]] = -0.1
        print("%.4f" % sess.run([model.train, model.loss], feed)[1])
    print(sorted(name for name, _ in tf.train.list_variables(model.save(sess))))
