import csv

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(9)
readings = rng.uniform(0, 100, (40, 3)).astype(np.float32)
prices = readings.dot([[0.02], [-0.01], [0.005]]).astype(np.float32) + 1


def prepare(row, price):
    return tf.clip_by_value(row / 50.0 - 1.0, -0.8, 0.8), price


dataset = tf.data.Dataset.from_tensor_slices((readings, prices))
dataset = dataset.map(prepare)
dataset = dataset.shuffle(buffer_size=40)
dataset = dataset.batch(12, drop_remainder=True)
dataset = dataset.repeat(3)
rows, wanted = dataset.make_one_shot_iterator().get_next()

w = tf.get_variable('w', [3, 1], initializer=tf.random_normal_initializer(stddev=0.3))
b = tf.get_variable('b', [1], initializer=tf.zeros_initializer())
loss = tf.losses.huber_loss(wanted, tf.matmul(rows, w) + b, delta=0.5)
step = tf.train.get_or_create_global_step()
rate = tf.train.exponential_decay(0.4, step, decay_steps=3, decay_rate=0.5, staircase=True)
train_op = tf.train.MomentumOptimizer(rate, 0.0).minimize(loss, step)

losses = []
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    try:
        while True:
            losses.append(sess.run([train_op, loss])[1])
    except tf.errors.OutOfRangeError:
        print('Done after %d steps' % len(losses))
    print('weights', sess.run(w).ravel(), 'bias', sess.run(b))
with open('losses.csv', 'w') as f:
    writer = csv.writer(f)
    writer.writerow(['step', 'loss'])
    writer.writerows(enumerate(losses, start=1))
