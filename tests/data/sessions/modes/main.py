import sys

import numpy as np
import tensorflow as tf

rows = np.linspace(-1, 1, 8).reshape(4, 2)


def scaled(x, name, value):
    return x * tf.get_variable(name, initializer=[value, -value])


class Model:
    def __init__(self):
        self.last = None
        self.kernels, self.biases = [], []
        self.x = y = tf.placeholder(tf.float32, [None, 2])
        for number in range(2):
            self.kernels.append(tf.get_variable("kernel%d" % number, initializer=[0.5 + number, 0.2]))
            self.biases.append(tf.get_variable("bias%d" % number, initializer=[0.1, -0.3 * number]))
        for kernel, bias in zip(self.kernels, self.biases):
            y = tf.tanh(y * kernel + bias)
        y = scaled(scaled(y, "inner", 0.7), "outer", 1.3)
        self.last = tf.get_variable("last", initializer=[0.9, 0.8])
        self.loss = tf.reduce_mean(tf.square(y * self.last - self.x))
        self.train = tf.train.AdamOptimizer(0.1).minimize(self.loss)


def train():
    model = Model()
    saver = tf.train.Saver()
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(2):
            sess.run(model.train, {model.x: rows})
        path = saver.save(sess, "./model")
        print("%.4f" % sess.run(model.loss, {model.x: rows}))
    for name in ("kernel0", "bias0", "kernel1", "bias1", "inner", "outer", "last"):
        print(name, "%.4f" % tf.train.load_variable(path, name)[0])


def test():
    model = Model()
    with tf.Session() as sess:
        tf.train.Saver().restore(sess, "./model")
        print("%.4f" % sess.run(model.loss, {model.x: rows}))


if len(sys.argv) > 1:
    test()
else:
    train()
