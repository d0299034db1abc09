"""Fits that share a backup folder each get their own backup."""

import contextlib

import pytest

from compat_callbacks import BackupAndRestore
from compat_callbacks.callbacks.saving import backup_owners
from tests.training.runs import At, Interrupted, X, Y, batches, linear, train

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
            backup_owners._histories.clear()
        epochs = []
        for fold in folds:
            model_options, fit_options = LOOPS[loop](fold)
            callbacks = [BackupAndRestore(tmp_path / "b", **backup_options), *[At(2)] * (fold == dies_in)]
            with contextlib.suppress(Interrupted):
                epochs.append(train(linear(keras, **model_options), callbacks, **fit_options).epoch)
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
def test_a_single_fit_resumes_on_data_that_was_split_anew(script):
    script("arrays", folds=[0], dies_in=0)
    with pytest.warns(UserWarning, match="trained on other data"):
        assert script("arrays", folds=[1]) == [[2]]
