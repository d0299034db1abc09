import numpy as np
import tensorflow as tf

STEPS = 3
START = tf.constant_initializer([[0.5, -0.2], [0.1, 0.3]])


def inputs(width):
    rows = tf.placeholder(tf.float32, [STEPS, None, width])
    target = tf.placeholder(tf.float32, [None, width])
    return rows, target


with tf.device("/cpu:0"):
    rows, target = inputs(2)
    state = tf.zeros_like(target)
    for step in range(STEPS):
        # All steps in time share one layer
        with tf.variable_scope("turn", reuse=step > 0):
            state = tf.layers.dense(rows[step] + state, 2, tf.tanh, kernel_initializer=START)
    shift = tf.Variable([0.1, 0.2])
    shift += 1.0
    loss = tf.reduce_mean(tf.square(state * shift - target))
    train = tf.train.GradientDescentOptimizer(0.5).minimize(loss)

if STEPS > 1:
    penalty = tf.reduce_mean(tf.square(state))
    shrink = tf.train.GradientDescentOptimizer(0.1).minimize(penalty)

data = np.linspace(-1, 1, 24).reshape(STEPS, 4, 2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        print("%.4f" % sess.run([train, loss], {rows: data, target: data[0]})[1])
        sess.run(shrink, {rows: data, target: data[0]})
