import ast

import pytest

from compat_callbacks.migrate.porting.translation import UntranslatableError, makes_object, parameters

from .spelling import Spelling, dotted_name

FACTS = {"rate": {"is_tensor": True}, "fed": {"has_gradient": False, "rank": 2, "dtype": "float32"}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tf.log(x, name='a')", "tf.math.log(x, name='a')"),
        ("tf.reduce_mean(x, 1, keep_dims=True)", "tf.reduce_mean(x, 1, keepdims=True)"),
        ("tf.argmax(x, 1)", "tf.argmax(x, 1)"),
        ("tf.random_normal(*sizes)", "tf.random.normal(*sizes)"),
        ("tf.float32.as_numpy_dtype", "tf.float32.as_numpy_dtype"),
        ("tf.errors.OutOfRangeError", "tf.errors.OutOfRangeError"),
        ("tf.data.Dataset.from_tensor_slices(x)", "tf.data.Dataset.from_tensor_slices(x)"),
        ("tf.nn.dropout(x, a + b)", "tf.nn.dropout(x, rate=1 - (a + b))"),
        ("tf.concat(x, 1, **rest)", "tf.concat(x, 1, **rest)"),
        ("tf.keras.preprocessing.sequence.pad_sequences(x, 3)", "keras.utils.pad_sequences(x, 3)"),
        ("tf.python.layers.utils.smart_cond(a, b, c, name='d')", "kept.smart_cond(a, b, c)"),
        ("tf.where(fed, a, b) + tf.div(fed, b)", "tf.where(fed, a, b) + tf.divide(fed, b)"),
        (
            "tf.nn.softmax_cross_entropy_with_logits(logits=x, labels=fed)",
            "tf.nn.softmax_cross_entropy_with_logits(logits=x, labels=fed)",
        ),
        ("tf.assign(a or b, c)", "(a or b).assign(c)"),
        ("tf.contrib.rnn.GRUCell", "kept.GRUCell"),
        ("tf.nn.dynamic_rnn(cell, x, scope='a')", "kept.dynamic_rnn(cell, x)"),
        ("tf.gfile.Exists(filename=a)", "tf.io.gfile.exists(path=a)"),
        ("tf.logging.set_verbosity(tf.logging.INFO)", "tf.get_logger().setLevel('INFO')"),
        ("tf.app.flags.DEFINE_float('a', 1, docstring='b')", "absl.flags.DEFINE_float('a', 1, help='b')"),
        ("tf.app.flags.FLAGS.rate", "kept.LazyFlags(absl.flags.FLAGS).rate"),
        ("tf.examples.tutorials.mnist.input_data.read_data_sets(a)", "kept.mnist.read_data_sets(a)"),
    ],
)
def test_a_pure_call_is_respelt(old, new):
    spelling = Spelling(**FACTS)
    assert (spelling.text(old), spelling.made) == (new, [])


@pytest.mark.parametrize(
    ("old", "made", "new"),
    [
        ("tf.Variable(0, name='a', collections=[])", "tf.Variable(0, name='a')", "made[0]"),
        ("tf.train.AdamOptimizer(0.1, 0.5)", "kept.AdamOptimizer(0.1, 0.5)", "made[0]"),
        (
            "tf.train.MomentumOptimizer(rate, 0.9)",
            "kept.MomentumOptimizer(momentum=0.9)",
            "made[0].at_rate(rate)",
        ),
        (
            "slim.batch_norm(x, updates_collections=tf.GraphKeys.UPDATE_OPS)",
            "kept.ContribBatchNorm()",
            "made[0](x)",
        ),
        ("tf.nn.rnn_cell.LSTMCell(8, reuse=True)", "kept.LSTMCell(8)", "made[0]"),
        ("tf.metrics.accuracy(predictions=a, labels=b)", "kept.StreamingAccuracy()", "made[0](b, a)"),
    ],
)
def test_a_lasting_object_is_made_apart_from_its_use(old, made, new):
    spelling = Spelling(**FACTS)
    assert (spelling.text(old), spelling.made) == (new, [made])
    assert makes_object(dotted_name(ast.parse(old, mode="eval").body.func))


@pytest.mark.parametrize(
    ("old", "reason"),
    [
        ("tf.train.batch(x, 2)", "read the data with `tf.data`"),
        ("tf.contrib.crf.crf_decode", "no known equal"),
        ("tf.summary.scalar('a', x)", "no known equal"),
        ("tf.nn.ctc_loss(a, b, c, ctc_merge_repeated=False)", "`ctc_merge_repeated`"),
        ("tf.nn.ctc_beam_search_decoder(a, b)", "`merge_repeated=False`"),
        ("tf.losses.cosine_distance(a, b, 1)", "no known equal"),
        ("tf.data.Dataset.make_one_shot_iterator", "no known equal"),
        ("tf.nn.dropout", "only where it is called"),
        ("tf.nn.dropout(*arguments)", "`*` arguments"),
        ("tf.reduce_sum(x, **options)", "no known parameter"),
        ("tf.log(x, base=2)", "no known parameter `base`"),
        ("tf.assign(a, b, validate_shape=False)", "`validate_shape`"),
        ("tf.layers.dense(x, 2, kernel_constraint=f)", "`kernel_constraint`"),
        ("tf.layers.max_pooling2d(x, 2, 2, data_format=a)", "`data_format`"),
        ("slim.batch_norm(x, zero_debias_moving_mean=True)", "`zero_debias_moving_mean`"),
        ("slim.conv2d(x, 2, 3, normalizer_fn=mine)", "`normalizer_fn`"),
        ("tf.nn.embedding_lookup([a, b], ids)", "shards"),
    ],
)
def test_what_is_not_known_to_be_the_same_is_refused(old, reason):
    with pytest.raises(UntranslatableError) as refusal:
        Spelling().text(old)
    assert reason in str(refusal.value)


def test_parameters_are_those_of_1_15():
    assert parameters("tensorflow.nn.dropout")[:2] == ("x", "keep_prob")
    assert parameters("tensorflow.contrib.slim.conv2d")[:4] == (
        "inputs",
        "num_outputs",
        "kernel_size",
        "stride",
    )
