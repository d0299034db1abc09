import numpy as np
import tensorflow as tf

STEPS = 3
rows = np.linspace(-1, 1, 24).reshape(STEPS, 4, 2)


class Unrolled:
    def __init__(self):
        # One for each step in time
        self.inputs = []
        for step in range(STEPS):
            self.inputs.append(tf.placeholder(tf.float32, [None, 2]))
        self.shares = [tf.placeholder(tf.float32, []) for _ in range(STEPS)]
        self.target = tf.placeholder(tf.float32, [None, 2])
        kernel = tf.Variable([[0.5, -0.2], [0.1, 0.3]])
        state = 0.0
        for step in range(len(self.inputs)):
            state = tf.tanh(tf.matmul(self.inputs[step], kernel) + state) * self.shares[step]
        self.loss = tf.reduce_mean(tf.square(state - self.target))
        self.train = tf.train.GradientDescentOptimizer(0.5).minimize(self.loss)

    def fit(self, sess):
        feed = {self.target: rows[0]}
        for step in range(STEPS):
            feed[self.inputs[step]] = rows[step]
        feed.update(dict(zip(self.shares, [1.0, 0.5, 2.0])))
        return sess.run([self.train, self.loss], feed)[1]


model = Unrolled()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        print("%.4f" % model.fit(sess))
