import pytest

from tests.migrate.support import assert_migrates

CASES = {
    "old module paths": """
        -import keras.backend.tensorflow_backend as KTF
        -from keras.engine import InputSpec, Model
        -from keras.layers.merge import concatenate as join
        -from keras.objectives import mse
        -from keras.utils import np_utils, plot_model
        -from keras.utils.vis_utils import model_to_dot
        +from tf_keras.layers import InputSpec
        +from tf_keras.models import Model
        +from tf_keras.layers import concatenate as join
        +from tf_keras.losses import mse
        +from tf_keras.utils import plot_model
        +from tf_keras.utils import model_to_dot
        +import tensorflow as tf
        +import tf_keras as keras
        +
        +tf.compat.v1.disable_v2_behavior()
        -y = np_utils.to_categorical(KTF.eval(y))
        +y = keras.utils.to_categorical(keras.backend.eval(y))
    """,
    "paths in attributes": """
        -class Gate(keras.engine.topology.Layer): pass
        -up = keras.layers.convolutional.Deconv2D(2, 3)
        -limit = keras.constraints.maxnorm(3)
        -x = K.tf.log(K.tf.matmul(a, b))
        +class Gate(keras.layers.Layer): pass
        +up = keras.layers.Conv2DTranspose(2, 3)
        +limit = keras.constraints.MaxNorm(3)
        +x = tf.math.log(tf.matmul(a, b))
    """,
    "datasets that are iterated as in version 1": """
        -rows = tf.data.TFRecordDataset(files).concatenate(tf.data.TextLineDataset(more))
        -table = tf.data.experimental.make_csv_dataset(files, 2)
        +rows = tf.compat.v1.data.TFRecordDataset(files).concatenate(tf.compat.v1.data.TextLineDataset(more))
        +table = tf.compat.v1.data.experimental.make_csv_dataset(files, 2)
         batch = rows.make_one_shot_iterator().get_next()
    """,
    "datasets that are not": """
         rows = tf.data.TFRecordDataset(files)
    """,
    "aliases by assignment": """
         import tensorflow as tf
        +import tf_keras as keras
        +
        +tf.compat.v1.disable_v2_behavior()
        -L = tf.keras.layers
        -flags = tf.app.flags
        -cell = L.LSTM(3)
        +L = keras.layers
        +flags = tf.compat.v1.app.flags
        +cell = L.LSTM(3, recurrent_activation='hard_sigmoid')
         flags.DEFINE_string('a', '', '')
    """,
    "star imports": """
        -from keras.callbacks import *
        -from keras.layers.core import *
        -from keras.optimizers import *
        +from tf_keras.callbacks import *
        +from tf_keras.layers import *
        +from tf_keras.optimizers import *
        +import numpy as np
        +from tf_keras import backend as K
        +from tf_keras.optimizers.legacy import Adadelta
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
        -print(np.pi, K.epsilon(), Dense(2), Adadelta())
        +print(np.pi, K.epsilon(), Dense(2), Adadelta(learning_rate=1.0))
    """,
    "an import whose name is used again": """
        -from keras.optimizers import adam
        +from tf_keras.optimizers.legacy import Adam as adam
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
        -adam = adam(0.1, clipnorm=1)
        +adam = adam(0.1, global_clipnorm=1)
         print(adam.iterations)
    """,
    "shadowed names": """
         def scale(np, tf, Dense):
             return np.int, tf.log, Dense(init='zero')
    """,
    "an unused import of something gone": """
        -from keras.utils import multi_gpu_model, Sequence  # for later
        +from tf_keras.utils import Sequence  # for later
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
    """,
    "imports that are only tried, or whose uses cannot all be rewritten": """
         from keras.utils import conv_utils  # left: keras-module-paths
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
         try:
             from keras.layers import Merge
         except ImportError:
             conv_utils.normalize_tuple(1, 2, 'a')  # left: removed-api
    """,
    "things that are gone": """
         twin = keras.utils.multi_gpu_model(net, 2)  # left: multi-gpu-model
         road = keras.layers.Highway()  # left: removed-api
         both = keras.layers.merge([a, b], mode='sum')  # left: removed-api
         crf = tf.contrib.crf.crf_decode  # left: tf-contrib
         guess = tf.estimator.Estimator(fn)  # left: tf-estimator
    """,
    "numpy and python aliases": """
         import collections
        +import collections.abc
         import numpy
        -from numpy import Inf
        -print(numpy.int(2), numpy.float32, numpy.NaN, numpy.bool, Inf, collections.Iterable)
        -print(numpy.asscalar(numpy.product(x)), numpy.NINF)
        +from numpy import inf as Inf
        +print(int(2), numpy.float32, numpy.nan, bool, Inf, collections.abc.Iterable)
        +print(numpy.asarray(numpy.prod(x)).item(), -numpy.inf)
         numpy.in1d(a, b)  # left: numpy-aliases
    """,
    "a shadowed builtin": """
        +import builtins
         import numpy as np
         def cast(x, float):
        -    return x.astype(np.float)
        +    return x.astype(builtins.float)
    """,
    "keras 1 keywords": """
        -Dense(output_dim=2, init='uniform', W_regularizer=r)
        -keras.layers.Convolution2D(8, 3, 3, border_mode='same', dim_ordering='th')
        -keras.layers.Conv2D(nb_filter=8, nb_row=3, nb_col=5)
        -keras.layers.Embedding(9, 2, dropout=0.2, trainable=False)
        -keras.layers.SimpleRNN(2, input_dim=3, input_length=n)
        -net = keras.Model(input=a, output=b)
        -net.fit(x, y, nb_epoch=2)
        +Dense(units=2, kernel_initializer='uniform', kernel_regularizer=r)
        +keras.layers.Convolution2D(8, (3, 3), padding='same', data_format='channels_first')
        +keras.layers.Conv2D(filters=8, kernel_size=(3, 5))
        +keras.layers.Embedding(9, 2, trainable=False)
        +keras.layers.SimpleRNN(2, input_shape=(n, 3))
        +net = keras.Model(inputs=a, outputs=b)
        +net.fit(x, y, epochs=2)
         keras.layers.Conv2D(8, (3, 3), (2, 2))
         keras.layers.Conv2D(8, size, step)  # left: argument-order
         keras.layers.MaxPooling2D(dim_ordering=order)  # left: keras1-keywords
    """,
    "samples per epoch": """
         def batches():
             yield x, y
         images = maker.flow(x, y)
        -net.fit_generator(batches(), samples_per_epoch=9, nb_epoch=2)
        -net.fit_generator(images, samples_per_epoch=a + b)
        +net.fit_generator(batches(), steps_per_epoch=9, epochs=2)
        +net.fit_generator(images, steps_per_epoch=(a + b) // images.batch_size)
         net.fit_generator(other, samples_per_epoch=9)  # left: keras1-keywords
    """,
    "moved and renamed parameters": """
        -keras.utils.plot_model(net, 'net.png', True, False)
        -keras.regularizers.l2(l=0.1)
        -keras.Input(None, (2, 3))
        +keras.utils.plot_model(net, 'net.png', True, show_layer_names=False)
        +keras.regularizers.l2(l2=0.1)
        +keras.Input(None, batch_shape=(2, 3))
    """,
    "optimizers": """
        -keras.optimizers.SGD(0.1, 0.9, 1e-4, True)
        -keras.optimizers.RMSprop(0.1, 0.8, 1e-6)
        -keras.optimizers.Adam(0.1, 0.5)
        -keras.optimizers.Adagrad(lr=0.5)
        -keras.optimizers.Nadam()
        -keras.optimizers.Adamax(**options)  # left: optimizer-defaults
        -net.compile('adadelta', 'mse')
        -tf.keras.optimizers.Adadelta()
        +keras.optimizers.legacy.SGD(0.1, momentum=0.9, decay=1e-4, nesterov=True)
        +keras.optimizers.legacy.RMSprop(0.1, rho=0.8, epsilon=1e-6)
        +keras.optimizers.legacy.Adam(0.1, 0.5)
        +keras.optimizers.legacy.Adagrad(lr=0.5, initial_accumulator_value=0.0)
        +keras.optimizers.legacy.Nadam(learning_rate=0.002)
        +keras.optimizers.legacy.Adamax(**options)  # left: optimizer-defaults
        +net.compile(keras.optimizers.legacy.Adadelta(learning_rate=1.0), 'mse')
        +keras.optimizers.legacy.Adadelta()
    """,
    "an optimizer named through a parameter": """
         def build(optimizer='adadelta'):
             net.compile(optimizer, 'mse')  # left: optimizer-defaults
    """,
    "recurrent layers": """
        -keras.layers.GRU(2, reset_after=True)
        -keras.layers.CuDNNLSTM(2, return_sequences=True)
        +keras.layers.GRU(2, reset_after=True, recurrent_activation='hard_sigmoid')
        +kept.CuDNNLSTM(2, return_sequences=True)
         keras.layers.LSTM(2, recurrent_activation='sigmoid')
         keras.layers.LSTM(2, **options)  # left: rnn-defaults
        -kinds = {'lstm': keras.layers.LSTM}
        +kinds = {'lstm': kept.with_defaults(keras.layers.LSTM, recurrent_activation='hard_sigmoid')}
         Cell = keras.layers.LSTM
        -Cell(2)
        +Cell(2, recurrent_activation='hard_sigmoid')
        -Either = keras.layers.LSTM
        +Either = kept.with_defaults(keras.layers.LSTM, recurrent_activation='hard_sigmoid')
         Either = Either if long else keras.layers.SimpleRNN
    """,
    "layer names": """
         Dense(2), Dense(2, name='dense_7')
         net.get_layer('dense_1')  # left: layer-numbering
         history['val_dense_2_loss']  # left: layer-numbering
         net.get_layer('dense_7'), 'run_1'
    """,
    "frozen batch normalization": """
         base = keras.applications.ResNet50()
         for layer in base.layers:
             layer.trainable = False  # left: frozen-batch-norm
         judge = keras.Sequential()
        -judge.add(keras.layers.BatchNormalization())
        +judge.add(kept.BatchNormalization())
         judge.trainable = False
        -tf.keras.Sequential([tf.keras.layers.BatchNormalization()])
        +keras.Sequential([kept.BatchNormalization(debias=False, sample_variance=False)])
         plain = keras.Sequential([Dense(1)])
         plain.trainable = False
    """,
    "losses that are scaled differently": """
         Dense(2, activity_regularizer=penalty)  # left: loss-scaling
         keras.layers.Masking()
         keras.layers.SimpleRNN(2, return_sequences=True)
        -net.compile('sgd', 'cosine_proximity')
        +net.compile('sgd', 'cosine_similarity')
    """,
    "an alias that only NumPy 1 lacks, and a successor that only NumPy 2 has": """
        -area = np.trapz(y, x).astype(np.bool)
        +area = scipy.integrate.trapezoid(y, x).astype(bool)
    """,
    "limits of 0": """
        -keras.optimizers.SGD(clipnorm=0., clipvalue=limit)
        -keras.optimizers.SGD(clipnorm=1, clipvalue=0.5)
        +keras.optimizers.legacy.SGD(clipvalue=limit or None)
        +kept.SGD(global_clipnorm=1, clipvalue=0.5)
    """,
    "initializers": """
         once = keras.initializers.RandomNormal()
         seeded = keras.initializers.RandomNormal(seed=1)
        -looped = keras.initializers.he_normal()
        +looped = keras.initializers.serialize(keras.initializers.he_normal())
         called = keras.initializers.Orthogonal()  # left: shared-initializer
         Dense(2, kernel_initializer=once, bias_initializer=keras.initializers.RandomNormal())
         stack = [Dense(n, kernel_initializer=looped, bias_initializer=seeded) for n in sizes]
         a, b = called((2, 2)), called((2, 2))
    """,
    "a model's class": """
        -is_nested = type(layer).__name__ == 'Model'
        +is_nested = type(layer).__name__ in ('Model', 'Functional')
    """,
    "edited layers": """
        -base.layers.pop()
        -base.layers.pop()
        -top = keras.Model(base.input, base.layers[-1].output)
        -for layer in base.layers:
        +top = keras.Model(base.input, base.layers[-3].output)
        +for layer in base.layers[:-2]:
             layer.name += '_old'  # left: edited-layers
         other.layers.pop()  # left: edited-layers
         other.save_weights('other.h5')
         top.layers[1] = Dense(2)  # left: edited-layers
    """,
    "a layer of the script's own": """
         class Block(keras.layers.Layer):
             def build(self, shape):
                 self.inner = Dense(2)  # left: own-layers
        -        self.bias = self.add_weight((2,), 'zeros', name='bias')
        +        self.bias = self.add_weight(shape=(2,), initializer='zeros', name='bias')
             def call(self, x):
                 total = self.bias
        -        total += x * x._keras_shape[1]
        +        total = total + (x * K.int_shape(x)[1])
    """,
    "weights of samples and classes": """
         net = keras.Sequential()
        -net.fit(x, y, class_weight=np.array([1, 4]))
        +net.fit(x, y)
         net.fit(x, y, class_weight={0: 1, 1: 4}, sample_weight=np.array([1, 2]))
         net.fit(x, y, sample_weight=weights)  # left: sample-weights
    """,
    "the scikit-learn wrappers and HParams": """
        -from keras.wrappers.scikit_learn import KerasClassifier
        -from tensorflow.contrib.training import HParams
        +from compat_callbacks.kept.scikit_learn import KerasClassifier
        +from compat_callbacks.kept.hparams import HParams
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
         KerasClassifier(build), HParams(rate=0.1)
    """,
    "files that the script did not save": """
         keras.Sequential().save('own.h5')
         keras.models.load_model('own.h5')
         keras.models.load_model('old.h5')  # left: old-model-files
    """,
    "a mask that does not reach the loss": """
         keras.layers.Masking(), keras.layers.SimpleRNN(2)
    """,
    "metric names": """
        -shown = ['accuracy', 'mae', my_metric]
        +shown = ['acc', 'mean_absolute_error', my_metric]
         net.compile('sgd', 'mse', metrics=shown)
         plt.ylabel('accuracy')
    """,
    "dimension ordering": """
        -K.set_image_dim_ordering('th')
        -first = K.image_dim_ordering() != 'tf'
        +K.set_image_data_format('channels_first')
        +first = K.image_data_format() != 'channels_last'
         order = K.image_dim_ordering()  # left: backend-functions
    """,
    "callbacks": """
         class Watch(keras.callbacks.Callback):
             def on_epoch_end(self, epoch, logs):
                 x = self.validation_data[0]  # left: callback-validation-data
                 for name, value in logs.items():
        -            print(value.item(), x.item())
        +            print(float(value), x.item())
    """,
    "predict_proba of Keras only": """
         net = keras.Sequential()
        -net.predict_proba(x)
        +net.predict(x)
         forest.predict_proba(x)
    """,
    "weight files": """
         net = keras.Sequential()
        -net.save_weights('weights')
        +net.save_weights('weights', save_format='h5')
         net.save_weights('%s.h5' % name)
         net.save_weights(f'{name}.hdf5')
    """,
    "tensorflow's names": """
        -x = tf.random_normal([2]) + tf.reduce_sum(x, reduction_indices=1, keep_dims=True)
        -x = tf.nn.dropout(x, 0.9) + tf.where(rows, x, y)
        -loss = tf.losses.mean_squared_error(x, y)
        +x = tf.random.normal([2]) + tf.reduce_sum(x, axis=1, keepdims=True)
        +x = tf.compat.v1.nn.dropout(x, 0.9) + tf.compat.v1.where(rows, x, y)
        +loss = tf.compat.v1.losses.mean_squared_error(x, y)
         x = tf.reduce_mean(x, 1) + tf.where(rows) + tf.__version__
    """,
    "contrib": """
        +import os
        +os.environ['TF_USE_LEGACY_KERAS'] = '1'
         import tensorflow as tf
        -import tensorflow.contrib.slim as slim
        -from tensorflow.contrib.tensorboard.plugins import projector
        -cell = tf.contrib.rnn.GRUCell(2)
        -x = tf.contrib.layers.flatten(slim.conv2d(x, 2, 3))
        +import tf_slim as slim
        +from tensorboard.plugins import projector
        +
        +tf.compat.v1.disable_v2_behavior()
        +cell = tf.compat.v1.nn.rnn_cell.GRUCell(2)
        +x = slim.flatten(slim.conv2d(x, 2, 3))
    """,
    "variables set before TensorFlow loads stay before it": """
         import os
         os.environ['CUDA_VISIBLE_DEVICES'] = '0'
        -from keras.layers.core import Dense
        +from tf_keras.layers import Dense
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
    """,
    "imports inside a function": """
         '''Text.'''
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
         def build():
        -    from keras.layers.core import Dense
        +    from tf_keras.layers import Dense
             return Dense(2)
    """,
    "the back end's crossentropies": """
        -K.binary_crossentropy(truth, 1 - guess)
        -K.categorical_crossentropy(target=truth, output=guess)
        +kept.binary_crossentropy(truth[..., None], (1 - guess)[..., None])
        +kept.categorical_crossentropy(y_true=truth, y_pred=guess)
         K.binary_crossentropy(truth, guess, from_logits=True)
         K.categorical_crossentropy(truth, guess, axis=1)  # left: crossentropy-on-probabilities
    """,
    "logits that are probabilities": """
        -import tensorflow as tf
        -tf.enable_eager_execution()
        -from tensorflow.keras import Sequential, layers, losses
        +from tf_keras import Sequential, layers, losses
         loss = losses.CategoricalCrossentropy(from_logits=True)  # left: crossentropy-on-probabilities
         Sequential([layers.Dense(2, activation='softmax')]).compile('sgd', loss)
         Sequential([layers.Dense(2)]).compile('sgd', losses.CategoricalCrossentropy(from_logits=True))
    """,
    "an initializer that a layer looks up": """
         class Attention(keras.layers.Layer):
             def __init__(self, name):
        -        self.twice = keras.initializers.get(name)
        +        self.twice = name
                 self.once, self.zeros = keras.initializers.get(name), keras.initializers.get('zeros')
                 self.called = keras.initializers.get('normal')  # left: shared-initializer
             def build(self, shape):
                 self.add_weight(initializer=self.twice), self.add_weight(initializer=self.twice)
                 self.add_weight(initializer=self.zeros), self.add_weight(initializer=self.zeros)
                 self.add_weight(initializer=self.once), self.called(shape), self.called(shape)
    """,
    "compiling again with no moments, or before any training": """
        -plain, adam = keras.optimizers.SGD(), keras.optimizers.Adam()
        +plain, adam = keras.optimizers.legacy.SGD(), keras.optimizers.legacy.Adam()
         net.compile(adam, 'mse')
         net.compile(adam, 'mae')
         net.compile(plain, 'mse')
         net.fit(x, y)
         net.compile(plain, 'mae')
    """,
    "validation batches of any size": """
        -net.fit_generator(train, validation_data=flow)
        -nets[0].evaluate_generator(flow)
        +kept.weigh_batches(net).fit_generator(train, validation_data=flow)
        +kept.weigh_batches(nets[0]).evaluate_generator(flow)
         net.fit_generator(train, validation_data=(x, y))
    """,
    "a rate that is assigned": """
         net = keras.Sequential()
         net.optimizer.lr = 0.1
         net.fit(x, y)
         net.optimizer.lr = 0.01  # left: edited-layers
    """,
    "initializers that take no dtype": """
        -def start(shape, name=None):
        +def start(shape, name=None, dtype=None):
             pass
        -Dense(2, kernel_initializer=start, bias_initializer=lambda shape: 0)
        +Dense(2, kernel_initializer=start, bias_initializer=lambda shape, dtype=None: 0)
    """,
    "a model that is thawed whole": """
         for layer in base.layers[:3]:
             layer.trainable = False
         base.trainable = True  # left: edited-layers
         other.trainable = True
         for layer in other.layers:
             layer.trainable = False
    """,
    "a batch's number in a checkpoint's name": """
        -tf.keras.callbacks.ModelCheckpoint('{batch}.h5', save_freq=rate)  # left: save-frequency
        +keras.callbacks.ModelCheckpoint('{batch}.h5', save_freq=rate)  # left: save-frequency
    """,
    "a frozen model among thawed layers": """
         for layer in base.layers:
             layer.trainable = False
         net, flat = keras.Sequential([base]), keras.Model(base.input, base.output)
         for layer in net.layers:
             layer.trainable = True  # left: edited-layers
         for layer in flat.layers:
             layer.trainable = True
    """,
    "a metric that is logged under another name": """
        -net.compile('sgd', 'logcosh', metrics=['logcosh'])
        +net.compile('sgd', 'logcosh', metrics=[keras.metrics.LogCoshError(name='logcosh')])
    """,
    "what compile is given by a table": """
         keras.Sequential().compile(**options)  # left: optimizer-defaults
         keras.Sequential().compile('sgd', 'mse', **options)
    """,
    "a function that only updates, and a fixed phase": """
        -K.function([x], [], updates=updates)
        +K.function([x], [K.constant(0)], updates=updates)
         K.set_learning_phase(0)  # left: edited-layers
         net.train_on_batch(x, y)
    """,
    "a loss for each sample": """
         net.add_loss(0.5 * K.sum(x, axis=-1))  # left: loss-scaling
         net.add_loss(K.mean(K.sum(x, axis=-1)))
    """,
    "tf.keras's batch_dot": """
        -tf.keras.backend.batch_dot(a, b)
        +kept.batch_dot(a, b)
    """,
    "an optimizer's state": """
         net = keras.Sequential()
         net.optimizer.set_weights(saved)  # left: legacy-optimizers
         net.optimizer.set_weights(other.optimizer.get_weights())
         net.set_weights(saved)
    """,
    "optimizers that a loop or a grid names": """
         for name in ['adam', 'Adadelta']:
             net.compile(name, 'mse')  # left: optimizer-defaults
    """,
    "arguments and classes that are not seen": """
         options = dict(lr=0.1)
        -adam = keras.optimizers.Adam(**options)  # left: optimizer-defaults
        +adam = keras.optimizers.legacy.Adam(**options)  # left: optimizer-defaults
         adam.clipnorm = 1.0  # left: gradient-clipping
         getattr(keras.layers, kind)(8)  # left: layer-defaults
    """,
    "the accuracy of a regression": """
         net = keras.Sequential([Dense(1)])
        -net.compile('sgd', 'mse', ['accuracy'])
        +net.compile('sgd', 'mse', [keras.metrics.MeanMetricWrapper(kept.rounded_accuracy, name='acc')])
         judge = keras.Sequential([Dense(1, activation='sigmoid')])
         judge.compile('sgd', 'mse', metrics=['acc'])
    """,
    "pairs as updates": """
         class Centres(keras.layers.Layer):
             def call(self, x):
                 self.add_update((self.centres, moved))  # left: own-layers
                 self.add_update([(self.centres, moved)])  # left: own-layers
        -        self.add_update([K.update(self.centres, moved)], x)
        +        self.add_update([K.update(self.centres, moved)])
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_rewrite(name):
    assert_migrates(CASES[name], to="compat")
