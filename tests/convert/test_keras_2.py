"""Files of Keras 2 on TensorFlow 2. The real releases saved those in `keras_2/`, by `record_keras_2.py`."""

import json
import runpy
import shutil
import zipfile

import numpy as np
import pytest

from compat_callbacks.convert.checking import old_side, reference
from compat_callbacks.lambdas import recovery
from tests.convert.support import DATA, convert, converted, recorded
from tests.processes import run_python

FILES = DATA / "keras_2"
slow = pytest.mark.slow


@pytest.fixture
def forked(monkeypatch):
    """The old side skips TensorFlow's import. A fork has no pipe to end with."""

    def run(command, env, **_):
        with open(command[-2], "r+") as script:
            text = script.read().replace("old_side.serve(run)", f"old_side.main({command[-1]!r}, run)")
            script.seek(0)
            script.write(text)
        return run_python(*command[1:])

    monkeypatch.setattr(reference, "subprocess", type("Forking", (), {"run": run}))


@pytest.fixture
def keras_2():
    import tf_keras

    tf_keras.backend.clear_session()
    return tf_keras


@pytest.mark.usefixtures("forked")
@pytest.mark.parametrize(
    "name",
    [
        *("2.9/operators.h5", "2.13/convnet.h5"),
        *(
            pytest.param(name, marks=slow)
            for name in (
                *("2.1/operators.h5", "2.4/attention.h5", "2.4/transfer.saved", "2.9/padded.h5"),
                *("2.9/preprocessing.saved", "2.13/convnet.keras", "2.13/padded.keras"),
            )
        ),
    ],
)
def test_a_model_predicts_and_trains_on_as_in_the_release_that_saved_it(name, tmp_path):
    old = FILES / name
    model, _ = converted(old, tmp_path)
    inputs = recorded(old, "inputs")
    for found, expected in zip(
        old_side.predict_eagerly(model, inputs)[0], recorded(old, "predictions"), strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
    assert model.jit_compile is False
    model.run_eagerly = True
    for expected in recorded(old, "losses"):
        model.reset_metrics()
        assert old_side.train_eagerly(model, inputs, recorded(old, "targets")) == pytest.approx(
            expected, rel=1e-4
        )


@slow
@pytest.mark.usefixtures("forked", "keras_2")
def test_the_command_checks_each_format_against_keras_2(tmp_path, capsys, monkeypatch):
    import keras

    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(FILES / "make_files.py"))
    for name in ("saved", "plain.h5", "ops.h5"):
        code, text = convert(capsys, name, "new.keras", "--force")
        assert code == 0, text
        assert "Keras 2 (tf-keras" in text and "1.15" not in text and "moves each weight alike" in text
        model = keras.models.load_model("new.keras")
        if name != "ops.h5":
            assert type(model.optimizer) is keras.optimizers.Adam and int(model.optimizer.iterations) == 1
    assert model.get_layer("tf.math.truediv").get_config()["function"] == "lambda x: x / 127.5"


@slow
@pytest.mark.usefixtures("forked")
def test_a_saved_model_keeps_its_words_and_says_that_a_shared_layer_is_two(keras_2, tmp_path, capsys):
    import keras
    import tensorflow as tf

    layers, sentences = keras_2.layers, tf.constant([["a cat"], ["the café sat"]])
    words, shared = layers.TextVectorization(output_sequence_length=3), layers.Dense(2)
    words.adapt(sentences)
    text = keras_2.Input((1,), dtype="string")
    vectors = layers.Flatten()(layers.Embedding(8, 2)(words(text)))
    first, second = (keras_2.Sequential([keras_2.Input((6,)), shared]) for _ in range(2))
    old = keras_2.Model(text, {"sum": first(vectors) + second(vectors)})
    old.save(tmp_path / "saved", save_traces=False)
    code, said = convert(capsys, tmp_path / "saved", tmp_path / "new.keras")
    assert code == 1 and "share the layer 'dense'" in said, said
    new, _ = converted(tmp_path / "saved", tmp_path)
    assert isinstance(new.layers[1], keras.layers.TextVectorization)
    np.testing.assert_allclose(new(sentences)["sum"], old(sentences)["sum"], rtol=1e-5)


def test_a_function_that_does_more_than_compute_never_reaches_keras_2(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(reference, "run_old_side", pytest.fail)
    writing = {"class_name": "TFOpLambda", "name": "w", "inbound_nodes": [["in", 0, 0, {"contents": "x"}]]}
    layers = [
        {
            "class_name": "InputLayer",
            "name": "in",
            "inbound_nodes": [],
            "config": {"batch_input_shape": [None]},
        },
        {**writing, "config": {"name": "w", "function": "io.write_file"}},
    ]
    graph = {"layers": layers, "input_layers": [["in", 0, 0]], "output_layers": [["w", 0, 0]]}
    with zipfile.ZipFile(tmp_path / "old.keras", "w") as archive:
        archive.writestr("metadata.json", json.dumps({"keras_version": "2.15.0"}))
        archive.writestr("config.json", json.dumps({"class_name": "Functional", "config": graph}))
    code, text = convert(capsys, tmp_path / "old.keras", tmp_path / "new.keras")
    assert code == 2 and "calls `tf.io.write_file`" in text


def test_what_is_out_of_reach_is_named(keras_2, tmp_path, capsys):
    import keras
    import tensorflow as tf

    class Own(keras_2.Model):
        def call(self, x):
            return x

    own = Own()
    own(tf.ones((1, 1)))
    own.save(tmp_path / "own")
    tf.saved_model.save(tf.Module(), str(tmp_path / "module"))
    keras.Sequential([keras.Input((1,)), keras.layers.Flatten()]).save(tmp_path / "today.keras")
    (tmp_path / "cut.keras").write_bytes((FILES / "2.13/convnet.keras").read_bytes()[:3000])
    (shutil.copytree(FILES / "2.9/preprocessing.saved", tmp_path / "torn") / "saved_model.pb").write_text(
        "torn"
    )
    for arguments, said in [
        ([tmp_path / "own"], "does not say how its layers are joined"),
        ([tmp_path / "module"], "without Keras's description"),
        ([tmp_path / "today.keras"], "needs no converting"),
        ([tmp_path / "cut.keras"], "cut off"),
        ([tmp_path / "torn"], "damaged"),
        ([FILES / "2.13/convnet.h5", "--original"], "Leave out --original"),
    ]:
        code, text = convert(capsys, *arguments[:1], tmp_path / "new.keras", *arguments[1:])
        assert code == 2 and said in text, text
    assert not (tmp_path / "new.keras").exists()


def test_the_tf_of_a_saved_function_is_the_one_that_its_script_had():
    from tf_keras.src.utils.generic_utils import func_dump

    def recovered(text):
        return recovery.recover(func_dump(eval(text)), {}, is_tensorflow_2=True)

    assert recovered("lambda x: tf.image.resize(x, (2, 2))") == "lambda x: tf2.image.resize(x, (2, 2))"
    assert recovered("lambda x: tf.compat.v1.where(x, x, x)") == "lambda x: tf.where(x, x, x)"
    assert recovered("lambda x: tf.where(x, tf.to_float(x), x)") == "lambda x: tf.where(x, tf.to_float(x), x)"
