"""Standalone Keras's parts, one family at a time."""
import copy
import csv
import pickle
from concurrent.futures import ThreadPoolExecutor

import h5py
import harness
import keras
import numpy as np
from keras import backend as K
from keras import callbacks, initializers, layers, losses, metrics, models, optimizers
from keras.wrappers.scikit_learn import KerasClassifier, KerasRegressor


def small(optimizer='sgd', **options):
    model = models.Sequential([layers.Dense(2, input_dim=3, activation='tanh'), layers.Dense(1)])
    model.compile(optimizer, 'mse', **options)
    return model, np.random.rand(10, 3), np.random.rand(10)


def case_initializers():
    names = ('zero one uniform normal truncated_normal identity lecun_uniform lecun_normal '
             'glorot_uniform glorot_normal he_uniform he_normal VarianceScaling').split()
    chosen = names + [initializers.he_normal(seed=3), initializers.he_normal(seed=3), initializers.Constant(2)]
    values = [K.eval(K.variable(initializers.get(each)((2, 4)))) for each in chosen]
    return values, K.eval(K.abs(K.variable(initializers.orthogonal()((2, 4))))), initializers.serialize(initializers.glorot_normal()), np.random.rand()


def case_optimizers():
    results = {}
    for name in 'sgd rmsprop adagrad adadelta adam adamax nadam'.split():
        model, x, y = small(name)
        losses = [model.train_on_batch(x, y) for _ in range(4)]
        results[name] = losses, model.optimizer.get_config(), [w.shape for w in model.optimizer.get_weights()]
    return results


def case_losses_and_metrics():
    true, guess = K.constant(np.eye(3)), K.constant([[.2, .3, .5], [0., 1., 0.], [1., 0., 0.]])
    names = ('mse mae mape msle hinge squared_hinge categorical_hinge logcosh categorical_crossentropy '
             'binary_crossentropy kld poisson cosine').split()
    functions = [losses.get(name) for name in names] + [metrics.binary_accuracy, metrics.categorical_accuracy]
    results = {function.__name__: K.eval(function(true, guess)) for function in functions}
    labels = K.constant([[2], [1], [2]])
    return (results, K.eval(metrics.top_k_categorical_accuracy(true, guess, 2)),
            K.eval(losses.sparse_categorical_crossentropy(labels, guess)),
            K.eval(metrics.sparse_categorical_accuracy(labels, guess)))


def case_batch_dot():
    shapes = [((2, 3), (2, 3), 1), ((2, 3, 4), (2, 4, 2), None), ((2, 3, 4), (2, 3, 2), 1), ((2, 3, 4), (2, 4), [2, 1]),
              ((2, 3), (2, 3, 2), 1), ((2, 2, 3), (2, 2, 4, 3), [2, 3]), ((2, 2, 4), (2, 2, 4, 3), [2, 2]),
              ((2, 2, 3, 4), (2, 2, 3, 4), [3, 3])]
    return [K.eval(K.batch_dot(K.constant(np.random.rand(*x)), K.constant(np.random.rand(*y)), axes)) for x, y, axes in shapes]


def case_backend():
    K.set_image_dim_ordering('th')
    ordering = K.image_dim_ordering(), K.image_data_format()
    K.set_image_dim_ordering('tf')
    x = K.constant(np.random.rand(2, 3))
    values = [K.slice(x, [0, 1], [1, 2]), K.logsumexp(x, 1), K.identity(x), K.hard_sigmoid(x), K.dropout(x, 0.5),
              K.random_binomial((4,), 0.5), K.random_uniform_variable((2,), 0, 1), K.random_normal_variable((2,), 0, 1)]
    return ordering, [K.eval(value) for value in values], K.backend(), keras.__version__, K.tensorflow_backend._get_available_gpus()


def case_layer_names_and_classes():
    made = [layers.ConvLSTM2D(1, 1), layers.PReLU(), layers.ELU(), layers.MaxPool2D(), layers.Deconv2D(1, 1),
            layers.SpatialDropout1D(0.1), layers.LSTM(1), layers.LSTM(1), layers.Dense(1, name='x'), layers.Dense(1)]
    model = small()[0]
    return ([layer.name for layer in made], all(isinstance(layer, keras.engine.Layer) for layer in made + [model]),
            isinstance(made[6], layers.RNN), isinstance(model, keras.engine.training.Model), isinstance(made[0], layers.Dense),
            layers.Dense(4).compute_output_shape((None, 2)), type(models.Model(model.input, model.output)).__name__)


def case_callback_logs():
    seen = []

    class Spy(callbacks.Callback):
        def __init__(self):
            pass

        def on_train_begin(self, logs={}):
            seen.append(dict(self.params))

        def on_batch_begin(self, batch, logs={}):
            seen.append(dict(logs))

        def on_batch_end(self, batch, logs={}):
            seen.append((dict(logs), type(logs['loss']).__name__))

        def on_epoch_end(self, epoch, logs={}):
            logs['extra'] = self.model.predict(self.validation_data[0]).sum()
            seen.append((list(logs), logs['loss'].item(), [np.shape(each) for each in self.validation_data]))

    model, x, y = small(metrics=['mae'])
    history = model.fit(x, y, batch_size=4, validation_split=0.3, callbacks=[Spy()], verbose=2)
    return seen, history.history, history.epoch, history.params, model.metrics, model.loss


def case_stock_callbacks():
    model, x, y = small(optimizers.SGD(0.1))
    stopping = callbacks.EarlyStopping('loss', min_delta=10, patience=2, restore_best_weights=True)
    history = model.fit(x, y, epochs=9, callbacks=[
        callbacks.LearningRateScheduler(lambda epoch: 0.1 / (1 + epoch)), callbacks.CSVLogger('log.csv'), stopping,
        callbacks.ReduceLROnPlateau('loss', patience=1), callbacks.TerminateOnNaN(),
        callbacks.ModelCheckpoint('at{epoch}', 'loss', 0, True, False, 'auto', 2),
        callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: model.predict(x))]).history
    with open('log.csv') as file:
        columns = next(csv.reader(file))
    return history, columns, stopping.stopped_epoch, model.evaluate(x, y), models.load_model('at2').evaluate(x, y)


def case_stateful_metric():
    class Count(layers.Layer):
        def __init__(self):
            super(Count, self).__init__(name='count')
            self.stateful = True
            self.total = K.variable(0.)

        def reset_states(self):
            K.set_value(self.total, 0)

        def __call__(self, true, guess):
            self.add_update(K.update_add(self.total, K.sum(K.ones_like(true))), inputs=[true, guess])
            return K.sum(true) * 0 + 7

    count = Count()
    model, x, y = small(metrics=[count])
    return model.fit(x, y, batch_size=4, epochs=2, verbose=0).history, K.get_value(count.total)


def case_sequences_and_generators():
    model, x, y = small()

    class Batches(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return x[4 * index:4 * index + 4], y[4 * index:4 * index + 4]

    def forever():
        while True:
            yield [x, y, np.arange(10)]

    first = model.fit_generator(Batches(), epochs=2, validation_data=Batches(), shuffle=False, verbose=0).history
    second = model.fit_generator(forever(), samples_per_epoch=2, nb_epoch=2, validation_data=forever(), nb_val_samples=1).history
    return first, second, model.evaluate_generator(Batches(), workers=2, use_multiprocessing=True)


def case_saving():
    def offset(true, guess):
        return K.mean(guess - true)

    class Twice(layers.Layer):
        def call(self, x):
            return 2 * x

    inputs = layers.Input((3, 2))
    inner = models.Sequential([layers.Bidirectional(layers.GRU(2, recurrent_initializer='uniform'), input_shape=(3, 2)), layers.BatchNormalization()])
    model = models.Model(inputs, layers.Dense(1)(Twice()(layers.Lambda(lambda t: K.tanh(t))(inner(inputs)))))
    model.compile(optimizers.Adam(0.05), 'mse', [offset])
    x, y = np.random.rand(6, 3, 2), np.random.rand(6)
    model.train_on_batch(x, y)
    model.save('model.keras')
    model.save_weights('weights')
    custom = {'Twice': Twice, 'offset': offset}
    loaded = models.load_model('model.keras', custom)
    results = [[each.train_on_batch(x, y) for _ in range(2)] for each in (model, loaded)]
    for rebuilt in (models.model_from_json(model.to_json(), custom), models.Model.from_config(model.get_config(), custom),
                    models.clone_model(model)):
        rebuilt.load_weights('weights')
        results.append((rebuilt.predict(x[:2]), type(rebuilt) is type(model), type(rebuilt.layers[-1]) is layers.Dense))
    with h5py.File('weights', 'r') as file:
        return results, loaded.metrics_names, sorted(name for name in file if name in [each.name for each in model.layers])


def case_popping_layers():
    stack = small()[0]
    model = models.Model(stack.input, stack.output)
    model.layers.pop()
    return model.layers[-1].output_shape, [layer['class_name'] for layer in stack.get_config()['layers']]


def case_recurrent_base_class():
    class Summing(layers.Recurrent):
        def build(self, input_shape):
            self.units, self.states = 2, [None]
            self.kernel = self.add_weight(shape=(input_shape[-1], 2), name='kernel', initializer='uniform')

        def step(self, inputs, states):
            total = K.dot(inputs, self.kernel) + states[0]
            return total, [total]

    return models.Sequential([Summing(input_shape=(3, 1), return_sequences=True)]).predict(np.ones((1, 3, 1)))


def case_pickling():
    model, x, y = small('adam')
    model.train_on_batch(x, y)
    clone = models.clone_model(model)
    clone.set_weights(model.get_weights())
    return [each.train_on_batch(x, y) for each in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model))], clone.predict(x[:1])


def case_assigning_to_modules():
    keras.losses.my_loss = lambda true, guess: K.sum(guess)
    keras.activations.doubled = lambda x: 2 * x
    model = models.Sequential([layers.Dense(1, activation='doubled', input_dim=1)])
    model.compile('sgd', 'my_loss')
    return model.test_on_batch(np.ones(2), np.ones(2))


def case_threads_share_the_session():
    import tensorflow as tf
    model, x, _ = small()
    model._make_predict_function()
    model.predict(x)
    graph, results = tf.get_default_graph(), []

    def predict():
        with graph.as_default():
            results.append(model.predict(x[:2]))

    ThreadPoolExecutor().submit(predict).result()
    return results


def case_hdf5_matrix():
    model, x, y = small()
    with h5py.File('data.h5', 'w') as file:
        file['x'], file['y'] = x, y[:, None]
    x, y = keras.utils.HDF5Matrix('data.h5', 'x', 2, 10, lambda rows: 2 * rows), keras.utils.HDF5Matrix('data.h5', 'y', 2, 10)
    return x.shape, x[0], model.fit(x, y, batch_size=3, epochs=2, shuffle='batch', verbose=0).history


def case_scikit_learn_wrappers():
    def build(units=1, loss='mse'):
        model = models.Sequential([layers.Dense(units, input_dim=3, activation='softmax' if units > 1 else None)])
        model.compile('sgd', loss, ['accuracy'])
        return model

    x, labels = np.random.rand(9, 3), np.array(list('abcabcabc'))
    classifier = KerasClassifier(build, units=3, loss='categorical_crossentropy', epochs=2, verbose=0)
    regressor = KerasRegressor(build, epochs=2, batch_size=3, verbose=0)
    classifier.fit(x, labels)
    regressor.fit(x, x[:, 0])
    return classifier.predict(x), classifier.predict_proba(x[:1]), classifier.score(x, labels), regressor.score(x, x[:, 0])


def case_star_imports():
    names = {}
    for module in ('layers', 'callbacks', 'models', 'optimizers', 'layers.core', 'initializers'):
        found = {}
        exec('from keras.%s import *' % module, found)
        names[module] = [name in found for name in ('K', 'np', 'Input', 'Layer', 'initializers', 'Attention', 'tf')]
    return names


def case_utilities():
    from keras.utils import conv_utils, generic_utils
    return (conv_utils.deconv_length(4, 2, 3, 'valid', None), conv_utils.convert_kernel(np.arange(4).reshape(2, 1, 2)),
            generic_utils.transpose_shape((1, 2, 3, 4), 'channels_first', (1, 2)), generic_utils.to_list((1, 2)),
            keras.utils.to_categorical([0, 2]), keras.preprocessing.text.text_to_word_sequence(text='A b'),
            keras.preprocessing.image.apply_affine_transform(np.arange(9.).reshape(3, 3, 1), theta=30, tx=1, shear=5, zx=0.8))


def case_private_bases():
    from keras.layers.convolutional import _Conv
    from keras.layers.merge import _Merge
    from keras.layers.pooling import _GlobalPooling1D
    from keras.layers.recurrent import _generate_dropout_mask

    class Blend(_Merge):
        def _merge_function(self, inputs):
            return 0.25 * inputs[0] + 0.75 * inputs[1]

    class Squared(_Conv):
        def call(self, inputs):
            return K.conv1d(inputs, K.square(self.kernel), self.strides[0], self.padding)

    class Spread(_GlobalPooling1D):
        def call(self, inputs):
            return K.std(inputs, axis=1)

    steps = layers.Input((4, 2))
    model = models.Model(steps, Spread()(Blend()([steps, Squared(1, 2, 3, padding='same')(steps)])))
    masks = _generate_dropout_mask(K.ones((50,)), 0.5, training=True, count=2)
    return (model.predict(np.random.rand(2, 4, 2)), [layer.name for layer in model.layers],
            isinstance(layers.Add(), _Merge), [np.unique(K.eval(mask)) for mask in masks])


def case_walking_and_cutting_a_model():
    model, _, _ = small()
    node = model.layers[1]._inbound_nodes[0]
    model.layers[0].outbound_nodes = []
    return [layer.name for layer in node.inbound_layers], list(map(K.int_shape, node.input_tensors + node.output_tensors))


def case_own_pooling_and_a_loop_from_the_backend():
    from keras.layers.pooling import _Pooling2D

    class Lowest(_Pooling2D):
        def _pooling_function(self, inputs, pool_size, strides, padding, data_format):
            return -K.pool2d(-inputs, pool_size, strides, padding, data_format)

    doubled = K.control_flow_ops.while_loop(lambda value: value < 5, lambda value: [value * 2], [K.constant(1)])
    return K.eval(Lowest()(K.constant(np.random.rand(1, 2, 4, 1)))), K.eval(K.sum(doubled))


def case_an_application_has_old_layers():
    base = keras.applications.MobileNet((32, 32, 3), alpha=0.25, include_top=False, weights=None)
    for layer in base.layers:
        layer.name += '_left'
    return base.get_layer('conv1_bn_left').count_params()


def case_own_train_function():
    model, x, y = small()
    targets = model.targets
    inputs = model.inputs + targets + model._feed_sample_weights
    phase = [K.learning_phase()] if model._uses_dynamic_learning_phase() else []
    halving = [K.update(weight, weight / 2) for weight in model._collected_trainable_weights]
    model.train_function = K.function(inputs + phase, [model.total_loss], updates=halving + model.metrics_updates)
    model.fit(x, y, verbose=0)
    arrays = model._standardize_user_data(x, y)
    return model.get_weights(), K.function(inputs, [model.total_loss])(arrays[0] + arrays[1] + arrays[2])


harness.main(globals(), K.clear_session)
