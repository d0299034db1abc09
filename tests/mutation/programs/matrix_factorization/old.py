import numpy as np
import tensorflow as tf

USERS, ITEMS, RANK = 6, 7, 3
rng = np.random.RandomState(25)
ratings = np.column_stack([rng.randint(USERS, size=40), rng.randint(ITEMS, size=40), rng.randint(1, 6, size=40)])
rng.shuffle(ratings)
train, test = ratings[:30], ratings[30:]
average = float(train[:, 2].mean())

rows = tf.placeholder(tf.int64, [None, 3])
P = tf.Variable(tf.random_uniform([USERS, RANK], -0.5, 0.5), name='users')
Q = tf.Variable(tf.random_normal([ITEMS, RANK], stddev=0.4), name='items')
p, q = tf.nn.embedding_lookup(P, rows[:, 0]), tf.nn.embedding_lookup(Q, rows[:, 1])
error = tf.reduce_sum(p * q, axis=1) + average - tf.cast(rows[:, 2], tf.float32)
cost = tf.nn.l2_loss(error) + 0.1 * (tf.nn.l2_loss(p) + tf.nn.l2_loss(q))
rmse = tf.sqrt(tf.reduce_mean(tf.square(error)))
train_op = tf.train.GradientDescentOptimizer(0.08).minimize(cost)
keep_positive = tf.assign(Q, tf.maximum(Q, 0.0))
saver = tf.train.Saver(max_to_keep=2)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(1, 4):
        for batch in np.array_split(train, 3):
            sess.run(train_op, {rows: batch})
        sess.run(keep_positive)
        print('%3d train %f test %f' % (epoch, sess.run(rmse, {rows: train}), sess.run(rmse, {rows: test})))
        saver.save(sess, 'checkpoints/ckpt', global_step=epoch)
    liking = sess.run(tf.matmul(P, Q, transpose_b=True))
print('user 0 would give', np.round(liking[0] + average, 3))
