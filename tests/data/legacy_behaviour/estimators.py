"""`tf.estimator`: canned and custom estimators, hooks, export, and what `tf.contrib` added."""
import glob
import os

import harness
import numpy as np
import tensorflow as tf

X = np.random.RandomState(0).rand(16, 2).astype('float32')
WORDS = np.array(['a', 'b', 'c', 'a'] * 4)
Y = (X[:, 0] > 0.5).astype('int32')
columns = tf.feature_column
NUMBERS = columns.numeric_column('x', shape=[2])
WORD = columns.categorical_column_with_vocabulary_list('word', ['a', 'b'], num_oov_buckets=1)


def feed(labels=Y, epochs=1):
    return tf.estimator.inputs.numpy_input_fn({'x': X, 'word': WORDS}, labels, batch_size=8, num_epochs=epochs, shuffle=False)


def dataset():
    return tf.data.Dataset.from_tensor_slices(({'x': X}, Y)).batch(8)


class SameStart(tf.train.SessionRunHook):
    """A graph's seed gives other first weights in each release."""

    def begin(self):
        self.weights = sorted(tf.trainable_variables(), key=lambda each: each.name)

    def after_create_session(self, session, coord):
        random = np.random.RandomState(0)
        for weight in self.weights:
            weight.load(random.randn(*weight.shape.as_list()) / 2, session)


def outcome(estimator, labels=Y):
    estimator.train(feed(labels, 2), hooks=[SameStart()])
    first = list(estimator.predict(feed(None)))[0]
    return estimator.evaluate(feed(labels)), estimator.get_variable_names(), {key: first[key] for key in first if 'classes' not in key}


def model_fn(features, labels, mode, params):
    logits = tf.layers.dense(features['x'], 2, kernel_initializer=tf.glorot_uniform_initializer(1))
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, {'logits': logits})
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    step = tf.train.GradientDescentOptimizer(params.get('rate', 0.5)).minimize(loss, tf.train.get_global_step())
    tf.summary.histogram('logits', logits)
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step, eval_metric_ops={'accuracy': tf.metrics.accuracy(labels, tf.argmax(logits, 1))})


def serving_input():
    return tf.estimator.export.build_raw_serving_input_receiver_fn({'x': tf.placeholder(tf.float32, [None, 2])})


def logged(folder):
    events = [event for path in sorted(glob.glob(folder + '/events*')) for event in tf.train.summary_iterator(path)]
    return sorted([event.step, value.tag, value.simple_value] for event in events for value in event.summary.value if '/sec' not in value.tag)


def case_dnn_classifier():
    return outcome(tf.estimator.DNNClassifier([4], [NUMBERS, columns.embedding_column(WORD, 2)], batch_norm=True))


def case_linear_regressor():
    return outcome(tf.estimator.LinearRegressor([NUMBERS, columns.crossed_column([WORD, columns.bucketized_column(NUMBERS, [0.5])], 7)]), X[:, 1])


def case_wide_and_deep():
    return outcome(tf.estimator.DNNLinearCombinedClassifier(
        linear_feature_columns=[WORD], dnn_feature_columns=[NUMBERS, columns.indicator_column(WORD)], dnn_hidden_units=[3], n_classes=3))


def case_heads_of_contrib():
    estimator = tf.estimator.DNNEstimator(tf.contrib.estimator.multi_label_head(2), [3], [NUMBERS])
    estimator = tf.contrib.estimator.add_metrics(estimator, lambda predictions: {'mean': tf.metrics.mean(predictions['logits'])})
    return outcome(estimator, (X > 0.5).astype('int32'))


def case_k_means():
    estimator = tf.contrib.factorization.KMeansClustering(2, initial_clusters=X[:2], use_mini_batch=False)
    return estimator.train(lambda: tf.constant(X), steps=3).cluster_centers()


def case_train_and_evaluate_with_an_exporter():
    config = tf.estimator.RunConfig('model', save_checkpoints_steps=2, save_summary_steps=2, keep_checkpoint_max=2)
    scores, _ = tf.estimator.train_and_evaluate(
        tf.estimator.Estimator(model_fn, config=config), tf.estimator.TrainSpec(lambda: dataset().repeat(), 4),
        tf.estimator.EvalSpec(dataset, throttle_secs=0, exporters=tf.estimator.BestExporter('best', serving_input(), exports_to_keep=1)))
    served = tf.contrib.predictor.from_saved_model(glob.glob('model/export/best/*')[0])({'x': X[:1]})
    return scores, served, logged('model'), logged('model/eval'), sorted(glob.glob('model/*.index'))


def case_hooks_and_a_warm_start():
    estimator = tf.estimator.Estimator(model_fn, 'model')
    last = tf.train.FinalOpsHook('dense/bias:0')
    estimator.train(lambda: dataset().repeat(), [last, tf.train.StopAtStepHook(3), tf.train.LoggingTensorHook(['dense/bias'], 1)])
    warm = tf.estimator.Estimator(model_fn, warm_start_from='model', params={'rate': 0.0}).train(dataset)
    return last.final_ops_values, warm.get_variable_value('dense/bias'), tf.contrib.predictor.from_estimator(warm, serving_input())({'x': X[:1]})


def case_early_stopping():
    estimator = tf.estimator.Estimator(model_fn, config=tf.estimator.RunConfig('model', save_checkpoints_steps=2))
    os.makedirs(estimator.eval_dir())
    hook = tf.estimator.experimental.stop_if_lower_hook(estimator, 'loss', 10.0, run_every_secs=None, run_every_steps=1)
    return tf.estimator.train_and_evaluate(estimator, tf.estimator.TrainSpec(lambda: dataset().repeat(), 50, [hook]),
                                           tf.estimator.EvalSpec(dataset, throttle_secs=0))[0]['global_step'] < 6


def case_parsing_export():
    estimator = tf.estimator.LinearClassifier([NUMBERS]).train(dataset)
    path = estimator.export_saved_model('export', tf.estimator.export.build_parsing_serving_input_receiver_fn(columns.make_parse_example_spec([NUMBERS])))
    example = tf.train.Example(features=tf.train.Features(feature={'x': tf.train.Feature(float_list=tf.train.FloatList(value=[1, 2]))}))
    return tf.contrib.predictor.from_saved_model(path)({'inputs': [example.SerializeToString()]})['scores']


def case_from_keras():
    x = tf.keras.Input((2,), name='x')
    model = tf.keras.Model(x, tf.keras.layers.Dense(2, activation='softmax', kernel_initializer=tf.keras.initializers.glorot_uniform(1))(x))
    model.compile(tf.keras.optimizers.SGD(0.5), 'sparse_categorical_crossentropy', ['accuracy'])
    return tf.keras.estimator.model_to_estimator(model).train(dataset).evaluate(dataset)


def on_two_devices(function, **options):
    config = tf.estimator.RunConfig(session_config=tf.ConfigProto(device_count={'CPU': 2}), **options)
    return tf.estimator.Estimator(function, config=config).train(lambda: dataset().repeat(), steps=2).evaluate(dataset)


def case_mirrored_strategy():
    return on_two_devices(model_fn, train_distribute=tf.distribute.MirroredStrategy(['/cpu:0']))


def case_strategies_of_contrib():
    strategies = tf.contrib.distribute.MirroredStrategy(num_gpus=0), tf.contrib.distribute.OneDeviceStrategy('/cpu:0')
    return [on_two_devices(model_fn, train_distribute=each) for each in strategies]


def case_towers():
    def tower_fn(features, labels, mode):
        loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(features['x'], 2, kernel_initializer=tf.zeros_initializer(), name='dense'))
        optimizer = tf.contrib.estimator.TowerOptimizer(tf.train.GradientDescentOptimizer(0.5))
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=optimizer.minimize(loss, tf.train.get_global_step()))

    return on_two_devices(tf.contrib.estimator.replicate_model_fn(tower_fn, devices=['/cpu:0', '/cpu:1']))


def case_tpu_estimator_without_a_tpu():
    from tensorflow.contrib.tpu.python.tpu import tpu_config, tpu_estimator
    from tensorflow.python.estimator.model_fn import EstimatorSpec

    estimator = tpu_estimator.TPUEstimator(model_fn, config=tpu_config.RunConfig(), use_tpu=False, train_batch_size=8, eval_batch_size=8)
    scores = estimator.train(lambda params: dataset(), steps=2).evaluate(lambda params: dataset(), steps=2)
    estimator.export_saved_model('export', serving_input())
    return scores, tpu_estimator.TPUEstimator is tf.contrib.tpu.TPUEstimator is tf.estimator.tpu.TPUEstimator, EstimatorSpec is tf.estimator.EstimatorSpec


harness.main(globals(), tf.reset_default_graph)
