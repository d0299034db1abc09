import json

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(34)
X = rng.randn(52, 5).astype(np.float32)
Y = (2 * np.sin(X[:, :1]) + X[:, 1:2] * X[:, 2:3]).astype(np.float32)
PEAK, WARMUP, CLIP, DECAY = 0.1, 4.0, 1.5, 0.8

model = keras.Sequential([keras.Input((5,)), keras.layers.Dense(6, 'elu'), keras.layers.Dense(1)])
mse = keras.losses.MeanSquaredError()
params = model.trainable_variables
optimizer = keras.optimizers.SGD(PEAK)
averages = [p.numpy() for p in params]

for step in range(1, 11):
    rows = rng.randint(0, 40, 8)
    rate = PEAK * min(step / WARMUP, (WARMUP / step) ** 0.5)
    optimizer.learning_rate = rate
    with tf.GradientTape() as tape:
        value = mse(Y[rows], model(X[rows]))
    grads, size = tf.clip_by_global_norm(tape.gradient(value, params), CLIP)
    optimizer.apply_gradients(zip(grads, params))
    averages = [a - (1 - DECAY) * (a - p.numpy()) for a, p in zip(averages, params)]
    if step % 2 == 0:
        print('step %d lr %.4f loss %.4f |g| %.3f' % (step, rate, value, size))

scores = {'raw': float(mse(Y[40:], model(X[40:])))}
model.set_weights(averages)
scores['averaged'] = float(mse(Y[40:], model(X[40:])))
print('test mse: raw %(raw).4f, averaged %(averaged).4f' % scores)
with open('scores.json', 'w') as f:
    json.dump(scores, f, sort_keys=True)
