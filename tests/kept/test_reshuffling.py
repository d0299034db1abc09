"""Keras 3's own `fit` takes the rows in a new order in each epoch."""

import numpy as np
import pytest
import tensorflow as tf

pytestmark = [pytest.mark.versions, pytest.mark.parametrize("runtime", ["keras3"])]

X = np.arange(16, dtype="float32").reshape(-1, 1)


@pytest.fixture
def adapter(keras, monkeypatch):
    """Keras's class, which is as it was after the test."""
    found = keras.src.trainers.data_adapters.array_data_adapter.ArrayDataAdapter
    if hasattr(found, "_tf_shuffle"):
        monkeypatch.setattr(found, "_tf_shuffle", found._tf_shuffle)
    yield found
    tf.random.set_seed(None)


def orders_of(keras, train):
    rows = []

    class Noting(keras.Model):
        def call(self, x):
            return x

        def train_step(self, data):
            tf.numpy_function(lambda batch: rows.extend(batch.ravel()), [data[0]], [])
            return {}

    model = Noting()
    model.compile("sgd", "mse", jit_compile=False)
    train(model)
    orders = [tuple(order) for order in np.reshape(rows, (-1, len(X)))]
    assert all(sorted(order) == list(X.ravel()) for order in orders)
    return orders


def test_the_orders_differ_by_epoch_and_by_fit_and_follow_the_seed(keras, kept, adapter):
    if not hasattr(adapter, "_tf_shuffle"):
        pytest.skip("this Keras shuffles in another way")

    def train(model):
        for epochs in (3, 2):
            model.fit(X, X, batch_size=5, epochs=epochs, verbose=0)

    def seeded(seed):
        keras.utils.set_random_seed(seed)
        return orders_of(keras, train)

    kept.reshuffle_each_epoch()
    first = seeded(1)
    assert seeded(1) == first
    assert len({*first, *seeded(2)}) == 10


def test_rows_that_are_not_to_be_shuffled_stay_in_order(keras, kept, adapter):
    kept.reshuffle_each_epoch()
    orders = orders_of(keras, lambda model: model.fit(X, X, epochs=2, shuffle=False, verbose=0))
    assert orders == [tuple(X.ravel())] * 2


def test_kept_fit_reshuffles_where_it_leaves_the_loop_to_keras(keras, kept, adapter):
    rows = tf.constant(X)
    orders = orders_of(keras, lambda model: kept.fit(model, rows, rows, batch_size=5, epochs=3, verbose=0))
    assert len(set(orders)) == 3
