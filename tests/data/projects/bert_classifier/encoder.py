"""A transformer encoder, small enough for a test."""
import json
import math
import zlib

import six
import tensorflow as tf


class Config(object):
    @classmethod
    def read(cls, path):
        config = cls()
        with tf.gfile.GFile(path, 'r') as file:
            for key, value in six.iteritems(json.loads(file.read())):
                setattr(config, key, value)
        return config


def initializer(name):
    """Seeded by the variable's name, since a graph's seed alone gives other values in each release."""
    return tf.truncated_normal_initializer(stddev=0.3, seed=zlib.crc32((tf.get_variable_scope().name + name).encode()))


def dense(x, units, name, activation=None):
    return tf.layers.dense(x, units, activation, kernel_initializer=initializer(name), name=name)


def gelu(x):
    return x * 0.5 * (1.0 + tf.erf(x / tf.sqrt(2.0)))


def normalize(x):
    return tf.contrib.layers.layer_norm(inputs=x, begin_norm_axis=-1, begin_params_axis=-1)


def attend(x, mask, config):
    length, size = x.shape[1].value, config.width // config.heads

    def heads(name):
        return tf.transpose(tf.reshape(dense(x, config.width, name), [-1, length, config.heads, size]), [0, 2, 1, 3])

    scores = tf.matmul(heads('query'), heads('key'), transpose_b=True) / math.sqrt(size)
    scores += (1.0 - tf.to_float(mask)[:, None, None, :]) * -10000.0
    mixed = tf.transpose(tf.matmul(tf.nn.softmax(scores), heads('value')), [0, 2, 1, 3])
    return dense(tf.reshape(mixed, [-1, length, config.width]), config.width, 'output')


def encode(ids, mask, config, is_training):
    with tf.variable_scope(None, default_name='bert'):
        with tf.variable_scope('embeddings'):
            words = tf.get_variable('words', [config.words, config.width], initializer=initializer('words'))
            places = tf.get_variable('places', [config.length, config.width], initializer=initializer('places'))
            with tf.control_dependencies([tf.assert_less_equal(tf.shape(ids)[1], config.length)]):
                x = normalize(tf.nn.embedding_lookup(words, ids) + places)
            if is_training:
                x = tf.nn.dropout(x, 0.9, seed=1)
        for index in range(config.layers):
            with tf.variable_scope('layer_%d' % index):
                with tf.variable_scope('attention'):
                    x = normalize(x + attend(x, mask, config))
                x = normalize(x + dense(dense(x, 2 * config.width, 'wide', gelu), config.width, 'narrow'))
        return dense(tf.squeeze(x[:, 0:1, :], axis=1), config.width, 'pooler', tf.tanh)
