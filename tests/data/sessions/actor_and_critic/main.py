"""Passes tensors between two objects. A fed action still trains the actor, and the target only follows."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(2)
S = tf.placeholder(tf.float32, [None, 2])


class Actor(object):
    def __init__(self, sess, bound):
        self.sess, self.bound = sess, bound
        self.action = self._build_net("online", True)
        self.later = self._build_net("target", False)
        self.online = tf.get_collection(tf.GraphKeys.GLOBAL_VARIABLES, "online")
        target = tf.get_collection(tf.GraphKeys.GLOBAL_VARIABLES, "target")
        self.follow = [tf.assign(old, 0.8 * old + 0.2 * new) for old, new in zip(target, self.online)]

    def _build_net(self, scope, trainable):
        with tf.variable_scope(scope):
            start = tf.constant_initializer(rng.randn(2, 1))
            return self.bound * tf.layers.dense(S, 1, tf.tanh, kernel_initializer=start, trainable=trainable)

    def learn_from(self, slopes):
        gradients = tf.gradients(self.action, self.online, slopes)
        self.train = tf.train.GradientDescentOptimizer(-0.05).apply_gradients(zip(gradients, self.online))

    def learn(self, states):
        self.sess.run(self.train, {S: states})
        self.sess.run(self.follow)


class Critic(object):
    def __init__(self, sess, action, later):
        self.sess = sess
        self.action = action
        self.scale = tf.Variable(0.7)
        value = self.scale * tf.sin(self.action)
        self.loss = tf.reduce_mean(tf.square(value - later))
        self.train = tf.train.GradientDescentOptimizer(0.1).minimize(self.loss)
        self.slopes = tf.gradients(value, self.action)[0]

    def learn(self, states, actions):
        return self.sess.run([self.loss, self.train], {S: states, self.action: actions})[0]


sess = tf.Session()
actor = Actor(sess, 2.0)
critic = Critic(sess, actor.action, actor.later)
actor.learn_from(critic.slopes)
sess.run(tf.global_variables_initializer())
for step in range(3):
    states = rng.randn(5, 2)
    print("loss %.4f" % critic.learn(states, rng.randn(5, 1)))
    actor.learn(states)
print("%.4f %.4f" % tuple(each.sum() for each in sess.run([actor.action, actor.later], {S: [[1, 2]]})))
