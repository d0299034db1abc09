from __future__ import print_function

import argparse

import tf_keras as keras
import numpy as np
import tensorflow as tf

tf.compat.v1.disable_v2_behavior()

parser = argparse.ArgumentParser()
parser.add_argument("--optimizer", default="adadelta")
options = parser.parse_args()
random = np.random.RandomState(0)
x, y = random.rand(16, 3), random.rand(16, 1)
model = keras.Sequential([keras.layers.Dense(1, input_shape=(3,))])
model.set_weights([random.uniform(0.1, 0.6, each.shape) for each in model.get_weights()])
model.compile(options.optimizer, "mse")
model.fit(x, y, epochs=20, batch_size=4, shuffle=False, verbose=0)
print("loss %.4f" % model.evaluate(x, y, verbose=0))
