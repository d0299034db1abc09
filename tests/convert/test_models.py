import json
import shutil

import h5py
import numpy as np
import pytest

from tests.convert.support import DATA, SAVED, assert_behaves_as_recorded, convert, converted, recorded
from tests.processes import run_python

slow = pytest.mark.slow
PORTED = DATA / "ported_layers.py"


@pytest.mark.parametrize("name", ["masked_bilstm", "scaled_by_lambda", "small_unet", "tf_keras_gru"])
def test_an_old_file_predicts_the_same(name, tmp_path):
    assert_behaves_as_recorded(converted(SAVED / f"{name}.h5", tmp_path)[0], SAVED / f"{name}.h5")


@pytest.mark.versions
@pytest.mark.parametrize("name", ["masked_bilstm", "scaled_by_lambda", "small_unet"])
def test_a_file_that_an_earlier_release_converted_still_loads(name):
    import keras

    import compat_callbacks.kept  # noqa: F401

    model = keras.models.load_model(DATA / "format_1" / f"{name}.keras")
    assert_behaves_as_recorded(model, SAVED / f"{name}.h5")


@pytest.mark.parametrize("name", ["small.json", "small.yaml", "small.pkl"])
def test_other_ways_of_saving(name, tmp_path):
    old, options = SAVED / name, ["--trust"]
    if name != "small.pkl":
        old, options = tmp_path / name, ["--weights", SAVED / "small.weights"]
        old.write_text((SAVED / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_behaves_as_recorded(converted(old, tmp_path, *options)[0], SAVED / name)


@slow
@pytest.mark.parametrize("runtime", ["graph"])
def test_tf_keras_loads_its_file_in_graph_mode(keras, tmp_path):
    done = run_python(
        "-m",
        "compat_callbacks",
        "convert",
        SAVED / "masked_bilstm.h5",
        tmp_path / "new.keras",
        "--to",
        "tf-keras",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    import compat_callbacks.kept  # noqa: F401

    [inputs], [expected] = (
        recorded(SAVED / "masked_bilstm.h5", key) for key in (("input", "arr"), "predictions")
    )
    np.testing.assert_allclose(
        keras.models.load_model(tmp_path / "new.keras").predict(inputs), expected, atol=1e-5
    )


def test_all_missing_objects_are_named_at_once(tmp_path, capsys):
    code, text = convert(capsys, SAVED / "own_objects.h5", tmp_path / "new.keras")
    assert code == 2
    for name in ("Attention:", "swish:", "dice:", "looped:", "'sampled', which reads SPREAD"):
        assert name in text
    assert list(tmp_path.iterdir()) == []


@slow
def test_supplied_objects_and_random_layers_are_checked_as_far_as_they_can_be(tmp_path, capsys):
    code, text = convert(capsys, SAVED / "own_objects.h5", tmp_path / "new.keras", "--custom-objects", PORTED)
    assert code == 3, text
    assert "Recovered sampled: lambda x: x + 0.5 * K.random_normal(K.shape(x))" in text
    assert "NOT CHECKED: both sides used your port of" in text
    assert "Not checked: that the Lambda" in text


@slow
def test_a_wrong_port_is_named_by_the_original_and_not_written(original, tmp_path, capsys):
    (tmp_path / "wrong.py").write_text(PORTED.read_text().replace("ops.tanh", "2 * ops.tanh"))
    (tmp_path / "old.py").write_text((DATA / "old_layers.py").read_text() + "SPREAD = 0.5")
    modules = "--custom-objects", tmp_path / "wrong.py", "--old-custom-objects", tmp_path / "old.py"
    code, text = convert(
        capsys, SAVED / "own_objects.h5", tmp_path / "new.keras", *modules, "--original", "--trust"
    )
    assert code == 1, text
    assert "The first layer that differs is 'attention'" in text
    assert not (tmp_path / "new.keras").exists()


@slow
def test_the_check_finds_a_fault_of_the_conversion(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("compat_callbacks.convert.models.layers._activation", lambda name, context: name)
    code, text = convert(capsys, SAVED / "tf_keras_gru.h5", tmp_path / "new.keras")
    assert code == 1, text
    assert "The first layer that differs is 'gru'" in text


def test_what_cannot_be_checked_is_not_called_the_same(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(
        "compat_callbacks.convert.checking.reference.run_launcher", lambda *options: ["false"]
    )
    code, text = convert(capsys, SAVED / "scaled_by_lambda.h5", tmp_path / "new.keras")
    assert (code, (tmp_path / "new.keras").exists()) == (3, True)
    assert "NOT CHECKED: the old model did not run" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cut.h5 new.keras", "cut off"),
        ("notes.txt new.keras", "is not a Keras model"),
        ("absent.h5 new.keras", "no such file"),
        ("foreign.json new.keras", "does not describe a Keras model"),
        ("broken.json new.keras --weights small.weights", "not a description that can be converted"),
        ("small.json new.keras", "--weights"),
        ("small.json new.keras --weights small_unet.h5", "layers with weights"),
        ("small.weights new.keras", "only weights"),
        ("small.pkl new.keras", "--trust"),
        ("linked.h5 new.keras", "is a link"),
        ("scaled_by_lambda.h5 new.keras --original", "--trust"),
        ("scaled_by_lambda.h5 new.keras --inputs small.npz", "(None, 3)"),
        ("scaled_by_lambda.h5 new.keras --output y", "takes no --output"),
        ("scaled_by_lambda.h5 new.h5", "ends in .keras"),
        ("scaled_by_lambda.h5 notes.txt", "--force"),
        ("scaled_by_lambda.h5 scaled_by_lambda.h5 --force --to tf-keras", "would change"),
        ("by_epoch . --force", "would change"),
        ("dense.ckpt dense.ckpt.index --force", "would change"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(arguments, message, tmp_path, capsys, monkeypatch):
    folder = shutil.copytree(SAVED, tmp_path / "files")
    monkeypatch.chdir(folder)
    (folder / "cut.h5").write_bytes((SAVED / "small_unet.h5").read_bytes()[:9000])
    (folder / "notes.txt").write_text("notes")
    (folder / "foreign.json").write_text("[1]")
    (folder / "broken.json").write_text(json.dumps({"class_name": "Model", "config": {}}))
    with h5py.File(shutil.copy("scaled_by_lambda.h5", "linked.h5"), "r+") as file:
        del file["model_weights/dense_1"]
        file["model_weights/dense_1"] = h5py.ExternalLink("scaled_by_lambda.h5", "model_weights/dense_1")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    code, text = convert(capsys, *arguments.split())
    assert code == 2
    assert message in text
    assert contents() == before
