import numpy as np
import pytest

pytestmark = pytest.mark.versions


def test_hooks_get_each_batchs_values_and_the_validation_arrays(keras, kept):
    seen = []

    class Spy(keras.callbacks.Callback):
        @kept.batch_values(of_metrics=True)
        def on_batch_end(self, batch, logs=None):
            seen.append([logs[name] for name in ("batch", "size", "loss", "mae")])

    inputs = keras.Input((1,))
    model = keras.Model(inputs, keras.layers.Dense(1, kernel_initializer="zeros")(inputs))
    model.compile(kept.SGD(0.0), "mse", metrics=["mae"])
    x, y = np.ones((5, 1)), np.array([1.0, 1, 3, 3, 2])
    (spy,) = callbacks = kept.with_validation_data([Spy()], (x, y))
    model.fit(x, y, batch_size=2, epochs=2, shuffle=False, verbose=0, callbacks=callbacks)
    np.testing.assert_allclose(seen, [[0, 2, 1, 1], [1, 2, 9, 3], [2, 1, 4, 2]] * 2, rtol=1e-5)
    assert [array.shape for array in spy.validation_data] == [(5, 1), (5, 1), (5,)]


@pytest.mark.parametrize("runtime", ["keras3"])
def test_only_the_chosen_phase_is_computed(kept):
    assert kept.in_train_phase(lambda: 1, pytest.fail, True) == kept.in_train_phase(pytest.fail, 1, None) == 1
