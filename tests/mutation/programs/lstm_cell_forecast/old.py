import numpy as np
import tensorflow as tf

WINDOW, HIDDEN = 4, 5
series = np.sin(np.arange(40) * 0.4) + np.random.RandomState(0).normal(scale=0.05, size=40)
windows = np.array([series[i:i + WINDOW] for i in range(len(series) - WINDOW)], np.float32)[..., None]
following = series[WINDOW:, None].astype(np.float32)

inputs = tf.placeholder(tf.float32, [None, WINDOW, 1])
targets = tf.placeholder(tf.float32, [None, 1])
cell = tf.nn.rnn_cell.BasicLSTMCell(HIDDEN)
outputs, state = tf.nn.dynamic_rnn(cell, inputs, dtype=tf.float32)
prediction = tf.layers.dense(outputs[:, -1], 1)
loss = tf.reduce_mean(tf.square(prediction - targets))
variables = tf.trainable_variables()
gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 0.3)
train_op = tf.train.GradientDescentOptimizer(0.5).apply_gradients(zip(gradients, variables))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(5):
        value, _ = sess.run([loss, train_op], {inputs: windows[:28], targets: following[:28]})
        print('step {}: loss {:.5f}'.format(step, value))
    forecast = sess.run(prediction, {inputs: windows[28:]})
print('RMSE: %.4f' % np.sqrt(np.mean((forecast - following[28:]) ** 2)))
np.savetxt('forecast.txt', np.hstack([following[28:], forecast]))
