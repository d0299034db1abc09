"""Reads handwritten digits."""
import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits

digits = load_digits()
images, labels = (digits.data / 16).astype('float32'), digits.target

x = tf.placeholder(tf.float32, [None, 64])
y = tf.placeholder(tf.int64, [None])
keep_prob = tf.placeholder(tf.float32)
hidden = tf.nn.dropout(tf.layers.dense(x, 32, tf.nn.relu), keep_prob)
logits = tf.layers.dense(hidden, 10)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train = tf.train.AdamOptimizer(0.01).minimize(loss)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(60):
        rows = np.random.choice(len(images), 64)
        _, value = session.run([train, loss], {x: images[rows], y: labels[rows], keep_prob: 0.8})
print('last loss', float(value))
