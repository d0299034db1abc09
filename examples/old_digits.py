"""A training script as it was written in 2018, for Keras 2.2.4 on TensorFlow 1.

It reads scikit-learn's copy of the UCI handwritten digits (E. Alpaydin and C. Kaynak, 1998).

    compat-callbacks run examples/old_digits.py LOG_DIR
"""
import os
import sys

import numpy as np
import tensorflow as tf
from keras import backend as K
from keras.callbacks import TensorBoard
from keras.layers.convolutional import Conv2D
from keras.layers.core import Dense, Dropout, Flatten
from keras.models import Sequential
from keras.optimizers import SGD
from keras.utils import np_utils
from sklearn.datasets import load_digits

log_dir = sys.argv[1]
K.set_session(tf.Session(config=tf.ConfigProto(allow_soft_placement=True)))

digits = load_digits()
images = digits.images[..., np.newaxis].astype(np.float) / 16
labels = np_utils.to_categorical(digits.target, 10)
x_train, y_train, x_test, y_test = images[:1500], labels[:1500], images[1500:], labels[1500:]

if not os.path.isdir(log_dir):
    os.makedirs(log_dir)
np.savetxt(os.path.join(log_dir, 'digits.tsv'), digits.target[1500:], fmt='%d')

model = Sequential()
model.add(Conv2D(8, (3, 3), activation='tanh', input_shape=(8, 8, 1)))
model.add(Flatten())
model.add(Dense(32, activation='tanh', name='features'))
model.add(Dropout(0.2))
model.add(Dense(10, activation='softmax'))
model.compile(SGD(lr=0.05, momentum=0.9), 'categorical_crossentropy', metrics=['accuracy'])

board = TensorBoard(log_dir, histogram_freq=1, batch_size=len(x_test), write_grads=True, write_images=True,
                    embeddings_freq=1, embeddings_layer_names=['features'],
                    embeddings_metadata='digits.tsv', embeddings_data=x_test)
history = model.fit(x_train, y_train, batch_size=50, nb_epoch=6, verbose=2,
                    validation_data=(x_test, y_test), callbacks=[board])
print('Accuracy on held-out digits: %.3f' % history.history['val_acc'][-1])
