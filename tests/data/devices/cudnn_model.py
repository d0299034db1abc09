import numpy as np
from keras.layers import Bidirectional, CuDNNGRU, CuDNNLSTM, Dense
from keras.models import Sequential

rng = np.random.RandomState(0)
x, y = rng.randn(12, 4, 2).astype("float32"), rng.randn(12, 1).astype("float32")
model = Sequential([Bidirectional(CuDNNLSTM(3, return_sequences=True), input_shape=(4, 2)), CuDNNGRU(2), Dense(1)])
model.compile("sgd", "mse")
model.fit(x, y, batch_size=4, verbose=0)
