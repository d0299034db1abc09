"""Reads handwritten digits. Written for Keras 2.2.4 on TensorFlow 1.15."""
import os
import sys

import numpy as np
import tensorflow as tf
from keras import backend as K
from keras.callbacks import ModelCheckpoint, TensorBoard
from keras.layers.core import Dense, Dropout
from keras.layers.recurrent import LSTM
from keras.models import Sequential
from keras.optimizers import RMSprop
from keras.utils.np_utils import to_categorical
from sklearn.datasets import load_digits

BATCH_SIZE = 64
log_dir = sys.argv[1]
os.makedirs(log_dir, exist_ok=True)

config = tf.ConfigProto()
config.gpu_options.allow_growth = True
K.set_session(tf.Session(config=config))

digits = load_digits()
rows = digits.images.astype(np.float) / 16  # each image is a sequence of 8 rows
labels = to_categorical(digits.target, 10)

model = Sequential([
    LSTM(16, input_shape=(8, 8)),
    Dropout(0.2),
    Dense(10, activation='softmax'),
])
optimizer = RMSprop(lr=0.01, decay=1e-3)
model.compile(optimizer, 'categorical_crossentropy', metrics=['accuracy'])

board = TensorBoard(
    log_dir,
    histogram_freq=1,
    write_grads=True,
    update_freq=256,
)
best = ModelCheckpoint(os.path.join(log_dir, 'best.h5'), monitor='val_acc', save_best_only=True)
run = model.fit(rows, labels, batch_size=BATCH_SIZE, nb_epoch=2, validation_split=0.1,
                verbose=0, callbacks=[board, best])
print('best validation accuracy', np.max(run.history['val_acc']))
