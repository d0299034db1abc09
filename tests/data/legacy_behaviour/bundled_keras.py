"""tf.keras 1.15. Its initializers take no seed from NumPy, so the cases set their weights."""
import harness
import numpy as np
import tensorflow as tf
from tensorflow.keras import backend as K
from tensorflow.keras import layers


def seeded(*stack):
    model = tf.keras.Sequential(list(stack))
    model.set_weights([np.random.rand(*weight.shape) for weight in model.get_weights()])
    return model


def case_names_and_logs():
    seen = []

    class Spy(tf.keras.callbacks.Callback):
        def on_batch_end(self, batch, logs):
            seen.append((dict(logs), logs['loss'].item()))

        def on_epoch_end(self, epoch, logs):
            seen.append({name: self.params[name] for name in ('batch_size', 'epochs', 'samples', 'do_validation', 'metrics')})

    model = seeded(layers.Dense(2, input_dim=3), layers.Dense(2, activation='softmax'))
    model.compile(tf.keras.optimizers.SGD(lr=0.5, decay=0.1), 'sparse_categorical_crossentropy', ['accuracy', 'mae'])
    x, y = np.random.rand(10, 3), np.arange(10) % 2
    history = model.fit(x, y, 4, 2, 2, [Spy()], 0.3, shuffle=False).history
    return seen, history, [layer.name for layer in model.layers], model.predict_classes(x), tf.keras.__version__


def case_recurrent_defaults_and_masking():
    model = seeded(layers.Embedding(5, 2, mask_zero=True, input_length=3), layers.LSTM(2, return_sequences=True),
                   layers.GRU(1, return_sequences=True))
    model.compile('adam', 'mse')
    x, y = np.array([[0, 1, 2], [0, 0, 4]]), np.ones((2, 3, 1))
    return [model.train_on_batch(x, y) for _ in range(2)], [weight.name for weight in model.weights]


def case_frozen_batch_normalization():
    model = seeded(layers.BatchNormalization(input_shape=(2,), trainable=False), layers.Dense(1))
    model.compile('sgd', 'mse')
    return model.train_on_batch(np.random.rand(4, 2), np.ones(4))


def case_tf_train_optimizer():
    model = seeded(layers.Dense(1, input_dim=2))
    model.compile(tf.train.MomentumOptimizer(0.1, 0.9), 'mse')
    return model.fit(np.random.rand(8, 2), np.ones(8), nb_epoch=3, verbose=0).history


def case_old_signatures():
    convolution = layers.Conv2D(1, 3, 1, 'same', None, 1, 'relu')
    return (convolution.activation.__name__, convolution.apply(layers.Input((4, 4, 1))).shape[1].value,
            tf.keras.losses.CategoricalCrossentropy(False, 0, 'sum').reduction, tf.keras.losses.LogCosh().name)


def case_losses_and_backend():
    true, guess = K.constant(np.eye(2)), K.constant([[.2, .8], [.4, .6]])
    x, y = K.constant(np.random.rand(2, 2, 3)), K.constant(np.random.rand(2, 2, 3, 2))
    return [K.eval(value) for value in (tf.keras.losses.cosine_proximity(true, guess), K.batch_dot(x, y, [2, 2]),
                                        tf.keras.losses.CosineSimilarity()(true, guess), tf.keras.losses.hinge(true, guess))]


def case_saving():
    model = seeded(layers.Dense(2, input_dim=3), layers.Lambda(lambda t: t * 2))
    model.compile('adam', 'mse', ['mae'])
    x, y = np.random.rand(4, 3), np.ones((4, 2))
    model.train_on_batch(x, y)
    model.save('name')
    loaded = tf.keras.models.load_model('name')
    with open('name', 'rb') as file:
        signature = file.read(4)[1:].decode()
    loaded.load_weights('name', True)
    return signature, loaded.evaluate(x, y, verbose=0), loaded.metrics_names


def case_private_paths():
    from tensorflow.python import keras
    from tensorflow.python.keras.engine.base_layer import Layer
    from tensorflow.python.keras.layers import Dense, concatenate
    from tensorflow.python.keras.layers.core import Dropout
    from tensorflow.python.keras.layers.recurrent import LSTM
    from tensorflow.python.keras.models import Sequential
    from tensorflow.python.keras.optimizer_v2.adam import Adam
    from tensorflow.python.keras.optimizers import Adadelta
    from tensorflow.python.keras.preprocessing.sequence import pad_sequences
    from tensorflow.python.keras.utils import to_categorical, tf_utils
    from tensorflow.python.keras.utils.np_utils import normalize
    return (Dense is layers.Dense, Dropout is layers.Dropout, LSTM is layers.LSTM, Sequential is keras.Sequential,
            issubclass(Dense, Layer), Adam is tf.keras.optimizers.Adam, Adadelta().get_config()['lr'], callable(concatenate),
            pad_sequences([[1]], 2), to_categorical([1]), normalize(np.ones((1, 4))), callable(tf_utils.shape_type_conversion))


def case_datasets():
    model = seeded(layers.Dense(1, input_dim=2))
    model.compile('sgd', 'mse')
    data = tf.data.Dataset.from_tensor_slices((np.random.rand(8, 2).astype('f'), np.ones((8, 1), 'f'))).batch(4).repeat()
    return model.fit(data, steps_per_epoch=2, epochs=2, verbose=0).history


def case_private_bases():
    from tensorflow.python.keras.layers.convolutional import Conv, Conv2D
    from tensorflow.python.keras.layers.merge import Add, _Merge
    return issubclass(Conv2D, Conv), issubclass(Add, _Merge)


def case_helpers_in_the_source_tree():
    from tensorflow.python.keras.engine.training_utils import standardize_single_array
    from tensorflow.python.keras.layers import convolutional, dense_attention, normalization_v2, pooling, recurrent, recurrent_v2
    from tensorflow.python.keras.optimizer_v2.learning_rate_schedule import ExponentialDecay
    from tensorflow.python.keras.saving import hdf5_format, save
    from tensorflow.python.keras.utils import generic_utils, tf_utils

    own = tf.keras.layers
    pairs = [(own.SeparableConv2D, convolutional.SeparableConv), (own.MaxPool2D, pooling.Pooling2D),
             (own.GlobalMaxPool1D, pooling.GlobalPooling1D), (own.GRUCell, recurrent.DropoutRNNCellMixin),
             (own.Attention, dense_attention.BaseDenseAttention), (own.BatchNormalization, normalization_v2.BatchNormalization),
             (tf.keras.optimizers.schedules.ExponentialDecay, ExponentialDecay)]
    model = tf.keras.Sequential([own.Dense(2, input_dim=1)])
    hdf5_format.save_model_to_hdf5(model, 'a.h5')
    return ([issubclass(*pair) for pair in pairs], [module.LSTM(1).get_config()['recurrent_activation'] for module in (recurrent, recurrent_v2)],
            tf_utils.smart_cond(False, lambda: 1, lambda: 2), tf_utils.constant_value(1), standardize_single_array(np.ones(2)).shape,
            generic_utils.serialize_keras_class_and_config('A', {}), save.load_model('a.h5').count_params())


harness.main(globals(), K.clear_session)
