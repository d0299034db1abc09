"""Writes sorted_slots and cudnn in trained/. Run it here, with TensorFlow 1.15.5 and Keras 2.0.5.

The other files there are from save_models.py.
"""

import numpy as np
import tensorflow as tf
from keras.layers import Dense
from keras.models import Sequential

x = np.random.RandomState(0).randn(16, 3).astype("float32")
y = x[:, ::-1].copy()
model = Sequential([Dense(3, input_dim=3, use_bias=False, activation="tanh", name="hidden")])
model.add(Dense(3, use_bias=False, name="head"))
model.compile("adam", "mse")
for _ in range(20):
    model.train_on_batch(x, y)
model.save("trained/sorted_slots.h5")
before = model.get_weights()[0]
model.train_on_batch(x, y)
np.savez("trained/sorted_slots.npz", x=x, y=y, update=model.get_weights()[0] - before)

with tf.Graph().as_default(), tf.Session() as session:
    steps = x[:10].reshape(2, 5, 3)
    cell = tf.contrib.cudnn_rnn.CudnnCompatibleLSTMCell(4)
    outputs, _ = tf.nn.dynamic_rnn(cell, tf.constant(steps), dtype=tf.float32)
    session.run(tf.global_variables_initializer())
    np.savez("trained/cudnn.npz", x=steps, predictions=session.run(outputs))
    tf.train.Saver().save(session, "trained/cudnn.ckpt", write_meta_graph=False, write_state=False)
