import numpy as np
from keras import backend as K
from keras.callbacks import Callback
from keras.engine.topology import Layer
from keras.layers import GRU, Bidirectional, Dense, Input
from keras.models import Model
from keras.optimizers import Adamax
from keras.utils import to_categorical

rng = np.random.RandomState(39)
gestures = rng.randint(0, 3, 32)
signals = (0.4 * rng.randn(32, 5, 2) + np.sin(np.outer(gestures + 1, np.arange(5)))[..., None]).astype('float32')


class Attention(Layer):
    def build(self, input_shape):
        self.u = self.add_weight(name='u', shape=(input_shape[-1], 1), initializer='glorot_uniform')
        super(Attention, self).build(input_shape)

    def call(self, h):
        scores = K.exp(K.dot(K.tanh(h), self.u))
        return K.sum(h * scores / K.sum(scores, axis=1, keepdims=True), axis=1)

    def compute_output_shape(self, input_shape):
        return input_shape[0], input_shape[-1]


class Confidence(Callback):
    def on_epoch_end(self, epoch, logs=None):
        self.latest = self.model.predict(signals[24:], verbose=0)
        print('epoch %d - loss %.4f - p(true class) %.4f'
              % (epoch + 1, logs['loss'], self.latest[np.arange(8), gestures[24:]].mean()))


inputs = Input(shape=(5, 2))
states = Bidirectional(GRU(3, return_sequences=True))(inputs)
model = Model(inputs, Dense(3, activation='softmax')(Attention()(states)))
model.compile(Adamax(lr=0.03), 'categorical_crossentropy')
confidence = Confidence()
model.fit(signals[:24], to_categorical(gestures[:24], 3), batch_size=8, epochs=2, callbacks=[confidence], verbose=0)
print('predicted:', confidence.latest.argmax(axis=1).tolist())
np.save('probabilities.npy', confidence.latest)
