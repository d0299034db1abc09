"""A BiLSTM over words and their letters, with a CRF on top."""
import tensorflow as tf


def seeded(seed):
    return tf.contrib.layers.xavier_initializer(seed=seed)


def both_ways(inputs, lengths, units, seed):
    cells = [tf.contrib.rnn.LSTMCell(units, state_is_tuple=True, initializer=seeded(seed + way)) for way in (0, 1)]
    return tf.nn.bidirectional_dynamic_rnn(cells[0], cells[1], inputs, sequence_length=lengths, dtype=tf.float32)


class Tagger(object):
    def __init__(self, words, letters, tags):
        self.words = tf.placeholder(tf.int32, [None, None], 'words')
        self.lengths = tf.placeholder(tf.int32, [None], 'lengths')
        self.letters = tf.placeholder(tf.int32, [None, None, None], 'letters')
        self.word_lengths = tf.placeholder(tf.int32, [None, None], 'word_lengths')
        self.tags = tf.placeholder(tf.int32, [None, None], 'tags')
        self.keep = tf.placeholder_with_default(1.0, [], 'keep')
        with tf.variable_scope('letters'):
            embedded = tf.nn.embedding_lookup(tf.get_variable('table', [letters, 4], initializer=seeded(1)), self.letters)
            shape = tf.shape(embedded)
            _, ((_, forward), (_, backward)) = both_ways(
                tf.reshape(embedded, [shape[0] * shape[1], shape[2], 4]), tf.reshape(self.word_lengths, [-1]), 3, 2)
            spelled = tf.reshape(tf.concat([forward, backward], axis=-1), [shape[0], shape[1], 6])
        with tf.variable_scope('words'):
            embedded = tf.nn.embedding_lookup(tf.get_variable('table', [words, 5], initializer=seeded(4)), self.words)
            inputs = tf.nn.dropout(tf.concat([embedded, spelled], axis=-1), self.keep, seed=5)
            outputs, _ = both_ways(inputs, self.lengths, 6, 6)
        self.logits = tf.layers.dense(tf.concat(outputs, axis=-1), tags, kernel_initializer=seeded(8))
        with tf.variable_scope('crf', initializer=seeded(9)):
            likelihood, self.transitions = tf.contrib.crf.crf_log_likelihood(self.logits, self.tags, self.lengths)
        self.loss = tf.reduce_mean(-likelihood)
        self.decoded, _ = tf.contrib.crf.crf_decode(self.logits, self.transitions, self.lengths)
        optimizer = tf.contrib.opt.LazyAdamOptimizer(0.05, epsilon=1e-4)
        gradients, weights = zip(*optimizer.compute_gradients(self.loss))
        self.train_op = optimizer.apply_gradients(zip(tf.clip_by_global_norm(gradients, 5.0)[0], weights))
        self.saver = tf.train.Saver()

    def predict(self, session, feed):
        logits, transitions = session.run([self.logits, self.transitions], feed)
        return [tf.contrib.crf.viterbi_decode(scores[:length], transitions)
                for scores, length in zip(logits, feed[self.lengths])]
