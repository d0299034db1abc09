"""A resumed fit is the unbroken one, with its callbacks and their files."""

import json
import shutil
import types

import numpy as np
import pytest
import tensorflow as tf

import compat_callbacks as ours
from compat_callbacks import BackupAndRestore, kept
from compat_callbacks.callbacks.base import Callback
from compat_callbacks.callbacks.saving.model_files import copy_aside
from compat_callbacks.callbacks.saving.plain_values import decoded, encoded
from compat_callbacks.kept import tf_keras as kept_tf_keras
from tests.logs import Logged
from tests.models import DATA
from tests.training.runs import (
    At,
    Interrupted,
    Watcher,
    X,
    Y,
    assert_same_weights,
    batches,
    linear,
    model_of,
    restart,
    train,
)

one_runtime = pytest.mark.parametrize("runtime", ["graph"])
graph_first = pytest.mark.parametrize(
    "runtime", ["graph", *(pytest.param(name, marks=pytest.mark.slow) for name in ("eager", "keras3"))]
)


class After(Callback):
    """Breaks the fit off in the last hook of an epoch, or with no epoch in that of the fit."""

    def __init__(self, epoch=None):
        self.epoch = epoch

    def on_epoch_end(self, epoch, logs=None):
        if epoch == self.epoch:
            raise Interrupted

    def on_train_end(self, logs=None):
        if self.epoch is None:
            raise Interrupted


class Scores(Callback):
    """The best epoch is the second."""

    def on_epoch_end(self, epoch, logs=None):
        logs["val_loss"] = abs(epoch - 1.25)


def weights_file(keras, path):
    return f"{path}.weights.h5" if hasattr(keras, "ops") else f"{path}.h5"


def stock_callbacks(keras, folder, stopping=None):
    folder.mkdir(exist_ok=True)
    stock = keras.callbacks
    return [
        stock.ReduceLROnPlateau(patience=2, cooldown=1),
        (stopping or stock.EarlyStopping)(patience=4, restore_best_weights=True),
        stock.ModelCheckpoint(
            weights_file(keras, folder / "best"), save_best_only=True, save_weights_only=True
        ),
        stock.ModelCheckpoint(weights_file(keras, folder / "steps"), "loss", 0, True, True, save_freq=7),
        stock.CSVLogger(str(folder / "log.csv")),
    ]


def rows_of(path):
    return [line.split(",") for line in path.read_text().splitlines()]


def outcome(keras, model, history, folder):
    weights = model.get_weights()
    for name in ("best", "steps"):
        model.load_weights(weights_file(keras, folder / name))
        weights += model.get_weights()
    header, *rows = rows_of(folder / "log.csv")
    numbers = [*np.concatenate([*history.history.values(), *np.float64(rows)])]
    return weights, (history.epoch, list(history.history), header), numbers


def assert_same_outcome(actual, expected):
    assert_same_weights(actual[0], expected[0])
    assert actual[1] == expected[1]
    assert actual[2] == pytest.approx(expected[2], rel=1e-5)


@pytest.mark.versions
@pytest.mark.parametrize("is_kept", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_keras_callbacks_wherever_the_fit_breaks(keras, tmp_path, is_kept, capsys, saves_weights):
    model = linear(keras)
    stopping = (kept if hasattr(keras, "ops") else kept_tf_keras).EarlyStopping if is_kept else None

    def run(name, *last, backup_at=0):
        callbacks = stock_callbacks(keras, tmp_path / name, stopping)
        callbacks.insert(backup_at, BackupAndRestore(tmp_path / name / "backup", 2))
        history = train(model, [Scores(), *callbacks, *last], epochs=9)
        return outcome(keras, model, history, tmp_path / name)

    def copying(name):
        return lambda *_: shutil.copytree(tmp_path / "whole", tmp_path / name)

    hooks = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda epoch, _: epoch in (1, 3) and copying(f"before save {epoch}")(),
        on_train_end=copying("stopped"),
    )
    expected = run("whole", hooks, At(3, action=copying("between")), At(2, 3, copying("inside")))
    assert expected[1][0] == [0, 1, 2, 3, 4, 5]
    firsts = {"before save 1": (2, 0), "inside": (2, 2), "between": (3, 0), "before save 3": (4, 0)}
    for place, name in enumerate([*firsts, "stopped"]):
        restart()
        capsys.readouterr()
        watcher = Watcher()
        assert_same_outcome(run(name, watcher, backup_at=place), expected)
        assert next(iter(watcher.batches), None) == firsts.get(name)
        (line,) = (line for line in capsys.readouterr().err.splitlines() if "BackupAndRestore" in line)
        assert "EarlyStopping, ModelCheckpoint, CSVLogger, History" in line
        assert "no state for Scores, Watcher" in line


@one_runtime
def test_the_order_of_the_list_may_change(keras, tmp_path):
    def run(folder, step, *more):
        savers = [
            keras.callbacks.ModelCheckpoint(str(tmp_path / f"{mode}.h5"), "val_loss", 0, True, True, mode)
            for mode in ("min", "max")
        ]
        train(linear(keras), [Scores(), *savers[::step], BackupAndRestore(folder), *more])
        return [saver.best for saver in savers]

    with pytest.raises(Interrupted):
        run(tmp_path / "b", 1, At(2))
    assert run(tmp_path / "b", -1) == [0.25, 1.25]


@one_runtime
@pytest.mark.parametrize(("is_early_stop", "later"), [(True, []), (False, [3])])
def test_a_kept_backup_goes_on_after_a_pause_but_not_after_an_early_stop(
    keras, tmp_path, is_early_stop, later
):
    def run():
        model, watcher = linear(keras), Watcher()
        pause = At(2, 4, lambda: setattr(model, "stop_training", True))
        stop = keras.callbacks.EarlyStopping(patience=1) if is_early_stop else pause
        train(model, [Scores(), stop, watcher, BackupAndRestore(tmp_path, 1, False)], epochs=4)
        restart()
        return watcher.epochs

    assert (run(), run()) == ([0, 1, 2], later)


@one_runtime
@pytest.mark.parametrize("name", ["best.h5", pytest.param("best", marks=pytest.mark.slow)])
def test_a_best_file_that_was_cut_or_replaced_comes_back(keras, tmp_path, name, capsys):
    def run(folder, *more):
        saver = keras.callbacks.ModelCheckpoint(str(folder / name), "val_loss", 0, True, True)
        train(model, [Scores(), saver, BackupAndRestore(tmp_path / "b"), *more])

    def files(folder):
        return {path.name: path.read_bytes() for path in folder.glob("best*")}

    model, folder = linear(keras), tmp_path / "models"
    for _ in range(2):
        with pytest.raises(Interrupted):
            run(folder, At(2))
    assert "put back" not in capsys.readouterr().err
    best = files(folder)
    assert len(list(tmp_path.glob("b/*.copy"))) == len(best) > 0
    for part in best:
        (folder / part).write_text("another fit's")
    with pytest.raises(Interrupted):
        run(folder, At(2))
    assert files(folder) == best and "put back" in capsys.readouterr().err

    copy = next(tmp_path.glob("b/*.copy"))
    content = copy.read_bytes()
    copy.write_bytes(content[:-1])
    with pytest.raises(ValueError, match="damaged"):
        run(folder)
    copy.write_bytes(content)
    run(tmp_path / "named by the time")
    assert files(tmp_path / "named by the time") == best
    assert not (tmp_path / "b").exists()


class Counter(Callback):
    def __init__(self):
        self.begun = []

    def on_train_begin(self, logs=None):
        self.begun = []

    def on_epoch_begin(self, epoch, logs=None):
        self.begun.append(epoch)

    def get_backup_state(self):
        return self.begun

    def set_backup_state(self, state):
        self.begun = state


@one_runtime
@pytest.mark.parametrize("stop", [(1,), (1, 3)])
def test_the_hook_for_users_callbacks(keras, tmp_path, stop):
    model, counter = linear(keras), Counter()
    with pytest.raises(Interrupted):
        train(model, [BackupAndRestore(tmp_path, 1), Counter(), At(*stop)])
    train(model, [BackupAndRestore(tmp_path, 1), counter])
    assert counter.begun == [0, 1, 2]


@one_runtime
def test_a_backup_inside_another_callback_still_finds_the_others(keras, tmp_path):
    class Holder(Callback):
        def __init__(self):
            self.held = BackupAndRestore(tmp_path)
            self.on_epoch_end = self.held.on_epoch_end

        def set_model(self, model):
            self.held.set_model(model)

        def on_train_begin(self, logs=None):
            self.held.on_train_begin(logs)

    model, counter = linear(keras), Counter()
    with pytest.raises(Interrupted):
        train(model, [Holder(), Counter(), At(2)])
    assert train(model, [Holder(), counter]).epoch == counter.begun == [0, 1, 2]


@one_runtime
def test_a_bad_hook_is_named(keras, tmp_path):
    model, counter, half = linear(keras), Counter(), Watcher()
    counter.get_backup_state = half.get_backup_state = lambda: {"a": [object()]}
    with pytest.raises(TypeError, match=r"Counter.get_backup_state\(\).*type object"):
        train(model, [BackupAndRestore(tmp_path), counter])
    with pytest.raises(ValueError, match="Watcher to have both"):
        train(model, [BackupAndRestore(tmp_path), half])


def test_plain_values_come_back_with_their_types():
    value = {
        (1, "é"): [None, True, 2**70, -np.inf, np.nan, np.float32(0.1), np.bool_(True), b"\xff", ()],
        "array": [np.eye(2, dtype="float16"), np.array([["a", "bc"]]), np.array([b"x", 1], object)],
    }
    arrays = []
    text = json.dumps(encoded(value, arrays), allow_nan=False)
    assert repr(decoded(json.loads(text), arrays)) == repr(value)
    assert encoded([tf.constant(b"a"), range(2)], [], is_strict=False) == [{"bytes": "61"}, "range(0, 2)"]


@graph_first
def test_our_callbacks(keras, tmp_path):
    class Windows(ours.MultiBatchCallback):
        def on_multi_batch_end(self, batch, logs, multi_batch_elapsed):
            self.losses.append(logs["loss"])

    def run(name, losses, saves, *more):
        status, times, windows = ours.ModelTrainingStatus(), ours.TimeHistory(4, 4), Windows(4, True)
        windows.losses = losses
        wrapper = types.SimpleNamespace(save=lambda: saves.append(status.nr_epochs_trained))
        callbacks = [
            BackupAndRestore(tmp_path / "backup", 1),
            *(ours.ModelTrainingStatusTrackerCallback(status), times, windows),
            ours.ModelCheckpointSaverCallback(wrapper, 2),
            ours.TensorBoard(tmp_path / name / "v1", 1, write_graph=False, update_freq=8, profile_batch=0),
            ours.TensorBoardV2(tmp_path / name / "v2", write_graph=False, update_freq=1),
        ]
        model.set_weights(start)
        train(model, [*more, *callbacks], validation_data=(X[:8], Y[:8]))
        stamps = [stamp.batch_index for stamp in times.timestamp_log]
        return status, saves, stamps, len(times.epoch_runtime_log), times.global_steps

    model, whole, losses, saves = linear(keras), [], [], []
    start = model.get_weights()
    expected = run("whole", whole, [])
    with pytest.raises(Interrupted):
        run("broken", losses, saves, At(1, 3))
    assert run("broken", losses, saves) == expected
    assert losses == pytest.approx(whole, rel=1e-5)
    one, other = Logged(tmp_path / "whole"), Logged(tmp_path / "broken")
    for tag in ("v1/batch_loss", "v1/epoch_val_loss", "v2/train/batch_loss", "v2/train/epoch_loss"):
        assert other.steps(tag) == one.steps(tag) != []
        assert other.values(tag) == pytest.approx(one.values(tag), rel=1e-5)
    assert other.steps("v1/dense/kernel_0") == one.steps("v1/dense/kernel_0") == list(range(6))


@graph_first
@pytest.mark.parametrize("kind", ["arrays", pytest.param("dataset", marks=pytest.mark.slow)])
def test_seeded_shuffling_goes_on(keras, tmp_path, kind):
    def run(*callbacks):
        keras.utils.set_random_seed(1)
        model, data = linear(keras), {"x": batches(1).shuffle(20, seed=2)} if kind == "dataset" else {}
        train(model, list(callbacks), shuffle=True, epochs=4, **data)
        return model.get_weights()

    for stop in (At(1), At(2, 3)):
        with pytest.raises(Interrupted):
            run(BackupAndRestore(tmp_path, 1), stop)
    assert_same_weights(run(BackupAndRestore(tmp_path, 1)), run())


@one_runtime
@pytest.mark.parametrize(
    ("since", "epochs"), [("", "0 1 2"), ("cut", "0 1 2"), ("lost", "0 1 2"), ("7,1\r\n", "0 1 7 1 2")]
)
def test_an_appending_csv_logger_loses_only_the_row_that_comes_again(keras, tmp_path, since, epochs):
    model, path = linear(keras), tmp_path / "log é.csv"
    path.write_bytes(b"epoch,loss\r\n1,caf\xe9\r\n")

    def run(*more):
        train(model, [BackupAndRestore(tmp_path / "b"), keras.callbacks.CSVLogger(path, append=True), *more])

    with pytest.raises(Interrupted):
        run(After(1))
    content = path.read_bytes()
    path.write_bytes({"cut": content[:-5], "lost": b""}.get(since, content + since.encode()))
    run()
    header, *rows = path.read_bytes().splitlines()
    assert (header, rows[0]) == (b"epoch,loss", b"1,caf\xe9")
    assert [row.partition(b",")[0].decode() for row in rows] == ["1", *epochs.split()]


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_refusal_keeps_the_csv_file_and_the_logger_serves_a_later_fit(keras, tmp_path):
    model, path = linear(keras, run_eagerly=True), tmp_path / "log.csv"
    callbacks = [keras.callbacks.CSVLogger(path), BackupAndRestore(tmp_path / "b")]
    with pytest.raises(Interrupted):
        train(model, [*callbacks, At(1)], batch_size=20)
    with pytest.raises(ValueError, match="another number of batches"):
        train(model, callbacks)
    assert [row[0] for row in rows_of(path)] == ["epoch", "0"]
    for epochs in (2, 1):
        train(model, callbacks, batch_size=20, epochs=epochs)
        assert [row[0] for row in rows_of(path)] == ["epoch", *map(str, range(epochs))]


@one_runtime
@pytest.mark.parametrize("version", [1, 2])
def test_an_old_backup_loses_neither_the_best_file_nor_the_rows(keras, tmp_path, version):
    shutil.copytree(DATA / f"backup_format_{version}/graph", tmp_path / "b")
    (tmp_path / "best.h5").write_text("the best so far")
    (tmp_path / "log.csv").write_text("epoch,loss\n0,1\n1,1\n")
    callbacks = [
        keras.callbacks.ModelCheckpoint(str(tmp_path / "best.h5"), "loss", 0, True, True),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
    ]
    with pytest.warns(UserWarning, match=r"lacks the best score.*kept as.*before-resume-1\.best\.h5"):
        train(model_of(keras), [*callbacks, BackupAndRestore(tmp_path / "b")])
    assert (tmp_path / "before-resume-1.best.h5").read_text() == "the best so far"
    assert [row[0] for row in rows_of(tmp_path / "log.csv")] == ["epoch", "0", "1", "2"]


def test_a_saved_model_of_any_format_is_copied_aside(tmp_path):
    names = ["ckpt.index", "ckpt.data-00000-of-00001", "saved/variables/x"]
    for name in [*names, "ckpt.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    copies = [copy_aside(f"{tmp_path}/{name}") for name in ("ckpt", "saved", "ckpt", "none/best.h5")]
    assert copies == [*(f"{tmp_path}/before-resume-{end}" for end in ("1.ckpt", "1.saved", "2.ckpt")), None]
    assert [(tmp_path / f"before-resume-1.{name}").read_text() for name in names] == names
    assert not (tmp_path / "before-resume-1.ckpt.txt").exists()


@pytest.mark.versions
@graph_first
def test_format_3_holds_callbacks(keras, runtime, tmp_path):
    """Made from `model_of` with these callbacks, before batch 3 of epoch 1."""
    folder = shutil.copytree(DATA / "backup_format_3" / runtime, tmp_path / "b")
    counter, stopping = Counter(), keras.callbacks.EarlyStopping("loss", 1e3, 2, restore_best_weights=True)
    callbacks = [counter, stopping, keras.callbacks.CSVLogger(tmp_path / "log.csv"), BackupAndRestore(folder)]
    best = weights_file(keras, tmp_path / "best")
    callbacks.append(keras.callbacks.ModelCheckpoint(best, "loss", 0, True, True, "max"))
    model, first = model_of(keras), model_of(keras)
    assert train(model, callbacks, epochs=9).epoch == counter.begun == [0, 1, 2]
    assert [row[0] for row in rows_of(tmp_path / "log.csv")] == ["epoch", "0", "1", "2"]
    train(first, [], epochs=1)
    assert_same_weights(stopping.best_weights, first.get_weights(), atol=1e-3)
    model.load_weights(best)
    assert_same_weights(model.get_weights(), stopping.best_weights)


@one_runtime
def test_the_trainer_takes_the_best_score_from_an_old_backup(keras, tmp_path):
    manifest = next(shutil.copytree(DATA / "backup_format_1/graph", tmp_path / "backup").glob("*.json"))
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"extras": {"best_val_loss": 1e-9}}))
    trainer = ours.KerasTrainer(tf.distribute.get_strategy(), model_dir=tmp_path, verbose=0)
    with pytest.warns(UserWarning, match="best' is missing"):
        trainer.train(
            lambda: model_of(keras), lambda _: batches(), epochs=2, valid_ds_provider=lambda _: batches()
        )


@graph_first
def test_the_trainer_stays_stopped(keras, tmp_path):
    def run(*more):
        watcher, stopping = Watcher(), keras.callbacks.EarlyStopping(patience=2)
        trainer = ours.KerasTrainer(
            tf.distribute.get_strategy(),
            model_dir=tmp_path,
            verbose=0,
            summarize_every_n_steps="never",
            callbacks=[Scores(), stopping, watcher, *more],
        )
        trainer.train(lambda: model, lambda _: batches(), epochs=9, valid_ds_provider=lambda _: batches())
        return watcher.epochs

    model, first = linear(keras), Watcher()
    with pytest.raises(Interrupted):
        run(first, At(3))
    with pytest.raises(Interrupted):
        run(After())
    assert run() == []
    assert model.history.epoch == [0, 1, 2, 3]
    assert_same_weights(model.get_weights(), first.weights[10])
