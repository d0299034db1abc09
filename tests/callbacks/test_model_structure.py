"""Any model gets one histogram for each weight, gradient and layer call, in both classes."""

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning
from tests.models import chain, compiled, fit, rows


def assert_complete(model, logged, activations, without_gradient=0):
    """After one epoch with two validation batches."""
    for log, points in zip(logged, (2, 1), strict=True):
        assert len(log.weights) == len(model.weights)
        assert len(log.gradients) == len(model.trainable_weights) - without_gradient
        assert set(log.activations) == set(activations)
        every = [*log.weights.values(), *log.gradients.values(), *log.activations.values()]
        assert {len(series) for series in every} == {points}


def test_nested_models_shared_layers_repeated_names_and_frozen_layers(keras, boards):
    layers = keras.layers

    def submodel(name):
        inputs = keras.Input((3,))
        return keras.Model(inputs, layers.Dense(3, name="d")(inputs), name=name)

    twice, frozen = layers.Dense(3, name="twice"), layers.Dense(3, name="frozen", trainable=False)
    twice(keras.Input((3,), name="of_another_model"))
    # At the usual rate, so many linear layers diverge from some first weights.
    model = chain(keras, submodel("left"), twice, submodel("right"), twice, frozen, rate=1e-4)
    both = boards()
    fit(model, both)
    inner = ["left/d_out", "right/d_out", "left_out", "right_out"]
    assert_complete(
        model, both.logged(), ["x_out", *inner, "twice_out", "twice_call2_out", "frozen_out", "head_out"]
    )
    assert {"left/d/kernel", "right/d/kernel", "frozen/bias"} < set(both.logged()[0].weights)


def test_a_subclassed_model_with_a_weight_of_its_own(keras, boards):
    class Net(keras.Model):
        def __init__(self):
            super().__init__(name="net")
            self.first, self.last = keras.layers.Dense(2, name="first"), keras.layers.Dense(1, name="last")
            self.gain = self.add_weight(name="gain", shape=(), initializer="ones")

        def call(self, x):
            return self.last(self.first(x)) * self.gain

    model = compiled(keras, Net())
    both = boards()
    fit(model, both)
    assert_complete(model, both.logged(), ["first_out", "last_out"])
    assert {"net/first/kernel", "net/gain"} < set(both.logged()[0].weights)


@pytest.mark.parametrize("runtime", ["eager", "keras3"])  # Graph mode refuses to train such a model.
@pytest.mark.filterwarnings("ignore:Gradients do not exist")
def test_a_weight_with_no_gradient(keras, boards):
    class Idle(keras.layers.Layer):
        def build(self, shape):
            self.spare = self.add_weight(name="spare", shape=(2,), initializer="ones")

        def call(self, x):
            return x * 2

    model, both = chain(keras, Idle(name="idle")), boards()
    fit(model, both)
    assert_complete(model, both.logged(), ["x_out", "idle_out", "head_out"], without_gradient=1)


@pytest.mark.parametrize("has_input", [False, True])
def test_a_sequential_has_the_names_of_tensorflow_1_15(keras, boards, has_input):
    stack = [keras.layers.Dense(2, name="a"), keras.layers.Dense(1, name="b")]
    model = compiled(keras, keras.Sequential([keras.Input((3,))] * has_input + stack, name="s"))
    both = boards()
    fit(model, both)
    assert_complete(model, both.logged(), ["a_out", "b_out"])
    assert ("a/kernel_0" if has_input else "s/a/kernel_0") in both.logged()[0].series


def test_recurrent_layers_and_their_states(keras, boards):
    layers = keras.layers
    x = keras.Input((4, 2), name="x")
    hidden = layers.Bidirectional(layers.SimpleRNN(2, return_sequences=True, name="r"), name="bi")(x)
    hidden = layers.TimeDistributed(layers.Dense(2), name="each")(hidden)
    output, _, _ = layers.LSTM(1, return_state=True, name="lstm")(hidden)
    model, both = compiled(keras, keras.Model(x, output)), boards()
    fit(model, both, shape=(4, 2))
    states = [f"lstm_out_{index}" for index in range(3)]
    assert_complete(model, both.logged(), ["x_out", "bi_out", "each_out", *states])
    names = {"bi/forward_r/kernel_0", "each/kernel_0", "lstm/recurrent_kernel_0_grad"}
    assert names < set(both.logged()[0].series)


def test_a_wrapped_model_keeps_its_own_weight_names(keras, boards):
    frame = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2, name="inner")])
    model = chain(keras, keras.layers.TimeDistributed(frame), keras.layers.Flatten(), shape=(4, 2))
    both = boards()
    fit(model, both, shape=(4, 2))
    assert "inner/kernel_0_grad" in both.logged()[0].series


def test_a_subclassed_model_with_named_inputs_trains_as_without_logging(keras, boards):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.norm = keras.layers.BatchNormalization(name="norm")
            self.head = keras.layers.Dense(
                1, kernel_initializer="ones", activity_regularizer="l2", name="head"
            )

        def call(self, x):
            return self.head(self.norm(x["u"], training=True) + x["v"])

    def train(model, callbacks):
        options = {"x": inputs, "y": y, "validation_data": (inputs, y), "batch_size": 8}
        history = fit(compiled(keras, model), callbacks, **options).history
        return history, fit(compiled(keras, model), [], **options).history, model.get_weights()

    x, y = rows(8)
    inputs = {"u": x, "v": 2 * x}
    both = boards(embeddings_freq=1, embeddings_data=inputs, embeddings_layer_names=["norm"])
    np.testing.assert_equal(train(Net(), both), train(Net(), []))
    assert [set(log.activations) for log in both.logged()] == [{"norm_out", "head_out"}] * 2


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_a_model_with_its_own_steps_and_no_call_still_logs_weights(keras, boards):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.head, self.tracker = keras.layers.Dense(1, name="head"), keras.metrics.Mean(name="loss")

        def train_step(self, data):
            self.tracker.update_state(self.head(data[0]))
            return {"loss": self.tracker.result()}

        test_step = train_step

    both = boards()
    with pytest.warns(LoggingWarning, match="Could not log (gradients|activations)"):
        fit(compiled(keras, Net()), both)
    assert [len(log.weights) for log in both.logged()] == [2, 2]


def test_outputs_of_every_type(keras, boards):
    class Many(keras.layers.Layer):
        def call(self, x):
            return {
                "a": x,
                "b": x > 0,
                "c": tf.cast(x * 10, tf.int64),
                "d": tf.cast(x, tf.float16),
                "e": tf.cast(x, tf.bfloat16),
                "f": tf.strings.as_string(x),
                "g": tf.sparse.from_dense(x),
                "h": tf.RaggedTensor.from_tensor(x),
            }

    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.many, self.head = Many(name="many"), keras.layers.Dense(1, name="head")

        def call(self, x):
            return self.head(self.many(x)["a"])

    model, both = compiled(keras, Net()), boards()
    fit(model, both)
    assert_complete(model, both.logged(), ["head_out", *(f"many_out_{i}" for i in (0, 1, 2, 3, 4, 6, 7))])
    ((_, booleans),) = both.logged()[1].activations["many_out_1"]
    assert (booleans.count, booleans.low, booleans.high) == (24, 0, 1)


def test_non_finite_values_are_left_out_with_one_warning_each(keras, boards):
    model, both = chain(keras), boards(write_images=True)
    model.set_weights([np.array([[np.nan], [1.0], [np.inf]]), np.zeros(1)])
    with pytest.warns(LoggingWarning) as caught:
        history = fit(model, both, epochs=2)
    assert len(history.history["loss"]) == 2
    messages = [str(w.message) for w in caught if str(w.message).startswith("head_out has NaN")]
    assert len(messages) == 2 and all("at step 0" in message for message in messages)
    for log in both.logged():
        assert {histogram.count for _, histogram in log.weights["head/kernel"]} == {0}
        assert log.activations["x_out"][0][1].count > 0


def test_every_kind_of_weight_is_drawn(keras, boards):
    model = chain(
        keras, keras.layers.Conv2D(8, 3, name="conv"), keras.layers.Flatten(), shape=(4, 4, 3), rate=0.0
    )
    model.get_layer("head").set_weights([-np.linspace(0.1, 1, 32)[:, None], np.ones(1)])
    both = boards(write_images=True)
    fit(model, both, shape=(4, 4, 3))
    for log in both.logged():
        pictures = {name: points[0][1][0] for name, points in log.images.items()}
        assert pictures["conv/kernel"].shape == (3 * 3, 3 * 8)
        assert pictures["head/bias"].tolist() == [[255]]
        assert len(np.unique(pictures["head/kernel"])) == 32


def test_gradients_are_clipped_as_the_optimizer_clips_them(keras, boards):
    model, both = chain(keras), boards()
    model.compile(type(model.optimizer)(0.01, clipvalue=1e-3), "mse")
    fit(model, both)
    for log in both.logged():
        assert {max(-h.low, h.high) for _, h in log.gradients["head/kernel"]} == {float(np.float32(1e-3))}


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_a_model_that_cannot_be_traced(keras, boards):
    class Peek(keras.layers.Layer):
        def call(self, x):
            return x * float(np.asarray(x).size > 0)

        def compute_output_shape(self, shape):
            return shape

    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.peek, self.head = Peek(name="peek"), keras.layers.Dense(1, name="head")

        def call(self, x):
            return self.head(self.peek(x))

    model, both = compiled(keras, Net(), run_eagerly=True), boards()
    model(rows(4)[0])
    fit(model, both)
    assert_complete(model, both.logged(), ["peek_out", "head_out"])


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_python_control_flow_in_a_layer(keras, boards):
    class Branch(keras.layers.Layer):
        def call(self, x):
            if tf.reduce_sum(x) > 0:
                x = -x
            return x

        def compute_output_shape(self, shape):
            return shape

    model, both = chain(keras, Branch(name="branch")), boards()
    try:
        model.train_on_batch(*rows(4))
    except tf.errors.OperatorNotAllowedInGraphError:
        pytest.skip("this Keras does not convert Python control flow")
    fit(model, both)
    assert_complete(model, both.logged(), ["x_out", "branch_out", "head_out"])
