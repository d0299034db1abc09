from __future__ import print_function

import numpy as np
from keras import backend as K
from keras.layers import Dense, Input, Lambda
from keras.models import Model, Sequential
from keras.optimizers import RMSprop

rng = np.random.RandomState(31)
writers = rng.randn(4, 6)
first = rng.randint(0, 4, 48)
second = np.where(rng.rand(48) < 0.5, first, (first + rng.randint(1, 4, 48)) % 4)
left = (writers[first] + 0.3 * rng.randn(48, 6)).astype('float32')
right = (writers[second] + 0.3 * rng.randn(48, 6)).astype('float32')
same = (first == second).astype('float32').reshape(-1, 1)


def euclidean_distance(vects):
    a, b = vects
    return K.sqrt(K.maximum(K.sum(K.square(a - b), axis=1, keepdims=True), K.epsilon()))


def contrastive_loss(y_true, y_pred):
    margin = 1.5
    return K.mean(y_true * K.square(y_pred) + (1 - y_true) * K.square(K.maximum(margin - y_pred, 0)))


tower = Sequential([Dense(8, activation='relu', input_shape=(6,)), Dense(3, use_bias=False)])
input_a, input_b = Input(shape=(6,)), Input(shape=(6,))
distance = Lambda(euclidean_distance, output_shape=(1,))([tower(input_a), tower(input_b)])
model = Model([input_a, input_b], distance)
model.compile(loss=contrastive_loss, optimizer=RMSprop(lr=0.01))
history = model.fit([left[:36], right[:36]], same[:36], batch_size=12, epochs=3, verbose=0)
print('final loss: %.4f' % history.history['loss'][-1])

distances = model.predict([left[36:], right[36:]], verbose=0).ravel()
print('* Accuracy on test set: %0.2f%%' % (100 * np.mean((distances < 0.75) == same[36:].ravel())))
np.savetxt('distances.txt', distances, fmt='%.5f')
