"""Files that a release wrote, which every later one must open."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

pytestmark = [pytest.mark.versions, pytest.mark.parametrize("runtime", ["keras3"])]

STORED = Path(__file__).parents[1] / "data" / "kept"


def test_a_stored_normalization_still_leaves_its_averages_alone_in_predict(keras, kept):
    model = keras.models.load_model(STORED / "still_averages.keras")
    found = model.predict_on_batch(np.float32([[0, 0], [2, 4]]))
    np.testing.assert_allclose(found, [[-1, -4], [3, 2]], atol=2e-3)
    assert model.layers[-1].moves_in_predict is False
    np.testing.assert_array_equal(model.get_weights()[2:], [[0.5, 0.25], [4, 9]])


@pytest.mark.parametrize(
    ("name", "outputs"),
    [("cudnn", [-0.444041, -0.072372]), ("tf2_formula", [-0.6, 0.6]), ("constants", [3.133885, -1.018406])],
)
def test_a_model_of_an_earlier_commit_gives_the_same_outputs(keras, kept, name, outputs):
    recorder = runpy.run_path(str(STORED / "record_models.py"))
    model = keras.models.load_model(STORED / f"{name}.keras", {"Cell": recorder["Cell"]})
    np.testing.assert_allclose(np.ravel(model.predict_on_batch(recorder["X"])), outputs, atol=1e-5)


def test_a_checkpoint_that_is_stored_by_position_still_restores(kept):
    weights = [tf.Variable(tf.zeros(shape)) for shape in ([2], [2], [1, 1])]
    kept.Checkpoints(*weights).restore(tf.train.latest_checkpoint(str(STORED / "by_position")))
    assert [weight.numpy().tolist() for weight in weights] == [[1, 2], [3, 4], [[5]]]
