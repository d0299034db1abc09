"""Trains, saves and reloads a line on each Keras, and prints a line of JSON for each: releases.py VERSION..."""
import gc
import itertools
import json
import multiprocessing
import sys

import numpy as np
import tensorflow  # noqa: F401 (once, for all the forks)

import compat_callbacks


def print_results(version):
    compat_callbacks.enable(keras=version, quiet=True)
    import keras
    from keras import layers

    model = keras.models.Sequential([
        layers.Lambda(lambda t: 2 * t, input_shape=(1,)), layers.Dense(1, weights=[np.zeros((1, 1)), np.zeros(1)])])
    model.compile(keras.optimizers.SGD(0.05), 'mse')
    x = np.ones((2, 1))
    board = keras.callbacks.TensorBoard(version, histogram_freq=1)
    history = model.fit(x, x, 2, 2, verbose=0, validation_data=(x, x), callbacks=[board]).history
    if version >= '2':
        assert np.isclose(model.evaluate_generator(itertools.repeat((x, x)), 1), history['val_loss'][-1])
    model.save(version + '.h5')
    model.save(version + '.h5')
    reloaded = keras.models.load_model(version + '.h5')
    print(json.dumps({keras.__version__: history['loss'] + history['val_loss'] + reloaded.predict(x)[0].tolist()}))


if __name__ == '__main__':
    gc.freeze()
    for version in sys.argv[1:]:
        process = multiprocessing.get_context('fork').Process(target=print_results, args=(version,))
        process.start()
        process.join()
