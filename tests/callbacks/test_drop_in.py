"""Where `TensorBoardV2` stands in for the stock callback."""

import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from compat_callbacks import TensorBoardV2
from tests.logs import Logged, event_files
from tests.models import chain, compiled, fit, rows


@pytest.mark.versions
@pytest.mark.parametrize("runtime", ["eager"])
@pytest.mark.parametrize("steps_per_execution", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_waits_for_the_device_only_when_it_writes(keras, tmp_path, monkeypatch, steps_per_execution):
    model = chain(keras, steps_per_execution=steps_per_execution)
    tensor_class, reads = type(tf.constant(0)), []
    read = tensor_class._numpy
    monkeypatch.setattr(tensor_class, "_numpy", lambda tensor: reads.append(1) or read(tensor))

    def waits(batches, callbacks):
        reads.clear()
        x, y = rows(batches)
        fit(model, callbacks, x=x, y=y, batch_size=1, validation_data=(x, y))
        return len(reads)

    waits(50, [])
    added = [waits(n, [TensorBoardV2(tmp_path, update_freq=50)]) - waits(n, []) for n in (50, 150)]
    assert added[1] - added[0] <= 4
    assert Logged(tmp_path).steps("train/batch_loss") == [50, 50, 100, 150]


@pytest.mark.parametrize("runtime", ["eager"])
def test_a_subclass_gets_numbers_in_its_batch_hook(keras, tmp_path):
    class Board(TensorBoardV2):
        def on_batch_end(self, batch, logs=None):
            self.kind = type(logs["loss"])

    board = Board(tmp_path, batch_size=16)
    fit(chain(keras), [board])
    assert board.kind is float


def test_each_fit_gets_a_profile_and_the_graph_of_its_step(keras, tmp_path):
    model, board = chain(keras), TensorBoardV2(tmp_path, write_graph=False, profile_batch=(2, 3))
    for epoch in (0, 1):
        fit(model, [board], initial_epoch=epoch, epochs=epoch + 1, validation_data=None)
        (profile,) = tmp_path.rglob("*.xplane.pb")
        profile.unlink()
    traces = Logged(tmp_path).series["train/batch_3"]
    assert [step for step, _ in traces] == [3, 3]
    (function,) = tf.compat.v1.RunMetadata.FromString(traces[0][1]).function_graphs
    assert "MatMul" in str(function.pre_optimization_graph)
    assert len(event_files(tmp_path / "train")) == 2


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_live_tensorboard_sees_a_subclasss_own_summaries(keras, tmp_path):
    live = EventAccumulator(str(tmp_path / "train"))

    class Board(TensorBoardV2):
        def on_epoch_end(self, epoch, logs=None):
            super().on_epoch_end(epoch, logs)
            with self._train_writer.as_default():
                tf.summary.scalar("mine", 1.0, epoch)
            live.Reload()

    fit(chain(keras), [Board(tmp_path, profile_batch=2)], epochs=3, validation_data=None)
    assert [len(live.Tensors(tag)) for tag in ("epoch_loss", "mine")] == [3, 3]


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["eager", "keras3"])
@pytest.mark.parametrize("kind", ["sequential", "subclass"])
def test_it_writes_the_stock_callbacks_tags_at_their_steps(keras, tmp_path, kind):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(2)

        def call(self, x):
            return self.dense(x)

    model = compiled(keras, Net() if kind == "subclass" else keras.Sequential([keras.layers.Dense(2)]))
    options = {"histogram_freq": 1, "write_images": True, "write_steps_per_second": True, "update_freq": 1}
    classes = {"stock": keras.callbacks.TensorBoard, "ours": TensorBoardV2}
    fit(model, [board(str(tmp_path / name), **options) for name, board in classes.items()], epochs=2)
    stock, ours = (Logged(tmp_path / name) for name in classes)
    assert "train/batch_loss" in stock.series
    assert {tag: set(ours.steps(tag)) for tag in ours.series} == {
        tag: set(stock.steps(tag)) for tag in stock.series
    }
