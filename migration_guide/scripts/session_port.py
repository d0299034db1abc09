"""Reads handwritten digits."""
import numpy as np
import tensorflow as tf
import keras
from sklearn.datasets import load_digits

digits = load_digits()
images, labels = (digits.data / 16).astype('float32'), digits.target

model = keras.Sequential([
    keras.Input((64,)),
    keras.layers.Dense(32, activation='relu'),
    keras.layers.Dropout(0.2),
    keras.layers.Dense(10),
])
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adam(0.01, epsilon=1e-8)


@tf.function
def train(x, y):
    with tf.GradientTape() as tape:
        loss = cross_entropy(y, model(x, training=True))
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


for step in range(60):
    rows = np.random.choice(len(images), 64)
    value = train(images[rows], labels[rows])
print('last loss', float(value))
