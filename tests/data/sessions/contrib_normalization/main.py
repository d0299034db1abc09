"""Two networks with contrib's normalizations, and what their checkpoint holds under each name."""
import numpy as np
import tensorflow as tf
from tensorflow.contrib import slim

rng = np.random.RandomState(4)
data = rng.randn(6, 3)

x = tf.placeholder(tf.float32, [None, 3])
z = tf.placeholder(tf.float32, [None, 3])
# These move their own averages
first = slim.batch_norm(x, scale=True, updates_collections=None, scope="first")
second = slim.layer_norm(slim.batch_norm(z, scale=True, updates_collections=None, scope="second"), scope="rows")
third = slim.fully_connected(
    second, 2, None, normalizer_fn=slim.batch_norm, normalizer_params={"scale": True},
    weights_initializer=tf.constant_initializer(rng.randn(3, 2)), scope="third"
)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.exp(third)))
saver = tf.train.Saver()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train, {z: data})  # x is not needed
    print("first %.3f" % sess.run(first, {x: data}).max())
    stored = tf.train.load_checkpoint(saver.save(sess, "./model"))
    for name in sorted(stored.get_variable_to_shape_map()):
        print("%s %.3f" % (name, abs(stored.get_tensor(name)).sum()))
