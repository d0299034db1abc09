"""What old scripts and subclasses rely on."""

import inspect

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import TensorBoard
from tests.logs import Logged
from tests.models import chain, fit, rows

Summary = tf.compat.v1.Summary


class Recorder:
    """The least that a replaced writer has."""

    def __init__(self):
        self.seen = []

    def add_summary(self, summary, step):
        parsed = Summary.FromString(summary) if isinstance(summary, bytes) else summary
        assert isinstance(parsed, Summary)
        self.seen.append((step, [value.tag for value in parsed.value]))

    def flush(self):
        pass

    def close(self):
        pass


def test_the_arguments_are_those_of_tensorflow_1_15():
    assert [(p.name, p.default) for p in inspect.signature(TensorBoard).parameters.values()] == [
        *[("log_dir", "./logs"), ("histogram_freq", 0), ("batch_size", 32), ("write_graph", True)],
        *[("write_grads", False), ("write_images", False), ("embeddings_freq", 0)],
        *[("embeddings_layer_names", None), ("embeddings_metadata", None), ("embeddings_data", None)],
        *[("update_freq", "epoch"), ("profile_batch", 2)],
    ]


def test_a_replaced_writer_sees_one_summary_per_scalar_and_per_validation_batch(keras, tmp_path):
    class Board(TensorBoard):
        def _init_writer(self, model):
            self.writer = Recorder()

    board = Board(tmp_path, histogram_freq=1, write_grads=True, profile_batch=0)
    fit(chain(keras), [board], epochs=2)
    histograms = [(step, len(tags)) for step, tags in board.writer.seen if len(tags) > 1]
    assert histograms == [(step, 6) for step in range(4)]
    assert board.writer.seen[-2:] == [(1, ["epoch_loss"]), (1, ["epoch_val_loss"])]
    assert not list(tmp_path.iterdir())


def test_hooks_with_a_writer_and_no_model(tmp_path):
    board = TensorBoard(tmp_path, update_freq=20, profile_batch=0)
    board.writer = Recorder()
    for batch in range(4):
        board.on_batch_end(batch, {"acc": np.float32(batch), "size": 10, "batch": batch})
    board.on_epoch_end(0, {"acc": 1.0})
    board._write_logs({"reward": 3, "size": 1}, 7)
    board._write_custom_summaries(8, {"lr": np.array(0.1)})
    board.on_train_end()
    expected = [(1, ["batch_acc"]), (3, ["batch_acc"]), (40, ["epoch_acc"]), (7, ["reward"]), (8, ["lr"])]
    assert board.writer.seen == expected


def test_the_writer_is_a_file_writer_in_every_runtime(keras, tmp_path):
    board = TensorBoard(tmp_path, write_graph=False)
    board.set_model(chain(keras))
    assert board.writer.get_logdir() == str(tmp_path)
    board.writer.add_summary(Summary(value=[{"tag": "a", "simple_value": 1}]), np.int64(3))
    with tf.Graph().as_default() as graph:
        tf.constant(1, name="only")
    board.writer.add_graph(graph)
    board.writer.close()
    board.writer.add_summary(Summary(value=[{"tag": "a", "simple_value": 2}]).SerializeToString(), 4)
    board.writer.flush()
    log = Logged(tmp_path)
    assert log.series == {"a": [(3, 1), (4, 2)]}
    assert [node.name for node in log.graphs[0].node] == ["only"]


def test_a_subclass_gets_old_batch_logs_and_every_fetch(keras, tmp_path):
    class Board(TensorBoard):
        def on_batch_end(self, batch, logs=None):
            batches.append((logs["batch"], logs["size"], logs["loss"]))
            super().on_batch_end(batch, logs)

        def _fetch_callback(self, summary):
            fetched.append(Summary.FromString(summary))
            super()._fetch_callback(summary)

    batches, fetched, (x, y) = [], [], rows(10)
    model = chain(keras, rate=0.0)
    fit(model, [Board(tmp_path, 1, profile_batch=0)], x=x, y=y)
    errors = (model.predict(x, verbose=0) - y) ** 2
    assert batches == [
        (i, len(e), pytest.approx(e.mean(), 1e-5)) for i, e in enumerate(np.split(errors, [4, 8]))
    ]
    assert len(fetched) == 2


def test_batch_loss_stays_exact_after_a_huge_one(keras, tmp_path):
    x, y = np.zeros((16, 3), "float32"), np.repeat([1e5, 0.01, 0.02, 0.03], 4).astype("float32")
    fit(chain(keras, rate=0.0), [TensorBoard(tmp_path, update_freq="batch", profile_batch=0)], x=x, y=y)
    assert Logged(tmp_path).values("batch_loss") == pytest.approx([1e10, 1e-4, 4e-4, 9e-4], rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "steps", "samples"), [("generator", [0, 1, 2, 3], 16), ("dataset", [1, 3], 4)]
)
def test_a_generator_counts_its_rows_and_a_dataset_its_batches(keras, kind, steps, samples, tmp_path):
    if kind == "generator":
        data = (rows(4) for _ in range(100))
    else:
        data = tf.data.Dataset.from_tensors(rows(4)).repeat()
    board = TensorBoard(tmp_path, update_freq=2, profile_batch=0)
    chain(keras).fit(data, steps_per_epoch=4, callbacks=[board], verbose=0)
    log = Logged(tmp_path)
    assert (log.steps("batch_loss"), log.steps("epoch_loss")) == (steps, [samples])


@pytest.mark.parametrize("runtime", ["graph"])
def test_graph_mode_fetches_merged_during_histogram_epochs_only(keras, tmp_path):
    model, board = chain(keras), TensorBoard(tmp_path, histogram_freq=2, profile_batch=0)
    fetched = []
    spy = keras.callbacks.Callback()
    spy.on_test_begin = lambda logs: fetched.append(list(model.test_function.fetches))
    fit(model, [board, spy], epochs=3)
    assert fetched == [[board.merged], [], [board.merged]]
    assert not model.test_function.fetches and not model.test_function.fetch_callbacks
    session = board._runtime.session()
    summary = Summary.FromString(session.run(board.merged, {model.input: rows(2)[0]}))
    assert {value.tag for value in summary.value} == {"head/kernel_0", "head/bias_0", "x_out", "head_out"}


@pytest.mark.parametrize("runtime", ["graph"])
def test_a_subclass_may_merge_its_own_ops_with_ours(keras, tmp_path):
    class Board(TensorBoard):
        def set_model(self, model):
            super().set_model(model)
            tf.compat.v1.summary.scalar("late", tf.reduce_max(model.output))
            self.merged = tf.compat.v1.summary.merge_all()

    fit(chain(keras), [Board(tmp_path, 1, profile_batch=0)])
    log = Logged(tmp_path)
    assert log.steps("late") == log.steps("head/kernel_0") == [0, 1]


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_eager_merged_is_a_function_of_the_batch(keras, tmp_path):
    board = TensorBoard(tmp_path, 1, write_grads=True)
    board.set_model(chain(keras))
    assert "head/kernel_0_grad" in {value.tag for value in Summary.FromString(board.merged(rows(4))).value}
