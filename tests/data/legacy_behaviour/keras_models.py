"""Small standalone-Keras programs of the kinds people wrote. Their seeds fix every number."""
import harness
import keras
import numpy as np
import tensorflow as tf
from keras import backend as K
from keras import regularizers
from keras.layers import *
from keras.models import Model, Sequential
from keras.optimizers import SGD, Adam, RMSprop
from keras.preprocessing.image import ImageDataGenerator
from keras.preprocessing.sequence import pad_sequences
from keras.preprocessing.text import Tokenizer
from keras.utils import np_utils

# The signs of a small orthogonal matrix depend on NumPy's version of LAPACK.
PLAIN = {'recurrent_initializer': 'glorot_uniform'}


def fit(model, x, y, **options):
    options = dict(dict(epochs=2, batch_size=8, verbose=0), **options)
    history = model.fit(x, y, **options).history
    return history, [layer.name for layer in model.layers], np.random.rand()


def case_convnet_with_dropout_and_shuffling():
    x, y = np.random.rand(30, 8, 8, 1), np_utils.to_categorical(np.random.randint(3, size=30))
    model = Sequential([
        Conv2D(3, (3, 3), activation='relu', input_shape=(8, 8, 1), kernel_initializer='he_normal'),
        BatchNormalization(), MaxPooling2D(), Dropout(0.25), Flatten(), Dense(6), LeakyReLU(),
        BatchNormalization(), GaussianNoise(0.1), Dropout(0.5), Dense(3, activation='softmax')])
    model.compile(loss=keras.losses.categorical_crossentropy, optimizer=keras.optimizers.Adadelta(),
                  metrics=['accuracy', 'mse'])
    return fit(model, x, y, epochs=3, validation_split=0.3), model.predict(x[:2]), model.predict_classes(x[:4])


def case_variational_autoencoder():
    def sampling(args):
        mean, log_var = args
        return mean + K.exp(log_var / 2) * K.random_normal(shape=(K.shape(mean)[0], K.int_shape(mean)[1]))

    inputs = Input(shape=(6,))
    hidden = Dense(5, activation='relu')(inputs)
    mean, log_var = Dense(2)(hidden), Dense(2)(hidden)
    encoder = Model(inputs, [mean, log_var, Lambda(sampling)([mean, log_var])], name='encoder')
    decoder = Sequential([Dense(6, activation='sigmoid', input_dim=2)])
    mean, log_var, code = encoder(inputs)
    outputs = decoder(code)
    vae = Model(inputs, outputs)
    divergence = -0.5 * K.sum(1 + log_var - K.square(mean) - K.exp(log_var), axis=-1)
    vae.add_loss(K.mean(6 * keras.losses.mse(inputs, outputs) + divergence))
    vae.compile(optimizer='adam')
    return vae.fit(np.random.rand(24, 6), epochs=2, batch_size=8, verbose=0).history, np.random.rand()


def case_loss_that_reads_a_layer():
    inputs = Input(batch_shape=(8, 4))
    code = Dense(2)(inputs)
    model = Model(inputs, Dense(4)(code))
    model.compile('rmsprop', lambda true, guess: K.mean(K.square(true - guess), axis=-1) + K.sum(K.abs(code), axis=-1))
    model.metrics_tensors.append(K.mean(code))
    model.metrics_names.append('code')
    x = np.random.rand(16, 4)
    return fit(model, x, x)


def case_sparse_autoencoder():
    inputs = Input(shape=(6,))
    code = Dense(3, activation='relu', activity_regularizer=regularizers.l1(0.01),
                 kernel_regularizer=regularizers.l2(0.01), kernel_constraint=keras.constraints.maxnorm(0.5))(inputs)
    model = Model(input=inputs, output=Dense(6, activation='sigmoid')(code))
    model.compile(optimizer='nadam', loss='binary_crossentropy')
    x = np.random.rand(20, 6)
    return fit(model, x, x, validation_data=(x[:10], x[:10]))


def case_masked_text_lstm():
    texts = [' '.join(np.random.choice(list('abcdefg'), np.random.randint(2, 6))) for _ in range(16)]
    tokenizer = Tokenizer(nb_words=10)
    tokenizer.fit_on_texts(texts)
    x = pad_sequences(tokenizer.texts_to_sequences(texts), maxlen=5)
    model = Sequential()
    model.add(Embedding(10, 4, mask_zero=True, input_length=5))
    model.add(Bidirectional(LSTM(3, return_sequences=True, dropout=0.2, recurrent_dropout=0.2, **PLAIN)))
    model.add(TimeDistributed(Dense(2, activation='softmax')))
    model.compile(RMSprop(lr=0.05, clipnorm=0.05), 'categorical_crossentropy', ['acc'])
    return fit(model, x, np.eye(2)[x % 2]), [weight.name for weight in model.weights]


def case_sequence_to_sequence():
    source, target = Input((None, 3)), Input((None, 2))
    _, h, c = LSTM(4, return_state=True, **PLAIN)(source)
    outputs, _, _ = LSTM(4, return_sequences=True, return_state=True, **PLAIN)(target, initial_state=[h, c])
    attention = Activation('softmax')(dot([outputs, outputs], axes=[2, 2]))
    model = Model([source, target], Dense(2)(concatenate([dot([attention, outputs], axes=[2, 1]), outputs])))
    model.compile('adamax', 'mae', sample_weight_mode='temporal')
    x = [np.random.rand(8, 4, 3), np.random.rand(8, 3, 2)]
    return fit(model, x, np.random.rand(8, 3, 2), sample_weight=np.random.randint(2, size=(8, 3)))


def case_stateful_gru():
    model = Sequential([GRU(3, batch_input_shape=(2, 2, 1), stateful=True, **PLAIN), Dense(1)])
    model.compile(SGD(0.1, 0.9, 0.01, True), 'mse')
    x, y = np.random.rand(8, 2, 1), np.random.rand(8)
    result = fit(model, x, y, batch_size=2, shuffle=False)
    model.reset_states()
    return result, model.predict(x, batch_size=2)


def case_siamese_network():
    base = Sequential([Dense(5, activation='tanh', input_shape=(4,)), Dense(3)])
    left, right = Input(shape=(4,)), Input(shape=(4,))
    distance = Lambda(lambda pair: K.sqrt(K.maximum(K.sum(K.square(pair[0] - pair[1]), axis=1, keepdims=True), K.epsilon())),
                      output_shape=lambda shapes: (shapes[0][0], 1))([base(left), base(right)])

    def contrastive(true, guess):
        return K.mean(true * K.square(guess) + (1 - true) * K.square(K.maximum(1 - guess, 0)))

    def near(true, guess):
        return K.mean(K.equal(true, K.cast(guess < 0.5, true.dtype)))

    model = Model([left, right], distance)
    model.compile(loss=contrastive, optimizer='adagrad', metrics=[near])
    return fit(model, [np.random.rand(20, 4), np.random.rand(20, 4)], np.random.randint(2, size=20))


def case_gan():
    generator = Sequential([Dense(8, input_dim=2), BatchNormalization(momentum=0.8), Reshape((2, 2, 2)),
                            UpSampling2D(), Conv2DTranspose(1, 3, padding='same', activation='tanh')])
    critic = Sequential([Flatten(input_shape=(4, 4, 1)), Dense(4), Dense(1, activation='sigmoid')])
    optimizer = Adam(0.01, 0.5)
    critic.compile(optimizer, 'binary_crossentropy', ['accuracy'])
    critic.trainable = False
    noise = Input((2,))
    both = Model(noise, critic(generator(noise)))
    both.compile(optimizer, 'binary_crossentropy')
    losses = []
    for _ in range(3):
        z = np.random.randn(6, 2)
        losses += [critic.train_on_batch(generator.predict(z), np.zeros(6)), both.train_on_batch(z, [1] * 6)]
    return losses, [layer.trainable for layer in critic.layers], both.name


def case_two_heads_with_class_weights():
    a, b = Input((3,), name='a'), Input((2,), name='b')
    trunk = Dense(4, activation='elu')(Concatenate()([a, b]))
    model = Model([a, b], [Dense(3, activation='softmax', name='kind')(trunk), Dense(1, name='size')(trunk)])
    model.compile('sgd', {'kind': 'categorical_crossentropy', 'size': 'logcosh'}, {'kind': 'acc', 'size': ['mae']},
                  loss_weights={'size': 0.3}, weighted_metrics={'kind': 'acc'})
    x = {'a': np.random.rand(20, 3), 'b': np.random.rand(20, 2)}
    y = {'kind': np.eye(3)[np.arange(20) % 3], 'size': np.random.rand(20)}
    result = fit(model, x, y, class_weight={'kind': {0: 0., 1: 2., 2: 1.}})
    return result, model.metrics_names, model.evaluate(x, y, batch_size=7, verbose=0)


def case_image_data_generator():
    x, y = np.random.rand(12, 6, 6, 3), np.random.randint(2, size=12)
    images = ImageDataGenerator(horizontal_flip=True, featurewise_center=True, zoom_range=0.1)
    images.fit(x)
    model = Sequential([SeparableConv2D(2, 3, input_shape=(6, 6, 3)), GlobalAvgPool2D(), Dense(1, activation='sigmoid')])
    model.compile('adam', 'binary_crossentropy', ['acc'])
    history = model.fit_generator(images.flow(x, y, batch_size=5), steps_per_epoch=12 / 5, epochs=2, workers=0,
                                  validation_data=(x, y), verbose=0).history
    return history, model.predict_generator(ImageDataGenerator().flow(x, batch_size=5, shuffle=False), 3)


def case_keras1_spelling():
    model = Sequential()
    model.add(Convolution2D(2, 3, 3, border_mode='same', subsample=(2, 2), init='lecun_uniform', dim_ordering='tf',
                            W_regularizer=regularizers.l2(l=0.1), input_shape=(6, 6, 1)))
    model.add(AtrousConvolution2D(2, 2, 2, atrous_rate=(2, 2), border_mode='same'))
    model.add(Reshape((9, 2)))
    model.add(Convolution1D(nb_filter=3, filter_length=2, bias=False))
    model.add(MaxPooling1D(pool_length=2))
    model.add(SimpleRNN(output_dim=3, inner_init='identity'))
    model.add(Highway())
    model.add(MaxoutDense(3, nb_feature=2))
    model.add(Dropout(p=0.1))
    model.add(Dense(output_dim=1, init='normal'))
    model.compile(keras.optimizers.rmsprop(), 'hinge')
    history = model.fit(np.random.rand(8, 6, 6, 1), np.arange(8) % 2, nb_epoch=2, verbose=0).history
    return history, [layer.output_shape for layer in model.layers]


def case_sequential_without_input_shape():
    model = Sequential([Dense(3, activation='relu'), Dense(1)])
    model.compile('sgd', 'mse', ['cosine'])
    return fit(model, np.random.rand(16, 2), np.arange(16))


def case_subclassed_models():
    class Net(Model):
        def __init__(self):
            super(Net, self).__init__()
            self.first, self.second = Dense(3), Dense(1)

        def call(self, inputs):
            return self.second(self.first(inputs))

    class Wired(Model):
        def __init__(self):
            inputs = Input((2,))
            super(Wired, self).__init__(inputs, Dense(1)(inputs))

    results = []
    for cls in (Wired, Net):
        model = cls()
        model.compile('sgd', 'mse')
        results.append((model.name, model.fit(np.random.rand(8, 2), np.random.rand(8), verbose=0).history))
    return results


def case_custom_layers():
    class Attention(Layer):
        def __init__(self, **kwargs):
            self.init = keras.initializers.get('glorot_uniform')
            super(Attention, self).__init__(**kwargs)

        def build(self, input_shape):
            assert input_shape == (None, 4, 3)
            self.W = K.variable(self.init((input_shape[-1], 1)))
            self.scale = K.variable(2.0)
            self.offset = tf.Variable(0.5)
            self.trainable_weights = [self.W]
            self.b = self.add_weight((input_shape[1], 1), initializer=lambda shape: np.ones(shape), name='b')
            self.built = True

        def call(self, x, mask=None):
            return K.sum(x * K.softmax(self.scale * K.tanh(K.dot(x, self.W) + self.b), axis=1), axis=1) + self.offset

        def compute_output_shape(self, input_shape):
            return input_shape[0], input_shape[-1]

    class Flat(Layer):
        def call(self, x):
            return tf.reshape(x, [tf.shape(x)[0], -1])

        def compute_output_shape(self, input_shape):
            return (input_shape[0],) + (int(np.prod(input_shape[1:])),)

    class Cell(Layer):
        state_size = 3

        def build(self, input_shape):
            self.kernel = self.add_weight(shape=(input_shape[-1], 3), initializer='uniform', name='kernel')

        def call(self, inputs, states):
            output = K.dot(inputs, self.kernel) + states[0]
            return output, [output]

    inputs = Input((4, 3))
    merged = concatenate([Attention()(inputs), Flat()(inputs), RNN(Cell())(inputs)])
    model = Model(inputs, Dense(1)(merged))
    model.compile(SGD(0.1), 'mse')
    return fit(model, np.random.rand(8, 4, 3), np.random.rand(8))[0], len(model.trainable_weights), merged._keras_shape


def case_custom_optimizer():
    class Signed(keras.optimizers.Optimizer):
        def __init__(self, lr=0.01, **kwargs):
            super(Signed, self).__init__(**kwargs)
            self.lr = K.variable(lr)

        @keras.legacy.interfaces.legacy_get_updates_support
        def get_updates(self, loss, params):
            return [K.update(p, p - self.lr * K.sign(g)) for p, g in zip(params, self.get_gradients(loss, params))]

    model = Sequential([Dense(1, input_dim=2)])
    model.compile(Signed(), 'mse')
    return fit(model, np.random.rand(16, 2), np.random.rand(16))


def case_tf_train_optimizer():
    model = Sequential([Dense(1, input_dim=2)])
    model.compile(tf.train.AdamOptimizer(0.1), 'mse')
    return fit(model, np.random.rand(16, 2), np.random.rand(16))


def case_policy_gradient_with_backend_functions():
    model = Sequential([Dense(3, input_dim=2), Dropout(0.5), Dense(2, activation='softmax')])
    action = K.placeholder(shape=(None, 2))
    loss = -K.sum(K.log(K.sum(action * model.output, axis=1)))
    train = K.function([model.input, action], [loss], updates=SGD(0.1).get_updates(model.trainable_weights, [], loss))
    x = np.random.rand(2, 2)
    losses = [train([x, np.eye(2)]) for _ in range(2)]
    model.compile('sgd', 'mse')
    gradients = K.function([model.input, model.targets[0], model.sample_weights[0], K.learning_phase()],
                           model.optimizer.get_gradients(model.total_loss, model.trainable_weights))
    return losses, gradients([x, np.eye(2), np.ones(2), 0])


def case_data_from_tensors():
    x, y = tf.constant(np.random.rand(4, 2), tf.float32), tf.constant(np.random.rand(4, 1), tf.float32)
    inputs = Input(tensor=x)
    model = Model(inputs, Dense(1)(inputs))
    model.compile('sgd', 'mse', target_tensors=[y])
    return model.fit(epochs=2, steps_per_epoch=3, verbose=0).history, model.evaluate(steps=1, verbose=0)


def case_transfer_learning():
    base = keras.applications.VGG16(include_top=False, weights=None, input_shape=(32, 32, 3))
    for layer in base.layers[:-2]:
        layer.trainable = False
    base.trainable = True
    base.layers[1].name = 'renamed'
    top = Dense(1)(Flatten()(base.get_layer('block1_pool').output))
    model = Model(base.input, top)
    model.compile('sgd', 'mse')
    return fit(model, np.random.rand(2, 32, 32, 3), np.ones(2)), len(base.trainable_weights)


def case_functions_made_in_a_loop():
    inputs = Input((3,))
    columns = [Lambda(lambda x: x[:, i:i + 1])(inputs) for i in range(3)]
    outputs, models = Dense(1)(concatenate(columns)), []
    for quantile in (0.1, 0.9):
        models.append(Model(inputs, outputs))
        models[-1].compile('sgd', lambda true, guess: K.mean(quantile * K.abs(true - guess), axis=-1))
    x = np.random.rand(4, 3)
    return [model.evaluate(x, np.ones((4, 1)), verbose=0) for model in models]


def case_pair_as_an_update():
    class Total(Layer):
        def build(self, shape):
            self.total = self.add_weight(name='total', shape=(2,), initializer='zeros', trainable=False)

        def call(self, x):
            self.add_update((self.total, self.total + K.mean(x, axis=0)), x)
            return x

    model, x = Sequential([Total(input_shape=(2,)), Dense(1)]), np.random.rand(4, 2)
    model.compile('sgd', 'mse')
    model.fit(x, np.ones((4, 1)), batch_size=2, validation_data=(x, np.ones((4, 1))), verbose=0)
    model.predict(x)
    return model.layers[0].get_weights()


harness.main(globals(), K.clear_session)
