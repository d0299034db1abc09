import numpy as np
import tensorflow as tf

USERS, ITEMS, RANK = 6, 7, 3
rng = np.random.RandomState(25)
ratings = np.column_stack([rng.randint(USERS, size=40), rng.randint(ITEMS, size=40), rng.randint(1, 6, size=40)])
rng.shuffle(ratings)
train, test = ratings[:30], ratings[30:]
average = float(train[:, 2].mean())

P = tf.Variable(tf.random.uniform([USERS, RANK], -0.5, 0.5), name='users')
Q = tf.Variable(tf.random.normal([ITEMS, RANK], stddev=0.4), name='items')
optimizer = tf.keras.optimizers.SGD(0.08)
manager = tf.train.CheckpointManager(tf.train.Checkpoint(users=P, items=Q), 'checkpoints', max_to_keep=2)


def forward(rows):
    p, q = tf.gather(P, rows[:, 0]), tf.gather(Q, rows[:, 1])
    return p, q, tf.reduce_sum(p * q, axis=1) + average - tf.cast(rows[:, 2], tf.float32)


def rmse(rows):
    return tf.sqrt(tf.reduce_mean(tf.square(forward(rows)[2]))).numpy()


for epoch in range(1, 4):
    for batch in np.array_split(train, 3):
        with tf.GradientTape() as tape:
            p, q, error = forward(batch)
            cost = tf.nn.l2_loss(error) + 0.1 * (tf.nn.l2_loss(p) + tf.nn.l2_loss(q))
        optimizer.apply_gradients(zip(tape.gradient(cost, [P, Q]), [P, Q]))
    Q.assign(tf.maximum(Q, 0.0))
    print('%3d train %f test %f' % (epoch, rmse(train), rmse(test)))
    manager.save(checkpoint_number=epoch)
liking = tf.matmul(P, Q, transpose_b=True).numpy()
print('user 0 would give', np.round(liking[0] + average, 3))
