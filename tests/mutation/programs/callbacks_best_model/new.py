import numpy as np
from keras.callbacks import Callback, CSVLogger, EarlyStopping, LearningRateScheduler, ModelCheckpoint
from keras.layers import Dense, Input
from keras.models import Sequential

rng = np.random.RandomState(21)
x = rng.randn(40, 4).astype('float32')
y = x[:, :1] - 2 * x[:, 1:2]
y[32:] *= -0.5  # the last rows come from another site


class Report(Callback):
    def on_epoch_end(self, epoch, logs=None):
        print('epoch %d: gap %.4f' % (epoch + 1, logs['val_loss'] - logs['loss']))


def schedule(epoch):
    return 0.08 * 0.5 ** (epoch // 2)


model = Sequential([Input((4,)), Dense(5, activation='tanh'), Dense(1)])
model.compile('sgd', 'mse')
callbacks = [
    CSVLogger('training.csv'),
    ModelCheckpoint('best.weights.h5', monitor='val_loss', save_best_only=True, save_weights_only=True),
    EarlyStopping(monitor='val_loss', patience=2),
    LearningRateScheduler(schedule),
    Report(),
]
history = model.fit(x, y, batch_size=8, epochs=6, validation_split=0.2, callbacks=callbacks, verbose=0)
print('stopped after', len(history.epoch), 'epochs')
model.load_weights('best.weights.h5')
print('best validation loss: %.4f' % model.evaluate(x[32:], y[32:], verbose=0))
