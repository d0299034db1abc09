import pytest

from tests.migrate.support import assert_migrates

CASES = {
    "optimizers": """
        -net.compile(keras.optimizers.SGD(lr=0.5), 'mse')
        -net.compile('rmsprop', 'mse')
        -net.compile(tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True), 'mse')
        -net.compile(tf.train.RMSPropOptimizer(0.1), 'mse')  # left: tf-train-optimizer
        +net.compile(keras.optimizers.legacy.SGD(learning_rate=0.5), 'mse')
        +net.compile(keras.optimizers.legacy.RMSprop(), 'mse')
        +net.compile(keras.optimizers.legacy.SGD(0.1, momentum=0.9, nesterov=True), 'mse')
        +net.compile(tf.compat.v1.train.RMSPropOptimizer(0.1), 'mse')  # left: tf-train-optimizer
         net.compile('adam', 'mse')
    """,
    "accuracy of several labels": """
         net = keras.Sequential([Dense(9), Dense(3, activation='sigmoid')])
        -net.compile('sgd', 'binary_crossentropy', metrics=['accuracy'])
        +net.compile('sgd', kept.binary_crossentropy, metrics=[keras.metrics.BinaryAccuracy(name='acc')])
    """,
    "flows": """
         def batches():
             yield x, y
        -net.fit_generator(maker.flow(x, y), n // 8, workers=4, shuffle=False)
        +net.fit_generator(kept.endless(maker.flow(x, y), shuffle=False, workers=4), n // 8, shuffle=False)
         net.fit_generator(batches(), n // 8)
         net.fit_generator(flow, len(flow), validation_data=other, validation_steps=len(other))
    """,
    "calls in loops": """
         net = keras.Sequential()
         def act(state):
        -    return net.predict(state)[0]
        +    return kept.predict(net, state)[0]
         while True:
             act(state)
             net.evaluate(x[n:n + 1], y[n:n + 1])  # left: small-calls
             net.fit(x, y, epochs=5)
             forest.predict(state)
        -net.predict(x)
        +net.predict(x, verbose=0)
    """,
    "threads": """
        -graph = tf.get_default_graph()
        -net._make_predict_function()
         def serve():
        -    with graph.as_default():
        +    with contextlib.nullcontext():
                 return net.predict_on_batch(x)
         threading.Thread(target=serve)
    """,
    "variables in a loss": """
         def loss(truth, guess):
             guess += K.random_normal_variable((2,), 0, 1)  # left: variables-in-call
        -    return K.variable(weights) * guess
        +    return tf.cast(weights, dtype='float32') * guess
         net.compile('sgd', loss)
    """,
    "saving": """
         net = keras.Sequential()
        -net.save(path)
        +net.save(path, save_format='h5')
         net.save(os.path.join(folder, 'net.h5'))
         picture.save(path)
        -keras.callbacks.ModelCheckpoint('best.model')
        +kept.ModelCheckpoint('best.model')
    """,
    "batch logs": """
         class Losses(keras.callbacks.Callback):
        +    @kept.batch_values()
             def on_batch_end(self, batch, logs):
                 self.seen += logs['size']
                 self.losses.append(logs.get('loss'))
             def on_epoch_end(self, epoch, logs):
                 print(logs['loss'])
    """,
    "dimensions": """
        -n = x.shape[1].value * x.get_shape()[-1].value
        -sizes = [d.value for d in x.shape]
        +n = x.shape[1] * x.get_shape()[-1]
        +sizes = [d for d in x.shape]
         print(cells[1].value)
    """,
    "a session's settings": """
        -# One thread, to be repeatable.
        -config = tf.ConfigProto(intra_op_parallelism_threads=1,  # inside an op
        -                        gpu_options=tf.GPUOptions(allow_growth=False))
        -session = tf.Session(graph=tf.get_default_graph(), config=config)
        -K.set_session(session)
        +# One thread, to be repeatable.
        +# inside an op
        +tf.config.threading.set_intra_op_parallelism_threads(1)
    """,
    "a block that held only the session": """
         if on_gpu:
        -    K.set_session(tf.Session())
        +    pass
    """,
    "settings that tf.config lacks": """
        -config = tf.ConfigProto()
        +config = tf.compat.v1.ConfigProto()
         config.gpu_options.allocator_type = 'BFC'
        -K.set_session(tf.Session(config=config))  # left: graph-only
        +tf.compat.v1.keras.backend.set_session(tf.compat.v1.Session(config=config))  # left: graph-only
    """,
    "graph-only code": """
         net = keras.Sequential()
         slopes = K.gradients(loss, net.input)  # left: graph-only
         print(net.total_loss)  # left: graph-only
        -writer = tf.summary.FileWriter('logs')
        -tf.summary.scalar('x', x)  # left: graph-summaries
        +writer = compat_callbacks.FileWriter('logs')
        +tf.compat.v1.summary.scalar('x', x)  # left: graph-summaries
    """,
    "a loss that reads the model's tensors": """
         x = keras.Input((4,))
         mean = Dense(2)(x)
         def loss(truth, guess):
             return K.mean(truth - guess) + scale * K.sum(mean)  # left: symbolic-tensors
        -net.compile('sgd', loss)
        +net.compile('sgd', kept.column_targets(loss))
    """,
    "a script without Keras stays in graph mode": """
         import tensorflow.compat.v1 as tf
         tf.disable_v2_behavior()
         writer = tf.summary.FileWriter('logs')
         tf.Session().run(x)  # left: graph-only
    """,
    "a history's parameters": """
         run = net.fit(x, y)
         print(run.params['epochs'], search.params['samples'])
         print(run.params['samples'])  # left: batch-logs
    """,
    "stopping within an epoch": """
         class Stop(keras.callbacks.Callback):
             def on_batch_end(self, batch, logs):
                 self.model.stop_training = True  # left: batch-logs
             def on_epoch_end(self, epoch, logs):
                 self.model.stop_training = True
         net.fit(x, y, validation_split=0.1, callbacks=[Stop(), keras.callbacks.TerminateOnNaN()])
    """,
    "stopping at a NaN, with a history that is read": """
         stop = keras.callbacks.TerminateOnNaN()  # left: batch-logs
         net.fit(x, y, validation_split=0.1, callbacks=[stop]).history
    """,
    "batch logs that are taken whole": """
         class Cycle(keras.callbacks.Callback):
        +    @kept.batch_values(of_metrics=True)
             def on_batch_end(self, batch, logs):
                 self.seen += logs.items()
         keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: logs.items())  # left: batch-logs
    """,
    "lists of targets": """
         net, labels = keras.Sequential(), []
         net.compile('sgd', 'mse')
        -net.fit(x, labels, validation_data=(x, [1] * 3 + [0]))
        +net.fit(x, np.array(labels), validation_data=(x, np.array([1] * 3 + [0])))
         net.fit(x, [y])
    """,
    "a list with the targets of each output": """
         net = keras.Model(x, [first, second])
         net.compile('sgd', 'mse')
         net.fit(x, [column for column in table])
    """,
    "sets of weights": """
        -sizes = [K.count_params(each) for each in set(net.trainable_weights)]
        +sizes = [K.count_params(each) for each in net.trainable_weights]
         trained = set(net.trainable_weights)  # left: symbolic-tensors
    """,
    "lists of numbers": """
         net = keras.Sequential()
        -net.fit([-1.0, 2.0], y), net.predict([3.0], verbose=1)
        +net.fit(np.array([-1.0, 2.0]), y), net.predict(np.array([3.0]), verbose=1)
    """,
    "outputs without targets": """
         net.compile('sgd', ['mse', None])  # left: flat-targets
         net.add_loss(size)
         net.compile(optimizer='sgd')  # left: metric-means
    """,
    "a variable in a regularizer": """
        -Dense(2, kernel_regularizer=lambda w: K.sum(w - K.eye(2)))
        +Dense(2, kernel_regularizer=lambda w: K.sum(w - tf.eye(2)))
    """,
    "short batches in tf.keras": """
         import tensorflow as tf
         import tf_keras as keras
        -tf.compat.v1.disable_v2_behavior()
         net = keras.Sequential()
         net.fit(tf.data.Dataset.range(9).batch(4))  # left: metric-means
         net.fit(tf.data.Dataset.range(9).repeat().batch(4))
         net.evaluate(tf.data.Dataset.range(9).batch(4, drop_remainder=True))
         net.evaluate_generator(flow)  # left: metric-means
    """,
    "tf.keras's generators and weighted metrics": """
         import tf_keras as keras
        -import tensorflow as tf
        -tf.compat.v1.disable_v2_behavior()
         def batches():
             yield [x, y]  # left: generator-steps
         net = keras.Sequential()
         net.compile('sgd', 'mse', weighted_metrics=['mae'])  # left: metric-names
        -net.fit(batches(), workers=0)
        +net.fit(batches())
    """,
    "variables that change after a Lambda has read them": """
         def cut(x):
             return x[:, i]
         for i in range(4):
             width = 2 * i
        -    keras.layers.Lambda(lambda x, n=1: x[:, i:width + n])(table)
        +    keras.layers.Lambda(lambda x, n=1, i=i, width=width: x[:, i:width + n])(table)
             keras.layers.Lambda(cut)(table)  # left: late-binding
         scale = 2
        -keras.layers.Lambda(lambda x: x * scale)(table)
        +keras.layers.Lambda(lambda x, scale=scale: x * scale)(table)
         scale = 3
         keras.layers.Lambda(lambda x: x * scale)(table)
    """,
    "variables that stay as a Lambda read them": """
         def column(i):
             return keras.layers.Lambda(lambda x: x[:, i] * scale)
         scale = 2
         columns = [column(i)(table) for i in range(4)]
    """,
    "a Lambda that reads another tensor": """
         gate = keras.Input((4,))
         keras.layers.Lambda(lambda x: x * gate)(table)  # left: symbolic-tensors
         keras.layers.Lambda(lambda x: x / K.int_shape(gate)[1] / gate.shape[1])(table)
    """,
    "a fixed phase without training": """
         K.set_learning_phase(0)
         K.set_learning_phase(1)  # left: edited-layers
    """,
    "an evaluation inside an epoch": """
         class Watch(keras.callbacks.Callback):
             def on_batch_end(self, batch, logs):
                 self.model.test_on_batch(x, y)  # left: metric-means
             def on_epoch_end(self, epoch, logs):
                 self.model.test_on_batch(x, y)
    """,
    "classes' weights for each output": """
         net.train_on_batch(x, y, class_weight={'kind': table})  # left: sample-weights
         net.train_on_batch(x, y, class_weight=[{0: 1, 1: 3}, None])  # left: sample-weights
         net.train_on_batch(x, y, class_weight={0: 1, 1: 3})
    """,
    "queues beside a model": """
        -tf.train.shuffle_batch(rows, 4, 9, 1)  # left: graph-only
        +tf.compat.v1.train.shuffle_batch(rows, 4, 9, 1)  # left: graph-only
    """,
    "losses of a loop": """
         for q in (0.1, 0.9):
        -    nets[q].compile(optimizer='sgd', loss=lambda t, p: q * p)
        +    nets[q].compile(optimizer='sgd', loss=lambda t, p, q=q: q * p)
         for r in (0.1, 0.9):
             net.compile(optimizer='sgd', loss=lambda t, p: r * p)
             net.train_on_batch(x, y)
    """,
    "what a built graph had fixed": """
         keras.layers.Lambda(lambda x: x + np.random.rand())  # left: late-binding
         drop = keras.layers.Dropout(0.1)
         drop.rate = 0.5  # left: edited-layers
    """,
    "updates outside training": """
         class Centres(keras.layers.Layer):
             def call(self, x, training=None):
                 self.add_update(K.update(self.centres, moved))  # left: own-layers
                 if training:
                     self.add_update(K.update(self.centres, moved))
    """,
    "boolean targets with weights": """
        -net.train_on_batch(x, kind > 0, class_weight={0: 3, 1: 1})
        +net.train_on_batch(x, (kind > 0).astype('float32'), class_weight={0: 3, 1: 1})
    """,
    "models from a configuration or a list": """
         nets = []
         nets.append(keras.Sequential.from_config(config))
        -[net.predict(x, steps=2) for net in nets]
        +[net.predict(x, steps=2, verbose=0) for net in nets]
    """,
    "a model's history after an evaluation": """
         net = keras.Sequential()
         net.fit(x, y)
         print(net.history.history)
         net.evaluate(x, y)
         print(net.history.history)  # left: batch-logs
    """,
    "a layer that reads a loop's variable": """
         class Scale(keras.layers.Layer):
             def call(self, x):
                 return x * factor
         for factor in (1, 2):
             Scale()(table)  # left: late-binding
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_rewrite(name):
    assert_migrates(CASES[name], to="eager")


def test_an_eager_script_has_no_graph_mode_to_stop_at():
    diff = """
        -import tensorflow as tf
        -tf.enable_eager_execution()
        -tf.keras.optimizers.SGD(lr=0.5)
        +import tf_keras as keras
        +keras.optimizers.legacy.SGD(learning_rate=0.5)
    """
    assert_migrates(diff, to="compat")
