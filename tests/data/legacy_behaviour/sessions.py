"""Scripts that use a Session, `tf.contrib` and the tutorials' MNIST reader."""
import gzip
import os
import struct

import harness
import numpy as np
import tensorflow as tf
import tensorflow.contrib.slim as slim
from tensorflow.contrib.tensorboard.plugins import projector
from tensorflow.examples.tutorials.mnist import input_data


def run(fetches, feed=None):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches, feed)


def variable_names():
    return [variable.name for variable in tf.global_variables()]


def case_mnist_softmax():
    for part, count in (('train', 14), ('t10k', 4)):
        with gzip.open(part + '-images-idx3-ubyte.gz', 'wb') as file:
            file.write(struct.pack('>4I', 2051, count, 2, 2) + np.random.randint(256, size=4 * count).astype('B').tobytes())
        with gzip.open(part + '-labels-idx1-ubyte.gz', 'wb') as file:
            file.write(struct.pack('>2I', 2049, count) + np.random.randint(10, size=count).astype('B').tobytes())
    mnist = input_data.read_data_sets('.', one_hot=True, validation_size=4)
    x, y = tf.placeholder('float', [None, 4]), tf.placeholder('float', [None, 10])
    logits = tf.matmul(x, tf.Variable(tf.truncated_normal([4, 10], seed=2)))
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=logits))
    step = tf.train.GradientDescentOptimizer(0.5).minimize(loss)
    session = tf.InteractiveSession()
    tf.initialize_all_variables().run()
    losses = [session.run([loss, step], dict(zip((x, y), mnist.train.next_batch(4))))[0] for _ in range(6)]
    session.close()
    return losses, mnist.train.epochs_completed, mnist.validation.num_examples, mnist.test.images


def case_tf_layers():
    x = tf.layers.conv2d(tf.ones([1, 4, 4, 1]), 2, 3, kernel_initializer=tf.contrib.layers.xavier_initializer_conv2d(seed=1),
                         kernel_regularizer=tf.contrib.layers.l2_regularizer(0.1))
    x = tf.layers.flatten(tf.layers.batch_normalization(x, training=True))
    x = tf.layers.dense(x, 2, kernel_initializer=tf.contrib.layers.variance_scaling_initializer(seed=2),
                        kernel_regularizer=tf.contrib.layers.l1_l2_regularizer(0.1, 0.2))
    return run([x, tf.losses.get_regularization_loss()]), variable_names(), len(tf.get_collection(tf.GraphKeys.UPDATE_OPS))


def case_small_epsilon():
    images = tf.constant(1e-3 * np.random.randn(2, 1, 2, 1), tf.float32)
    rows = tf.reshape(images, [4, 1])
    return run([tf.layers.batch_normalization(images, epsilon=1e-8, training=True),
                tf.layers.batch_normalization(rows, epsilon=1e-8, training=True),
                slim.batch_norm(rows, epsilon=1e-8, updates_collections=None),
                tf.keras.layers.BatchNormalization(epsilon=1e-8)(images, training=True),
                tf.nn.fused_batch_norm(images, [1.0], [0.0], epsilon=1e-8)[0]])


def case_rnn_cells():
    with tf.variable_scope('net', initializer=tf.constant_initializer(0.2)):
        cell = tf.contrib.rnn.DropoutWrapper(tf.contrib.rnn.LSTMCell(2))
        outputs, _ = tf.contrib.rnn.static_rnn(cell, [tf.ones([1, 2])] * 2, dtype=tf.float32)
        stacked, _, _ = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
            [tf.nn.rnn_cell.GRUCell(1)], [tf.nn.rnn_cell.BasicRNNCell(1)], tf.ones([1, 2, 1]), dtype=tf.float32)
    return run([outputs, stacked]), variable_names()


def case_slim():
    from tensorflow.contrib.slim.nets import vgg
    with slim.arg_scope([slim.conv2d, slim.fully_connected], weights_initializer=tf.constant_initializer(0.1),
                        weights_regularizer=slim.l2_regularizer(0.5)):
        x = slim.repeat(tf.ones([2, 4, 4, 1]), 2, slim.conv2d, 2, [3, 3], scope='conv', normalizer_fn=slim.batch_norm)
        x = tf.contrib.layers.fully_connected(tf.contrib.layers.flatten(slim.max_pool2d(x, 2)), 1, activation_fn=None)
    return run([x, tf.losses.get_regularization_loss()]), variable_names(), callable(vgg.vgg_16)


def case_projector():
    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name=tf.get_variable('words', [2, 2]).name, metadata_path='words.tsv')
    projector.visualize_embeddings(tf.summary.FileWriter('logs'), config)
    with open(os.path.join('logs', 'projector_config.pbtxt')) as file:
        return file.read()


def case_contrib_summary_in_a_graph():
    writer = tf.contrib.summary.create_file_writer('logs')
    with writer.as_default(), tf.contrib.summary.always_record_summaries():
        tf.contrib.summary.scalar('one', 1.0, step=3)
    with tf.Session() as session, writer.as_default():
        tf.contrib.summary.initialize()
        session.run(tf.contrib.summary.all_summary_ops())
        session.run(tf.contrib.summary.flush(writer))
    events = [event for name in os.listdir('logs') for event in tf.train.summary_iterator(os.path.join('logs', name))]
    return [(event.step, value.tag, value.simple_value) for event in events for value in event.summary.value]


def case_source_modules_and_versions():
    import tensorflow.compat.v1 as v1
    from tensorflow.python.framework import ops
    from tensorflow.core.framework import summary_pb2
    from tensorflow.python.client import device_lib
    from tensorflow.python.ops import math_ops
    return (tf.__version__, v1.Session is tf.Session, ops.Graph is tf.Graph, summary_pb2.Summary is tf.Summary,
            device_lib.list_local_devices()[0].device_type, run(math_ops.cast(1, tf.float32)), type(tf.Variable(1)).__name__,
            hasattr(tf, 'contrib'), tf.gfile.Exists('nothing'))


def case_numpy_aliases():
    import collections
    return (np.zeros(1, np.int).dtype.name, np.float('2'), np.object is object, str(np.Inf), np.product([2, 3]),
            np.asscalar(np.ones(1)), np.asfarray([1]), str(np.NINF), isinstance([], collections.Iterable))


def case_names_that_moved_within_the_source():
    from tensorflow.python.framework import graph_util, ops
    from tensorflow.python.ops import array_ops, control_flow_ops
    from tensorflow.python.training import training_ops
    weight = tf.Variable([1., 2.])
    chosen = control_flow_ops.cond(weight[0] > 0, lambda: array_ops.stack([weight, weight]), lambda: tf.zeros([2, 2]))
    tf.identity(chosen, 'chosen')
    with tf.Session() as session:
        session.run(weight.initializer)
        session.run(training_ops.apply_gradient_descent(weight, 0.5, [1., 1.]))
        frozen = graph_util.convert_variables_to_constants(session, session.graph_def, ['chosen'])
    return isinstance(chosen, ops.Tensor), run(tf.import_graph_def(frozen, return_elements=['chosen:0']))


def case_batch_norm_that_updates_in_place():
    is_training = tf.placeholder(tf.bool, [])
    images = tf.constant(np.random.rand(2, 2, 1, 1), tf.float32)
    return run(tf.contrib.layers.batch_norm(images, updates_collections=None, is_training=is_training), {is_training: True})


def case_contrib_metrics_and_losses():
    scores, labels = tf.constant([0.2, 0.6, 0.4, 0.9]), tf.constant([0., 0., 1., 1.])
    _, area = tf.contrib.metrics.streaming_auc(scores, labels)
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        return session.run([area, tf.contrib.losses.mean_squared_error(scores, labels)])


def case_sequence_losses():
    scores = tf.constant(np.random.rand(2, 3, 4), tf.float32)
    labels, weights = tf.constant([[0, 1, 2], [3, 2, 0]]), tf.constant([[1., 2., 0.], [1., 0., 0.]])
    pairs = [(True, True), (True, False), (False, True), (False, False)]
    options = pairs + [(False, False) + pair for pair in pairs]
    steps = [tf.unstack(each, axis=1) for each in (scores, labels, weights)]
    return run([[tf.contrib.seq2seq.sequence_loss(scores, labels, weights, *each) for each in options],
                [tf.contrib.legacy_seq2seq.sequence_loss(*steps, *pair) for pair in pairs],
                tf.contrib.legacy_seq2seq.sequence_loss_by_example(*steps)])


def case_decoder_that_feeds_itself():
    cell = tf.contrib.rnn.GRUCell(2, kernel_initializer=tf.constant_initializer(0.3))
    decode = tf.contrib.legacy_seq2seq.rnn_decoder
    steps, start = [tf.ones([1, 2])] * 3, tf.zeros([1, 2])
    return run([decode(steps, start, cell), decode(steps, start, cell, lambda last, step: last * step)]), variable_names()


def case_hyperparameters():
    settings = tf.contrib.training.HParams(rate=0.1, sizes=[1], cell='gru', tied=False, depth=1)
    settings.parse('rate=1,sizes=[2, 3],cell=lstm,tied=true').parse_json('{"depth": 4}').add_hparam('note', None)
    refused = []
    for text in ('depth=1.5', 'width=2', 'sizes=2', 'rate=[1]', 'tied=maybe', 'rate'):
        try:
            settings.parse(text)
        except ValueError:
            refused.append(text)
    return settings.to_json(sort_keys=True), settings.get('width', 7), 'rate' in settings, refused


def case_a_regularizer_runs_once():
    def penalty(weights):
        tf.add_to_collection('own', tf.reduce_sum(weights))
        return tf.nn.l2_loss(weights)

    for _ in range(2):
        with tf.variable_scope('a', reuse=tf.AUTO_REUSE, regularizer=penalty):
            tf.get_variable('w', initializer=[1., 2.])
            tf.get_variable('free', initializer=[3.], regularizer=tf.no_regularizer)
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    tf.train.ExponentialMovingAverage(0.9).apply(losses)
    saved = tf.train.export_meta_graph().collection_def['regularization_losses'].node_list.value
    return run([tf.add_n(losses), tf.add_n(tf.get_collection('own'))]), list(saved)


def case_names_at_the_top_of_the_source():
    from tensorflow.python import confusion_matrix, math_ops, ops, pywrap_tensorflow, state_ops
    from tensorflow.python.ops import array_ops

    writer = pywrap_tensorflow.EventsWriter(b'events')
    writer.WriteEvent(tf.Event(step=3))
    writer.Close()
    with ops.control_dependencies([state_ops.assign(tf.Variable(0.), 1.)]):
        root = array_ops.identity(math_ops.sqrt(ops.convert_to_tensor(4.)))
    steps = [event.step for event in tf.train.summary_iterator(os.listdir('.')[0])]
    return run([root, confusion_matrix([0, 1], [1, 1])]), steps


def case_lists_of_tensors_in_numpy():
    losses = [tf.constant([1., 2.]), tf.constant([3., 4.])]
    towers = np.array([losses, losses[::-1], losses])
    ragged = np.sum([[np.ones(1), np.ones(2)]] * 2, axis=0)
    return towers.shape, run([np.sum(losses), np.prod([tf.size(losses[0]), 3]), list(towers.sum(0))]), list(ragged)


def case_standardized_images_keep_their_type():
    pixels = (np.arange(12).reshape(2, 2, 3) * 37) % 256
    types = ('uint8', 'int16', 'float32', 'float64')
    found = run([tf.image.per_image_standardization(pixels.astype(name)) for name in types])
    return [(image.dtype.name, image.ravel().astype(float)) for image in found]


def case_star_import():
    names = {}
    exec('from tensorflow.compat.v1 import *', names)
    return [name in names for name in ('Session', 'estimator', 'keras', 'layers', 'contrib')]


harness.main(globals(), tf.reset_default_graph)
