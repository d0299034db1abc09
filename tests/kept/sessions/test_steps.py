import collections
import gc
import weakref

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

from compat_callbacks import kept

ROWS = tf.TensorSpec([None, 2], tf.float32)
Pair = collections.namedtuple("Pair", "first second")


@pytest.fixture
def runtime():
    return "keras3"


@pytest.mark.parametrize("fed", [[[1, 2]], np.array([[1.5, 2.5]]), pd.DataFrame({"a": [1], "b": [2.0]})])
def test_feeds_and_fetches_are_those_of_a_session(fed):
    def body(x, count):
        return [x * 2, {"sum": tf.reduce_sum(x), "pair": Pair(count + 1, tf.constant("text"))}, (tf.no_op(),)]

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x, count = tf.compat.v1.placeholder(tf.float32, [None, 2]), tf.compat.v1.placeholder(tf.int32, [])
        expected = session.run(body(x, count), {x: fed, count: 2.7})
    assert repr(kept.step(ROWS, tf.TensorSpec([], tf.int32))(body)(fed, count=2.7)) == repr(expected)


@pytest.mark.parametrize("fed", [[1, 2], [[1, 2, 3]]])
def test_a_wrong_shape_names_the_parameter(fed):
    with pytest.raises(ValueError, match=r"\(None, 2\) for `rows`"):
        kept.step(ROWS)(lambda rows: rows)(fed)


def test_variables_are_read_after_the_updates_and_share_nothing_with_a_feed(keras):
    plain, wrapped = tf.Variable(np.zeros(64, "float32")), keras.Variable(1.0)

    @kept.step(tf.TensorSpec([64], tf.float32))
    def update(values):
        results = plain, wrapped
        plain.assign(values)
        wrapped.assign(2.0)
        return results

    buffer = np.ones(128, "float32")
    aligned = buffer[-buffer.ctypes.data % 64 // 4 :][:64]
    assert [value.sum() for value in update(aligned)] == [64, 2]
    buffer[:] = 0
    assert plain.numpy().sum() == 64


def test_a_bare_dtype_is_traced_once_for_each_layout():
    shapes = []

    @kept.step(tf.float32)
    def double(state):
        shapes.append([part.shape.as_list() for part in tf.nest.flatten(state)])
        return tf.nest.map_structure(lambda part: part * 2, state)

    for rows in (1, 2):
        assert double(np.ones((rows, 3))).shape == (rows, 3)
        assert double((Pair(np.ones((rows, 2)), [3]),))[0].second == [6]
        assert double(rows) == 2 * rows
    assert shapes == [[[None, 3]], [[None, 2], [None]], [[]]]


def test_sparse_values_and_nests_of_specs():
    sparse, table = tf.SparseTensorSpec([None, 2], tf.float32), tf.Variable([[1.0], [2.0]])

    @kept.step({"supports": [sparse], "scale": tf.TensorSpec([], tf.float32)}, ROWS)
    def spread(fed, absent=None):
        with tf.GradientTape() as tape:
            row = tf.gather(table, [1]) * fed["scale"]
        return (
            fed["supports"][0],
            tf.sparse.sparse_dense_matmul(fed["supports"][0], table),
            tape.gradient(row, table),
        )

    same, product, gradient = spread({"supports": [([[0, 1]], [3], (1, 2))], "scale": 5})
    assert (same.values, product, gradient.indices, gradient.values) == ([3], [[6]], [1], [[5]])


def test_each_object_has_its_own_trace_and_is_not_kept_alive(keras):
    class Model:
        def __init__(self, width):
            self.spec, self.layer = tf.TensorSpec([None, width], tf.float32), keras.layers.Dense(1)
            self.optimizer = kept.AdamOptimizer()

        @kept.step(lambda self: [self.spec])
        def train(self, x):
            with tf.GradientTape() as tape:
                loss = self.layer(x)
            self.optimizer.minimize(loss, tape)

    narrow, wide = Model(1), Model(3)
    kept.build(narrow.train)
    wide.train(x=[[1, 2, 3]])
    assert [len(kept.weights_of(model)) for model in (narrow, wide)] == [8, 8]
    assert [float(model.layer.bias[0]) for model in (narrow, wide)] == pytest.approx([0, -0.001], rel=1e-4)
    references = weakref.ref(wide), weakref.ref(wide.layer.kernel.value)
    del wide
    gc.collect()
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_collections_last_for_one_trace_and_include_inner_steps():
    @kept.step(ROWS)
    def inner(x):
        kept.collect("losses", tf.reduce_sum(x))
        return kept.collected("losses")

    outer = kept.step(ROWS)(lambda x: [inner(x), inner(2 * x)][-1])
    assert (inner([[1, 2]]), outer([[1, 2]])) == ([3], [3, 6])
    with pytest.raises(RuntimeError, match="only inside"):
        kept.collected("losses")


def test_batches_start_again_and_a_step_at_their_end_counts_nothing():
    batches = kept.Batches(tf.data.Dataset.from_tensor_slices([1.0, 2.0]))
    weight, count, optimizer, mean = (
        tf.Variable(1.0),
        tf.Variable(0),
        kept.AdamOptimizer(),
        kept.StreamingMean(),
    )

    @kept.step()
    def train():
        with tf.GradientTape() as tape:
            loss = weight * (x := batches.get_next())
        optimizer.minimize(loss, tape, global_step=count)
        return mean(x)[1]

    for _ in range(2):
        assert (train(), train())[1] == 1.5
        with pytest.raises(tf.errors.OutOfRangeError):
            train()
        batches.restart()
    assert (int(count), float(kept.weights_of(optimizer)[0])) == (4, pytest.approx(0.9**5))
    batches.restart(tf.data.Dataset.from_tensors(9.0))
    assert train() == 3


def test_weights_are_found_in_order_in_any_holder(keras):
    class Model:
        pass

    model, layer = Model(), keras.layers.Dense(1, kernel_regularizer=lambda kernel: 3.0)
    layer.build((None, 2))
    layer.extra, frozen, once = tf.Variable(1.0), tf.Variable(2.0, trainable=False), kept.Once()
    lazy = kept.step()(lambda: once(lambda: tf.Variable(4.0)))
    frozen.regularizer = tf.square
    model.parts, model.itself, model.module = {"b": [frozen, layer], "a": once}, model, np
    model.again, model.dropout, model.saver = (
        layer.kernel.value,
        keras.layers.Dropout(0.5),
        kept.Checkpoints(tf.Variable(0)),
    )
    assert lazy() == 4
    expected = [frozen, layer.kernel, layer.bias, layer.extra, once(None)]
    assert list(map(id, kept.weights_of(model))) == list(map(id, expected))
    assert list(map(id, kept.weights_of(model, trainable=True))) == list(map(id, expected[1:]))
    assert list(map(float, kept.penalties_of(model))) == [4, 3]


def test_the_parts_of_a_group_may_be_left_out_or_have_defaults():
    specs = {"rows": [ROWS, ROWS], "scale": kept.DefaultSpec(2.0, [])}

    @kept.step(specs)
    def total(group):
        return group["scale"] * sum(tf.reduce_sum(each) for each in group["rows"] if each is not None)

    assert total(kept.nested({("rows", 1): [[1, 2]]})) == 6
    assert total(kept.nested({("rows", 1): [[1, 2]], ("rows", 0): [[3, 4]], "scale": 3})) == 30
    with pytest.raises(ValueError, match=r"received \['scael'\]"):
        total({"scael": 3})


def test_namesakes_cannot_hide_each_other():
    first, second = tf.Variable(1.0, name="w"), tf.Variable(2.0, name="w")
    assert list(kept.by_name([first, first])) == ["w:0"]
    with pytest.raises(ValueError, match="Two weights are named w:0"):
        kept.by_name([first, second])


def test_a_known_condition_calls_one_branch_and_a_fed_one_chooses():
    @kept.step(tf.TensorSpec([], tf.bool))
    def choose(flag):
        return kept.smart_cond(False, pytest.fail, lambda: kept.smart_cond(flag, lambda: 1, lambda: 2))

    assert (choose(True), choose(False)) == (1, 2)


def test_each_step_may_have_its_own_decay():
    averages, weight = kept.ExponentialMovingAverage(None), tf.Variable(0.0)
    average = averages.average(weight)
    weight.assign(8.0)
    for decay, expected in ((0.5, 4), (0.25, 7)):
        kept.step(tf.TensorSpec([]))(lambda fed: averages.at_decay(fed).apply([weight]))(decay)
        assert average.numpy() == expected
