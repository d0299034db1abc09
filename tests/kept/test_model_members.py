import numpy as np
import pytest

pytestmark = [pytest.mark.versions, pytest.mark.parametrize("runtime", ["keras3"])]


def test_the_values_of_several_outputs_come_output_by_output(keras, kept):
    inputs = keras.Input((1,))
    model = keras.Model(inputs, [keras.layers.Dense(1, name=name)(inputs) for name in ("price", "age")])
    model.compile("sgd", ["mse", "mse"], metrics=[["mse", "mae"]] * 2, run_eagerly=True)
    kept.list_by_output(model)
    x, y = np.zeros((2, 1)), [np.full((2, 1), 10.0), np.full((2, 1), 2.0)]
    values = [104, 100, 4, 100, 10, 4, 2]
    assert (
        model.evaluate(x, y, verbose=0) == model.test_on_batch(x, y) == model.train_on_batch(x, y) == values
    )
    names = ["loss", "price_loss", "age_loss", "price_mse", "price_mae", "age_mse", "age_mae"]
    assert kept.metrics_names(model) == names
    assert "val_age_mae" in model.fit(x, y, validation_data=(x, y), verbose=0).history


def test_states_are_cleared_in_inner_models_too(keras, kept):
    memory = keras.layers.Bidirectional(keras.layers.SimpleRNN(1, stateful=True, unroll=True))
    model = keras.Sequential([keras.Input(batch_shape=(1, 2, 1)), keras.Sequential([memory])])
    x = np.full((1, 2, 1), 0.1, "float32")
    first = model(x).numpy()
    assert not np.array_equal(model(x), first)
    kept.reset_states(model)
    np.testing.assert_array_equal(model(x), first)


def test_a_copy_from_a_configuration_takes_weights_at_once(keras, kept):
    model = keras.Sequential([keras.Input((3, 2)), keras.layers.SimpleRNN(2)])
    copy = kept.built(keras.Sequential.from_config(model.get_config()))
    copy.set_weights(model.get_weights())
    x = np.ones((1, 3, 2), "float32")
    np.testing.assert_array_equal(copy(x), model(x))


def test_each_kind_of_layer_has_its_shapes(keras, kept):
    inputs = keras.Input((2,))
    joined = keras.layers.Concatenate()([inputs, keras.Sequential([keras.layers.Dense(3)])(inputs)])
    layers = keras.Model(inputs, joined).layers
    assert list(map(kept.output_shape, layers)) == [(None, 2), (None, 3), (None, 5)]
    assert list(map(kept.input_shape, layers)) == [(None, 2), (None, 2), [(None, 2), (None, 3)]]


def test_samples_are_weighted_by_their_class(kept):
    for targets in ([1, 0], [[1.0], [0.0]], [[0, 1], [1, 0]]):
        assert kept.weights_by_class(targets, {0: 1, 1: 4}).tolist() == [4, 1]
