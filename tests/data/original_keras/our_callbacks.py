"""Our callbacks on a model of any original Keras. Prints what came of each case, as JSON."""
import json
import sys
import traceback
from types import SimpleNamespace

import keras
import numpy as np
from keras import backend as K, layers

import compat_callbacks as ours

IS_KERAS_1 = keras.__version__ < '2'
EPOCHS = 'nb_epoch' if IS_KERAS_1 else 'epochs'
x = np.random.RandomState(0).randint(5, size=(12, 3))
y = x.mean(axis=1, keepdims=True) / 5


def build(*more):
    K.clear_session()
    np.random.seed(0)
    model = keras.models.Sequential([
        layers.Embedding(5, 2, input_length=3, name='words'), layers.Reshape((6,), name='flat'), *more, layers.Dense(1, name='top')])
    model.compile(keras.optimizers.Adam(lr=0.05), 'mse', metrics=['mae'])
    return model


def fit(model, callbacks, **options):
    return model.fit(x, y, batch_size=4, verbose=0, shuffle=False, callbacks=callbacks, **{EPOCHS: 3}, **options)


def fit_generator(model, callbacks, **options):
    """Two batches are an epoch, so each epoch has other data."""
    batches = ((x[at:at + 4], y[at:at + 4]) for at in [0, 4, 8] * 20)
    return model.fit_generator(batches, 8 if IS_KERAS_1 else 2, 3, verbose=0, callbacks=callbacks, **options)


class Crash(keras.callbacks.Callback):
    left = 3

    def on_batch_begin(self, batch, logs=None):
        self.left -= 1
        if self.left < 0:
            raise KeyboardInterrupt


class Begun(keras.callbacks.Callback):
    epochs = ()

    def on_epoch_begin(self, epoch, logs=None):
        self.epochs += (epoch,)


def case_logging():
    plain = fit(build(layers.Dropout(0.2, name='drop')), [], validation_data=(x, y)).history
    extras = {} if IS_KERAS_1 else {'write_grads': True, 'embeddings_freq': 1, 'batch_size': 6}
    boards = [
        keras.callbacks.TensorBoard('standalone', histogram_freq=1, write_images=True, **extras),
        ours.TensorBoard('v1', histogram_freq=1, write_grads=True, update_freq=8, profile_batch=0),
        ours.TensorBoardV2('v2', histogram_freq=1, update_freq=1),
    ]
    logged = fit(build(layers.Dropout(0.2, name='drop')), boards, validation_data=(x, y)).history
    return {'plain': plain['loss'], 'logged': logged['loss'], 'validation': logged['val_loss']}


def case_validation_by_generator():
    batches = ((x[:4], y[:4]) for _ in range(1000))
    options = {'nb_val_samples': 8} if IS_KERAS_1 else {'validation_steps': 2}
    fit_generator(build(), [keras.callbacks.TensorBoard('generated', histogram_freq=1)], validation_data=batches, **options)


def case_resume():
    results = []
    for train in (fit, fit_generator):
        for crashes_before in (None, 4 if train is fit else 3):
            if crashes_before:
                crash = Crash()
                crash.left = crashes_before
                try:
                    train(build(layers.BatchNormalization()), [crash, ours.BackupAndRestore('backup', 1)])
                except KeyboardInterrupt:
                    pass
            model = build(layers.BatchNormalization())
            begun = Begun()
            history = train(model, [begun, ours.BackupAndRestore('backup', 1)])
            weights = np.concatenate([each.ravel() for each in model.get_weights()]).tolist()
            results.append({'epochs': history.epoch, 'trained': begun.epochs, 'values': history.history['loss'][-2:] + weights})
    return results


def case_resumed_callbacks():
    """On shuffled rows, with a validation loss that is soon at its best."""
    def train(name, *more):
        model, begun, stock = build(), Begun(), keras.callbacks
        history = model.fit(x, y, batch_size=4, verbose=0, validation_data=(x, -y), **{EPOCHS: 9}, callbacks=[
            ours.BackupAndRestore(name, 1), begun, *more,
            stock.ModelCheckpoint(name + '.h5', save_best_only=True, save_weights_only=True),
            stock.ReduceLROnPlateau(patience=2), stock.EarlyStopping(patience=4), stock.CSVLogger(name + '.csv')])
        last = model.get_weights()
        model.load_weights(name + '.h5')
        arrays = [*last, *model.get_weights(), history.history['lr'], np.loadtxt(name + '.csv', delimiter=',', skiprows=1, usecols=(0, 1, 2))]
        return {'epochs': history.epoch, 'first': begun.epochs[0], 'values': np.concatenate([np.ravel(each) for each in arrays]).tolist()}

    crash = Crash()
    crash.left = 7
    try:
        train('broken', crash)
    except KeyboardInterrupt:
        return train('whole'), train('broken')


def case_rates_and_times():
    rates, model = [], build()
    callbacks = ours.get_callbacks(batch_size=4, log_steps=1, model_dir='standard', steps_per_epoch=3, enable_tensorboard=True)
    config = SimpleNamespace(NUM_BATCHES_TO_LOG_PROGRESS=2, TRAIN_BATCH_SIZE=4, train_steps_per_epoch=3, log=print)
    status = ours.ModelTrainingStatus()
    fit(model, [
        ours.LearningRateBatchScheduler(lambda epoch, batch, *_: 1 / (1 + 3 * epoch + batch), 4, steps_per_epoch=3),
        keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: rates.append(K.get_value(model.optimizer.lr))),
        ours.ModelTrainingStatusTrackerCallback(status),
        ours.ModelTrainingProgressLoggerCallback(config, status),
        *callbacks,
    ])
    return rates


results = {}
for name, case in list(globals().items()):
    if name.startswith('case_') and sys.argv[1:] in ([], [name[5:]]):
        try:
            results[name[5:]] = case()
        except Exception:
            results[name[5:]] = traceback.format_exc()
print(json.dumps(results, default=float))
