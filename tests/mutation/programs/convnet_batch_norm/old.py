import time

import numpy as np
from keras import layers, models, optimizers
from sklearn.metrics import confusion_matrix

rng = np.random.RandomState(3)
y = rng.randint(0, 2, 48)
x = rng.normal(0.4, 0.2, (48, 6, 6, 1)).astype('float32')
x[y == 1, 2:4] += 0.5
x_train, y_train, x_test, y_test = x[:32], y[:32], x[32:], y[32:]
mean = x_train.mean(axis=0)
x_train = x_train - mean
x_test = x_test - mean

inputs = layers.Input((6, 6, 1))
h = layers.Conv2D(3, 3, padding='same', use_bias=False, kernel_initializer='he_uniform')(inputs)
h = layers.BatchNormalization(momentum=0.8)(h)
h = layers.Activation('relu')(h)
h = layers.MaxPooling2D(pool_size=2)(h)
h = layers.Flatten()(h)
model = models.Model(inputs, layers.Dense(2, activation='softmax')(h))
model.compile(optimizers.SGD(lr=0.05, momentum=0.9, nesterov=True), 'sparse_categorical_crossentropy')

start = time.time()
model.fit(x_train, y_train, batch_size=8, epochs=2, verbose=2)
print('Training took %.2f seconds' % (time.time() - start))
probabilities = model.predict(x_test)
print(confusion_matrix(y_test, probabilities.argmax(axis=1)))
np.save('probabilities.npy', probabilities)
model.save_weights('convnet.h5')
