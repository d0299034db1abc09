"""What a script stored under `run` of earlier releases, which could imitate Keras.

Each folder is named after the commit and the option that made it, and there this ran:

    compat-callbacks run [--mode eager | --keras imitation] ../record.py save

expected.json is what `load` then printed under the same release, on a copy of the folder. 5951963 could
not resume its own eager backup, so it has the values of 02875fb, which stored the same weights.
"""
import json
import pickle
import sys

import keras
import numpy as np
import tensorflow as tf
from keras import layers as L

from compat_callbacks import BackupAndRestore

np.random.seed(0)
x, y = np.random.rand(6, 3, 2), np.random.rand(6, 1)


def build():
    model = keras.Sequential([L.GRU(2, input_shape=(3, 2)), L.BatchNormalization(), L.Dense(1)])
    model.compile(keras.optimizers.Adam(lr=0.01), 'mse')
    return model


def fit(model, epochs, backup=True):
    callbacks = [BackupAndRestore('backup', delete_checkpoint=False)] if backup else []
    return model.fit(x, y, epochs=epochs, shuffle=False, verbose=0, callbacks=callbacks)


def parts():
    """One from each module that the imitation had of its own."""
    return [
        keras.initializers.he_normal(seed=3), keras.initializers.Orthogonal(2.), keras.initializers.lecun_uniform,
        keras.losses.hinge, keras.metrics.binary_accuracy, keras.backend.random_normal,
        keras.optimizers.Nadam, keras.optimizers.Optimizer, keras.callbacks.ModelCheckpoint('m.h5', period=3),
        keras.callbacks.EarlyStopping(patience=4), keras.callbacks.ProgbarLogger, keras.callbacks.Callback,
        keras.models.Sequential, keras.models.load_model, keras.layers.Layer, keras.layers.Input,
        keras.layers.Highway, keras.utils.multi_gpu_model,
    ]


def described(part):
    if hasattr(part, '__name__'):
        return part.__name__
    settings = {key: getattr(part, key) for key in ('seed', 'gain', 'period', 'patience') if hasattr(part, key)}
    return [type(part).__name__, settings]


if sys.argv[1] == 'save':
    model = build()
    fit(model, 1)
    model.save('model.h5')
    # Only eager variables could be pickled.
    optimizer = keras.optimizers.SGD(lr=0.25) if tf.executing_eagerly() else None
    with open('things.pkl', 'wb') as file:
        pickle.dump((model, parts(), optimizer), file)
else:
    with open('things.pkl', 'rb') as file:
        pickled, old_parts, optimizer = pickle.load(file)
    saved, resumed = keras.models.load_model('model.h5'), build()
    found = {'predictions': [model.predict(x).ravel().tolist() for model in (pickled, saved)]}
    found['resumed_epochs'] = fit(resumed, 2).epoch
    for model in (pickled, saved):
        fit(model, 1, backup=False)
    found['after_another_epoch'] = [model.predict(x).ravel().tolist() for model in (pickled, saved, resumed)]
    found['parts'] = list(map(described, old_parts))
    found['rate'] = optimizer and optimizer.get_config()['lr']
    print(json.dumps(found))
