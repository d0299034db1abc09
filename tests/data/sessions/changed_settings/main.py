"""Gives new values to names that the graph has taken already, before the first run."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(4)
x = tf.placeholder(tf.float32, [None, 2])
gain = 2.0
W = tf.Variable(rng.randn(2, 2), dtype=tf.float32)
layer = gain * tf.matmul(x, W) + rng.rand()
gain *= 10
W = tf.Variable(rng.randn(2, 1), dtype=tf.float32)
layer = tf.matmul(layer, W) / gain
gain = "unused"
loss = tf.reduce_sum(tf.square(layer))
unfetched = tf.reduce_max(layer)  # nobody asks for this
train = tf.train.AdamOptimizer(0.1).minimize(loss)

config = tf.ConfigProto()
config.gpu_options.allow_growth = True
print("sizes", [size.value for size in W.get_shape()])
sess = tf.Session(config=config)
sess.run(tf.global_variables_initializer())
data = rng.randn(3, 2)
for step in range(3):
    print("loss %.4f" % sess.run([loss, train], {x: data})[0])
W = sess.run(W)
print("last %.4f %.4f" % (W.sum(), sess.run(loss, {x: data})))
