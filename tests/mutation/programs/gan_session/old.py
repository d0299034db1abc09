import os

import numpy as np
import tensorflow as tf
from PIL import Image

np.random.seed(1)
pictures = np.clip(np.tile(np.eye(4).ravel(), (32, 1)) + np.random.normal(0, 0.1, (32, 16)), 0, 1).astype('float32')


def generator(z):
    with tf.variable_scope('G'):
        return tf.layers.dense(tf.layers.dense(z, 6, tf.nn.tanh), 16, tf.nn.sigmoid)


def discriminator(x):
    with tf.variable_scope('D', reuse=tf.AUTO_REUSE):
        return tf.layers.dense(tf.layers.dense(x, 5, tf.nn.leaky_relu, name='hidden'), 1, name='out')


def entropy(logits, label):
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.ones_like(logits) * label, logits=logits))


def sample_z(n):
    return np.random.uniform(-1.0, 1.0, size=[n, 3]).astype('float32')


X = tf.placeholder(tf.float32, [None, 16])
Z = tf.placeholder(tf.float32, [None, 3])
fake = generator(Z)
D_loss = entropy(discriminator(X), 0.9) + entropy(discriminator(fake), 0.0)
G_loss = entropy(discriminator(fake), 1.0)
D_solver = tf.train.AdamOptimizer(0.02, beta1=0.5).minimize(D_loss, var_list=tf.trainable_variables('D'))
G_solver = tf.train.AdamOptimizer(0.03, beta1=0.5).minimize(G_loss, var_list=tf.trainable_variables('G'))

sess = tf.Session()
sess.run(tf.global_variables_initializer())
os.makedirs('out', exist_ok=True)
for it in range(4):
    batch = pictures[it * 8:(it + 1) * 8]
    _, d = sess.run([D_solver, D_loss], {X: batch, Z: sample_z(8)})
    _, g = sess.run([G_solver, G_loss], {Z: sample_z(8)})
    print('Iter: {} D loss: {:.4} G loss: {:.4}'.format(it, d, g))
    if it % 2 == 1:
        samples = sess.run(fake, {Z: sample_z(3)}).reshape(12, 4)
        Image.fromarray((samples * 255).astype(np.uint8)).save('out/{:03d}.png'.format(it))
