# DIFFER: the loss by name takes the logits for probabilities
import keras
import numpy as np


L = keras.layers
random = np.random.RandomState(1)
x = random.rand(64, 8, 8, 1).astype("float32")
y = random.randint(0, 3, 64)
model = keras.Sequential([keras.Input((8, 8, 1)), L.Conv2D(4, 3, use_bias=False), L.BatchNormalization(), L.ReLU()])
for layer in (L.MaxPooling2D(), L.Flatten(), L.Dropout(0.25), L.Dense(3)):
    model.add(layer)
rate = keras.optimizers.schedules.ExponentialDecay(0.01, 6, 0.5, staircase=True)
model.compile(keras.optimizers.Adam(rate, epsilon=1e-8), "sparse_categorical_crossentropy")
model.fit(x, y, batch_size=16, epochs=4, verbose=0)
