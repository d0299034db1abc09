"""Reads handwritten digits. Written for Keras 2.2.4 on TensorFlow 1.15."""
import os
import sys

import numpy as np
import tensorflow as tf
from keras.callbacks import ModelCheckpoint
from keras.layers import Dense, Dropout
from keras.layers import LSTM
from keras.models import Sequential
from keras.utils import to_categorical
from sklearn.datasets import load_digits
from compat_callbacks import TensorBoardV2
import keras


@keras.saving.register_keras_serializable()
def keras2_hard_sigmoid(x):
    """Keras 2's hard sigmoid. That of Keras 3 has a slope of 1/6."""
    return keras.ops.clip(0.2 * x + 0.5, 0.0, 1.0)


@keras.saving.register_keras_serializable()
class Keras2RMSprop(keras.optimizers.RMSprop):
    """Adds epsilon to the square root, as Keras 2 did. Keras 3 adds it under the root."""

    def update_step(self, gradient, variable, learning_rate):
        gradient = tf.convert_to_tensor(gradient)
        squares = self._velocities[self._get_variable_index(variable)]
        self.assign(squares, self.rho * squares + (1 - self.rho) * gradient * gradient)
        self.assign_sub(variable, learning_rate * gradient / (tf.sqrt(squares) + self.epsilon))


BATCH_SIZE = 64
log_dir = sys.argv[1]
os.makedirs(log_dir, exist_ok=True)

for gpu in tf.config.list_physical_devices('GPU'):
    tf.config.experimental.set_memory_growth(gpu, True)

digits = load_digits()
rows = digits.images.astype(float) / 16  # each image is a sequence of 8 rows
labels = to_categorical(digits.target, 10)

model = Sequential([
    LSTM(16, input_shape=(8, 8), recurrent_activation=keras2_hard_sigmoid),
    Dropout(0.2),
    Dense(10, activation='softmax'),
])
optimizer = Keras2RMSprop(learning_rate=keras.optimizers.schedules.InverseTimeDecay(0.01, 1, 1e-3))
model.compile(optimizer, 'categorical_crossentropy', metrics=['acc'])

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
