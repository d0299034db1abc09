import numpy as np
import tensorflow as tf

rng = np.random.RandomState(32)
data = (1 / (1 + np.exp(-rng.randn(40, 2).dot(rng.randn(2, 8))))).astype(np.float32)
n_input, n_hidden, batch_size = 8, 3, 10
limit = 4 * np.sqrt(6.0 / (n_input + n_hidden))

x = tf.placeholder(tf.float32, [None, n_input])
corrupted = tf.placeholder(tf.float32, [None, n_input])
W = tf.Variable(tf.random_uniform([n_input, n_hidden], -limit, limit), name='W')
b_hidden = tf.Variable(tf.zeros([n_hidden]), name='b_hidden')
b_visible = tf.Variable(tf.zeros([n_input]), name='b_visible')

code = tf.nn.sigmoid(tf.matmul(corrupted, W) + b_hidden)
logits = tf.matmul(code, tf.transpose(W)) + b_visible
cost = tf.reduce_mean(tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels=x, logits=logits), 1))
cost += 0.002 * tf.nn.l2_loss(W)
optimizer = tf.train.AdamOptimizer(0.03).minimize(cost)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(3):
        total = 0.0
        for start in range(0, len(data), batch_size):
            batch = data[start:start + batch_size]
            noisy = (batch * (rng.rand(*batch.shape) > 0.25)).astype(np.float32)
            total += sess.run([optimizer, cost], {x: batch, corrupted: noisy})[1]
        print('Epoch: %04d cost= %.5f' % (epoch + 1, total / 4))
    codes, rebuilt = sess.run([code, tf.nn.sigmoid(logits)], {corrupted: data})

errors = np.square(rebuilt - data).mean(axis=1)
print('most unusual rows:', np.argsort(-errors)[:3].tolist())
np.savez('encoded.npz', codes=codes, errors=errors)
