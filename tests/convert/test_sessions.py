import shutil

import numpy as np
import pytest

from compat_callbacks import load_checkpoint
from compat_callbacks.errors import BadInputError
from tests.convert.support import SAVED, TRAINED, convert


def assert_predicts(name, function):
    with np.load(SAVED / f"{name}.npz") as saved:
        np.testing.assert_allclose(function(saved["x"]), saved["predictions"], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", ["dense.ckpt --input training=false", "cells.ckpt.meta --original", "cells.pb"]
)
def test_eager_code_and_keras_call_the_saved_model(arguments, request, tmp_path, capsys):
    import keras
    import tensorflow as tf

    old, *options = arguments.split()
    if "--original" in options:
        request.getfixturevalue("original")
    code, text = convert(capsys, SAVED / old, tmp_path / "new", "--input", "x", "--output", "y", *options)
    assert code == 0, text
    name, loaded = old.partition(".")[0], tf.saved_model.load(tmp_path / "new")
    assert_predicts(name, loaded)
    assert_predicts(name, lambda x: loaded.signatures["serving_default"](x=x)["y"])
    assert_predicts(name, keras.layers.TFSMLayer(str(tmp_path / "new")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--input: x (None, 5, 3), training ()\nCandidates for --output: Sum, y, "),
        ("--input x --output absent", "no such tensor"),
        ("--input x --output y", "also need training"),
        ("--input x --input training=perhaps --output y", "type bool"),
        ("--input x --output save/control_dependency", "SaveV2"),
    ],
)
def test_missing_and_wrong_names_are_explained(options, message, tmp_path, capsys):
    code, text = convert(capsys, SAVED / "dense.ckpt", tmp_path / "new", *options.split())
    assert code == 2
    assert message in text


def recurrent(keras, **gru):
    layers = keras.layers
    both = layers.Bidirectional(layers.GRU(3, return_sequences=True, **{"reset_after": False, **gru}))
    stack = [layers.LSTM(2, return_sequences=index < 2) for index in range(3)]
    return keras.Sequential([keras.Input((5, 3)), both, *stack, layers.Dense(5)])


def dense(keras, names):
    layers = keras.layers
    first = [keras.Input((5, 3)), layers.Flatten(), layers.Dense(4, "relu"), layers.BatchNormalization()]
    return keras.Sequential([*first, layers.Dense(4, "relu", name=names[0]), layers.Dense(4, name=names[1])])


@pytest.mark.parametrize("runtime", ["keras3", pytest.param("graph", marks=pytest.mark.slow)])
def test_cells_are_split_reordered_and_given_their_forget_bias(keras, runtime):
    model = recurrent(keras)
    load_checkpoint(model, SAVED / "cells.ckpt")
    assert_predicts("cells", model if runtime == "keras3" else model.predict)


@pytest.mark.parametrize("runtime", ["keras3"])
@pytest.mark.parametrize(
    ("names", "mapping"), [(("fc2", "fc3"), None), ("ab", {"a": "fc2"}), ("ab", {"b/bias": "fc3/bias"})]
)
def test_layers_of_one_shape_are_told_apart_by_name_or_mapping(keras, names, mapping):
    model = dense(keras, names)
    assert load_checkpoint(model, SAVED / "dense.ckpt", mapping)[f"{names[1]}/kernel"] == "fc3/kernel"
    assert_predicts("dense", model)


@pytest.mark.parametrize("runtime", ["keras3"])
@pytest.mark.parametrize(
    ("build", "name", "message"),
    [
        (lambda keras: dense(keras, "ab"), "dense", "a/kernel .* could be fc2/kernel, fc3/kernel"),
        (lambda keras: dense(keras, ("fc3", "fc4")), "dense", "could be"),
        (lambda keras: dense(keras, "ab"), "cells", "is not in the checkpoint(.|\n)*has no place"),
        (lambda keras: recurrent(keras, reset_after=True), "cells", "reset_after=False"),
        (recurrent, "absent", "not a whole checkpoint"),
    ],
)
def test_nothing_is_guessed_or_half_loaded(keras, build, name, message):
    model = build(keras)
    before = model.get_weights()
    with pytest.raises(BadInputError, match=message):
        load_checkpoint(model, SAVED / f"{name}.ckpt")
    assert all(map(np.array_equal, before, model.get_weights()))


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_cudnn_cell_gets_no_forget_bias(keras):
    model = keras.Sequential([keras.Input((5, 3)), keras.layers.LSTM(4, return_sequences=True)])
    load_checkpoint(model, TRAINED / "cudnn.ckpt")
    with np.load(TRAINED / "cudnn.npz") as saved:
        np.testing.assert_allclose(model(saved["x"]), saved["predictions"], atol=1e-5)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_forget_bias_is_not_guessed_without_the_meta_file(keras, tmp_path):
    for name in ("cells.ckpt.index", "cells.ckpt.data-00000-of-00001"):
        shutil.copy(SAVED / name, tmp_path)
    model = recurrent(keras)
    with pytest.raises(BadInputError, match="Give `forget_bias`"):
        load_checkpoint(model, tmp_path / "cells.ckpt")
    assert len(load_checkpoint(model, tmp_path / "cells.ckpt", forget_bias=1.0)) == len(model.weights)


def test_a_folder_of_several_checkpoints_is_not_guessed_at(tmp_path, capsys):
    code, text = convert(capsys, SAVED, tmp_path / "new", "--input", "x", "--output", "y")
    assert code == 2
    assert "Name one of cells.ckpt, dense.ckpt" in text
