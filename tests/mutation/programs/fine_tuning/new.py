import os

import keras
import numpy as np

rng = np.random.RandomState(23)
x = rng.randn(40, 6).astype('float32')
y = np.argmax(x[:, :3] + 0.3 * rng.randn(40, 3), axis=1)
order = np.arange(len(x))
rng.shuffle(order)
x, y = x[order], y[order]
pretrained = [rng.randn(6, 5) * 0.5, np.full(5, 0.1)]

base = keras.layers.Dense(5, activation='tanh')
model = keras.Sequential([keras.Input((6,)), base, keras.layers.Dense(3, activation='softmax')])
base.set_weights(pretrained)

base.trainable = False
model.compile(keras.optimizers.SGD(0.3), 'sparse_categorical_crossentropy')
first = model.fit(x[:32], y[:32], batch_size=16, epochs=2, verbose=0)

base.trainable = True
model.compile(keras.optimizers.SGD(0.05, momentum=0.8), 'sparse_categorical_crossentropy')
second = model.fit(x[:32], y[:32], batch_size=16, epochs=4, initial_epoch=2, verbose=0)

with open('log.txt', 'a') as log:
    for epoch, loss in zip(first.epoch + second.epoch, first.history['loss'] + second.history['loss']):
        print('epoch', epoch, 'loss', round(float(loss), 5), file=log)
print('the base moved by %.5f' % np.linalg.norm(base.get_weights()[0] - pretrained[0]))
print('predicted', model.predict(x[32:], verbose=0).argmax(axis=-1), 'for', y[32:])
os.makedirs('tuned', exist_ok=True)
model.save_weights('tuned/model.weights.h5')
