"""Each kind of validation data, and the promise that logging changes no result."""

import math

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning, compare_logs
from tests.models import chain, compiled, fit, rows


def counts(log, name="x_out"):
    return [(step, histogram.count) for step, histogram in log.activations[name]]


def test_without_validation_weights_are_still_written(keras, boards):
    both = boards()
    with pytest.warns(LoggingWarning, match="no gradients or activations") as caught:
        fit(chain(keras), both, validation_data=None, epochs=3)
    assert sum(warning.category is LoggingWarning for warning in caught) == len(both)
    for log in both.logged():
        assert [step for step, _ in log.weights["head/kernel"]] == [0, 1, 2]
        assert not log.gradients and not log.activations


def test_validation_freq_keeps_the_old_steps_and_every_epochs_weights(keras, boards):
    both = boards()
    with pytest.warns(LoggingWarning, match="no validation batches"):
        fit(chain(keras), both, validation_freq=2, epochs=4)
    v1, v2 = both.logged()
    assert counts(v1) == [(0, 12), (1, 12), (2, 12), (3, 12)]
    assert counts(v2) == [(1, 24), (3, 24)]
    for log in (v1, v2):
        assert len({histogram.high for _, histogram in log.weights["head/kernel"]}) == 4


def test_validation_split_with_a_short_last_batch(keras, boards):
    both = boards()
    fit(chain(keras), both, validation_data=None, validation_split=6 / 16)
    assert [counts(log) for log in both.logged()] == [[(0, 12), (1, 6)], [(0, 18)]]


@pytest.mark.parametrize("kind", ["generator", "sequence", "dataset"])
def test_streams_are_read_once(keras, boards, kind):
    """Batch i is full of the value i, so the logs show which batches were seen."""

    def batch(index):
        return np.full((4, 3), index, "float32"), np.zeros((4, 1), "float32")

    class Batches(keras.utils.Sequence):
        def __len__(self):
            return 2

        def __getitem__(self, index):
            return batch(index)

    def train(callbacks):
        if kind == "generator":
            training, validation = ((batch(i % 50) for i in range(10**6)) for _ in range(2))
        elif kind == "sequence":
            training, validation = Batches(), Batches()
        else:
            columns = tuple(map(np.stack, zip(*map(batch, range(5)), strict=True)))
            training, validation = (tf.data.Dataset.from_tensor_slices(columns).repeat() for _ in range(2))
        model = chain(keras, rate=0.0)
        model.set_weights([np.ones((3, 1)), np.zeros(1)])
        steps = {"steps_per_epoch": 2, "validation_steps": 2, "shuffle": False}
        return model.fit(
            training, validation_data=validation, callbacks=list(callbacks), verbose=0, **steps
        ).history

    both = boards()
    history = train(both)
    assert history == train([])
    v1, v2 = both.logged()
    seen = [histogram.high for _, histogram in v1.activations["x_out"]]
    assert history["val_loss"] == pytest.approx([np.mean([(3 * value) ** 2 for value in seen])])
    assert counts(v2) == [(0, 24)]


def test_sample_weights_that_only_validation_has(keras, boards):
    both = boards()
    model = chain(keras)
    fit(model, both, validation_data=(*rows(8), np.zeros(8, "float32")), epochs=2)
    for log, points in zip(both.logged(), (4, 2), strict=True):
        assert [(h.low, h.high) for _, h in log.gradients["head/kernel"]] == [(0, 0)] * points


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_steps_per_execution(keras, boards):
    both = boards(v1={"update_freq": 12}, v2={"update_freq": 3})
    x, y = rows(20)
    fit(chain(keras, steps_per_execution=3), both, x=x, y=y, validation_data=rows(16), epochs=2)
    v1, v2 = both.logged()
    assert counts(v1) == [(step, 12) for step in range(8)]
    assert v1.steps("epoch_loss") == [20, 40]
    assert v1.steps("batch_loss") == [2, 7]
    assert v2.steps("train/batch_loss") == [3, 8, 10]


def test_weights_and_history_are_bit_identical_to_a_run_without_logging(keras, runtime, boards):
    def train(callbacks):
        keras.utils.set_random_seed(3)
        layers = keras.layers
        x = keras.Input((2, 3), batch_size=4, name="x")
        hidden = layers.SimpleRNN(4, stateful=True)(x)
        hidden = layers.BatchNormalization()(layers.Dropout(0.3)(hidden), training=True)
        hidden = layers.Dropout(0.3, name="always")(layers.BatchNormalization()(hidden), training=True)
        model = compiled(keras, keras.Model(x, layers.Dense(1)(hidden)), metrics=["mae"])
        histories = [fit(model, each, shape=(2, 3), epochs=2, shuffle=True).history for each in callbacks]
        return histories, [weight.tolist() for weight in model.get_weights()]

    def in_a_fresh_graph(callbacks):
        if runtime != "graph":
            return train(callbacks)
        with tf.Graph().as_default():
            return train(callbacks)

    projector = {
        "embeddings_freq": 1,
        "embeddings_layer_names": ["always"],
        "embeddings_data": rows(4, (2, 3))[0],
    }
    both = boards(histogram_freq=2, update_freq="batch", write_graph=True, write_images=True, **projector)
    assert in_a_fresh_graph([both, [], both]) == in_a_fresh_graph([[], [], []])
    assert all("always_out" in log.activations for log in both.logged())


@pytest.mark.parametrize("runtime", ["keras3", pytest.param("eager", marks=pytest.mark.slow)])
def test_counting_beside_validation_writes_the_same_logs(keras, boards, tmp_path, monkeypatch):
    """Only large batches are counted on a thread, so this takes every batch for large."""
    model, logs = chain(keras, rate=0.0), []
    for name, threshold in {"at once": math.inf, "aside": 0}.items():
        monkeypatch.setattr("compat_callbacks.runtimes.eager.observer._VALUES_WORTH_A_THREAD", threshold)
        both = boards(tmp_path / name)
        fit(model, both, epochs=2)
        logs.append([{**log.weights, **log.activations, **log.gradients} for log in both.logged()])
    assert repr(logs[0]) == repr(logs[1])
    assert compare_logs(tmp_path / "at once", tmp_path / "aside", ignore=["*iterations"], strict=True).ok
