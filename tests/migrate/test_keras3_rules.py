import pytest

from tests.migrate.support import assert_migrates

CASES = {
    "imports": """
        -import tf_keras as keras
        -from tf_keras.optimizers.legacy import Adam
        -from tf_keras.preprocessing.image import ImageDataGenerator, load_img
        +import keras  # Keras 3
        +from keras.optimizers import Adam
        +from tensorflow.keras.preprocessing.image import ImageDataGenerator
        +from keras.preprocessing.image import load_img
         keras.layers.LocallyConnected1D(2, 2)  # left: keras3-names
    """,
    "a name that was gone before": """
         keras.utils.multi_gpu_model(net)  # left: multi-gpu-model
    """,
    "the back end": """
        -x = K.mean(K.pow(x, 2), axis=1)
        -x = K.argmax(x) + K.concatenate([a, b], 1)
        -x = K.sqrt(K.dot(x, w)) + K.epsilon()
        +x = keras.ops.mean(keras.ops.power(x, 2), axis=1)
        +x = keras.ops.argmax(x, axis=-1) + keras.ops.concatenate([a, b], 1)
        +x = keras.ops.sqrt(keras.ops.maximum(keras.ops.dot(x, w), 0.0)) + K.epsilon()
    """,
    "decay": """
        -keras.optimizers.SGD(decay=1e-4)
        -keras.optimizers.Adam(rate, decay=0.0, epsilon=None)
        +keras.optimizers.SGD(learning_rate=keras.optimizers.schedules.InverseTimeDecay(0.01, 1, 1e-4))
        +keras.optimizers.Adam(rate, epsilon=1e-7)
    """,
    "decay beside a rate that is set": """
         net = keras.Sequential()
        -keras.optimizers.SGD(0.1, decay=1e-4)
        +kept.SGD(0.1, decay=1e-4)
        -K.set_value(net.optimizer.lr, options.optimizer.lr)
        +net.optimizer.learning_rate.assign(options.optimizer.lr)
    """,
    "formulas": """
        -tf.keras.optimizers.RMSprop(momentum=0.9), tf.keras.optimizers.Adagrad()
        -tf.keras.optimizers.RMSprop(centered=True), tf.keras.optimizers.Nadam(), keras.optimizers.Nadam(0.1)
        +keras.optimizers.RMSprop(momentum=0.9), keras.optimizers.Adagrad()
        +kept.RMSprop(centered=True), kept.Nadam(learning_rate=0.001), kept.Nadam(0.1)
    """,
    "freezing and compiling again": """
        -net.compile('sgd', 'mse')
        +net.compile('sgd', 'mse', jit_compile=False)
         net.trainable = False
        -net.compile('sgd', 'mse')
        +net.compile('sgd', 'mse', jit_compile=False)
    """,
    "layers": """
        -keras.layers.LeakyReLU(alpha=0.2), keras.layers.LeakyReLU(0.2)
        -keras.layers.Embedding(9, 2, input_length=n, trainable=False)
        -keras.Input(shape=4), keras.regularizers.l1_l2(l1=0.5)
        +keras.layers.LeakyReLU(negative_slope=0.2), keras.layers.LeakyReLU(0.2)
        +keras.layers.Embedding(9, 2, input_shape=(n,), trainable=False)
        +keras.Input(shape=(4,)), keras.regularizers.l1_l2(l1=0.5, l2=0.01)
         first = Dense(2, batch_input_shape=(1, 2))  # left: keras3-arguments
         Dense(2, name='head/' + name)  # left: keras3-arguments
         print(net.layers[0].get_output_at(1))  # left: keras3-names
    """,
    "an embedding under Adam": """
        -keras.layers.Embedding(9, 2)
        +keras.layers.Embedding(9, 2, embeddings_regularizer=keras.regularizers.l2(0.0))
         keras.layers.Embedding(9, 2, trainable=False)
        -net.compile('adam', 'mse')
        +net.compile('adam', 'mse', jit_compile=False)
    """,
    "an embedding of tf.keras under momentum": """
        -tf.keras.layers.Embedding(9, 2)  # left: embedding-gradients
        +keras.layers.Embedding(9, 2)  # left: embedding-gradients
         keras.optimizers.SGD(momentum=0.9)
    """,
    "masks": """
         words = keras.layers.Masking()(x)
        -steps = keras.layers.SimpleRNN(2, return_sequences=True)(words)
        -both = keras.layers.concatenate([words, steps], axis=2), keras.layers.Add(name='sum')([a, b])
        +steps = kept.SimpleRNN(2, return_sequences=True)(words)
        +both = kept.Merge('concatenate', axis=2)([words, steps]), kept.Merge('add', name='sum')([a, b])
         last = keras.layers.SimpleRNN(2)(steps)
    """,
    "a Sequential's ends, and a default that went": """
        -net = keras.Sequential([keras.layers.AveragePooling2D()])
        -keras.Model(net.input, net.layers[0].output)
        +net = keras.Sequential([keras.layers.AveragePooling2D(pool_size=2)])
        +keras.Model(net.inputs[0], net.layers[0].output)
    """,
    "add_weight": """
         class Gate(keras.layers.Layer):
             def build(self, shape):
        -        self.w = self.add_weight('w', (2,), trainable=True)
        +        self.w = self.add_weight(name='w', shape=(2,), trainable=True)
    """,
    "generators": """
         net = keras.Sequential()
         def pairs():
        -    yield [a, b], y
        -net.fit_generator(pairs(), n / 8, 2, workers=2, max_queue_size=3)
        -net.predict_generator(generator=pairs(), steps=2)
        +    yield (a, b), y
        +net.fit(pairs(), steps_per_epoch=math.ceil(n / 8), epochs=2)
        +net.predict(x=pairs(), steps=2, verbose=0)
    """,
    "metrics of several outputs": """
         net = keras.Model(x, [a, b])
        -net.compile('sgd', 'mse', ['acc'])
        +net.compile('sgd', 'mse', metrics=[['acc']] * 2, jit_compile=False)
    """,
    "saving": """
         net = keras.Sequential()
        -net.save('net.hdf5'), net.save_weights('net.weights.h5')
        +net.save('net.hdf5'), kept.save_weights(net, 'net.weights.h5')
         net.to_yaml()  # left: removed-api
         rates = run.history['lr']  # left: keras3-names
    """,
    "monitors": """
        -keras.callbacks.EarlyStopping('val_f1'), keras.callbacks.ModelCheckpoint('a.h5', period=1)
        +keras.callbacks.EarlyStopping('val_f1', mode='min'), keras.callbacks.ModelCheckpoint('a.h5')
         keras.callbacks.EarlyStopping('val_loss'), keras.callbacks.EarlyStopping('acc', mode='min')
    """,
    "TensorFlow on a model's tensors": """
         x = Dense(2)(keras.Input((2,)))
         y = tf.square(x)  # left: symbolic-tensors
         z = keras.layers.Lambda(lambda x: tf.square(x))(x)
    """,
    "update_freq with an evident batch size": """
         BATCH = 64
         hooks = [
        -    keras.callbacks.TensorBoard('.', 1, 32, False, update_freq=200),
        +    compat_callbacks.TensorBoardV2('.', 1, write_graph=False, update_freq=4, write_activations=True),
         ]
        -other = keras.callbacks.TensorBoard(update_freq=64)
        +other = compat_callbacks.TensorBoardV2(update_freq=2)
         net.fit(x, y, BATCH, callbacks=hooks)
         net.fit(x, y, callbacks=[other])
    """,
    "update_freq without one": """
        -board = keras.callbacks.TensorBoard(update_freq=64)  # left: tensorboard-v2
        +board = compat_callbacks.TensorBoard(update_freq=64, profile_batch=0)  # left: tensorboard-v2
         net.fit(x, y, batch_size=options.size, callbacks=[board])
    """,
    "subclasses of TensorBoard": """
        -class Rate(keras.callbacks.TensorBoard):
        +class Rate(compat_callbacks.TensorBoardV2):
             def __init__(self, folder, **options):
                 super().__init__(folder, **options)
        -class Custom(keras.callbacks.TensorBoard):  # left: tensorboard-v2
        +class Custom(compat_callbacks.TensorBoard):  # left: tensorboard-v2
             def write(self):
                 self._write_custom_summaries(0, {})
        -class Plain(keras.callbacks.TensorBoard):  # left: tensorboard-v2
        +class Plain(compat_callbacks.TensorBoard):  # left: tensorboard-v2
             pass
         Rate('logs', write_graph=False), Plain('logs', 1)
    """,
    "a GAN whose parts another file compiles": """
         judge = parts.make_judge()
         judge.layers[0].trainable = False  # left: trainable-after-compile
         judge.train_on_batch(x, y)
    """,
    "freezing in a function, and after training": """
         def freeze(model):
             for layer in model.layers:
                 layer.trainable = False
         net = keras.Sequential()
        -net.compile('sgd', 'mse')
        +net.compile('sgd', 'mse', jit_compile=False)
         freeze(net)
        -net.compile('sgd', 'mse')
        +net.compile('sgd', 'mse', jit_compile=False)
         net.fit(x, y)
         net.trainable = False
    """,
    "clipping on one side": """
        -K.clip(x, 0, 1), K.clip(x, 0, None)
        +keras.ops.clip(x, 0, 1), tf.keras.backend.clip(x, 0, None)
    """,
    "named targets of one output": """
         def batches():
             targets, more = {'ctc': y}, {'ctc': y}
             more['length'] = y
        -    yield x, targets
        +    yield x, targets['ctc']
             yield x, more
        -net.fit_generator(batches(), 2, validation_data=(x, {'ctc': y}))
        +net.fit(batches(), steps_per_epoch=2, validation_data=(x, y))
    """,
    "one loss for weighted outputs": """
        -net.compile('sgd', 'mse', loss_weights=[1, 2])
        -net.compile('sgd', 'mse', loss_weights={'a': 1, 'b': 2})
        +net.compile('sgd', ['mse'] * 2, loss_weights=[1, 2], jit_compile=False)
        +net.compile('sgd', dict.fromkeys(['a', 'b'], 'mse'), loss_weights={'a': 1, 'b': 2}, jit_compile=False)
        -keras.Model(x, [a, b]).compile('sgd', {'a': 'mse'})  # left: keras3-arguments
        +keras.Model(x, [a, b]).compile('sgd', {'a': 'mse'}, jit_compile=False)  # left: keras3-arguments
    """,
    "a batch that a helper makes": """
         class Batches(keras.utils.Sequence):
             def __getitem__(self, index):
                 x, y = self.load(index)
                 return x, y
             def load(self, index):
        -        return [left, right], labels
        +        return (left, right), labels
    """,
    "the next batch of a flow": """
         flow = images.flow(x)
        -flow.next()
        +next(flow)
         def show(batches):
             batches.next()  # left: keras3-names
    """,
    "shapes": """
        -x.get_shape().as_list()[-1], shape.as_list(), table.as_list()
        +list(x.shape)[-1], list(shape), table.as_list()
    """,
    "an activation of the script's own": """
         def swish(x):
             return x
         keras.utils.get_custom_objects().update({'swish': keras.layers.Activation(swish), 'odd': odd})
        -Dense(2, activation='swish')
        +Dense(2, activation=swish)
         keras.layers.Activation('odd')  # left: keras3-defaults
    """,
    "an optimizer's state": """
         net = keras.Sequential()
         net.optimizer.get_weights()  # left: keras3-names
    """,
    "a trainable layer in a frozen model": """
         base.trainable = False  # left: edited-layers
         base.layers[-1].trainable = True
         other.trainable = False
         other.trainable = True
         other.layers[-1].trainable = True
    """,
    "weights by the outputs' names": """
         keras.Sequential().fit(x, y, sample_weight={'a': w, 'b': w})  # left: keras3-arguments sample-weights
    """,
    "a copy of a model with a lambda": """
         keras.layers.Lambda(lambda x: x)
         keras.models.clone_model(net)  # left: lambda-bytecode
    """,
    "classes' weights with a generator": """
         def batches():
             yield x, y
        -net.fit_generator(batches(), 2, class_weight=table)
        -net.fit_generator(flow, 2, class_weight=table)
        +net.fit(kept.endless(batches(), class_weight=table), steps_per_epoch=2)
        +net.fit(kept.endless(flow, class_weight=table), steps_per_epoch=2)
    """,
    "weights that are picked by name": """
         decayed = [w for w in net.trainable_weights if 'conv' in w.name]  # left: keras3-defaults
         plain = [w for w in net.trainable_weights if 'bias' not in w.name]
         for weight, value in zip(net.weights, values):
             print('%s: %s' % (weight.name, value))
             table[weight.name] = value  # left: keras3-defaults
         first = net.weights[0].name  # left: keras3-defaults
         names = [layer.name for layer in net.layers]
    """,
    "a layer's loss with its inputs": """
         class Penalty(keras.layers.Layer):
             def call(self, x):
        -        self.add_loss(size, inputs=x)
        +        self.add_loss(size)
    """,
    "sequences that move on": """
         class Files(keras.utils.Sequence):
             def on_epoch_end(self):  # left: generator-steps
                 self.load_next()
             def load_next(self):
                 self.number = (self.number + 1) % 3
         class Rows(keras.utils.Sequence):
             def on_epoch_end(self):
                 self.order = np.random.permutation(self.order)
                 self.rows = self.rows[self.order]
    """,
    "named weights of losses": """
         net = keras.Model(x, [a, b])
        -net.compile('sgd', ['mse', 'mae'], loss_weights={'z': 5, 'a': 3})  # left: keras3-defaults
        +net.compile('sgd', ['mse', 'mae'], loss_weights={'z': 5, 'a': 3}, jit_compile=False)  # left: keras3-defaults
        -net.compile('sgd', 'mse', loss_weights={'z': 5})  # left: keras3-arguments
        +net.compile('sgd', 'mse', loss_weights={'z': 5}, jit_compile=False)  # left: keras3-arguments
        -net.compile('sgd', {'z': 'mse', 'a': 'mae'}, loss_weights={'z': 5})  # left: keras3-arguments
        +net.compile('sgd', {'z': 'mse', 'a': 'mae'}, loss_weights={'z': 5}, jit_compile=False)  # left: keras3-arguments
        -net.compile('sgd', {'z': 'mse', 'a': 'mae'}, loss_weights={'z': 5, 'a': 3})
        +net.compile('sgd', {'z': 'mse', 'a': 'mae'}, loss_weights={'z': 5, 'a': 3}, jit_compile=False)
         net.train_on_batch(x, {'z': p, 'a': q, 'id': r})  # left: flat-targets
    """,
    "lists of outputs": """
        -keras.Model([x], outputs=[y])
        +keras.Model([x], outputs=y)
        -keras.Model(x, [critic(real), critic(made)]).compile('sgd', 'mse')
        +kept.with_distinct_outputs(keras.Model(x, [critic(real), critic(made)])).compile('sgd', 'mse', jit_compile=False)
         keras.Model(x, [Dense(1)(real), Dense(1)(made)])
    """,
    "an optimizer's numbers": """
         net = keras.Sequential()
        -rate = K.get_value(net.optimizer.lr)
        -K.set_value(net.optimizer.momentum, 0.5)  # left: keras3-defaults
        +rate = net.optimizer.learning_rate.numpy()
        +net.optimizer.momentum.assign(0.5)  # left: keras3-defaults
    """,
    "a result of unknown rank": """
        -keras.layers.Lambda(lambda x: tf.py_func(rank, [x], tf.float32))  # left: keras3-arguments
        +keras.layers.Lambda(lambda x: tf.compat.v1.py_func(rank, [x], tf.float32))  # left: keras3-arguments
         def auc(truth, guess):
        -    return tf.py_func(area, [truth, guess], tf.double)  # left: keras3-arguments
        +    return tf.compat.v1.py_func(area, [truth, guess], tf.double)  # left: keras3-arguments
        -net.compile('sgd', 'mse', metrics=[auc])
        +net.compile('sgd', 'mse', metrics=[kept.weighted_by_batch(auc)], jit_compile=False)
    """,
    "a silent evaluation": """
        -net.evaluate_generator(flow)
        +net.evaluate(flow, verbose=0)
    """,
    "a frozen penalty": """
         Dense(2, kernel_regularizer=small)
         Dense(2, kernel_regularizer=small, trainable=False)  # left: loss-scaling
    """,
    "the functions of a loaded model": """
         def rmse(y_true, y_pred):
             return y_true - y_pred
         def cut(x, n):
             return x[:n]
        -keras.models.load_model(path, {'r': rmse, 'cut': cut})
        +kept.load_model(path, {'r': kept.weighted_by_batch(rmse), 'cut': cut})
        -keras.models.load_model(path, {'r': rmse}, compile=False)
        +kept.load_model(path, {'r': rmse}, compile=False)
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_rewrite(name):
    assert_migrates(CASES[name], to="keras3")
