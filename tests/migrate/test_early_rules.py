"""The rules for TensorFlow before 1.5, for tensors' types and shapes, and for Python's own arguments."""

import pytest

from tests.migrate.support import assert_migrates, migrated

IMPORTS = "import datetime\nimport random\nimport numpy as np\nimport tensorflow as tf\n"
CASES = {
    "orders": """
        -parts = tf.split(1, 2, tf.concat(axis, rows))
        +parts = tf.split(axis=1, num_or_size_splits=2, value=tf.concat(axis=axis, values=rows))
        -loss = tf.nn.sigmoid_cross_entropy_with_logits(scores, targets=y)
        +loss = tf.nn.sigmoid_cross_entropy_with_logits(logits=scores, labels=y)
        -joined = tf.concat_v2(rows, axis)
        +joined = tf.concat(values=rows, axis=axis)
        -start = tf.zeros_initializer([3])
        +start = tf.zeros([3])
         tf.scalar_summary('loss', loss)  # left: early-names
         tf.reverse(x, [True, False])  # left: early-names
    """,
    "names": """
        -chosen = tf.select(mask, t=tf.neg(a), e=tf.pack(b))
        +chosen = tf.compat.v1.where(mask, x=tf.negative(a), y=tf.stack(b))
        -writer = tf.train.SummaryWriter('logs')
        +writer = tf.compat.v1.summary.FileWriter('logs')
    """,
    "variables": """
        -w = tf.mul(tf.get_variable('w', [2]), 2)  # left: early-variables
        +w = tf.multiply(tf.compat.v1.get_variable('w', [2]), 2)  # left: early-variables
        -tf.nn.bidirectional_dynamic_rnn(cell, cell, x)  # left: early-variables
        +tf.compat.v1.nn.bidirectional_dynamic_rnn(cell, cell, x)  # left: early-variables
    """,
    "a loss in a project that was ported": """
        -tf.layers.dense, tf.nn.sigmoid_cross_entropy_with_logits(a, b)  # left: early-names
        +tf.compat.v1.layers.dense, tf.nn.sigmoid_cross_entropy_with_logits(a, b)  # left: early-names
    """,
    "a loss for TensorFlow 2": """
         import tensorflow as tf
         tf.function(lambda labels, logits: tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))
    """,
    "input size": """
        -cell = tf.nn.rnn_cell.GRUCell(2, input_size=3)
        +cell = tf.compat.v1.nn.rnn_cell.GRUCell(2)
    """,
    "flags": """
        -tf.flags.DEFINE_integer('limit', np.inf, '')  # left: early-flags
        +tf.compat.v1.flags.DEFINE_integer('limit', np.inf, '')  # left: early-flags
         FLAGS.limit = 3
         FLAGS.vocabulary = 3  # left: early-flags
    """,
    "types": """
        -tf.log, type(x) != tf.Tensor, x.__class__ is tf.Tensor
        +tf.math.log, not isinstance(x, tf.Tensor), isinstance(x, tf.Tensor)
         type(x) in (int, tf.Tensor)  # left: tensor-type
        -several = hasattr(model.output, '__len__')
        +several = isinstance(model.output, (list, tuple))
    """,
    "shapes": """
         def jitter(size, enabled=True):
        -    return tf.get_variable('jitter', [1, enabled, size, size // 2])
        +    return tf.compat.v1.get_variable('jitter', [1, int(enabled), size, size // 2])
         assert x.get_shape() == y.get_shape()
         x.get_shape() == [2, 3], np.ones(2).shape == y.shape
         x.get_shape() == [None, 3]  # left: shape-equality
    """,
    "random": """
         import datetime, random, numpy as np
         for seed in np.arange(3):
        -    random.seed(seed)
        +    random.seed(hash(seed))
        -random.Random(datetime.datetime.now()).random(), random.randint(0, count / 2)
        +random.Random(hash(datetime.datetime.now())).random(), random.randint(0, int(count / 2))
         random.seed(count)
         random.shuffle(rows, random.random)  # left: python-arguments
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_each_is_rewritten_or_reported(name):
    assert_migrates(CASES[name], "compat", IMPORTS)


def test_a_second_run_leaves_the_new_order_alone():
    source = (
        "import tensorflow as tf\nx = tf.concat_v2(a, axis), tf.concat(axis, a), tf.concat([a, b], axis)\n"
    )
    text, left = migrated(source, "compat", tensorflow="0.12")
    assert "tf.concat(axis=axis, values=a), tf.concat([a, b], axis)" in text and not left
    assert migrated(text, "compat", tensorflow="0.12")[0] == text


def test_tensorboards_ops_are_reported_in_eager_mode():
    source = "import tensorflow as tf\nfrom tensorboard import summary\nsummary.scalar('x', tf.log(2.0))\n"
    text, left = migrated(source, "eager")
    assert "summary.v1.scalar" in text and [name for _, name in left] == ["graph-summaries"]
