import csv

import keras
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

w = tf.Variable(tf.random.normal([3, 1], stddev=0.3), name='w')
b = tf.Variable(tf.zeros([1]), name='b')
huber = keras.losses.Huber(delta=0.5)
rate = keras.optimizers.schedules.ExponentialDecay(0.4, decay_steps=3, decay_rate=0.5, staircase=True)
optimizer = keras.optimizers.SGD(rate)

losses = []
for rows, wanted in dataset:
    with tf.GradientTape() as tape:
        loss = huber(wanted, tf.matmul(rows, w) + b)
    optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))
    losses.append(loss.numpy())
print('Done after %d steps' % len(losses))
print('weights', w.numpy().ravel(), 'bias', b.numpy())
with open('losses.csv', 'w') as f:
    writer = csv.writer(f)
    writer.writerow(['step', 'loss'])
    writer.writerows(enumerate(losses, start=1))
