"""Stacks layers in a loop, sizes a weight by a tensor's shape, and trains the model from outside its class."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)


def start(*shape):
    return (rng.randn(*shape) * 0.5).astype("float32")


class Stack(object):
    def __init__(self, sizes, squash):
        self.rows = tf.placeholder(tf.float32, [None, 3])
        self.answers = tf.placeholder(tf.float32, [None, 1])
        hidden, width = self.rows, 3
        for size in sizes:
            # One layer
            weights = tf.Variable(start(width, size))
            hidden = tf.matmul(hidden, weights)
            if squash:
                hidden = tf.tanh(hidden)
            width = size
        wide = tf.concat([hidden, self.rows], 1)
        last = tf.Variable(tf.ones([wide.get_shape()[1].value, 1]))
        self.guess = tf.matmul(wide, last)
        self.loss = tf.reduce_mean(tf.square(self.guess - self.answers))


def main(sizes):
    model = Stack(sizes, squash=True)
    count = tf.Variable(0, trainable=False)
    penalty = tf.add_n([tf.nn.l2_loss(each) for each in tf.trainable_variables()])
    train = tf.train.MomentumOptimizer(0.02, 0.5).minimize(model.loss + 0.1 * penalty, global_step=count)
    data = rng.randn(8, 3)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(3):
            _, steps, loss = sess.run([train, count, model.loss], {model.rows: data, model.answers: data[:, :1]})
            print("step %d loss %.4f" % (steps, loss))
        print("guess %.4f" % model.guess.eval({model.rows: data}).sum())


main([4, 2])
