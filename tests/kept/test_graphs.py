"""The parts that stand in for old Keras's one graph, against gradient tapes and sums by hand."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import kept

pytestmark = pytest.mark.skipif(not hasattr(keras, "ops"), reason="these parts are for Keras 3")
X = np.linspace(-1, 2, 8, dtype="float32").reshape(4, 2)


def sequential(*layers):
    model = keras.Sequential([keras.Input((2,))])
    for layer in layers:  # each `add` calls the earlier layers again
        model.add(layer)
    return model


def moved(model, step):
    before = [weight.numpy() for weight in model.weights]
    step()
    return {w.name for w, old in zip(model.weights, before, strict=True) if not np.array_equal(w, old)}


@pytest.mark.parametrize("by_later_flags", [False, True])
def test_a_frozen_judge_learns_alone_and_not_in_the_stack(by_later_flags):
    judge = sequential(kept.BatchNormalization(center=False))
    adam = keras.optimizers.Adam(0.1)
    judge.compile(adam, "mse")
    kept.train_as_compiled(judge, averages_by_later_flags=by_later_flags)
    judge.trainable = False
    stack = sequential(keras.layers.Dense(2, use_bias=False), judge)
    stack.compile(kept.twin_of(adam), "mse")
    averages = set() if by_later_flags else {"moving_mean", "moving_variance"}
    assert moved(stack, lambda: judge.train_on_batch(X, X**2)) == {"gamma", *averages}
    assert moved(stack, lambda: stack.train_on_batch(X, X**2)) == {"kernel"}
    adam.learning_rate = 0.5
    assert (int(adam.iterations), float(stack.optimizer.learning_rate), judge.trainable) == (2, 0.5, False)


@pytest.mark.parametrize(("shares_moments", "expected"), [(False, -2.0), (True, -2.5)])
def test_twins_share_a_weights_moments_only_when_asked(shares_moments, expected):
    weight, sgd = keras.Variable(0.0), keras.optimizers.SGD(1.0, momentum=0.5)
    for _ in range(2):
        kept.twin_of(sgd, shares_moments).apply([tf.constant(1.0)], [weight])
    assert float(weight) == expected


def test_a_function_gives_gradients_between_the_layers_of_a_sequential():
    first, second = keras.layers.Dense(3, activation="tanh"), keras.layers.Dense(1, activation="sigmoid")
    model = sequential(first, second)
    slopes = kept.deferred(tf.negative)(kept.gradients(model.outputs[0], first.output)[0])
    hidden = first(X)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(hidden)
        outputs = second(hidden)
    for start, value in ((model.inputs[0], X), (second.input, hidden.numpy())):
        (found,) = kept.function([start], [slopes])([value])
        np.testing.assert_allclose(found, -tape.gradient(outputs, hidden), rtol=1e-5)
    with pytest.raises(ValueError, match="is not among the given inputs"):
        kept.function([keras.Input((2,))], [slopes])([X])


@pytest.mark.parametrize(
    "make", [lambda: kept.BatchNormalization(), lambda: keras.layers.BatchNormalization()]
)
def test_the_learning_phase_uses_the_batch_and_moves_nothing(make):
    model = sequential(make())
    run = kept.function([model.inputs[0], kept.learning_phase()], model.outputs)
    assert moved(model, lambda: run([X, 1])) == set()
    assert [run([X, phase])[0].mean() for phase in (0, 1)] == pytest.approx([X.mean(), 0], abs=1e-3)


def test_averages_that_move_only_in_training():
    start = keras.Input((2,))
    model = keras.Model(start, kept.BatchNormalization(moves_in_predict=False)(start, training=True))
    model = keras.Model.from_config(model.get_config())
    model.compile("sgd", "mse")
    assert moved(model, lambda: model.predict_on_batch(X)) == set()
    assert "moving_mean" in moved(model, lambda: model.train_on_batch(X, X))


def test_losses_and_metrics_read_the_tensors_of_the_same_pass():
    start = keras.Input((2,))
    dropped = keras.layers.Dropout(0.5)(start)
    model = keras.Model(start, keras.layers.Dense(2, kernel_initializer="identity")(dropped))
    kept.add_loss(model, keras.ops.mean(start))
    kept.add_metric(model, start**2, name="square")
    model.compile("sgd", lambda _, guess: tf.abs(guess - kept.value_of(dropped)))
    logs = model.train_on_batch(X, X, return_dict=True)
    assert logs == pytest.approx({"loss": X.mean(), "square": (X**2).mean()})
    with pytest.raises(ValueError, match="one number for each term"):
        kept.add_loss(model, start)


def test_an_optimizer_of_pairs_keeps_its_moments_and_reads_before_it_writes():
    class Own(kept.Optimizer):
        def get_updates(self, loss, params):
            (weight,), (gradient,) = params, self.get_gradients(loss, params)
            total = tf.Variable(0.0)
            return [(total, total + gradient), (weight, weight - self.lr * total)]

    weight, start = keras.Variable(1.0), keras.Input(batch_shape=())
    loss = start * weight
    step = kept.function([start], [loss], kept.get_updates(Own(lr=0.01), loss, [weight]))
    assert [step([100.0])[0] for _ in range(4)] == pytest.approx([100, 100, 0, -200], abs=1e-3)


def test_samples_of_weight_0_leave_the_mean():
    weights = kept.among_nonzero([np.array([2.0, 0.0]), np.zeros(2), None])
    assert [np.asarray(each).tolist() for each in weights] == [[4, 0], [0, 0], None]


def test_each_output_of_one_layer_has_its_own_mean_of_the_samples():
    start, layer = keras.Input((2,)), keras.layers.Activation("linear")
    model = kept.with_distinct_outputs(keras.Model(start, [layer(start), layer(start * 2)]))
    model.compile("sgd", ["mse", "mse"])
    kept.weigh_output_losses(model)
    mean = (X**2).mean()
    found = model.evaluate(X, [0 * X, 0 * X], batch_size=3, verbose=0)
    assert found == pytest.approx([5 * mean, mean, 4 * mean])
