"""The signs of the releases before TensorFlow 1.5."""

import pytest

from tests.dating.projects import dated


@pytest.mark.parametrize(
    ("code", "pins", "version"),
    [
        ("tf.sub(a, b)", "", "0.12.1"),
        ("tf.nn.seq2seq.sequence_loss(a, b, c)", "", "0.12.1"),
        ("tf.concat(1, parts)", "", "0.12.1"),
        ("tf.concat(axis, [a, b])", "", "0.12.1"),
        ("tf.split(0, 2, x)", "", "0.12.1"),
        ("tf.nn.softmax_cross_entropy_with_logits(a, b)", "", "0.12.1"),
        ("tf.sub(a, b)", "tensorflow>=0.12", "0.12.1"),
        ("tf.nn.rnn_cell.GRUCell(2, input_size=3)", "", "1.1.0"),
        ("tf.flags.FLAGS._parse_flags()", "", "1.4.1"),
        ("tf.app.flags.DEFINE_integer('steps', 1e5, '')", "", "1.4.1"),
        ("tf.contrib.data.TextLineDataset(name)", "", "1.6.0"),
        ("tf.keras.Model; tf.nn.sigmoid_cross_entropy_with_logits(a, b)", "", "2.4.4"),
        # These show nothing.
        ("tf.concat(parts, 1); tf.split(x, 2, 0); tf.concat(parts, axis)", "", "1.15.5"),
        ("tf.nn.weighted_cross_entropy_with_logits(targets=a, logits=b, pos_weight=2)", "", "1.15.5"),
        ("try:\n  log = tf.scalar_summary\nexcept:\n  log = tf.summary.scalar", "", "1.15.5"),
        ("if 'concat_v2' in dir(tf):\n  join = tf.concat_v2", "", "1.15.5"),
        # A project that was ported keeps code that it no longer calls.
        ("tf.sub(a, b); tf.layers.dense(a, 1)", "", "1.15.5"),
        ("tf.sub(a, b); tf.concat([a, b], 1)", "", "1.15.5"),
        ("tf.sub(a, b); tf.contrib.rnn.GRUCell(1)", "", "1.15.5"),
        ("tf.sub(a, b)", "tensorflow==1.12.0", "1.12.0"),
    ],
)
def test_the_release(code, pins, version, tmp_path):
    assert dated(tmp_path, f"import tensorflow as tf\n{code}", pins).settled().tensorflow == version


def test_the_function_from_six_does_not_hide_a_dictionarys_old_method(tmp_path):
    assert dated(tmp_path, "from six import iteritems\nfor pair in {}.iteritems(): pass").python == 2
