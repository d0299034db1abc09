"""Fits that share a backup folder each get their own backup."""

import contextlib
import shutil

import pytest

from compat_callbacks import BackupAndRestore
from tests.models import DATA
from tests.training.runs import (
    VALID,
    At,
    Interrupted,
    Watcher,
    X,
    Y,
    batches,
    linear,
    model_of,
    restart,
    train,
)

WHOLE = [0, 1, 2]
pytestmark = pytest.mark.filterwarnings("ignore:BackupAndRestore")
one_runtime = pytest.mark.parametrize("runtime", ["graph"])

# What sets a loop's fits apart: the options of the model, and those of `fit`.
LOOPS = {
    "arrays": lambda k: ({}, {"x": X, "y": Y + k, "batch_size": 10}),
    "datasets": lambda k: ({}, {"x": batches(10, (X, Y + k))}),
    "rates": lambda k: ({"rate": 0.01 * (k + 1)}, {}),
    "nothing": lambda k: ({}, {}),
}


@pytest.fixture
def script(keras, tmp_path):
    def run(loop, folds=(0, 1, 2), dies_in=None, new_process=True, goes_on=False, **backup_options):
        """The epochs that each fold trained."""
        if new_process:
            restart()
        epochs = []
        for fold in folds:
            model_options, fit_options = LOOPS[loop](fold)
            callbacks = [BackupAndRestore(tmp_path / "b", **backup_options), *[At(2)] * (fold == dies_in)]
            watcher = Watcher()
            with contextlib.suppress(Interrupted):
                train(linear(keras, **model_options), [*callbacks, watcher], **fit_options)
                epochs.append(watcher.epochs)
            if fold == dies_in and not goes_on:
                break
        return epochs

    return run


@pytest.mark.parametrize("runtime", ["graph", pytest.param("eager", marks=pytest.mark.slow), "keras3"])
def test_folds(script, tmp_path):
    script("arrays", folds=(0, 1), dies_in=1)
    with pytest.warns(UserWarning, match="starts afresh.*kept for that fit"):
        assert script("arrays", folds=(0, 1)) == [WHOLE, [2]]
    assert not list(tmp_path.iterdir())


@one_runtime
@pytest.mark.slow
@pytest.mark.parametrize("loop", ["datasets", "rates", "nothing"])
def test_other_loops(script, loop):
    script(loop, dies_in=1)
    assert script(loop) == [WHOLE, [2], WHOLE]


@one_runtime
@pytest.mark.parametrize("loop", ["arrays", pytest.param("rates", marks=pytest.mark.slow)])
def test_a_script_that_skips_its_finished_fits(script, loop):
    script(loop, dies_in=1)
    assert script(loop, folds=(1, 2)) == [[2], WHOLE]


@one_runtime
@pytest.mark.slow
def test_a_notebook_cell_that_runs_again(script):
    script("arrays", dies_in=1)
    assert script("arrays", new_process=False) == [WHOLE, [2], WHOLE]


@one_runtime
def test_a_loop_that_goes_on_after_an_error(script):
    assert script("arrays", dies_in=0, goes_on=True) == [WHOLE, WHOLE]


@one_runtime
@pytest.mark.slow
def test_a_second_death_in_an_earlier_fold_loses_neither_backup(script, tmp_path):
    script("arrays", dies_in=1)
    script("arrays", dies_in=0)
    assert script("arrays") == [[2], [2], WHOLE]
    assert not list(tmp_path.iterdir())


@one_runtime
@pytest.mark.slow
@pytest.mark.parametrize("loop", ["arrays", "datasets"])
def test_kept_backups_let_a_script_pass_its_finished_folds(script, loop, tmp_path):
    assert script(loop, dies_in=2, delete_checkpoint=False) == [WHOLE, WHOLE]
    assert script(loop, delete_checkpoint=False) == [[], [], [2]]
    BackupAndRestore(tmp_path / "b").delete_backup()
    assert not list((tmp_path / "b").iterdir())


@one_runtime
@pytest.mark.parametrize(
    ("loop", "change"),
    [("arrays", "training data"), ("datasets", "training data"), ("rates", "learning rate")],
)
def test_a_changed_fit_is_refused_unless_it_accepts_changes(script, loop, change, tmp_path, capsys):
    script(loop, folds=[0], dies_in=0)
    before = {path: path.read_bytes() for path in tmp_path.glob("b/*")}
    with pytest.raises(ValueError, match=f"other {change}.*is kept.*accept_changes=True"):
        script(loop, folds=[1])
    assert {path: path.read_bytes() for path in tmp_path.glob("b/*")} == before
    assert script(loop, folds=[1], accept_changes=True) == [[2]]
    assert f"other {change}" in capsys.readouterr().err


@one_runtime
@pytest.mark.slow
def test_a_later_fit_that_accepts_changes_gets_the_backup_of_its_place(script):
    script("arrays", dies_in=1)
    assert script("arrays", folds=(3, 4, 5), accept_changes=True) == [WHOLE, [2], WHOLE]


@pytest.mark.parametrize(
    "runtime", ["graph", *(pytest.param(name, marks=pytest.mark.slow) for name in ("eager", "keras3"))]
)
def test_what_else_counts_as_a_change(keras, tmp_path):
    model, usual = linear(keras), {"x": X, "y": Y, "batch_size": 4, "validation_data": VALID}
    with pytest.raises(Interrupted):
        train(model, [BackupAndRestore(tmp_path), At(1)], **usual)
    changes = {
        "validation data": {"validation_data": (X, Y)},
        "sample or class weights": {"sample_weight": X[:, 0]},
        "number of batches": {"batch_size": 5},
    }
    for message, change in changes.items():
        with pytest.raises(ValueError, match=message):
            train(model, [BackupAndRestore(tmp_path)], **usual | change)
    model.compile(model.optimizer, "mae")
    with pytest.raises(ValueError, match="another loss"):
        train(model, [BackupAndRestore(tmp_path)], **usual)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_dataset_of_other_arrays_is_refused(keras, tmp_path):
    model = linear(keras, run_eagerly=True)
    with pytest.raises(Interrupted):
        train(model, [BackupAndRestore(tmp_path), At(1)], x=batches(20).prefetch(1))
    with pytest.raises(ValueError, match="other training data"):
        train(model, [BackupAndRestore(tmp_path)], x=batches(20, (X, -Y)).prefetch(1))


@one_runtime
def test_each_member_of_an_ensemble_trains_and_gets_its_own_backup_again(script):
    assert script("nothing", folds=(0, 1), delete_checkpoint=False) == [WHOLE, WHOLE]
    assert script("nothing", delete_checkpoint=False) == [[], [], WHOLE]


@one_runtime
def test_a_second_fit_of_one_model_starts_at_its_own_first_epoch(keras, tmp_path):
    """Also where the kept backup names no owner, and the first fit has written none of its own."""
    folder = shutil.copytree(DATA / "backup_format_1/graph", tmp_path / "b")
    model, watcher = model_of(keras), Watcher()
    for epochs in (1, 2, 3):
        train(model, [BackupAndRestore(folder, delete_checkpoint=False), watcher], epochs=epochs)
    assert watcher.epochs == [0, 1, 0, 1, 2]
