"""Files from Keras 2.2.4, and where logs go."""

import json

import pytest

from tests.legacy.scripts import DATA, output_of, run, run_source
from tests.logs import Logged, event_files


def test_an_old_file_predicts_and_goes_on_training(tmp_path):
    source = f"""
        import json, keras, numpy as np
        model = keras.models.load_model({str(DATA / "legacy_files" / "lstm.h5")!r})
        x, y = np.arange(12).reshape(2, 3, 2) / 12, np.arange(2)
        values = [*model.predict(x).ravel(), *(model.train_on_batch(x, y)[0] for _ in range(2))]
        print(json.dumps(values, default=float))
        assert keras.models.model_from_yaml(model.to_yaml()).output_shape == (None, 1)
    """
    predictions, losses = json.loads((DATA / "legacy_files" / "lstm.json").read_text())
    found = json.loads(output_of(run_source(tmp_path, source)))
    assert found == pytest.approx(predictions + losses, rel=1e-2, abs=1e-4)


def test_log_dir_moves_every_writer(tmp_path):
    source = """
        import keras, os, tensorflow as tf
        board = keras.callbacks.TensorBoard("../up")
        default = tf.keras.callbacks.TensorBoard()
        for folder in ["logs/a", os.path.abspath("absolute"), board.log_dir, default.log_dir]:
            with tf.summary.FileWriter(folder) as writer:
                writer.add_summary(tf.Summary(value=[{"tag": "x", "simple_value": 1}]), 0)
    """
    output_of(run_source(tmp_path / "project", source, "--log-dir", tmp_path / "moved"))
    up = (tmp_path / "up").relative_to("/")
    assert set(Logged(tmp_path / "moved").series) == {"logs/a/x", "absolute/x", "logs/x", f"{up}/x"}
    assert event_files(tmp_path) == event_files(tmp_path / "moved")


@pytest.mark.parametrize("root", ["file://{}/moved", "ram://bucket/moved/"])
def test_log_dir_may_be_an_address(tmp_path, root):
    source = """
        import os, sys, tensorflow as tf
        for folder in ["logs/a", "file://" + os.path.abspath("b")]:
            print(tf.summary.FileWriter(tf.summary.FileWriter(folder).get_logdir()).get_logdir())
    """
    root = root.format(tmp_path)
    printed = output_of(run_source(tmp_path / "project", source, "--log-dir", root))
    place = root.removeprefix("file://").rstrip("/")
    assert printed.split() == [f"{place}/logs/a", f"{place}/b"]
    assert event_files(tmp_path / "project") == []


def test_log_dir_keeps_the_projectors_labels(tmp_path):
    script = DATA / "legacy_scripts" / "embedding_projector_callback.py"
    output_of(run("--log-dir", "moved", script, "logs", cwd=tmp_path))
    folder = tmp_path / "moved" / "logs"
    config = (folder / "projector_config.pbtxt").read_text()
    labels = config.partition('metadata_path: "')[2].partition('"')[0]
    assert (folder / labels).read_text() == (tmp_path / "logs" / "baskets.tsv").read_text()
    assert event_files(tmp_path / "logs") == []


def test_another_pythons_lambda_is_recovered_and_can_be_saved_again(tmp_path):
    source = f"""
        import keras, numpy as np, tensorflow as tf
        for models in (keras.models, tf.keras.models):
            models.load_model({str(DATA / "legacy_files" / "lambda.h5")!r}).save("again.h5")
            print(models.load_model("again.h5").predict(np.array([[3.0]]))[0, 0])
    """
    assert output_of(run_source(tmp_path, source)).split() == ["6.0", "6.0"]
