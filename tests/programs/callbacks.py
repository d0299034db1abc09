"""Every callback, but for TensorBoard and the remote monitor."""

from .source import REGRESSION, body

_RATE = "K.get_value(model.optimizer.lr)"
_FILES = "sorted(name for name in os.listdir('.') if name.endswith('.h5'))"
_SCORES = """
class Scores(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        logs['score'] = logs['val_auc'] = [3.0, 2.0, 2.5, 2.6, 1.0][epoch]
"""
_SPY = """
seen = []


class Spy(keras.callbacks.Callback):
    def on_batch_end(self, batch, logs=None):
        seen.append([batch, logs['size'], logs['loss'], logs['mean_absolute_error']])

    def on_epoch_end(self, epoch, logs=None):
        seen.append([dict(logs), self.params['samples'], self.params['batch_size'], self.params['metrics']])
"""

# Subject: the callback, and what to look at besides the history.
_CALLBACKS = {
    "CSVLogger": ("CSVLogger('log.csv')", "open('log.csv').readline().strip()"),
    "EarlyStopping": ("EarlyStopping('score', patience=2, restore_best_weights=True)", "None"),
    "EarlyStopping-baseline": ("EarlyStopping('score', patience=1, baseline=1.5)", "None"),
    "EarlyStopping-never_stops": ("EarlyStopping('val_auc', patience=9, restore_best_weights=True)", "None"),
    "LambdaCallback-stops": (
        "LambdaCallback(on_batch_end=lambda batch, logs: setattr(model, 'stop_training', batch == 1))",
        "None",
    ),
    "LearningRateScheduler": ("LearningRateScheduler(lambda epoch, rate: rate / (epoch + 1))", _RATE),
    "ModelCheckpoint-best": (
        "ModelCheckpoint('{epoch}.weights.h5', 'val_auc', save_best_only=True, save_weights_only=True)",
        _FILES,
    ),
    "ModelCheckpoint-period": ("ModelCheckpoint('{epoch}-{score}.h5', period=2)", _FILES),
    "ModelCheckpoint-save_freq": (
        "ModelCheckpoint('{epoch}-{batch}.weights.h5', save_weights_only=True, save_freq=13)",
        _FILES,
    ),
    "ReduceLROnPlateau": ("ReduceLROnPlateau('score', 0.5, patience=1, cooldown=1, min_lr=0.03)", _RATE),
    "TerminateOnNaN": ("TerminateOnNaN()", "None"),
}


def _fit(callbacks, more, epochs=5):
    return f"""
        model.compile(keras.optimizers.SGD(0.1), 'mse', metrics=['mae'])
        history = model.fit(x, y, batch_size=4, epochs={epochs}, verbose=0, shuffle=False,
                            validation_data=(x[:5], y[5:]), callbacks=[{callbacks}])
        result = [history.history, history.epoch, moved(model, before), {more}]
    """


def bodies():
    for subject, (call, more) in _CALLBACKS.items():
        spoiled = "y[5] = np.nan" if subject == "TerminateOnNaN" else ""
        fit = _fit(f"Scores(), keras.callbacks.{call}", more)
        yield f"callback.{subject}", body(REGRESSION, spoiled, _SCORES, fit)
    yield "callback.Callback-logs", body(REGRESSION, _SPY, _fit("Spy()", "seen", epochs=2))
