"""Feeds its data set at each start, and keeps a streaming mean."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(3)
rows = tf.placeholder(tf.float32, [None, 2])
dataset = tf.data.Dataset.from_tensor_slices(rows).batch(2)
iterator = dataset.make_initializable_iterator()
batch = iterator.get_next()
w = tf.Variable([1.0, -1.0])
loss = tf.reduce_mean(tf.square(batch * w))
mean, update = tf.metrics.mean(loss)
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    for epoch in range(2):
        sess.run(iterator.initializer, {rows: rng.randn(4, 2)})
        for _ in range(2):
            sess.run(train)
    sess.run(iterator.initializer, {rows: rng.randn(4, 2)})
    print("means %.4f %.4f" % (sess.run(update), sess.run(update)))
    print("mean %.4f" % sess.run(mean))
    sess.run(tf.local_variables_initializer())
    sess.run(iterator.initializer, {rows: rng.randn(4, 2)})
    print("anew %.4f" % sess.run(update))
    print("weights %.4f %.4f" % tuple(w.eval()))
