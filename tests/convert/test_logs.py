import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer

from compat_callbacks import TensorBoardV2, compare_logs
from tests.convert.support import DATA, SAVED, convert

V1_LOGS = DATA.parent / "tf115" / "logs"
QUICK = [SAVED / "by_epoch", SAVED / "by_sample", V1_LOGS / "weighted"]
SLOW = [pytest.param(path, marks=pytest.mark.slow) for path in sorted(V1_LOGS.iterdir()) if path not in QUICK]


def steps_in_tensorboard(folder, run, tag):
    logs = EventMultiplexer(tensor_size_guidance={"scalars": 0, "histograms": 0})
    logs.AddRunsFromDirectory(str(folder)).Reload()
    return [event.step for event in logs.Tensors(run, tag)]


@pytest.mark.parametrize("old", [*QUICK, *SLOW], ids=lambda path: path.name)
def test_compare_agrees_and_only_batches_may_be_lost(old, tmp_path, capsys):
    code, text = convert(capsys, old, tmp_path / "new")
    lost = [each.name for each in compare_logs(old, tmp_path / "new").series if each.status != "agrees"]
    assert code == (3 if lost else 0), text
    assert all(name.startswith("batch_") and name in text for name in lost), lost
    steps = steps_in_tensorboard(tmp_path / "new", "train", "epoch_loss")
    assert steps == list(range(len(steps)))


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_run_that_goes_on_continues_the_curves(keras, tmp_path, capsys):
    assert convert(capsys, SAVED / "by_sample", tmp_path / "new", "--map", "acc=accuracy")[0] == 3
    inputs = keras.Input((3,))
    model = keras.Model(inputs, keras.layers.Dense(1, name="head")(inputs))
    model.compile("sgd", "mse", metrics=["accuracy"], run_eagerly=True)
    data = np.ones((2, 3)), np.ones((2, 1))
    board = TensorBoardV2(tmp_path / "new", histogram_freq=1, write_graph=False)
    model.fit(*data, initial_epoch=3, epochs=4, validation_data=data, callbacks=[board], verbose=0)
    for run, tag in [
        ("train", "epoch_accuracy"),
        ("validation", "epoch_loss"),
        ("train", "head/kernel/histogram"),
    ]:
        assert steps_in_tensorboard(tmp_path / "new", run, tag) == [0, 1, 2, 3]


def test_a_v2_log_is_left_alone(tmp_path, capsys):
    code, text = convert(capsys, DATA.parent / "stock_logs" / "keras_3.16" / "text", tmp_path / "new")
    assert code == 2
    assert "can stay as it is" in text
