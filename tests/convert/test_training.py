"""A converted model trains as the old one did, or the command does not exit with 0."""

import json
import shutil

import h5py
import numpy as np
import pytest

from compat_callbacks.convert.checking.judging import judge_step
from compat_callbacks.convert.checking.reference import Results, Step
from compat_callbacks.convert.models import gaps, job
from compat_callbacks.convert.models.files import open_model
from compat_callbacks.convert.request import Verdict
from tests.convert.support import (
    DATA,
    SAVED,
    TRAINED,
    assert_behaves_as_recorded,
    convert,
    converted,
    request_for,
)

slow = pytest.mark.slow
KEPT = ["activity", "added_loss", "frozen_penalty", "masked_tags", "rows_moved_by_SGD"]


def edited(old, folder, edit):
    with h5py.File(shutil.copy(old, folder / "old.h5"), "r+") as file:
        edit(file)
    return folder / "old.h5"


def uncompile(file):
    del file.attrs["training_config"], file["optimizer_weights"]


@pytest.mark.parametrize("name", KEPT)
def test_the_next_losses_are_the_originals(name, tmp_path):
    assert_behaves_as_recorded(converted(TRAINED / f"{name}.h5", tmp_path)[0], TRAINED / f"{name}.h5")


@pytest.mark.parametrize("name", ["added_loss", "masked_tags"])
def test_the_next_losses_are_the_originals_in_tf_keras(name, tmp_path):
    old = TRAINED / f"{name}.h5"
    assert_behaves_as_recorded(converted(old, tmp_path, "--to", "tf-keras")[0], old)


@pytest.mark.versions
@pytest.mark.parametrize("name", KEPT)
def test_stored_parts_of_training_still_load(name):
    import keras

    import compat_callbacks.kept  # noqa: F401

    model = keras.models.load_model(DATA / "format_1" / f"{name}.keras")
    assert_behaves_as_recorded(model, TRAINED / f"{name}.h5")


def test_each_gate_keeps_a_dropout_mask_of_its_own(tmp_path):
    def with_dropout(file):
        file.attrs["model_config"] = file.attrs["model_config"].replace('"dropout": 0.0', '"dropout": 0.5')

    model, _ = converted(edited(SAVED / "tf_keras_gru.h5", tmp_path, with_dropout), tmp_path)
    assert model.get_layer("gru").cell.implementation == 1
    assert np.isfinite(model(np.ones((2, 4)), training=True)).all()


def assert_takes_the_recorded_step(model):
    before = model.get_weights()[0]
    with np.load(TRAINED / "sorted_slots.npz") as saved:
        model.train_on_batch(saved["x"], saved["y"])
        # The original read its count of steps before or after raising it.
        np.testing.assert_allclose(model.get_weights()[0] - before, saved["update"], rtol=0.02)


def test_keras_2_0_5_sorted_its_slots_by_name(tmp_path):
    assert_takes_the_recorded_step(converted(TRAINED / "sorted_slots.h5", tmp_path)[0])


@slow
def test_the_written_model_is_from_before_the_checks_step(tmp_path, capsys):
    import keras

    code, text = convert(capsys, TRAINED / "sorted_slots.h5", tmp_path / "new.keras")
    assert code == 0, text
    assert "Keras 2.0.8 under `run`" in text
    assert "moves each weight alike" in text
    model = keras.models.load_model(tmp_path / "new.keras")
    assert int(model.optimizer.iterations.numpy()) == 20
    assert_takes_the_recorded_step(model)


@slow
def test_the_step_finds_slots_in_the_wrong_order(tmp_path, capsys, monkeypatch):
    def in_the_models_order(state, model):
        yield [], state._weights.sources

    monkeypatch.setattr(
        "compat_callbacks.convert.models.optimizer_state.OptimizerState._guesses", in_the_models_order
    )
    code, text = convert(capsys, TRAINED / "sorted_slots.h5", tmp_path / "new.keras")
    assert (code, list(tmp_path.iterdir())) == (1, []), text
    assert "DIFFERENT: a training step moves 2 of 2 weights otherwise" in text


@slow
def test_a_probe_loss_finds_a_lost_term_of_an_uncompiled_model(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(
        "compat_callbacks.kept.penalties.SummedOverBatch.__call__", lambda self, x: x[0, 0] * 0
    )
    old = edited(TRAINED / "activity.h5", tmp_path, uncompile)
    code, text = convert(capsys, old, tmp_path / "new.keras")
    assert code == 1, text
    assert "DIFFERENT: a training step has the loss" in text


def without_loss(file):
    file.attrs["training_config"] = json.dumps({**json.loads(file.attrs["training_config"]), "loss": None})


def without_a_slot(file):
    names = file["optimizer_weights"].attrs
    names["weight_names"] = names["weight_names"][:-1]


@pytest.mark.parametrize(
    ("edit", "reason"), [(without_loss, "came from `add_loss`"), (without_a_slot, "does not fit")]
)
def test_what_the_file_does_not_hold_is_refused_even_if_nothing_can_run(
    edit, reason, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(job, "_launcher", lambda *arguments: ["false"])
    code, text = convert(capsys, edited(TRAINED / "sorted_slots.h5", tmp_path, edit), tmp_path / "new.keras")
    assert (code, (tmp_path / "new.keras").exists()) == (1, False)
    assert reason in text
    assert "--predict-only" in text


@slow
def test_predict_only_is_the_way_forward(tmp_path, capsys):
    import keras

    old = edited(TRAINED / "sorted_slots.h5", tmp_path, without_loss)
    code, text = convert(capsys, old, tmp_path / "new.keras", "--predict-only")
    assert code == 0, text
    assert "Training was left out" in text
    assert not keras.models.load_model(tmp_path / "new.keras").compiled


def test_a_check_against_another_keras_is_no_check(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(job.reference, "run_old_side", lambda *arguments: Results([], [], keras="2.3.1"))
    code, text = convert(capsys, SAVED / "scaled_by_lambda.h5", tmp_path / "new.keras")
    assert code == 3
    assert "NOT CHECKED: Keras 2.2.4 is not there" in text
    assert "fetch" in text


@pytest.mark.parametrize(
    ("version", "change", "reason"),
    [
        ("2.4.0", ("", ""), "in graph mode"),
        ("2.2.4-tf", ('"dtype": "float32"}', '"seed": null}'), None),
        ("2.2.4-tf", ('"GRU"', '"RandomFlip"'), "draws otherwise"),
        ("2.2.4-tf", ("", ""), None),
        ("2.1.6-tf", ("", ""), "before 1.14"),
        ("2.2.4", ('"GRU"', '"CuDNNLSTM"'), "two biases"),
    ],
)
def test_training_that_the_check_cannot_see_is_a_gap(version, change, reason, tmp_path):
    def edit(file):
        file.attrs["keras_version"] = version
        file.attrs["model_config"] = json.dumps(json.loads(file.attrs["model_config"])).replace(*change)

    request = request_for(edited(SAVED / "tf_keras_gru.h5", tmp_path, edit), "new.keras")
    with open_model(request, tmp_path) as old:
        found = [gap.reason for gap in gaps.of_training(old, is_compiled=True, has_masked_output=True)]
    assert [reason in each for each in found] == [True] * bool(reason)


@pytest.mark.parametrize(
    ("new", "jittered", "verdict"),
    [
        ((1.0, 1.0, 1.0), (1.0, 1.0, 1.0), Verdict.SAME),
        ((1.001, 1.0, 1.0), (1.001, 1.0, 1.0), Verdict.DIFFERENT),
        ((1.0, 1.01, 1.0), (1.0, 1.01, 1.0), Verdict.DIFFERENT),
        ((1.0, np.nan, 1.0), (1.0, 1.0, 1.0), Verdict.DIFFERENT),
        ((1.0, 1.0, -1.0), (1.0, 1.0, 0.5), Verdict.SAME),
        ((1.0, -1.0, 1.0), (1.0, 0.5, 1.0), Verdict.UNCHECKED),
    ],
)
def test_only_measured_rounding_excuses_an_update_and_not_most_of_them(new, jittered, verdict):
    def step(loss, kernel, bias):
        return Step(loss, [np.full(9, kernel), np.full(3, bias)])

    found = judge_step(step(1.0, 1.0, 1.0), step(*new), ["kernel", "bias"], [0, 0], [step(*jittered)])
    assert found[0] == verdict
