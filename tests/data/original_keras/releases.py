"""Trains, saves and reloads a seeded model on each Keras, and prints a line of JSON: releases.py VERSION...

To record releases.json, on TensorFlow 1.15.5: python releases.py record FOLDER_OF_EACH_KERAS...
"""
import gc
import json
import multiprocessing
import sys

import numpy as np
import tensorflow  # noqa: F401 (once, for all the forks)


def results():
    import keras
    from keras import backend as K, layers

    K.clear_session()
    np.random.seed(0)
    x, y = np.random.rand(8, 3, 2), np.arange(8) % 2
    model = keras.models.Sequential([
        layers.Conv1D(3, 2, input_shape=(3, 2)), layers.BatchNormalization(), layers.Lambda(lambda t: 2 * t),
        layers.Flatten(), layers.Dropout(0.25), layers.Dense(1, activation='sigmoid')])
    model.compile(keras.optimizers.RMSprop(0.01), 'binary_crossentropy', metrics=['accuracy'])
    history = model.fit(x, y, 4, 2, verbose=0, validation_split=0.25).history
    json.dumps(history['loss'] + history['val_loss'])
    model.save('model.h5')
    predictions = keras.models.load_model('model.h5').predict(x[:2]).ravel().tolist()
    values = [*history['loss'], *history['val_loss'], *predictions]
    return {'names': sorted(history), 'values': [float('%.6g' % value) for value in values]}, keras.__version__


def print_results(version):
    import compat_callbacks

    compat_callbacks.enable(keras=version, quiet=True)
    found, version = results()
    print(json.dumps({version: found}), flush=True)


if sys.argv[1] == 'record':
    recorded = {}
    for folder in sys.argv[2:]:
        sys.path.insert(0, folder)
        for name in [name for name in sys.modules if name.startswith('keras')]:
            del sys.modules[name]
        found, version = results()
        recorded[version] = found
    print('{\n%s\n}' % ',\n'.join(' "%s": %s' % (key, json.dumps(value)) for key, value in recorded.items()))
else:
    gc.freeze()
    for version in sys.argv[1:]:
        process = multiprocessing.get_context('fork').Process(target=print_results, args=(version,))
        process.start()
        process.join()
