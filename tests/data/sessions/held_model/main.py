import numpy as np
import tensorflow as tf

ROWS = np.linspace(-1, 1, 12).reshape(2, 3, 2)


def halved(gradient, name=None):
    with tf.op_scope([gradient], name, "halved") as name:
        return tf.multiply(gradient, 0.5, name=name)


class Model:
    def __init__(self):
        self.x = tf.placeholder(tf.float32, [2, 3, 2])
        self.keep = tf.placeholder(tf.float32, [])
        inner = tf.nn.rnn_cell.GRUCell(2, kernel_initializer=tf.constant_initializer(0.3))
        cell = tf.nn.rnn_cell.DropoutWrapper(inner, output_keep_prob=self.keep)
        self.start = cell.zero_state(2, tf.float32)
        outputs, self.end = tf.nn.dynamic_rnn(cell, self.x, initial_state=self.start)
        self.loss = tf.reduce_mean(tf.square(outputs - self.x))
        optimizer = tf.train.GradientDescentOptimizer(1.0)
        pairs = [(halved(gradient), weight) for gradient, weight in optimizer.compute_gradients(self.loss)]
        self.train_op = optimizer.apply_gradients(pairs, name="train")

    def train(self, sess, feed_dict):
        return sess.run([self.train_op, self.loss], feed_dict)[1]


class Attack:
    def __init__(self, model):
        self.model = model
        self.slope = tf.gradients(model.loss, model.x)[0]

    def worsened(self, sess, rows):
        return rows + sess.run(self.slope, {self.model.x: rows, self.model.keep: 1.0})


def feeds_for(model, rows, state):
    return {model.x: rows, model.keep: 1.0, model.start: state}


def fit(model, attack):
    saver = tf.train.Saver()
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        state = sess.run(model.start)
        for _ in range(3):
            print("%.4f" % model.train(sess, feeds_for(model, attack.worsened(sess, ROWS), state + 0.1)))
        print(len(tf.train.list_variables(saver.save(sess, "./model"))))


def main():
    model = Model()
    fit(model, Attack(model))


main()
