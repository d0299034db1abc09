import numpy as np
import pytest

from compat_callbacks import kept as kept_for_keras
from compat_callbacks.kept import tf_keras as kept_for_tf_keras

pytestmark = pytest.mark.versions


def test_a_model_of_parts_keeps_the_old_values_through_a_file(keras, kept, runtime, tmp_path):
    inputs = keras.Input((1, 2, 1))
    larger = kept.UpSampling2D((1, 2), interpolation="bilinear")(inputs)
    model = keras.Model(inputs, keras.layers.Activation(kept.hard_sigmoid)(larger))
    model.compile("sgd", kept.binary_crossentropy)
    path = str(tmp_path / ("model.h5" if runtime == "graph" else "model.keras"))
    model.save(path)
    loaded = keras.models.load_model(path)
    images = np.array([0.0, 4.0], "float32").reshape(1, 1, 2, 1)
    np.testing.assert_allclose(loaded.predict(images, verbose=0).ravel(), [0.5, 0.9, 1, 1], rtol=1e-6)
    loss = loaded.evaluate(images, np.zeros((1, 1, 4, 1)), verbose=0)
    assert loss == pytest.approx((np.log(2) + np.log(10) + 2 * 15.942385) / 4, rel=1e-5)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_batch_normalization_trains_on_the_batch_and_starts_its_averages_there(keras, kept, is_frozen):
    layer = kept.BatchNormalization.from_config(kept.BatchNormalization(epsilon=1e-3).get_config())
    inputs = keras.Input((1,))
    model = keras.Model(inputs, keras.layers.Dense(1, kernel_initializer="ones")(layer(inputs)))
    layer.trainable = not is_frozen
    model.compile("sgd", "mse")
    loss = model.train_on_batch(np.array([[1.0], [5.0]]), np.zeros((2, 1)))
    assert loss == pytest.approx(4 / 4.001, rel=1e-5)
    averages = [0, 1] if is_frozen else [3, 4 * 2 / 0.999]
    assert len(layer.weights) == 4
    np.testing.assert_allclose(np.ravel(layer.get_weights()[2:]), averages, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "targets"), [("categorical_crossentropy", [[0, 1]]), ("sparse_categorical_crossentropy", [[1]])]
)
def test_a_confident_mistake_costs_no_more_than_the_clip(name, targets):
    import tf_keras

    probabilities = tf_keras.activations.softmax(tf_keras.backend.constant([[50.0, 0.0]]))
    assert float(getattr(kept_for_keras, name)(targets, probabilities)[0]) == pytest.approx(-np.log(1e-7))


@pytest.mark.parametrize("name", kept_for_keras.__all__)
def test_each_part_says_how_to_drop_it(name):
    text = " ".join(getattr(kept_for_tf_keras, name).__doc__.split())
    assert "To drop it" in text
    assert "Example:" in text


def test_rounded_accuracy_rounds_outputs_of_any_size_and_is_saved(keras, kept, runtime, tmp_path):
    inputs = keras.Input((1,))
    # No weights, since Keras 3.16 cannot save any with NumPy 1.
    model = keras.Model(inputs, keras.layers.Activation("linear")(inputs))
    model.compile("sgd", "mse", metrics=[keras.metrics.MeanMetricWrapper(kept.rounded_accuracy, name="acc")])
    outputs, targets = np.array([[2.2], [-0.9], [1.7], [0.4]]), np.array([2, -1, 1, 0])
    path = str(tmp_path / ("model.keras" if runtime == "keras3" else "model.h5"))
    model.save(path)
    for each in (model, keras.models.load_model(path)):
        assert each.evaluate(outputs, targets, verbose=0)[1] == 0.75


@pytest.mark.parametrize(("fused_variance", "variance"), [(True, 8), (False, 4)])
def test_the_variance_of_images_is_that_of_the_old_op(keras, kept, fused_variance, variance):
    made = kept.BatchNormalization(sample_variance=False, fused_variance=fused_variance)
    layer = kept.BatchNormalization.from_config(made.get_config())
    model = keras.Sequential([keras.Input((1, 1, 1)), layer])
    model.compile("sgd", "mse")
    model.train_on_batch(np.reshape([1.0, 5.0], (2, 1, 1, 1)), np.zeros((2, 1, 1, 1)))
    np.testing.assert_allclose(layer.get_weights()[3], [variance], rtol=1e-4)
