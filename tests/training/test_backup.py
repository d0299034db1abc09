import itertools
import json
import shutil

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import BackupAndRestore
from tests.models import DATA, compiled, optimizers
from tests.training.runs import (
    VALID,
    At,
    Interrupted,
    Watcher,
    X,
    Y,
    assert_same_weights,
    batches,
    interrupt,
    linear,
    model_of,
    of_unknown_length,
    restart,
    train,
)

eager_runtimes = pytest.mark.parametrize("runtime", ["eager", "keras3"])
one_runtime = pytest.mark.parametrize("runtime", ["graph"])


def endless():
    return ((X[i : i + 4], Y[i : i + 4]) for i in itertools.cycle(range(0, 20, 4)))


def sequence(keras):
    class Rows(keras.utils.Sequence):
        def __len__(self):
            return 5

        def __getitem__(self, index):
            part = slice(4 * index, 4 * index + 4)
            return X[part], Y[part], np.linspace(1, 2, 20, dtype="float32")[part]

    return Rows()


KINDS_OF_DATA = {
    "arrays": lambda keras: {"validation_data": VALID},
    "unknown length": lambda keras: {"x": of_unknown_length(batches())},
    "repeated": lambda keras: {"x": batches().repeat(), "steps_per_epoch": 7},
    "generator": lambda keras: {"x": endless(), "steps_per_epoch": 7},
    "weighted sequence": lambda keras: {"x": sequence(keras)},
}


def check_resume(folder, model, stop, save_freq="epoch", options=dict, others=list, successor=None):
    """A run goes to its end, and then goes there again from a copy of the backup as it was at `stop`."""
    copier = At(*stop, action=lambda: shutil.copytree(folder / "first", folder / "second"))
    expected = train(model, [*others(), BackupAndRestore(folder / "first", save_freq), copier], **options())
    restart()
    weights, resumed, watcher = model.get_weights(), successor or model, Watcher()
    history = train(
        resumed, [*others(), watcher, BackupAndRestore(folder / "second", save_freq)], **options()
    )
    assert_same_weights(resumed.get_weights(), weights)
    assert history.history == {
        key: pytest.approx(values, rel=1e-5) for key, values in expected.history.items()
    }
    assert not list(folder.iterdir())
    return watcher


@pytest.mark.parametrize("kind", KINDS_OF_DATA)
@pytest.mark.versions
def test_resumes_in_mid_epoch(keras, tmp_path, kind):
    watcher = check_resume(tmp_path, linear(keras), (1, 4), 4, lambda: KINDS_OF_DATA[kind](keras))
    assert watcher.epochs == [1, 2]
    assert watcher.batches[0] == (1, 1 if kind in ("repeated", "generator") else 3)


def test_a_backup_after_the_last_batch_still_gets_its_validation(keras, tmp_path):
    watcher = check_resume(tmp_path, linear(keras), (1, "validation"), 5, lambda: {"validation_data": VALID})
    assert (watcher.validations, watcher.batches[0]) == ([10, 15], (2, 0))


@pytest.mark.parametrize("runtime", ["keras3"])
def test_an_epoch_scheduler_does_not_cut_the_rate_twice(keras, tmp_path):
    def halving():
        return [keras.callbacks.LearningRateScheduler(lambda epoch, rate: float(rate) / 2)]

    check_resume(tmp_path, linear(keras), (1, 3), 1, others=halving)


@eager_runtimes
def test_steps_per_execution(keras, tmp_path):
    model = linear(keras, steps_per_execution=2)
    watcher = check_resume(tmp_path, model, (1, 4), 1, lambda: KINDS_OF_DATA["repeated"](keras))
    assert watcher.batches[0] == (1, 4)


def test_finite_data_that_spans_epochs(keras, tmp_path):
    check_resume(tmp_path, linear(keras), (2,), options=lambda: {"x": batches(1), "steps_per_epoch": 3})


@one_runtime
def test_without_replay_the_data_starts_anew(keras, tmp_path):
    model = model_of(keras)
    train(
        model, [BackupAndRestore(tmp_path, delete_checkpoint=False)], x=endless(), steps_per_epoch=2, epochs=1
    )
    restart()
    before, watcher = model.get_weights(), Watcher()
    poisoned = ((X[:4] * (1 if batch < 2 else np.nan), Y[:4]) for batch in itertools.count())
    backup = BackupAndRestore(tmp_path, replay_data=False)
    train(model, [backup, watcher], x=poisoned, steps_per_epoch=2, epochs=2)
    assert watcher.batches == [(1, 0), (1, 1)]
    assert 0 < np.abs(model.get_weights()[0] - before[0]).max() < 1


def test_a_subclassed_model_that_has_no_weights_yet(keras, tmp_path):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(1)

        def call(self, x):
            return self.dense(x)

    def new_model():
        model = Net()
        model.compile(optimizers(keras).Adam(0.05), "mse")
        return model

    assert check_resume(tmp_path, new_model(), (2,), successor=new_model()).epochs == [2]


@eager_runtimes
def test_a_custom_step_with_two_optimizers(keras, tmp_path):
    class Pair(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(1)
            self.dense.build((None, 3))
            self.bias_optimizer = keras.optimizers.RMSprop(0.1)

        def train_step(self, data):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean((self.dense(data[0]) - data[1]) ** 2)
            kernel, bias = zip(tape.gradient(loss, self.dense.weights), self.dense.weights, strict=True)
            self.optimizer.apply_gradients([kernel])
            self.bias_optimizer.apply_gradients([bias])
            return {"loss": loss}

        def get_weights(self):
            return self.dense.get_weights()

    def new_model():
        model = Pair()
        model.compile(keras.optimizers.Adam(0.05))
        return model

    check_resume(tmp_path, new_model(), (1, 2), 1, successor=new_model())


@eager_runtimes
def test_a_loss_scaler_around_a_new_optimizer(keras, tmp_path):
    def new_model():
        inner = keras.optimizers.Adam(0.05)
        scaler = keras.mixed_precision.LossScaleOptimizer(
            inner, initial_scale=2.0**126, dynamic_growth_steps=3
        )
        return model_of(keras, optimizer=scaler, run_eagerly=True)

    check_resume(tmp_path, new_model(), (1,), options=lambda: {"epochs": 2}, successor=new_model())


@one_runtime
def test_a_tf_train_optimizer(keras, tmp_path):
    check_resume(tmp_path, model_of(keras, optimizer=tf.compat.v1.train.AdamOptimizer(0.05)), (1, 2), 1)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_keras3_dropout_goes_on_with_its_seed(keras, tmp_path):
    def new_model():
        model = keras.Sequential(
            [keras.Input((3,)), keras.layers.Dropout(0.5, seed=1), keras.layers.Dense(1)]
        )
        model.compile("adam", "mse")
        return model

    check_resume(tmp_path, new_model(), (1, 2), 1, successor=new_model())


@pytest.mark.parametrize(
    "runtime", ["graph", *(pytest.param(name, marks=pytest.mark.slow) for name in ("eager", "keras3"))]
)
def test_the_states_of_rnns_inside_other_layers(keras, tmp_path):
    def new_model():
        rnn = keras.layers.SimpleRNN(1, stateful=True)
        inputs = keras.Input((3,), batch_size=4)
        outputs = keras.layers.Bidirectional(rnn, "sum")(keras.layers.Reshape((3, 1))(inputs))
        return compiled(keras, keras.Model(inputs, outputs))

    check_resume(tmp_path, new_model(), (1, 2), 1)


def stored_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_backup_of_another_model_is_refused_and_kept(keras, format_1):
    before = stored_files(format_1)
    others = {
        r"float32\[3, 4\] in the backup, and float32\[3, 5\]": model_of(keras, units=5),
        r"Dense\(tanh\) in the backup, and Dense\(relu\)": model_of(keras, activation="relu"),
        "Adam in the backup, and Adamax": model_of(keras, optimizer=optimizers(keras).Adamax()),
    }
    for message, model in others.items():
        weights = model.get_weights()
        with pytest.raises(ValueError, match=f"another model.*{message}"):
            train(model, [BackupAndRestore(format_1)])
        assert_same_weights(model.get_weights(), weights)
    assert stored_files(format_1) == before


@pytest.fixture
def format_1(tmp_path, runtime):
    """Made by the first release, from `model_of`, before batch 3 of epoch 1."""
    return shutil.copytree(DATA / "backup_format_1" / runtime, tmp_path / "backup")


@pytest.mark.versions
@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.filterwarnings("error:BackupAndRestore")
def test_each_format_still_opens(keras, runtime, tmp_path, version):
    stored = shutil.copytree(DATA / f"backup_format_{version}" / runtime, tmp_path / "backup")
    model, watcher = model_of(keras), Watcher()
    train(model, [])
    expected = model.get_weights()
    train(model, [BackupAndRestore(stored), watcher])
    assert watcher.batches[0] == (1, 3)
    assert_same_weights(model.get_weights(), expected, atol=1e-3)


@one_runtime
@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        (".json", json.dumps({"format_version": 4}), "format version 4.*upgrade"),
        (".json", "{", "damaged"),
        (".json", "[]", "damaged"),
        (".index", "", "damaged"),
        ("-of-00001", "x" * 2000, "damaged"),
    ],
    ids=["newer", "cut manifest", "other JSON", "empty index", "other data"],
)
def test_an_unreadable_backup_is_refused_and_kept(keras, format_1, ending, content, message):
    next(format_1.glob(f"*{ending}")).write_text(content)
    before = stored_files(format_1)
    with pytest.raises(ValueError, match=message):
        train(model_of(keras), [BackupAndRestore(format_1)])
    assert stored_files(format_1) == before
    BackupAndRestore(format_1).delete_backup()
    assert not stored_files(format_1)


@pytest.mark.parametrize("runtime", ["eager"])
def test_a_position_that_this_fit_cannot_reach_is_refused(keras, format_1):
    with pytest.raises(ValueError, match="compile with steps_per_execution=1"):
        train(model_of(keras, steps_per_execution=2), [BackupAndRestore(format_1)])
    with pytest.raises(ValueError, match="after batch 3, but an epoch now has 2"):
        train(model_of(keras), [BackupAndRestore(format_1)], batch_size=10)
    with pytest.raises(ValueError, match="data ended before"):
        train(model_of(keras), [BackupAndRestore(format_1)], x=of_unknown_length(batches(10)))


def test_a_failed_resume_does_not_move_a_later_fit(keras, format_1):
    model = model_of(keras)
    for hook in ("on_train_begin", "on_epoch_begin"):
        watcher, failing = Watcher(), At(None)
        setattr(failing, hook, lambda *_, **__: interrupt())
        with pytest.raises(Interrupted):
            train(model, [BackupAndRestore(format_1), failing])
        train(model, [watcher], epochs=1)
        assert watcher.batches == [(0, batch) for batch in range(5)]
        assert len(watcher.weights) == 5


@one_runtime
def test_a_kept_backup_of_a_finished_run_leaves_nothing_to_train(keras, tmp_path, capsys):
    first, second, watcher = model_of(keras), model_of(keras), Watcher()
    backup = BackupAndRestore(tmp_path, delete_checkpoint=False)
    train(first, [backup])
    restart()
    train(second, [backup, watcher])
    assert "That fit had finished, so nothing is left to train." in capsys.readouterr().err
    assert watcher.epochs == []
    assert_same_weights(second.get_weights(), first.get_weights())
    backup.delete_backup()
    train(second, [backup, watcher], epochs=1)
    assert watcher.epochs == [0]


@one_runtime
@pytest.mark.parametrize("folder", ["ram://backups/run", "{}/rate=[0.1]*"])
def test_unusual_folders(keras, tmp_path, folder):
    folder, watcher = folder.format(tmp_path), Watcher()
    with pytest.raises(Interrupted):
        train(model_of(keras), [BackupAndRestore(folder), At(2)])
    train(model_of(keras), [BackupAndRestore(folder), watcher])
    assert watcher.epochs == [2]
    assert not tf.io.gfile.exists(folder)


@one_runtime
def test_saving_adds_nothing_to_the_graph(keras, tmp_path):
    graph = tf.compat.v1.get_default_graph()
    sizes = []
    counters = [At(epoch, 2, lambda: sizes.append(len(graph.get_operations()))) for epoch in (1, 2)]
    train(model_of(keras), [BackupAndRestore(tmp_path, 1), *counters])
    assert sizes[0] == sizes[1]


@one_runtime
def test_a_backup_dir_that_is_a_file_fails_before_the_first_batch(keras, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="backup_dir"):
        train(model_of(keras), [BackupAndRestore(tmp_path / "file"), At(0, 0)])


@pytest.mark.parametrize("save_freq", [0, -1, 1.5, "batch", None, True, False])
def test_bad_save_freq(save_freq):
    with pytest.raises(ValueError, match=f"save_freq={save_freq!r}"):
        BackupAndRestore("folder", save_freq)
