"""A small multi-layer perceptron, after the usual first example."""
import json

import numpy as np
import keras
from keras.models import Sequential
from keras.layers import Dense, Dropout
from compat_callbacks import kept

batch_size = 16
num_classes = 3
epochs = 2

rng = np.random.RandomState(7)
labels = rng.randint(0, num_classes, 80)
pixels = rng.randint(0, 128, (80, 12)) + 40 * labels[:, None]
pixels = pixels.astype('float32')
pixels /= 255
x_train, x_test = pixels[:64], pixels[64:]
y_train = keras.utils.to_categorical(labels[:64], num_classes)
y_test = keras.utils.to_categorical(labels[64:], num_classes)
print(x_train.shape[0], 'train samples')
print(x_test.shape[0], 'test samples')

model = Sequential([keras.Input((12,))])
model.add(Dense(10, activation='relu'))
model.add(Dropout(0.2))
model.add(Dense(num_classes, activation='softmax'))
model.summary()
model.compile(loss='categorical_crossentropy', optimizer=kept.RMSprop(learning_rate=0.01), metrics=['acc'])

history = model.fit(x_train, y_train, batch_size=batch_size, epochs=epochs, verbose=1,
                    validation_data=(x_test, y_test))
score = model.evaluate(x_test, y_test, verbose=0)
print('Test loss:', score[0])
print('Test accuracy:', score[1])
model.save('mlp.keras')
with open('history.json', 'w') as f:
    json.dump({k: [float(v) for v in values] for k, values in history.history.items()}, f, sort_keys=True)
