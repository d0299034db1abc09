"""The original Keras is one more runtime for our callbacks."""

import json
import shutil

import pytest

from tests.legacy.scripts import DATA, EACH_SETUP, SETUPS, last_words, output_of, run, run_source
from tests.logs import Logged

# Each has loops, hooks or functions of another kind.
OTHER_KINDS = [
    pytest.param(version, marks=pytest.mark.slow) for version in ("1.2.2", "2.0.8", "2.2.5", "2.3.1")
]


def assert_same_stop(whole, resumed):
    assert whole["epochs"] == resumed["epochs"] == list(range(len(whole["epochs"])))
    assert 2 < len(whole["epochs"]) < 9
    assert (whole["first"], resumed["first"]) == (0, 2)
    assert resumed["values"] == pytest.approx(whole["values"], rel=1e-5)


@pytest.mark.versions
@pytest.mark.parametrize("version", ["2.2.4", *OTHER_KINDS])
def test_our_callbacks_work_on_it(version, tmp_path):
    done = run(
        "--keras", version, "--log-dir", "moved", DATA / "original_keras" / "our_callbacks.py", cwd=tmp_path
    )
    found = json.loads(output_of(done).splitlines()[-1])
    assert not (errors := "".join(value for value in found.values() if isinstance(value, str))), errors
    assert "LoggingWarning" not in done.stderr

    losses = found["logging"]
    assert losses["logged"] == pytest.approx(losses["plain"], rel=1e-5)
    standalone, v1, v2 = (Logged(tmp_path / name) for name in ("moved/standalone", "v1", "v2"))
    for logged, tag in ((standalone, "loss"), (v1, "epoch_loss"), (v2, "train/epoch_loss")):
        assert logged.values(tag) == pytest.approx(losses["logged"])
    assert v2.values("validation/epoch_loss") == pytest.approx(losses["validation"])
    assert v2.values("train/batch_loss")[2::3] == pytest.approx(losses["logged"], rel=1e-5)
    assert v1.steps("batch_loss") == [1, 3, 5, 7]

    kernel, per_epoch = ("top_W_0", 1) if version == "1.2.2" else ("top/kernel_0", 2)
    for tag in (kernel, "drop_out", *[f"{kernel}_grad"] * (per_epoch - 1)):
        assert standalone.steps(tag) == sorted([0, 1, 2] * per_epoch), tag
        assert v1.steps(tag) == list(range(9)), tag
    assert Logged(tmp_path / "moved" / "generated").steps("flat_out") == [0, 0, 1, 1, 2, 2]

    for whole, resumed in (found["resume"][:2], found["resume"][2:]):
        assert (whole["epochs"], resumed["epochs"]) == ([0, 1, 2], [0, 1, 2])
        assert (whole["trained"], resumed["trained"]) == ([0, 1, 2], [1, 2])
        assert resumed["values"] == pytest.approx(whole["values"], rel=1e-3, abs=1e-5)
    assert_same_stop(*found["resumed_callbacks"])
    assert found["rates_and_times"] == pytest.approx([1 / step for step in range(1, 10)])


@pytest.mark.parametrize("setup", EACH_SETUP[:2])
def test_the_trainer_refuses_it_with_a_way_forward(setup, tmp_path):
    source = """
        import keras, tensorflow as tf
        from compat_callbacks import KerasTrainer
        trainer = KerasTrainer(tf.distribute.get_strategy(), model_dir="logs")
        trainer.train(keras.Sequential, lambda context: tf.data.Dataset.range(1))
    """
    assert "Build the model with tf.keras" in last_words(run_source(tmp_path, source, *SETUPS[setup]))


@pytest.mark.parametrize("setup", [pytest.param(setup, marks=pytest.mark.slow) for setup in SETUPS])
def test_what_the_first_release_stored_still_loads(setup, tmp_path):
    folder = shutil.copytree(DATA / "first_release_files", tmp_path / "files")
    found = json.loads(output_of(run(*SETUPS[setup], "record.py", "load", cwd=folder)))
    expected = json.loads((folder / "predictions.json").read_text())
    assert found["predictions"] == [pytest.approx(expected, rel=1e-4)] * 4
    assert found["steps"] == [1, 1]
    assert found["others"] == [["loss", "mean_absolute_error"], [[3, 1]]]
    assert found["parts"] == [2, 0.5, "mean_squared_error", True]


@pytest.mark.slow
@pytest.mark.parametrize("setup", ["imitation", "eager"])
def test_the_imitation_resumes_its_callbacks(setup, tmp_path):
    script = DATA / "original_keras" / "our_callbacks.py"
    found = json.loads(
        output_of(run(*SETUPS[setup], script, "resumed_callbacks", cwd=tmp_path)).splitlines()[-1]
    )
    assert_same_stop(*found["resumed_callbacks"])


_INTERRUPTED = """
import json
import keras
import numpy as np
from compat_callbacks import BackupAndRestore

x = np.sin(np.arange(30.0)).reshape(10, 3)


def batches():
    while True:
        for n in range(5):
            yield x[2 * n:2 * n + 2], x[2 * n:2 * n + 2, :1]


def train(save_freq='epoch', folder=None, stop_after=None):
    model = keras.Sequential([keras.layers.Dense(1, input_shape=(3,), kernel_initializer='ones')])
    model.compile(keras.optimizers.SGD(0.1, momentum=0.9), 'mse')
    begun = []

    def begin(batch, logs):
        if len(begun) == stop_after:
            raise KeyboardInterrupt
        begun.append(batch)

    callbacks = [keras.callbacks.LambdaCallback(on_batch_begin=begin)]
    callbacks += [BackupAndRestore(folder, save_freq)] if folder else []
    try:
        fitted = model.fit_generator(batches(), 3, epochs=3, verbose=0, workers=0, callbacks=callbacks)
    except KeyboardInterrupt:
        return None
    return len(begun), model.get_weights()[0].ravel().tolist() + fitted.history['loss'][-2:]


train('epoch', 'between', stop_after=4)
train(1, 'inside', stop_after=5)
print(json.dumps([train(), train('epoch', 'between'), train(1, 'inside')]))
"""


@pytest.mark.parametrize("setup", ["imitation", "eager"])
def test_the_imitation_resumes_between_epochs_and_inside_one(setup, tmp_path):
    whole, between, inside = json.loads(output_of(run_source(tmp_path, _INTERRUPTED, *SETUPS[setup])))
    assert (whole[0], between[0], inside[0]) == (9, 6, 4)
    assert between[1] == pytest.approx(whole[1], rel=1e-6)
    assert inside[1] == pytest.approx(whole[1], rel=1e-6)
