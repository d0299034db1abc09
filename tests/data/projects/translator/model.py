"""An encoder and a decoder with attention, built once for each mode."""
import collections
import zlib

import tensorflow as tf
from tensorflow.python.layers import core as layers_core
from tensorflow.python.ops import lookup_ops
from tensorflow.python.util import nest

MODES = tf.contrib.learn.ModeKeys
START, END = 1, 2


class Batch(collections.namedtuple('Batch', 'initializer source target_in target_out source_length target_length')):
    pass


def batches(hparams):
    table = lookup_ops.index_table_from_file(hparams.vocabulary, default_value=0)

    def numbers(source, target):
        source, target = [tf.cast(table.lookup(tf.string_split([line]).values), tf.int32) for line in (source, target)]
        return source, tf.concat(([START], target), 0), tf.concat((target, [END]), 0), tf.size(source), tf.size(target) + 1

    def padded(key, window):
        return window.padded_batch(hparams.batch_size, ([None], [None], [None], [], []), (END, END, END, 0, 0))

    pairs = tf.data.Dataset.zip((tf.data.TextLineDataset(hparams.source), tf.data.TextLineDataset(hparams.target)))
    pairs = pairs.shuffle(100, hparams.seed, reshuffle_each_iteration=False).map(numbers, num_parallel_calls=2).prefetch(10)
    pairs = pairs.apply(tf.contrib.data.group_by_window(
        key_func=lambda *row: tf.to_int64(row[3] // 3), reduce_func=padded, window_size=hparams.batch_size))
    iterator = pairs.make_initializable_iterator()
    return Batch(iterator.initializer, *iterator.get_next())


def seeded_by_name(getter, name, *args, **kwargs):
    """A graph's seed alone gives other values in each release."""
    if name.endswith(('kernel', 'embedding', 'attention_v')):
        kwargs['initializer'] = tf.random_uniform_initializer(-0.5, 0.5, seed=zlib.crc32(name.encode()))
    return getter(name, *args, **kwargs)


class Stack(tf.nn.rnn_cell.MultiRNNCell):
    """Attends in its first cell, and hands the attention to the others."""

    def __call__(self, inputs, state, scope=None):
        assert nest.is_sequence(state) and tf.contrib.framework.nest.is_sequence(state)
        states = []
        with tf.variable_scope(scope or 'stack'):
            for index, cell in enumerate(self._cells):
                with tf.variable_scope('cell_%d' % index):
                    given = tf.concat([inputs, states[0].attention], -1) if index else inputs
                    inputs, new_state = cell(given, state[index])
                    states.append(new_state)
        return inputs, tuple(states)


class Translator(object):
    def __init__(self, hparams, mode):
        self.hparams, self.mode = hparams, mode
        self.graph = tf.Graph()
        with self.graph.as_default(), tf.container(mode):
            self.step = tf.Variable(0, trainable=False, name='step')
            self.batch = batches(hparams)
            with tf.variable_scope('translator', custom_getter=seeded_by_name):
                self.embedding = tf.get_variable('embedding', [hparams.words, hparams.units])
                self.projection = layers_core.Dense(hparams.words, use_bias=False, name='projection')
                self.decode(*self.encode())
            if mode == MODES.TRAIN:
                self.optimize()
            self.saver = tf.train.Saver(tf.global_variables())
            self.session = tf.Session(config=tf.ConfigProto(allow_soft_placement=True))
            self.session.run([tf.global_variables_initializer(), tf.tables_initializer()])

    def cell(self, seed):
        cell = tf.contrib.rnn.BasicLSTMCell(self.hparams.units, forget_bias=1.0)
        if self.mode == MODES.TRAIN:
            cell = tf.contrib.rnn.DropoutWrapper(cell, input_keep_prob=1.0 - self.hparams.dropout, seed=seed)
        return tf.contrib.rnn.DeviceWrapper(cell, '/gpu:0')

    def encode(self):
        with tf.variable_scope('encoder'):
            outputs, states = tf.nn.bidirectional_dynamic_rnn(
                self.cell(1), self.cell(2), tf.nn.embedding_lookup(self.embedding, tf.transpose(self.batch.source)),
                self.batch.source_length, dtype=tf.float32, time_major=True, parallel_iterations=1)  # or the steps race for the masks
        return tf.transpose(tf.concat(outputs, -1), [1, 0, 2]), states

    def decode(self, memory, states):
        seq2seq, lengths, size = tf.contrib.seq2seq, self.batch.source_length, tf.size(self.batch.source_length)
        width = self.hparams.beam_width if self.mode == MODES.INFER else 1
        memory, lengths, states = seq2seq.tile_batch((memory, lengths, states), multiplier=width)
        with tf.variable_scope('decoder') as scope:
            mechanism = seq2seq.BahdanauAttention(self.hparams.units, memory, memory_sequence_length=lengths, normalize=True)
            cell = Stack([seq2seq.AttentionWrapper(self.cell(3), mechanism, output_attention=False, name='attention'), self.cell(4)])
            zeros = cell.zero_state(size * width, tf.float32)
            state = (zeros[0].clone(cell_state=states[0]), states[1])
            if self.mode == MODES.INFER:
                decoder = seq2seq.BeamSearchDecoder(
                    cell, self.embedding, tf.fill([size], START), END, state, width, self.projection, self.hparams.length_penalty)
                outputs, _, _ = seq2seq.dynamic_decode(decoder, maximum_iterations=tf.reduce_max(lengths) + 1, scope=scope)
                words = lookup_ops.index_to_string_table_from_file(self.hparams.vocabulary, default_value='<unk>')
                self.words = words.lookup(tf.to_int64(outputs.predicted_ids))
                self.scores = outputs.beam_search_decoder_output.scores[:, -1]
                return
            helper = seq2seq.TrainingHelper(tf.nn.embedding_lookup(self.embedding, self.batch.target_in), self.batch.target_length)
            outputs, _, _ = seq2seq.dynamic_decode(seq2seq.BasicDecoder(cell, helper, state), parallel_iterations=1, scope=scope)
            logits = self.projection(outputs.rnn_output)
        self.loss = seq2seq.sequence_loss(logits, self.batch.target_out, tf.sequence_mask(self.batch.target_length, dtype=tf.float32))

    def optimize(self):
        rate = tf.cond(self.step < 5, lambda: tf.constant(self.hparams.rate),
                       lambda: tf.train.exponential_decay(self.hparams.rate, self.step - 5, 10, 0.5, staircase=True))
        weights = tf.trainable_variables()
        gradients, _ = tf.clip_by_global_norm(tf.gradients(self.loss, weights, colocate_gradients_with_ops=True), 5.0)
        self.update = tf.train.AdamOptimizer(rate, epsilon=1e-4).apply_gradients(zip(gradients, weights), global_step=self.step)
        self.summary = tf.summary.merge([tf.summary.scalar('rate', rate), tf.summary.scalar('loss', self.loss)])
