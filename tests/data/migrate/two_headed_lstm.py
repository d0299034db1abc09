"""Star imports, a custom layer, back-end math, two outputs, clipping, and a rate set by hand."""
import sys

from keras.callbacks import *
from keras.engine.topology import Layer
from keras.layers import *
from keras.models import Model
from keras.optimizers import SGD


class Attention(Layer):
    def build(self, input_shape):
        self.w = self.add_weight('w', (input_shape[-1], 1), initializer='glorot_uniform')
        super(Attention, self).build(input_shape)

    def call(self, x):
        scores = K.exp(K.tanh(K.dot(x, self.w)))
        return K.sum(x * scores / K.sum(scores, axis=1, keepdims=True), axis=1)

    def compute_output_shape(self, input_shape):
        return input_shape[0], input_shape[-1]


class Halve(Callback):
    def on_epoch_end(self, epoch, logs=None):
        K.set_value(self.model.optimizer.lr, K.get_value(self.model.optimizer.lr) / 2)


def root_error(truth, guess):
    return K.sqrt(K.mean(K.square(truth - guess), axis=-1) + K.epsilon())


def batches():
    while True:
        for start in range(0, 32, 8):
            part = slice(start, start + 8)
            yield [series[part], extra[part]], [total[part], total[part] > 0]


numbers = np.random.RandomState(0)
series, extra = 3 * numbers.randn(32, 5, 2), numbers.randn(32, 1)
total = series.sum(axis=(1, 2))[:, None].astype(np.float)

first, second = Input((5, 2)), Input((1,))
state = Attention()(LSTM(3, return_sequences=True)(first))
state = LeakyReLU(alpha=0.1)(concatenate([state, Lambda(lambda t: K.abs(t))(second)]))
model = Model(input=[first, second],
              output=[Dense(1, name='sum')(state), Dense(1, activation='sigmoid', name='sign')(state)])
model.compile(SGD(0.3, 0.9, 0.0, True, clipnorm=0.5), [root_error, 'binary_crossentropy'], ['mae'])
model.fit_generator(batches(), 32 / 8, 2, verbose=0,
                    callbacks=[Halve(), TensorBoard(sys.argv[1]), EarlyStopping('sum_mean_absolute_error')])
