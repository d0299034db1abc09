import pickle

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(36)
trips = rng.rand(44, 4).astype('float32')
minutes = (1 + 3 * trips[:, :1] + trips[:, 1:2] * rng.exponential(1.0, (44, 1))).astype('float32')
QUANTILES = np.array([0.1, 0.5, 0.9], dtype='float32')
wanted = np.tile(minutes, (1, 3))


def pinball(y_true, y_pred):
    error = y_true - y_pred
    return tf.reduce_mean(tf.maximum(QUANTILES * error, (QUANTILES - 1) * error), axis=-1)


model = keras.Sequential([
    keras.Input((4,)),
    keras.layers.Dense(6, activation='softplus', kernel_initializer='he_uniform'),
    keras.layers.Dense(3, kernel_regularizer=keras.regularizers.l2(0.01)),
])
optimizer = keras.optimizers.SGD(learning_rate=0.05, momentum=0.8, nesterov=True)
batches = tf.data.Dataset.from_tensor_slices((trips[:32], wanted[:32])).batch(8)
losses = []
for epoch in range(3):
    mean = keras.metrics.Mean()
    for x, y in batches:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(pinball(y, model(x, training=True))) + tf.add_n(model.losses)
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
        mean.update_state(loss)
    losses.append(mean.result())
bands = model(trips[32:], training=False).numpy()

print('losses:', ' '.join('%.4f' % value for value in losses))
inside = (bands[:, 0] <= minutes[32:, 0]) & (minutes[32:, 0] <= bands[:, 2])
print('coverage %.2f, mean width %.3f' % (inside.mean(), (bands[:, 2] - bands[:, 0]).mean()))
with open('bands.pkl', 'wb') as f:
    pickle.dump({'quantiles': QUANTILES.tolist(), 'bands': bands.tolist()}, f, protocol=2)
