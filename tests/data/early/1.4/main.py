"""The flags of TensorFlow 1.4. expected.txt is what 1.4.1 printed."""
import copy
import sys

import numpy as np
import tensorflow as tf
from tensorflow.python.ops.rnn_cell_impl import _linear
from tensorflow.python.platform import app, flags

sys.argv[1:] = ['--wid', '16', '--noshuffle', '--verbose', '--other', 'rest']
tf.app.flags.DEFINE_integer('width', 8, 'units in a layer')
tf.flags.DEFINE_integer('limit', np.inf, 'of the samples')
flags.DEFINE_float('rate', 1, 'a default keeps its type')
flags.DEFINE_string('log_dir', None, 'Abseil has a flag of this name')
flags.DEFINE_boolean('shuffle', True, '')
flags.DEFINE_bool(flag_name='verbose', default_value=False, docstring='')
FLAGS = tf.flags.FLAGS


def main(others):
    FLAGS.vocabulary = 100
    print(others[1:], sorted(FLAGS.__flags.items()), FLAGS is flags.FLAGS, hasattr(FLAGS, 'absent'))
    print(copy.deepcopy(FLAGS).width, FLAGS.__dict__['__flags']['rate'])
    print(tf.Session().run(tf.contrib.data.Dataset.range(3).batch(2).make_one_shot_iterator().get_next()))


print(FLAGS._parse_flags(), _linear(tf.ones([1, 2]), 3, True).shape)
for run in (tf.app.run, app.run):
    try:
        run()
    except SystemExit as end:
        print(end.code)
