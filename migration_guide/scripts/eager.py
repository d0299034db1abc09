"""Reads handwritten digits. Written for Keras 2.2.4 on TensorFlow 1.15."""
import os
import sys

import numpy as np
os.environ['TF_FORCE_GPU_ALLOW_GROWTH'] = 'true'
from tf_keras.callbacks import ModelCheckpoint
from compat_callbacks import TensorBoard
from tf_keras.layers import Dense, Dropout
from tf_keras.layers import LSTM
from tf_keras.models import Sequential
from tf_keras.optimizers.legacy import RMSprop
from tf_keras.utils import to_categorical
from sklearn.datasets import load_digits
from compat_callbacks.kept import tf_keras as kept

BATCH_SIZE = 64
log_dir = sys.argv[1]
os.makedirs(log_dir, exist_ok=True)


digits = load_digits()
rows = digits.images.astype(float) / 16  # each image is a sequence of 8 rows
labels = to_categorical(digits.target, 10)

model = Sequential([
    LSTM(16, input_shape=(8, 8), recurrent_activation='hard_sigmoid'),
    Dropout(0.2),
    Dense(10, activation='softmax'),
])
optimizer = RMSprop(learning_rate=0.01, decay=1e-3)
model.compile(optimizer, kept.categorical_crossentropy, metrics=['acc'])

board = TensorBoard(
    log_dir,
    histogram_freq=1,
    write_grads=True,
    update_freq=256,
    profile_batch=0,
)
best = ModelCheckpoint(os.path.join(log_dir, 'best.h5'), monitor='val_acc', save_best_only=True)
run = model.fit(rows, labels, batch_size=BATCH_SIZE, epochs=2, validation_split=0.1,
                verbose=0, callbacks=[board, best])
print('best validation accuracy', np.max(run.history['val_acc']))
