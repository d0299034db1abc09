"""Builds its graph in a function that returns the parts, and feeds a cell's state from the second turn on."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(1)


def build_graph(units):
    x = tf.placeholder(tf.float32, [2, 4, 1])
    cell = tf.nn.rnn_cell.GRUCell(units, kernel_initializer=tf.constant_initializer(0.3))
    first = cell.zero_state(2, tf.float32)
    outputs, last = tf.nn.dynamic_rnn(cell, x, initial_state=first)
    score = tf.reduce_mean(outputs)
    train = tf.train.AdagradOptimizer(0.1).minimize(-score)
    return x, first, last, score, train


x, first, last, score, train = build_graph(3)
waves = np.array([rng.rand(2, 4, 1), rng.rand(2, 4, 1), rng.rand(2, 4, 1)])
names = np.array([["a"], ["b", "c"], ["d"]])
sess = tf.InteractiveSession()
tf.global_variables_initializer().run()
state = None
for wave, name in zip(waves, names):
    feed = {x: wave}
    if state is not None:
        feed[first] = state
    _, value, state = sess.run([train, score, last], feed)
    print(len(name), "score %.4f" % value)
