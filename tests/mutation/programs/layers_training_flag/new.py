import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(2)
data = rng.randn(80, 5).astype('float32') * 3 + 1
target = np.sin(data[:, :1]) + 0.3 * data[:, 1:2]

x = keras.Input((5,))
net = keras.layers.Dense(8, use_bias=False)(x)
net = keras.layers.BatchNormalization(momentum=0.7)(net)
net = keras.layers.Activation('elu')(net)
net = keras.layers.Dropout(rate=0.25)(net)
model = keras.Model(x, keras.layers.Dense(1)(net))
optimizer = keras.optimizers.Adam(0.02, epsilon=1e-8)


def loss(x, y, training=False):
    return tf.reduce_mean(tf.square(model(x, training=training) - y))


@tf.function
def train(x, y):
    with tf.GradientTape() as tape:
        value = loss(x, y, training=True)
    optimizer.apply_gradients(zip(tape.gradient(value, model.trainable_weights), model.trainable_weights))


curve = []
for step in range(9):
    rows = rng.choice(64, 16, replace=False)
    train(data[rows], target[rows])
    if step % 3 == 2:
        held_out = loss(data[64:], target[64:]).numpy()
        curve.append(held_out)
        print('step %d, validation loss %g' % (step, held_out))
np.savez('results.npz', curve=curve, predictions=model(data[64:]).numpy())
