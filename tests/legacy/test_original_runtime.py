"""The original Keras is one more runtime for our callbacks."""

import json
import shutil

import pytest

from tests.legacy.scripts import DATA, last_words, output_of, run, run_source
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


def test_the_trainer_refuses_it_with_a_way_forward(tmp_path):
    source = """
        import keras, tensorflow as tf
        from compat_callbacks import KerasTrainer
        trainer = KerasTrainer(tf.distribute.get_strategy(), model_dir="logs")
        trainer.train(keras.Sequential, lambda context: tf.data.Dataset.range(1))
    """
    assert "Build the model with tf.keras" in last_words(run_source(tmp_path, source))


@pytest.mark.slow
def test_what_the_first_release_stored_still_loads(tmp_path):
    folder = shutil.copytree(DATA / "first_release_files", tmp_path / "files")
    found = json.loads(output_of(run("record.py", "load", cwd=folder)))
    expected = json.loads((folder / "predictions.json").read_text())
    assert found["predictions"] == [pytest.approx(expected, rel=1e-4)] * 4
    assert found["steps"] == [1, 1]
    assert found["others"] == [["loss", "mean_absolute_error"], [[3, 1]]]
    assert found["parts"] == [2, 0.5, "mean_squared_error", True]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["5951963-eager", "02875fb-eager", "02875fb-imitation"])
def test_what_was_stored_on_an_imitation_of_keras_loads_and_trains_on_as_it_did(name, tmp_path):
    folder = shutil.copytree(DATA / "stored_by_run" / name, tmp_path / name)
    found = json.loads(output_of(run(DATA / "stored_by_run" / "record.py", "load", cwd=folder)))
    expected = json.loads((folder / "expected.json").read_text())
    for moment in ("predictions", "after_another_epoch"):
        assert found.pop(moment) == [pytest.approx(values, abs=1e-4) for values in expected.pop(moment)]
    assert found == expected
