import numpy as np
import tensorflow as tf

rng = np.random.RandomState(37)
shops = rng.randn(50, 3).astype(np.float32)
visits = rng.poisson(np.exp(0.5 + shops.dot([[0.5], [-0.4], [0.1]]))).astype(np.float32)

X = tf.placeholder(tf.float32, [None, 3])
Y = tf.placeholder(tf.float32, [None, 1])
w1 = tf.Variable(tf.truncated_normal([3, 4], stddev=0.4))
b1 = tf.Variable(tf.constant(0.1, shape=[4]))
w2 = tf.Variable(tf.truncated_normal([4, 1], stddev=0.2))
b2 = tf.Variable(tf.zeros([1]))
log_rate = tf.matmul(tf.tanh(tf.matmul(X, w1) + b1), w2) + b2
cost = tf.reduce_mean(tf.exp(log_rate) - Y * log_rate)
train_op = tf.train.AdagradOptimizer(0.15).minimize(cost)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(3):
        costs = [sess.run([train_op, cost], {X: shops[i:i + 10], Y: visits[i:i + 10]})[1] for i in range(0, 40, 10)]
        print('epoch %d cost %.4f' % (epoch, np.mean(costs)))
    print('held-out cost %.4f' % sess.run(cost, {X: shops[40:], Y: visits[40:]}))
    expected = np.exp(sess.run(log_rate, {X: shops[40:]}))

with open('expected_visits.tsv', 'w') as f:
    f.write('shop\tseen\texpected\n')
    for i in range(10):
        f.write('%d\t%d\t%.4f\n' % (40 + i, visits[40 + i, 0], expected[i, 0]))
