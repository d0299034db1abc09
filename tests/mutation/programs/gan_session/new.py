import os

import keras
import numpy as np
import tensorflow as tf
from keras.layers import Dense, LeakyReLU
from PIL import Image

np.random.seed(1)
pictures = np.clip(np.tile(np.eye(4).ravel(), (32, 1)) + np.random.normal(0, 0.1, (32, 16)), 0, 1).astype('float32')

generator = keras.Sequential([keras.Input((3,)), Dense(6, 'tanh'), Dense(16, 'sigmoid')])
discriminator = keras.Sequential([keras.Input((16,)), Dense(5), LeakyReLU(0.2), Dense(1)])
D_solver = keras.optimizers.Adam(0.02, beta_1=0.5, epsilon=1e-8)
G_solver = keras.optimizers.Adam(0.03, beta_1=0.5, epsilon=1e-8)


def entropy(logits, label):
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.ones_like(logits) * label, logits=logits))


def sample_z(n):
    return np.random.uniform(-1.0, 1.0, size=[n, 3]).astype('float32')


def minimize(solver, tape, loss, model):
    solver.apply_gradients(zip(tape.gradient(loss, model.trainable_weights), model.trainable_weights))


os.makedirs('out', exist_ok=True)
for it in range(4):
    batch = pictures[it * 8:(it + 1) * 8]
    with tf.GradientTape() as tape:
        d = entropy(discriminator(batch), 0.9) + entropy(discriminator(generator(sample_z(8))), 0.0)
    minimize(D_solver, tape, d, discriminator)
    with tf.GradientTape() as tape:
        g = entropy(discriminator(generator(sample_z(8))), 1.0)
    minimize(G_solver, tape, g, generator)
    print('Iter: {} D loss: {:.4} G loss: {:.4}'.format(it, d.numpy(), g.numpy()))
    if it % 2 == 1:
        samples = generator(sample_z(3)).numpy().reshape(12, 4)
        Image.fromarray((samples * 255).astype(np.uint8)).save('out/{:03d}.png'.format(it))
