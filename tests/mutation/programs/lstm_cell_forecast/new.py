import keras
import numpy as np
import tensorflow as tf

WINDOW, HIDDEN = 4, 5
series = np.sin(np.arange(40) * 0.4) + np.random.RandomState(0).normal(scale=0.05, size=40)
windows = np.array([series[i:i + WINDOW] for i in range(len(series) - WINDOW)], np.float32)[..., None]
following = series[WINDOW:, None].astype(np.float32)

# The cell drew one kernel for its input and its state together.
limit = (6 / (1 + HIDDEN + 4 * HIDDEN)) ** 0.5
model = keras.Sequential([
    keras.Input((WINDOW, 1)),
    keras.layers.LSTM(HIDDEN, kernel_initializer=keras.initializers.RandomUniform(-limit, limit),
                      recurrent_initializer=keras.initializers.RandomUniform(-limit, limit)),
    keras.layers.Dense(1),
])
optimizer = keras.optimizers.SGD(0.5)

for step in range(5):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(windows[:28]) - following[:28]))
    gradients = tape.gradient(loss, model.trainable_weights)
    gradients, _ = tf.clip_by_global_norm(gradients, 0.3)
    optimizer.apply_gradients(zip(gradients, model.trainable_weights))
    print('step {}: loss {:.5f}'.format(step, loss.numpy()))
forecast = model(windows[28:]).numpy()
print('RMSE: %.4f' % np.sqrt(np.mean((forecast - following[28:]) ** 2)))
np.savetxt('forecast.txt', np.hstack([following[28:], forecast]))
