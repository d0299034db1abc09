from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.versions

X = np.linspace(-1, 1, 6, dtype="float32").reshape(1, 3, 2)


def test_flat_states_carry_a_sequence_on_through_a_file(keras, kept, runtime, tmp_path, saves_weights):
    first, second = keras.Input((None, 2)), keras.Input((None, 2))
    cells = [keras.layers.GRUCell(2), keras.layers.LSTMCell(3)]
    layer = kept.RNN(cells, return_state=True, flat_states=True)
    _, *states = layer(first)
    assert [state.shape[1] for state in states] == [2, 3, 3]
    model = keras.Model([first, second], [states[0], *layer(second, initial_state=states)[1:]])
    path = str(tmp_path / ("model.keras" if runtime == "keras3" else "model.h5"))
    model.save(path)
    in_halves = keras.models.load_model(path).predict_on_batch([X[:, :1], X[:, 1:]])
    np.testing.assert_allclose(in_halves[1], model.predict_on_batch([X, X])[0], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("build_with_constants", [False, True])
def test_a_cell_gets_its_constants_at_each_step(keras, kept, build_with_constants):
    class Cell(keras.layers.Layer):
        state_size = 2

        def build(self, shapes):
            self.is_given_a_list = isinstance(shapes, list)
            self.built = True

        def call(self, step, states, constants):
            total = states[0] + step * constants[0]
            return total, [total]

    steps, factors, cell = keras.Input((3, 2)), keras.Input((2,)), Cell()
    total = kept.RNN(cell, build_with_constants=build_with_constants)(steps, constants=factors)
    found = keras.Model([steps, factors], total).predict_on_batch([X, np.array([[2.0, 3.0]], "float32")])
    np.testing.assert_allclose(found, X.sum(1) * [2, 3], rtol=1e-5)
    assert cell.is_given_a_list == build_with_constants


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_class_with_defaults_keeps_its_name_and_yields_to_a_call(keras, kept):
    kind = kept.with_defaults(keras.layers.GRU, reset_after=False)
    assert (kind.__name__, kind(2).reset_after, kind(2, reset_after=True).reset_after) == ("GRU", False, True)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_a_stored_model_with_flat_states_still_loads(keras, kept):
    model = keras.models.load_model(Path(__file__).parents[1] / "data" / "kept" / "flat_states.keras")
    np.testing.assert_allclose(np.ravel(model.predict_on_batch(X)), [0.8996, 0.58243, 1.0266], atol=2e-5)
