import time

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(19)
digits = (rng.rand(32, 9) < np.linspace(0.1, 0.9, 9)).astype(np.float32)

x = tf.placeholder(tf.float32, [None, 9])
noisy = x + tf.random_normal(tf.shape(x), stddev=0.2)
hidden = tf.layers.dense(noisy, 5, tf.nn.softplus)
mean, log_var = tf.split(tf.layers.dense(hidden, 4), 2, axis=1)
z = mean + tf.exp(0.5 * log_var) * tf.random_normal(tf.shape(mean))
logits = tf.layers.dense(z, 9, name='decoder')
reconstruction = tf.reduce_mean(tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels=x, logits=logits), 1))
divergence = tf.reduce_mean(-0.5 * tf.reduce_sum(1 + log_var - tf.square(mean) - tf.exp(log_var), 1))
train_op = tf.train.AdamOptimizer(0.03).minimize(reconstruction + divergence)
code = tf.placeholder(tf.float32, [None, 2])
decoded = tf.sigmoid(tf.layers.dense(code, 9, name='decoder', reuse=True))
tf.summary.scalar('reconstruction', reconstruction)
tf.summary.scalar('divergence', divergence)
merged = tf.summary.merge_all()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    writer = tf.summary.FileWriter('logs')
    for step in range(6):
        began = time.time()
        batch = digits[step % 2::2]
        _, summary, r, d = sess.run([train_op, merged, reconstruction, divergence], {x: batch})
        writer.add_summary(summary, step)
        print('step %d, ELBO %.4f (%.3f sec/batch)' % (step, -(r + d), time.time() - began))
    writer.close()
    grid = np.array([[a, b] for a in (-1.5, 1.5) for b in (-1.0, 1.0)], np.float32)
    np.save('manifold.npy', sess.run(decoded, {code: grid}).reshape(4, 3, 3))
