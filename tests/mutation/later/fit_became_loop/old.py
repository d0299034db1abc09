import pickle

import numpy as np
from tensorflow import keras

rng = np.random.RandomState(36)
trips = rng.rand(44, 4).astype('float32')
minutes = (1 + 3 * trips[:, :1] + trips[:, 1:2] * rng.exponential(1.0, (44, 1))).astype('float32')
QUANTILES = np.array([0.1, 0.5, 0.9], dtype='float32')
wanted = np.tile(minutes, (1, 3))


def pinball(y_true, y_pred):
    error = y_true - y_pred
    return keras.backend.mean(keras.backend.maximum(QUANTILES * error, (QUANTILES - 1) * error), axis=-1)


model = keras.Sequential([
    keras.layers.Dense(6, activation='softplus', kernel_initializer='he_uniform', input_shape=(4,)),
    keras.layers.Dense(3, kernel_regularizer=keras.regularizers.l2(0.01)),
])
model.compile(keras.optimizers.SGD(lr=0.05, momentum=0.8, nesterov=True), pinball)
losses = model.fit(trips[:32], wanted[:32], batch_size=8, epochs=3, shuffle=False, verbose=0).history['loss']
bands = model.predict(trips[32:])

print('losses:', ' '.join('%.4f' % value for value in losses))
inside = (bands[:, 0] <= minutes[32:, 0]) & (minutes[32:, 0] <= bands[:, 2])
print('coverage %.2f, mean width %.3f' % (inside.mean(), (bands[:, 2] - bands[:, 0]).mean()))
with open('bands.pkl', 'wb') as f:
    pickle.dump({'quantiles': QUANTILES.tolist(), 'bands': bands.tolist()}, f, protocol=2)
