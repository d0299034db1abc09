import numpy as np
import tensorflow as tf

rows = np.linspace(-1, 1, 8).reshape(4, 2)


class Model:
    def __init__(self):
        self.x = tf.placeholder(tf.float32, [None, 2])
        self.w = tf.Variable([[0.5], [-0.2]])
        self.loss = tf.reduce_mean(tf.square(tf.matmul(self.x, self.w) - 1), 0)
        self.train = tf.train.GradientDescentOptimizer(0.3).minimize(self.loss, tf.train.get_global_step())

    def feeds(self, count):
        return {self.x: rows[:count]}, count

    def step(self, is_training, sess=None):
        sess = sess or tf.get_default_session()
        feed, count = self.feeds(3)
        fetches = [self.loss]
        if is_training:
            fetches.append(self.train)
        return sess.run(fetches, feed)[0] * count


def follow(ops, sess):
    for op in ops:
        sess.run(op)


count = tf.Variable(0, name="global_step", trainable=False)
model = Model()
copies = [tf.Variable(tf.zeros([2, 1]), trainable=False) for _ in range(2)]
following = [copies[0].assign(model.w.value()), copies[1].assign(copies[0] * 2)]
batch = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
losses = np.zeros(4)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for turn in range(4):
        # An array of one element, in one place
        losses[turn] = model.step(turn != 1)
        follow(following, sess)
        print("%d %d %.4f %.4f" % (sess.run(batch), sess.run(count), losses[turn], sess.run(copies[1]).sum()))
