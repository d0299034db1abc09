"""Each case builds the same thing from `tf.compat.v1` and from `kept`."""

from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from tf_keras.src.layers.rnn import legacy_cell_wrappers, legacy_cells

from compat_callbacks import kept

v1 = tf.compat.v1
OLD = SimpleNamespace(**{**vars(v1.nn), **vars(legacy_cell_wrappers), **vars(legacy_cells)})
X = np.random.RandomState(0).randn(3, 4, 2).astype("float32")
LENGTHS = [3, 0, 2]


def assert_close(ours, theirs):
    assert repr(tf.nest.map_structure(np.shape, ours)) == repr(tf.nest.map_structure(np.shape, theirs))
    for one, other in zip(tf.nest.flatten(ours), tf.nest.flatten(theirs), strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-6)


CELLS = {
    "plain": lambda m: m.BasicRNNCell(3, tf.nn.relu),
    "gru": lambda m: m.GRUCell(3),
    "lstm": lambda m: m.BasicLSTMCell(3),
    "whole": lambda m: m.LSTMCell(3, True, 0.3, num_proj=2, proj_clip=0.1, forget_bias=0.5),
    "stack": lambda m: m.MultiRNNCell([m.DropoutWrapper(m.BasicLSTMCell(3)), m.GRUCell(2)]),
    "joined": lambda m: m.MultiRNNCell([m.LSTMCell(3, state_is_tuple=False), m.GRUCell(2)], False),
}
RUNS = {
    "dynamic": lambda m, a, b, x: m.dynamic_rnn(a, x, dtype=tf.float32),
    "lengths": lambda m, a, b, x: m.dynamic_rnn(a, x, LENGTHS, a.zero_state(3, tf.float32)),
    "time major": lambda m, a, b, x: m.bidirectional_dynamic_rnn(a, b, x, dtype=tf.float32, time_major=True),
    "both ways": lambda m, a, b, x: m.bidirectional_dynamic_rnn(a, b, x, LENGTHS, dtype=tf.float32),
    "static": lambda m, a, b, x: m.static_rnn(a, tf.unstack(x, axis=1), dtype=tf.float32),
    "static both ways": lambda m, a, b, x: m.static_bidirectional_rnn(
        a, b, tf.unstack(x, axis=1)[:3], dtype=tf.float32, sequence_length=LENGTHS
    ),
}


@pytest.mark.filterwarnings("ignore:.*is deprecated")
@pytest.mark.parametrize(
    ("cell", "run"),
    [
        ("plain", "time major"),
        ("gru", "both ways"),
        ("lstm", "dynamic"),
        ("whole", "static"),
        ("stack", "lengths"),
        ("joined", "static"),
        ("plain", "static both ways"),
    ],
)
def test_cells_give_the_same_outputs_states_and_gradients(cell, run):
    def loss_of(results):
        return tf.add_n([tf.reduce_sum(tf.sin(part)) for part in tf.nest.flatten(results)])

    with tf.Graph().as_default(), v1.Session() as session:
        results = RUNS[run](OLD, CELLS[cell](OLD), CELLS[cell](OLD), tf.constant(X))
        weights = v1.trainable_variables()
        gradients = tf.gradients(loss_of(results), weights)
        session.run(v1.global_variables_initializer())
        first, expected = session.run([weights, [list(results), gradients]])
    cells = CELLS[cell](kept), CELLS[cell](kept)

    @kept.step(tf.TensorSpec([None, 4, 2], tf.float32))
    def ported(x):
        with tf.GradientTape() as tape:
            results = RUNS[run](kept, *cells, x)
            loss = loss_of(results)
        return [
            list(results),
            [gradient for gradient, _ in kept.AdamOptimizer().compute_gradients(loss, tape)],
        ]

    kept.build(ported)
    for weight, value in zip(kept.weights_of(cells), first, strict=True):
        if "bias" in weight.name:
            assert_close(weight.numpy(), value)
        else:
            assert 0 < np.abs(weight).max() <= (6 / (value.shape[0] + value.shape[-1])) ** 0.5
        weight.assign(value)
    ours = ported(X)
    assert_close(tf.nest.flatten(ours), tf.nest.flatten(expected))
    assert_close(ours[0][1:], expected[0][1:])


@pytest.mark.parametrize("is_variational", [False, True])
def test_dropout_spares_the_memory_and_is_new_in_each_run(is_variational):
    class Ones:
        state_size, output_size = (kept.LSTMStateTuple(200, 200),), 200

        def __call__(self, inputs, state):
            return inputs, (kept.LSTMStateTuple(tf.ones([1, 200]), tf.ones([1, 200])),)

    @kept.step(tf.TensorSpec([], tf.float32))
    def run(keep):
        cell = kept.DropoutWrapper(Ones(), keep, 0.25, keep, is_variational, 200, tf.float32)
        return kept.static_rnn(cell, [tf.ones([1, 200])] * 2, initial_state=())

    (first, second), (state,) = run(0.5)
    assert [set(part.flat) for part in (first, state.c, state.h)] == [{0, 8}, {1}, {0, 2}]
    assert (first == second).all() == is_variational
    assert (first != run(0.5)[0][0]).any()


def test_the_decoder_feeds_its_outputs_back_and_the_loss_is_weighted():
    outputs, state = kept.rnn_decoder(
        [1, 0, 0], 0, lambda x, state: (x + 1, state + x), lambda last, time: last * time
    )
    assert (outputs, state) == ([2, 3, 7], 9)
    logits, weights = [tf.math.log([[0.5, 0.5]]), tf.math.log([[0.75, 0.25]])], [tf.ones(1), 3 * tf.ones(1)]
    losses = kept.sequence_loss_by_example(logits, [[[0]], [[1]]], weights)
    assert_close(losses.numpy(), np.log([2]) * 7 / 4)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("exponential_decay", (4, 0.5)),
        ("exponential_decay", (4, 0.5, True)),
        ("natural_exp_decay", (4, 0.5, True)),
        ("inverse_time_decay", (4, 0.5)),
        ("polynomial_decay", (4, 0.01, 2.0)),
        ("polynomial_decay", (4, 0.01, 0.5, True)),
        ("cosine_decay", (6, 0.1)),
        ("piecewise_constant", ([3, 4], [1.0, 0.5, 0.1])),
    ],
)
def test_schedules(name, args):
    for count in (0, 3, 4, 5, 9):
        given = (*([] if name == "piecewise_constant" else [0.1]), tf.Variable(count, dtype=tf.int64), *args)
        assert_close(getattr(kept, name)(*given).numpy(), np.float32(getattr(v1.train, name)(*given)()))


@pytest.mark.parametrize("options", [{}, {"num_updates": 2}, {"zero_debias": True}])
def test_moving_averages_of_variables_and_tensors(options):
    def body(averages, weight, x):
        sources = [weight, *tf.nn.moments(x, [0])]
        return averages.apply(sources), [averages.average(source) for source in sources]

    with tf.Graph().as_default(), v1.Session() as session:
        weight, x = tf.Variable(2.0), v1.placeholder(tf.float32, [None, 2])
        update, read = body(v1.train.ExponentialMovingAverage(0.8, **options), weight, x)
        session.run(v1.global_variables_initializer())
        for rows in X:
            session.run(update, {x: rows})
            session.run(weight.assign_add(1))
        expected = session.run(read)
    weight, averages = tf.Variable(2.0), kept.ExponentialMovingAverage(0.8, **options)
    steps = [kept.step(tf.float32)(lambda x: body(averages, weight, x)[1]) for _ in X]
    for each, rows in zip(steps, X, strict=True):
        ours = each(rows)
        weight.assign_add(1)
    assert_close(ours, expected)


@pytest.mark.parametrize("weights", [None, [0.5, 2, 0]])
@pytest.mark.parametrize("name", ["accuracy", "mean", "precision", "recall", "mean_squared_error"])
def test_streaming_metrics(name, weights):
    def given(x):
        pair = tf.cast(x[..., 0] > 0, tf.float32), tf.cast(x[..., 1:] > 0, tf.float32)
        return *pair[: 1 if name == "mean" else 2], weights

    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, X.shape)
        fetches = getattr(v1.metrics, name)(*given(x))
        session.run(v1.local_variables_initializer())
        expected = [tuple(session.run(fetch, {x: rows}) for fetch in fetches) for rows in (X, X + 1)]
    metric = getattr(kept, "Streaming" + name.title().replace("_", ""))()
    update = kept.step(tf.float32)(lambda x: metric(*given(x)))
    for _ in range(2):
        assert_close([update(X), update(X + 1)], expected)
        kept.reset([metric])


def test_summaries_are_written_with_the_same_tags_contents_and_steps(tmp_path):
    def summarize(scalar, histogram, image, text):
        with tf.name_scope("fit"):
            scalar("the loss:0", 2.0)
            histogram("weights", X)
            histogram("weights", X + 1)
        scalar("fit", 1)
        image("/inputs", X[..., None], 2)
        text("words", tf.constant("some"))

    with tf.Graph().as_default(), v1.Session() as session:
        summarize(v1.summary.scalar, v1.summary.histogram, v1.summary.image, v1.summary.text)
        expected = v1.Summary.FromString(session.run(v1.summary.merge_all()))

    @kept.step()
    def ported():
        summarize(kept.scalar_summary, kept.histogram_summary, kept.image_summary, kept.text_summary)
        return kept.collected("summaries")

    writer = tf.summary.create_file_writer(str(tmp_path))
    kept.write_summaries(writer, ported(), np.int32(7))
    writer.close()
    _, event = v1.train.summary_iterator(str(next(tmp_path.iterdir())))
    assert (event.step, event.summary) == (7, expected)
