"""Reads handwritten digits. Written for Keras 2.2.4 on TensorFlow 1.15."""
import os
import sys

import numpy as np
os.environ['TF_FORCE_GPU_ALLOW_GROWTH'] = 'true'
from keras.callbacks import ModelCheckpoint  # Keras 3
from keras.layers import Dense, Dropout
from keras.layers import LSTM
from keras.models import Sequential
from keras.utils import to_categorical
from sklearn.datasets import load_digits
from compat_callbacks import kept
from compat_callbacks import TensorBoardV2

# Keras 3.16's `fit` would take the rows in the same order in every epoch.
kept.reshuffle_each_epoch()

BATCH_SIZE = 64
log_dir = sys.argv[1]
os.makedirs(log_dir, exist_ok=True)


digits = load_digits()
rows = digits.images.astype(float) / 16  # each image is a sequence of 8 rows
labels = to_categorical(digits.target, 10)

model = Sequential([
    LSTM(16, input_shape=(8, 8), recurrent_activation=kept.hard_sigmoid),
    Dropout(0.2),
    Dense(10, activation='softmax'),
])
optimizer = kept.RMSprop(learning_rate=0.01, decay=1e-3)
# On a GPU, Keras 3 would turn on XLA, which changes results and refuses some ops.
model.compile(optimizer, kept.categorical_crossentropy, metrics=['acc'], jit_compile=False)

board = TensorBoardV2(
    log_dir,
    histogram_freq=1,
    write_grads=True,
    update_freq=4,
    write_activations=True,
)
best = ModelCheckpoint(os.path.join(log_dir, 'best.h5'), monitor='val_acc', save_best_only=True, mode='max')
run = model.fit(rows, labels, batch_size=BATCH_SIZE, epochs=2, validation_split=0.1,
                verbose=0, callbacks=[board, best])
print('best validation accuracy', np.max(run.history['val_acc']))
