"""A loop of `predict` and `fit` on single rows, written for Keras 2.2.4. It prints the loop's CPU seconds."""

import time

import numpy as np
from keras.layers.core import Dense
from keras.models import Sequential

model = Sequential([Dense(24, input_dim=4, activation="relu"), Dense(24, activation="relu"), Dense(2)])
model.compile("adam", "mse")
states = np.random.rand(300, 1, 4)
begun = time.process_time()
for state in states:
    target = model.predict(state)
    target[0, 0] = 1 + 0.9 * model.predict(state).max()
    model.fit(state, target, epochs=1, verbose=0)
print(round(time.process_time() - begun, 2))
