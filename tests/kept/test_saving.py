import os
import shlex
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

DATA = Path(__file__).parents[1] / "data" / "legacy_files"
X = np.linspace(-1, 1, 12).reshape(2, 3, 2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model_of(keras, *layers):
    return keras.Sequential([keras.Input((3, 2)), *layers])


def assert_same_weights(one, other):
    for ours, theirs in zip(one.get_weights(), other.get_weights(), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_weights_of_any_name_come_back_and_keras_reads_them(keras, kept):
    def build():
        inner = model_of(keras, keras.layers.BatchNormalization(), keras.layers.Dense(2))
        return model_of(keras, inner, keras.layers.Flatten(), keras.layers.Dense(1))

    saved, loaded, by_keras = build(), build(), build()
    saved.set_weights([np.random.rand(*array.shape) for array in saved.get_weights()])
    kept.save_weights(saved, "weights")
    loaded.layers[0].trainable = False
    kept.load_weights(loaded, Path("weights"))
    loaded.layers[0].trainable = True
    assert_same_weights(saved, loaded)
    by_keras.load_weights(shutil.copy("weights", "weights.hdf5"))
    assert_same_weights(saved, by_keras)
    with pytest.raises(OSError, match="missing"):
        kept.load_weights(loaded, "missing")
    with pytest.raises(ValueError, match="2 layers with weights, and the model 1"):
        kept.load_weights(model_of(keras, keras.layers.Dense(1)), "weights")


def test_automatic_names_are_those_of_the_file_s_keras(keras, kept):
    """The file has `dense_1`, `dense_2` and `dense_3`."""
    layers = keras.layers.Dense(2), keras.layers.Dense(2), keras.layers.Dense(2, name="dense_3")
    model = model_of(keras, *layers)
    kept.load_weights(
        model, DATA / "three_dense.h5", by_name=True, numbered_from_one=True, own_names=["dense_3"]
    )
    assert [layer.get_weights()[1][0] for layer in layers] == [1, 2, 3]
    kept.save_weights(model, "new.h5")
    model.set_weights([0 * array for array in model.get_weights()])
    kept.load_weights(model, "new.h5", by_name=True, numbered_from_one=True, own_names=["dense_3"])
    assert [layer.get_weights()[1][0] for layer in layers] == [1, 2, 3]


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_misfit_changes_no_weight_unless_it_is_skipped(keras, kept):
    model = model_of(keras, keras.layers.Dense(2, name="dense_1"), keras.layers.Dense(5, name="dense_2"))
    with pytest.raises(ValueError, match="dense_2"):
        kept.load_weights(model, DATA / "three_dense.h5", by_name=True)
    assert not model.get_weights()[1].any()
    with pytest.warns(UserWarning, match="dense_2"):
        kept.load_weights(model, DATA / "three_dense.h5", by_name=True, skip_mismatch=True)
    assert model.get_weights()[1].all()


@pytest.mark.parametrize("runtime", ["keras3"])
def test_weights_go_from_cudnn_s_layers_to_plain_ones_and_back(keras, kept):
    def build(lstm, gru):
        return model_of(keras, keras.layers.Bidirectional(lstm(3, return_sequences=True)), gru(2))

    first, plain = build(kept.CuDNNLSTM, kept.CuDNNGRU), build(keras.layers.LSTM, keras.layers.GRU)
    last = build(kept.CuDNNLSTM, kept.CuDNNGRU)
    first.set_weights([np.random.uniform(-1, 1, array.shape) for array in first.get_weights()])
    for source, target in ((first, plain), (plain, last)):
        kept.save_weights(source, "w.h5")
        kept.load_weights(target, "w.h5")
        np.testing.assert_allclose(target(X), first(X), atol=1e-5)


@pytest.mark.parametrize("runtime", ["keras3"])
@pytest.mark.parametrize("is_kept", [False, True])
def test_a_model_of_any_name_goes_on_training(keras, kept, is_kept):
    model = model_of(keras, keras.layers.Dense(2, activation=kept.hard_sigmoid))
    model.compile((kept if is_kept else keras.optimizers).Adam(0.1), "mse", metrics=["mae"])
    model.train_on_batch(X, X)
    kept.save_model(model, "a.model")
    assert os.listdir() == ["a.model"] and h5py.is_hdf5("a.model")
    loaded = kept.load_model("a.model")
    for each in (model, loaded):
        each.train_on_batch(X, X)
    assert_same_weights(model, loaded)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_an_old_model_is_read_only_through_its_conversion(keras, kept):
    shutil.copy(DATA / "lstm.h5", "old model.h5")
    with pytest.raises(RuntimeError, match="would misread") as refusal:
        kept.load_model("old model.h5")
    *command, old, new = shlex.split(str(refusal.value).partition("Run: ")[2])
    assert (command, old) == (["compat-callbacks", "convert"], os.path.abspath("old model.h5"))
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)], name="converted").save(new)
    assert kept.load_model("old model.h5").name == "converted"
    shutil.copy(DATA / "lambda.h5", "old model.h5")
    with pytest.raises(RuntimeError, match="would misread"):
        kept.load_model("old model.h5")


def test_a_checkpoint_has_a_period_and_any_name(keras, kept):
    model = model_of(keras, keras.layers.Dense(1))
    savers = [
        kept.ModelCheckpoint("all-{epoch}.model", period=2),
        kept.ModelCheckpoint("best/{epoch}-{acc}", "acc", save_best_only=True, save_weights_only=True),
    ]
    for saver in savers:
        saver.set_model(model)
        for epoch, accuracy in enumerate([0.2, 0.1, 0.5, 0.5, 0.3]):
            saver.on_epoch_end(epoch, {"acc": accuracy})
    files = sorted(str(path) for path in Path().rglob("*") if path.is_file())
    assert files == ["all-2.model", "all-4.model", "best/1-0.2", "best/3-0.5"]
    assert all(map(h5py.is_hdf5, files))
