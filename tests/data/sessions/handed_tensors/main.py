import numpy as np
import tensorflow as tf

ROWS = np.linspace(-1, 1, 24).reshape(8, 3)
TARGETS = ROWS.sum(1, keepdims=True)


def fill(rows_in, targets_in, start):
    feed_dict = {rows_in: ROWS[start : start + 4], targets_in: TARGETS[start : start + 4]}
    return feed_dict


def evaluate(sess, error, rows_in, targets_in, title="error"):
    total = sum(sess.run(error, fill(rows_in, targets_in, start)) for start in (0, 4))
    print("%s %.4f" % (title, total))


def train_batch(sess, ops, start):
    feed = {ops["rows"]: ROWS[start : start + 4], ops["targets"]: TARGETS[start : start + 4]}
    _, loss = sess.run([ops["train"], ops["loss"]], feed)
    return loss


def train_epoch(sess, ops):
    for start in (0, 4):
        print("loss %.4f" % train_batch(sess, ops, start))


def main():
    rows = tf.placeholder(tf.float32, [None, 3])
    targets = tf.placeholder(tf.float32, [None, 1])
    guess = tf.layers.dense(rows, 1, kernel_initializer=tf.constant_initializer(0.3))
    loss = tf.reduce_mean(tf.square(guess - targets))
    error = tf.reduce_max(tf.abs(guess - targets))
    train = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
    ops = {"rows": rows, "targets": targets, "loss": loss, "train": train}
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for epoch in range(2):
            train_epoch(sess, ops)
            evaluate(sess, error, rows, targets)


main()
