"""Trains, saves and reloads a seeded model on the Keras at hand, and prints the results as JSON.

To record releases.json, on TensorFlow 1.15.5: python releases.py FOLDER_OF_EACH_KERAS...
"""
import json
import sys

import numpy as np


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


if sys.argv[1:]:
    recorded = {}
    for folder in sys.argv[1:]:
        sys.path.insert(0, folder)
        for name in [name for name in sys.modules if name.startswith('keras')]:
            del sys.modules[name]
        found, version = results()
        recorded[version] = found
    print('{\n%s\n}' % ',\n'.join(' "%s": %s' % (key, json.dumps(value)) for key, value in recorded.items()))
else:
    print(json.dumps(results()[0]))
