"""What a script stored under `run` of release 0.1.0, whose Keras was the imitation.

    compat-callbacks run record.py save    # with that release
    compat-callbacks run record.py load
"""
import json
import pickle
import sys

import keras
import numpy as np
from keras import layers as L
from keras.preprocessing.text import Tokenizer

from compat_callbacks import BackupAndRestore

np.random.seed(0)
images, words = np.random.rand(6, 4, 4, 1), np.random.randint(5, size=(6, 3))
x, y = [images, words], np.random.rand(6, 1)


def build():
    image, text = L.Input((4, 4, 1)), L.Input((3,))
    seen = L.BatchNormalization()(L.Conv2D(2, 3, padding='same', kernel_regularizer='l2')(image))
    seen = L.UpSampling2D()(L.MaxPooling2D()(L.LeakyReLU()(seen)))
    seen = L.GlobalAveragePooling2D()(L.SeparableConv2D(2, 1)(L.Conv2DTranspose(1, 2)(seen)))
    read = L.Bidirectional(L.LSTM(2, return_sequences=True))(L.Embedding(5, 2)(text))
    read = L.TimeDistributed(L.Dense(2, kernel_constraint='max_norm', kernel_initializer='he_normal'))(read)
    read = L.RNN([L.GRUCell(2), L.SimpleRNNCell(2)])(L.Conv1D(2, 1)(read))
    head = keras.Sequential([L.Dropout(0., input_shape=(4,)), L.Activation("tanh"), L.Dense(1)])
    model = keras.Model([image, text], head(L.concatenate([seen, read])))
    model.compile(keras.optimizers.Adam(lr=0.01), 'mse', metrics=['mae'])
    return model


if sys.argv[1] == 'save':
    model = build()
    history = model.fit(x, y, verbose=0, callbacks=[BackupAndRestore('backup', delete_checkpoint=False)])
    model.save('model.h5')
    tokenizer = Tokenizer()
    tokenizer.fit_on_texts(['red fish blue fish'])
    parts = keras.initializers.Constant(2.), keras.regularizers.l2(0.5), keras.losses.mse, L.Dense
    with open('things.pkl', 'wb') as file:
        pickle.dump((model, history, tokenizer, parts), file)
    with open('model.json', 'w') as file:
        file.write(model.to_json())
    with open('predictions.json', 'w') as file:
        json.dump(model.predict(x).ravel().tolist(), file)
else:
    with open('things.pkl', 'rb') as file:
        pickled, history, tokenizer, (initializer, regularizer, loss, dense) = pickle.load(file)
    with open('model.json') as file:
        described = keras.models.model_from_json(file.read())
    described.load_weights('model.h5')
    saved, resumed = keras.models.load_model('model.h5'), build()
    resumed.fit(x, y, verbose=0, callbacks=[BackupAndRestore('backup', delete_checkpoint=False)])
    models = pickled, described, saved, resumed
    print(json.dumps({
        'predictions': [model.predict(x).ravel().tolist() for model in models],
        'steps': [int(keras.backend.get_value(model.optimizer.iterations)) for model in (saved, resumed)],
        'others': [sorted(history.history), tokenizer.texts_to_sequences(['blue fish'])],
        'parts': [initializer.value, float(regularizer.l2), loss.__name__, dense is L.Dense],
    }))
