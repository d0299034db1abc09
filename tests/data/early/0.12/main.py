"""Names, orders and variables of TensorFlow 0.12. expected.txt is what 0.12.1 printed."""
import numpy as np
import tensorflow as tf
from tensorflow.python.ops import rnn, rnn_cell
from tensorflow.python.ops.seq2seq import sequence_loss

session = tf.Session()


def show(name, value):
    print(name, np.round(np.array(session.run(value), 'float64'), 3).tolist())


a = tf.constant([[1., 2.], [3., 5.]])
b = tf.constant([[0., 1.], [1., 0.]])
axis = 1
show('arithmetic', tf.neg(tf.mul(tf.sub(a, b), 2.)))
show('pack', tf.pack(tf.unpack(a), axis=1))
show('select', tf.select(a > 2, t=a, e=b))
show('concat', [tf.concat(axis, [a, b]), tf.concat(concat_dim=1, values=[b, a]), tf.concat_v2([a, a], 1)])
show('split', tf.split(1, 2, a) + tf.split(split_dim=1, num_split=2, value=b) + tf.split_v(a, [1, 1], 1))
show('batch_matmul', tf.batch_matmul(tf.pack([a]), tf.pack([a]), adj_y=True))
show('reverse', tf.reverse(a, [False, True]))
show('filled', tf.zeros_initializer([2]))
show('softmax', tf.nn.softmax_cross_entropy_with_logits(a, b))
show('sparse', tf.nn.sparse_softmax_cross_entropy_with_logits(a, [0, 1]))
show('sigmoid', [tf.nn.sigmoid_cross_entropy_with_logits(a, b),
                 tf.nn.sigmoid_cross_entropy_with_logits(logits=a, targets=b),
                 tf.nn.weighted_cross_entropy_with_logits(a, b, 2.)])
sampled = tf.constant([1], tf.int64), tf.ones([2, 1]), tf.ones([1])
show('nce', tf.nn.nce_loss(a, tf.zeros([2]), b, tf.constant([[0], [0]], tf.int64), 1, 2, sampled_values=sampled))

with tf.name_scope('inner'):
    tf.scalar_summary('total loss', a[0, 0])
    tf.scalar_summary(['one', 'two'], a[0])
    tf.histogram_summary('spread', a)
    tf.image_summary('picture', tf.reshape(a, [1, 2, 2, 1]), max_images=1)
merged = session.run(tf.merge_all_summaries())
tf.train.SummaryWriter('logs', session.graph).add_summary(merged)
print(sorted(value.tag for value in tf.Summary.FromString(merged).value))


def sizes(scope):
    return [v.get_shape().as_list() for v in tf.trainable_variables() if v.name.startswith(scope)]


with tf.variable_scope('stack', initializer=tf.constant_initializer(0.1)):
    cell = rnn_cell.DropoutWrapper(tf.nn.rnn_cell.BasicLSTMCell(3, 0.5, None, True))
    stack = tf.nn.rnn_cell.MultiRNNCell([cell] * 2)
    stacked, _ = rnn.rnn(stack, [a, b], dtype=tf.float32)
with tf.variable_scope('stack', reuse=True):
    again, _ = tf.nn.dynamic_rnn(stack, tf.pack([a, b], 1), dtype=tf.float32)
with tf.variable_scope('both', initializer=tf.constant_initializer(0.2)):
    cell = tf.nn.rnn_cell.LSTMCell(2, 2)
    both, _, _ = tf.nn.bidirectional_rnn(cell, cell, [a, b], dtype=tf.float32)
with tf.variable_scope('decoder', initializer=tf.constant_initializer(0.3)):
    decoded, _ = tf.nn.seq2seq.basic_rnn_seq2seq([a], [b, a], tf.nn.rnn_cell.BasicRNNCell(2))
with tf.variable_scope('own', initializer=tf.constant_initializer(0.4)):
    linear = rnn_cell._linear([a, b], 1, True, 1.0) + tf.nn.rnn_cell._linear(a, 1, False, scope='other')
wide = tf.get_variable('wide', [3, 5000])
bias = tf.get_variable('bias', [2], initializer=tf.zeros_initializer)
session.run(tf.initialize_all_variables())
print(sizes('stack'), sizes('both'), sizes('decoder'))
show('stack', [stacked[-1], again[:, -1]])
show('both', both[-1])
show('decoded', decoded[-1])
show('own loss', sequence_loss([a], [b[0]], [tf.ones([2])], softmax_loss_function=lambda p, q: p[0] - q))
show('linear', linear)
show('bias', bias)
print('limit %.1f' % session.run(wide).max())
