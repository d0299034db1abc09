"""Saves three models with Keras 2.2.4 on Python 3.7, and what the first one did next."""
import json

import numpy as np
from keras import Sequential, layers
from keras.backend import clear_session

x, y = np.arange(12).reshape(2, 3, 2) / 12, np.arange(2)
model = Sequential([layers.LSTM(2, input_shape=(3, 2)), layers.BatchNormalization(), layers.Dense(1)])
model.compile('rmsprop', 'mse', ['mae'])
model.train_on_batch(x, y)
model.save('lstm.h5')
with open('lstm.json', 'w') as file:
    json.dump([model.predict(x).ravel().tolist(), [float(model.train_on_batch(x, y)[0]) for _ in range(2)]], file)
Sequential([layers.Lambda(lambda t: t * 2, input_shape=(1,))]).save('lambda.h5')

clear_session()
model = Sequential([layers.Dense(2, input_shape=(3, 2)), layers.Dense(2), layers.Dense(2)])
model.set_weights([np.full(array.shape, 1 + place // 2) for place, array in enumerate(model.get_weights())])
model.save_weights('three_dense.h5')
