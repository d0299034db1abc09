"""The parts that feed and stop a training."""

import numpy as np
import pytest

pytestmark = pytest.mark.versions


def line(keras, metrics=None):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile("sgd", "mse", metrics=metrics)
    return model


def test_training_and_validation_go_on_where_they_stopped(keras, kept):
    class Numbers(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return np.zeros((2, 1)), np.full((2, 1), 10.0**index)

    def target(truth, guess):
        return truth

    history = line(keras, [target]).fit(
        kept.endless(Numbers(), shuffle=False, workers=2),
        steps_per_epoch=2,
        validation_data=kept.in_turns(Numbers(), 2),
        validation_steps=2,
        epochs=3,
        verbose=0,
    )
    assert history.history["target"] == history.history["val_target"] == [5.5, 50.5, 55]


def test_one_batch_gives_what_keras_gives(keras, kept):
    quick, plain = line(keras), line(keras)
    x, y = np.arange(3.0)[:, None], np.ones(3)
    for _ in range(2):
        losses = kept.fit(quick, x, y, verbose=0).history["loss"]
        assert losses == pytest.approx(plain.fit(x, y, verbose=0).history["loss"])
    np.testing.assert_allclose(kept.predict(quick, x), plain.predict(x, verbose=0), rtol=1e-6)
    quick.compile("sgd", "mae")
    expected = np.abs(kept.predict(quick, x) - 1).mean()
    assert kept.fit(quick, x, y, verbose=0).history["loss"] == pytest.approx([expected])


@pytest.mark.parametrize(("monitor", "values"), [("acc", (0.5, 0.51)), ("loss", (0.51, 0.5))])
def test_a_gain_of_exactly_min_delta_is_no_gain(keras, kept, monitor, values):
    stop, model = kept.EarlyStopping(monitor, min_delta=0.01), line(keras)
    stop.set_model(model)
    stop.on_train_begin()
    for epoch, value in enumerate(values):
        stop.on_epoch_end(epoch, {monitor: value})
    assert (stop.best, stop.stopped_epoch) == (values[0], 1)


def test_an_own_metric_gets_whole_numbers_as_a_column_of_floats(keras, kept):
    def error(truth, guess):
        return abs(guess - truth)

    x = np.arange(3.0)[:, None]
    assert line(keras, [kept.column_targets(error)]).evaluate(x, np.arange(3) + 2, verbose=0) == [4, 2]


def test_a_short_validation_batch_counts_by_its_size(keras, kept):
    def batches():
        while True:
            yield np.zeros((3, 1)), np.full((3, 1), 2.0)
            yield np.zeros((1, 1)), np.full((1, 1), 4.0)

    model = line(keras)
    for _ in range(2):
        assert kept.weigh_batches(model).evaluate(batches(), steps=2, verbose=0) == pytest.approx(7)
    model.reset_metrics()
    assert model.test_on_batch(*next(batches())) == pytest.approx(4)


@pytest.mark.parametrize("targets", [np.eye(2)[[0, 1, 1]], np.array([0, 1, 1]), np.array([[0.0], [1], [1]])])
def test_classes_become_the_weights_of_samples(targets):
    from compat_callbacks import kept

    batches = kept.endless(iter([(0, targets), (0, targets, np.arange(3))]), class_weight={0: 3, 1: 0.5})
    assert [list(weights) for _, _, weights in batches] == [[3, 0.5, 0.5], [0, 0.5, 1]]
    with pytest.raises(ValueError, match="give `class_weight` to `fit`"):
        kept.endless(targets, class_weight={0: 3})
