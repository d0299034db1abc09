"""Makes cells in a comprehension, penalizes only the kernels, and prints each weight of the graph."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(5)
start = tf.constant_initializer(0.2)
x = tf.placeholder(tf.float32, [None, 3, 1])
keep = tf.placeholder_with_default(1.0, [])
cells = [tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.LSTMCell(n, initializer=start), keep) for n in (2, 3)]
outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell(cells), x, dtype=tf.float32)
tf.losses.mean_squared_error(x, tf.layers.dense(outputs, 1, kernel_initializer=start))
penalty = tf.add_n([tf.nn.l2_loss(v.read_value()) for v in tf.trainable_variables() if "bias" not in v.name])
total = tf.losses.get_total_loss() + 0.1 * penalty
train = tf.train.GradientDescentOptimizer(0.5).minimize(total)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(2):
        print("loss %.4f" % sess.run([total, train], {x: rng.rand(4, 3, 1)})[0])
    for weight in tf.trainable_variables():
        print("%.4f" % sess.run(weight).sum())
