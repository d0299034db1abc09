"""The reference runs, against the logs of real TensorFlow 1.15.5 and of the stock callbacks."""

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import TensorBoard, TensorBoardV2
from compat_callbacks.callbacks.tensorboard.keras_2_2 import StandaloneTensorBoard
from tests.logs import Histogram, Logged
from tests.models import DATA, scenarios

SCENARIOS, MORE_SCENARIOS = scenarios(), scenarios("more_scenarios.py")
pytestmark = [pytest.mark.versions, pytest.mark.usefixtures("validation_in_order")]


def close(a, b):
    return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=2e-4, atol=2e-5)


def same_v1_histogram(a, b):
    def moments(h):
        return [h.min, h.max, h.sum / h.num, h.sum_squares / h.num]

    def count_below(h):
        return np.r_[0, np.cumsum(h.bucket)][np.searchsorted(h.bucket_limit, edges + abs(edges) * 1e-9)]

    # Rounding may carry a few values over an edge, above all the edges next to zero.
    edges = np.array([edge for edge in a.bucket_limit if 1e-5 < abs(edge) < 1e30])
    counts_agree = np.all(abs(count_below(a) - count_below(b)) <= 1 + a.num // 100)
    return a.num == b.num and close(moments(a), moments(b)) and counts_agree


def same(a, b):
    if isinstance(a, Histogram):
        return (
            close(a.stored, b.stored)
            if isinstance(a.stored, np.ndarray)
            else same_v1_histogram(a.stored, b.stored)
        )
    if isinstance(a, list):
        return np.shape(a) == np.shape(b) and np.abs(np.subtract(a, b)).max() <= 1
    return close(a, b)


def embeddings(folder):
    return {
        (index.stem, name): tf.train.load_variable(str(index.with_suffix("")), name)
        for index in folder.glob("keras_embedding.ckpt-*.index")
        for name, _ in tf.train.list_variables(str(index.with_suffix("")))
    }


def assert_v1_matches(folder, reference):
    ours, theirs = Logged(folder), Logged(reference)
    assert [len(graph.node) > 10 for graph in ours.graphs] == [True] * len(theirs.graphs)
    # TensorFlow 1.15 draws no convolution kernel that has several input channels.
    assert {tag for tag in ours.series if tag in theirs.series or "/image" not in tag} == set(theirs.series)
    for tag in theirs.series:
        assert ours.steps(tag) == theirs.steps(tag), tag
        assert all(map(same, theirs.values(tag), ours.values(tag))), tag
    found = embeddings(folder)
    assert found.keys() == embeddings(reference).keys()
    assert all(close(tensor, found[key]) for key, tensor in embeddings(reference).items())


def assert_v2_matches(folder, reference):
    ours, theirs = Logged(folder), Logged(reference)
    assert set(theirs.series) <= set(ours.series)
    for tag, points in theirs.series.items():
        by_step = dict(ours.series[tag])
        for step, value in points:
            if isinstance(value, list):
                # The stock pictures clip negative weights to black, so only their shapes compare.
                assert np.shape(by_step[step]) == np.shape(value), tag
            elif tag != "train/keras":
                assert same(value, by_step[step]), (tag, step)


@pytest.mark.parametrize("name", SCENARIOS)
def test_both_dialects_of_one_fit_match_their_references(keras, runtime, name, tmp_path):
    model, fit, options = SCENARIOS[name](keras)
    v2_options = {key: value for key, value in options.items() if key != "batch_size"}
    if name == "convnet":
        v2_options["update_freq"] = 2
    v1 = TensorBoard(tmp_path / "v1", profile_batch=0, **options)
    model.fit(callbacks=[v1, TensorBoardV2(tmp_path / "v2", **v2_options)], **fit)
    assert_v1_matches(tmp_path / "v1", DATA / "tf115" / "logs" / name)
    stock = "keras_3.16" if runtime == "keras3" else "tf_keras_2.22"
    assert_v2_matches(tmp_path / "v2", DATA / "stock_logs" / stock / name)


@pytest.mark.parametrize("name", MORE_SCENARIOS)
def test_further_models_match_tensorflow_1_15(keras, runtime, name, tmp_path, request):
    if name == "uneven_heads" and runtime != "graph":
        reason = (
            "eager Keras weights each output's loss by batch size, and the callback logs what Keras reports"
        )
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    if runtime == "graph":
        # Without this, graph mode cannot train a recurrent layer whose weights have been set.
        tf.compat.v1.experimental.output_all_intermediates(True)
        request.addfinalizer(lambda: tf.compat.v1.experimental.output_all_intermediates(None))
    model, fit, options = MORE_SCENARIOS[name](keras)
    model.fit(callbacks=[TensorBoard(tmp_path, profile_batch=0, **options)], **fit)
    assert_v1_matches(tmp_path, DATA / "tf115" / "logs" / name)


@pytest.mark.parametrize("runtime", ["graph", "eager"])
@pytest.mark.parametrize("name", ["convnet", "two_heads"])
def test_the_standalone_dialect_has_the_tags_and_steps_of_keras_2_2_4(keras, name, tmp_path):
    model, fit, options = SCENARIOS[name](keras)
    board = StandaloneTensorBoard(tmp_path, **options)
    x, y = (tf.nest.flatten(part) for part in fit["validation_data"])
    board.validation_data = [*x, *y, *(np.ones(len(target), "float32") for target in y), 0.0]
    model.fit(callbacks=[board], **fit)
    ours, theirs = Logged(tmp_path), Logged(DATA / "stock_logs" / "keras_2.2.4" / name)
    assert {tag: ours.steps(tag) for tag in ours.series} == {tag: theirs.steps(tag) for tag in theirs.series}
    for tag, points in theirs.gradients.items():
        highs = [[histogram.high for _, histogram in side] for side in (ours.gradients[tag], points)]
        np.testing.assert_allclose(*highs, rtol=0.02, atol=1e-3)
