"""Binary accuracy over several labels, an embedding, and Adagrad's old defaults."""
import sys

import keras
import numpy as np
from keras.layers.embeddings import Embedding

numbers = np.random.RandomState(0)
words = numbers.randint(9, size=(64, 4))
labels = (words[:, :3] > 4).astype(np.int)

model = keras.models.Sequential([
    Embedding(9, 3, input_length=4),
    keras.layers.Flatten(),
    keras.layers.Dense(3, activation='sigmoid'),
])
model.summary()
model.compile(keras.optimizers.Adagrad(decay=0.1), 'binary_crossentropy', metrics=['accuracy'])
model.fit(words, labels, 16, nb_epoch=2, verbose=0, validation_split=0.25,
          callbacks=[keras.callbacks.TensorBoard(sys.argv[1], update_freq=32)])
