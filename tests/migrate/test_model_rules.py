"""Input shapes, recurrent layers, and the members of a model."""
# ruff: noqa: E501

import numpy as np
import pytest

from compat_callbacks.recording.watching.call_facts import of_data
from tests.migrate.support import OLD_IMPORTS, assert_migrates, migrated

COMPAT = {
    "validation data that a callback cannot be given": """
         class Score(keras.callbacks.Callback):
             def on_epoch_end(self, epoch, logs):
                 print(self.validation_data)  # left: callback-validation-data
         net.fit(x, y, epochs=2, validation_split=0.1, callbacks=[Score()])
    """,
    "a class that is chosen as the script runs": """
        -kind = keras.layers.LSTM if long else keras.layers.SimpleRNN
        +kind = kept.with_defaults(keras.layers.LSTM, recurrent_activation='hard_sigmoid') if long else keras.layers.SimpleRNN
         isinstance(layer, (keras.layers.LSTM, keras.layers.GRU))
         other = keras.layers.GRU if long else keras.layers.SimpleRNN  # left: rnn-defaults
         isinstance(layer, other)
    """,
    "stacked cells": """
        -encoder = keras.layers.RNN(cells, return_state=True)
        -keras.layers.RNN(cells)(x, initial_state=encoder(x)[1:])
        +encoder = kept.RNN(cells, return_state=True, flat_states=True)
        +kept.RNN(cells, flat_states=True)(x, initial_state=encoder(x)[1:])
         keras.layers.RNN(cells)(x), keras.layers.RNN(Cell(2), return_state=True)
    """,
    "constants": """
        -keras.layers.RNN(Cell(2))(x, constants=context)
        +kept.RNN(Cell(2), build_with_constants=True)(x, constants=context)
    """,
    "the order of weights": """
         inner = keras.Sequential([keras.applications.ResNet50(), Dense(2)])
         np.save('last', inner.get_weights()[-3])  # left: weight-order
         twin.set_weights(inner.get_weights())
         np.save('plain', keras.Sequential([Dense(2)]).get_weights()[0])
         np.save('moments', twin.optimizer.get_weights()[1])  # left: weight-order
    """,
    "a metric of a loaded model": """
         def peak(y_true, y_pred):
             return K.max(y_pred)
        -keras.models.load_model('m.h5', {'peak': peak})  # left: old-model-files
        +keras.models.load_model('m.h5', {'peak': kept.weighted_by_batch(peak)})  # left: old-model-files
    """,
    "activity penalties": """
        -Dense(2, activity_regularizer=keras.regularizers.l1(0.1)), keras.layers.ActivityRegularization(0.1)
        +Dense(2, activity_regularizer=kept.SummedOverBatch(keras.regularizers.l1(0.1))), kept.ActivityRegularization(0.1)
    """,
}

EAGER = {
    "small calls, too few to cost time": """
         for hook in (first, second):
             net.fit(np.array([row]), y, epochs=2, callbacks=[hook])
         while playing:
             for hook in (first, second):
                 net.fit(np.array([row]), y, epochs=2, callbacks=[hook])  # left: small-calls
    """,
    "classes that weigh the validation split": """
        -net.fit(x, y, epochs=2, class_weight=weights, validation_split=0.1)
        +net.fit(x, y, epochs=2, sample_weight=kept.weights_by_class(y, weights), validation_split=0.1)
         net.fit(x, drawn(), epochs=2, class_weight=weights, validation_split=0.1)  # left: sample-weights
    """,
    "the values of a batch": """
         class Losses(keras.callbacks.Callback):
        +    @kept.batch_values()
             def on_batch_end(self, batch, logs):
                 print(logs['loss'])
         class Scores(keras.callbacks.Callback):
        +    @kept.batch_values(of_metrics=True)
             def on_batch_end(self, batch, logs):
                 print(logs['acc'])
             def on_batch_begin(self, batch, logs):
                 print(logs['size'])  # left: batch-logs
         class More(Losses):
             def on_batch_end(self, batch, logs):
                 print(logs['loss'])  # left: batch-logs
    """,
    "tensors that are compared": """
         def scaled(x, mode):
        -    return x * K.cast(K.argmax(x)[0] != 0, 'float32') if mode == 1 and K.ndim(x) == 2 else x
        +    return x * K.cast(True, 'float32') if mode == 1 and K.ndim(x) == 2 else x
         def loss(y_true, y_pred):
             y_true = K.flatten(y_true)
        -    return K.sum(y_pred) * K.cast(y_true == y_pred, 'float32') * (y_true.shape[0] == 1)
        +    return K.sum(y_pred) * K.cast(y_true is y_pred, 'float32') * (y_true.shape[0] == 1)
         def overlap(y_true, y_pred):
             return K.sum(K.cast(y_true == 1, 'float32'))  # left: tensor-equality
         overlap(np.ones(2), np.ones(2))
         def hits(y_true, y_pred):
             return np.sum(y_true == y_pred)
    """,
    "a setting of a built layer": """
         class Scale(keras.layers.Layer):
             def call(self, x):
                 return x * self.factor
         scale = Scale()
         scale.factor = 2
         net = keras.Sequential([scale])
         scale.factor = 5  # left: edited-layers
         scale.note = 'five'
    """,
    "a table with truth values": """
         table = pd.read_csv(path)
         table['adult'] = table['age'] > 17
        -net.fit(table.drop(columns='y'), table['y'], epochs=2)
        +net.fit(table.drop(columns='y').astype('float32'), table['y'], epochs=2)
         net.fit(images, table['y'], epochs=2)
    """,
    "accuracy beside a loss of labels": """
         def loss(y_true, y_pred):
             return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y_true, logits=y_pred)
        -net.compile('sgd', loss, metrics=['acc'])
        +net.compile('sgd', kept.column_targets(loss), metrics=[keras.metrics.MeanMetricWrapper(kept.column_targets(keras.metrics.categorical_accuracy), name='acc')])
    """,
}

KERAS3 = {
    "shapes and names": """
         net = keras.Sequential()
        -print(net.layers[0].output_shape, net.get_layer('a').input_shape, net.output_shape, net.input_names)
        +print(kept.output_shape(net.layers[0]), kept.input_shape(net.get_layer('a')), net.output_shape, [tensor.name for tensor in net.inputs])
         keras.layers.SimpleRNN(2, stateful=True).reset_states(states)  # left: keras3-arguments
    """,
    "the logged rate": """
         keras.callbacks.LearningRateScheduler(halved)
        -print(run.history['lr'])
        +print(run.history['learning_rate'])
    """,
    "an embedding of any length": """
        -net = keras.Sequential([keras.layers.Embedding(9, 2, trainable=False)])
        +net = keras.Sequential([keras.layers.Embedding(9, 2, trainable=False, input_shape=(None,))])
         net.set_weights(table)
    """,
    "a threshold": """
        -keras.layers.ThresholdedReLU(), keras.layers.ThresholdedReLU(0.5, name='cut')
        +keras.layers.ReLU(threshold=1.0), keras.layers.ReLU(threshold=0.5, name='cut')
    """,
    "the training phase": """
         def call(self, x, training=None):
        -    return K.in_train_phase(noised, x), K.in_train_phase(x, 0, training=flag)
        +    return kept.in_train_phase(noised, x, training=training), kept.in_train_phase(x, 0, training=flag)
         K.in_train_phase(x, 0)  # left: keras3-names
    """,
    "states among the inputs": """
        -keras.layers.SimpleRNN(2)([x, state])
        +keras.layers.SimpleRNN(2)(x, initial_state=[state])
    """,
    "types of numbers": """
        -np.save('rows', keras.utils.to_categorical(y)), keras.utils.to_categorical(y, dtype='int8')
        +np.save('rows', keras.utils.to_categorical(y).astype('float32')), keras.utils.to_categorical(y).astype('int8')
         net.fit(x, keras.utils.to_categorical(y))
        -K.mean(K.abs(K.argmax(a) - 1), axis=0), K.mean(K.cast(a, 'float32'))
        +tf.reduce_mean(keras.ops.abs(keras.ops.argmax(a, axis=-1) - 1), axis=0), keras.ops.mean(keras.ops.cast(a, 'float32'))
    """,
    "the variance of images": """
        -tf.keras.Sequential([tf.keras.layers.BatchNormalization(input_shape=(4, 4, 3))])
        +keras.Sequential([kept.BatchNormalization(input_shape=(4, 4, 3), debias=False, sample_variance=False, as_in_tensorflow_2=True)])
    """,
    "a batch size on the first layer": """
         net = keras.Sequential()
        -net.add(keras.layers.SimpleRNN(2, input_shape=(3, 1), batch_size=n, stateful=True))
        -net.add(keras.layers.SimpleRNN(2, batch_input_shape=(n, 3, 2), stateful=True))
        +net.add(keras.Input(batch_shape=(n, 3, 1)))
        +net.add(keras.layers.SimpleRNN(2, stateful=True))
        +net.add(keras.layers.SimpleRNN(2, stateful=True))
    """,
    "a first layer in each branch": """
         net = keras.Sequential()
         if wide:
        -    net.add(Dense(9, input_dim=2, batch_size=4))
        +    net.add(keras.Input(batch_shape=(4, 2)))
        +    net.add(Dense(9))
         else:
        -    net.add(Dense(3, input_shape=shape, batch_size=4))
        +    net.add(keras.Input(batch_shape=(4, *shape)))
        +    net.add(Dense(3))
    """,
    "a first layer in a loop": """
         net = keras.Sequential()
         for size in sizes:
        -    net.add(Dense(size, batch_input_shape=shape))
        +    if not net.layers:
        +        net.add(keras.Input(batch_shape=shape))
        +    net.add(Dense(size))
    """,
    "a list of layers": """
         keras.Sequential([
        -    keras.layers.Embedding(9, 2, input_length=5, batch_size=4, trainable=False),
        -    Dense(2, batch_input_shape=(4, 5, 2)),
        +    keras.Input(batch_shape=(4, 5)),
        +    keras.layers.Embedding(9, 2, trainable=False),
        +    Dense(2),
         ])
    """,
    "a batch shape that nothing heeded": """
        -Dense(2, batch_input_shape=(1, 2))(x)
        +Dense(2)(x)
    """,
    "steps and features": """
        -keras.layers.SimpleRNN(2, input_dim=3, input_length=5), keras.layers.SimpleRNN(2, input_dim=3)
        +keras.layers.SimpleRNN(2, input_shape=(5, 3)), keras.layers.SimpleRNN(2, input_shape=(None, 3))
    """,
    "states": """
        -net, mean = keras.Sequential(), tf.keras.metrics.Mean()
        +net, mean = keras.Sequential(), keras.metrics.Mean()
        -net.reset_states(), mean.reset_states(), net.layers[0].reset_states()
        +kept.reset_states(net), mean.reset_state(), net.layers[0].reset_states()
         later(net.reset_states)  # left: keras3-names
    """,
    "the names of the metrics": """
        -net.compile('sgd', 'mse')
        -print(net.metrics_names)  # left: metric-names
        +net.compile('sgd', 'mse', jit_compile=False)
        +print(kept.metrics_names(net))  # left: metric-names
         net.fit(x, y)
        -print(net.metrics_names[1])
        +print(kept.metrics_names(net)[1])
    """,
    "the metrics of several outputs": """
        -net.compile('sgd', ['mse', 'mse'], metrics=['acc'])
        +net.compile('sgd', ['mse', 'mse'], metrics=[['acc']] * 2, jit_compile=False)
        +kept.list_by_output(net)  # Keras 3 would sort the metrics by name
         net.evaluate(x, y)
    """,
    "a copy from a configuration": """
        -keras.Sequential.from_config(net.get_config())
        +kept.built(keras.Sequential.from_config(net.get_config()))
    """,
}


@pytest.mark.parametrize(
    ("step", "case"),
    [
        pytest.param(step, case, id=name)
        for step, cases in (("compat", COMPAT), ("eager", EAGER), ("keras3", KERAS3))
        for name, case in cases.items()
    ],
)
def test_rewrite(step, case):
    assert_migrates(case, to=step, imports=OLD_IMPORTS + "import pandas as pd\n")


@pytest.mark.parametrize(
    ("last_line", "left"), [("net.fit(x, y)", []), ("print(net.fit(x, y).history)", ["metric-means"])]
)
def test_the_losses_of_several_outputs_are_reported_where_they_are_read(last_line, left):
    text = f"from tensorflow import keras\nnet.compile('sgd', ['mse', 'mse'])\n{last_line}\n"
    assert [idiom for _, idiom in migrated(text, "eager", assume_old=True)[1]] == left


@pytest.mark.parametrize(
    ("arguments", "is_unequal"),
    [
        ({"batch_size": 4}, False),
        ({"batch_size": 32}, False),
        ({"batch_size": 5}, True),
        ({"batch_size": 4, "validation_split": 0.5}, True),
        ({"batch_size": 4, "validation_data": (np.ones(5), np.ones(5))}, True),
    ],
)
def test_a_run_shows_whether_a_batch_is_short(arguments, is_unequal):
    assert of_data({"x": np.ones(12), **arguments})["has_unequal_batches"] is is_unequal
