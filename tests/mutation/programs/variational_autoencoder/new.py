import time

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(19)
digits = (rng.rand(32, 9) < np.linspace(0.1, 0.9, 9)).astype(np.float32)

encoder = keras.Sequential([keras.Input((9,)), keras.layers.Dense(5, 'softplus'), keras.layers.Dense(4)])
decoder = keras.Sequential([keras.Input((2,)), keras.layers.Dense(9)])
weights = encoder.trainable_weights + decoder.trainable_weights
optimizer = keras.optimizers.Adam(0.03, epsilon=1e-8)


@tf.function
def train(x):
    with tf.GradientTape() as tape:
        noisy = x + tf.random.normal(tf.shape(x), stddev=0.2)
        mean, log_var = tf.split(encoder(noisy), 2, axis=1)
        z = mean + tf.exp(0.5 * log_var) * tf.random.normal(tf.shape(mean))
        errors = tf.nn.sigmoid_cross_entropy_with_logits(labels=x, logits=decoder(z))
        reconstruction = tf.reduce_mean(tf.reduce_sum(errors, 1))
        divergence = tf.reduce_mean(-0.5 * tf.reduce_sum(1 + log_var - tf.square(mean) - tf.exp(log_var), 1))
        loss = reconstruction + divergence
    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
    return reconstruction, divergence


writer = tf.summary.create_file_writer('logs')
for step in range(6):
    began = time.time()
    batch = digits[step % 2::2]
    r, d = train(batch)
    with writer.as_default():
        tf.summary.scalar('reconstruction', r, step=step)
        tf.summary.scalar('divergence', d, step=step)
    print('step %d, ELBO %.4f (%.3f sec/batch)' % (step, -(r + d), time.time() - began))
writer.close()
grid = np.array([[a, b] for a in (-1.5, 1.5) for b in (-1.0, 1.0)], np.float32)
np.save('manifold.npy', tf.sigmoid(decoder(grid)).numpy().reshape(4, 3, 3))
