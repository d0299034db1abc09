"""A session's short steps move to the calling thread, and give the same results there."""

import pytest

from compat_callbacks.legacy.tensorflow_1.short_steps import Pace
from tests.legacy.scripts import output_of, run_source

# Load cannot make a step too long to count as short.
ALL_STEPS_ARE_SHORT = """
    import threading
    import keras, numpy as np, tensorflow as tf
    from keras import backend as K
    from compat_callbacks.legacy.tensorflow_1 import short_steps
    short_steps._SHORT_SECONDS = short_steps._LONG_SECONDS = float("inf")
"""


def test_only_a_streak_changes_a_pace():
    pace, seen = Pace(), []
    for seconds in (0.001, 0.001, 1, 0.001, 0.001, 0.001, 1, 1, 0.005, 1, 1, 1):
        pace.observe(seconds)
        seen.append(int(pace.is_short))
    assert seen == [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0]


@pytest.mark.versions
def test_short_steps_move_unless_the_script_chose_its_threads(tmp_path):
    source = """
    x = tf.placeholder(tf.float32, [1])
    here = threading.get_ident()
    is_here = tf.py_func(lambda _: threading.get_ident() == here, [tf.exp(x)], tf.bool)
    tiny = tf.exp(x) * 1e-30 * x * 1e-10
    function = K.function([x], [is_here, tiny])
    for step in (
        lambda: function([[1]]),
        lambda session=tf.Session(): session.run([is_here, tiny], {x: [1]}),
        lambda session=tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=2)): session.run(
            [is_here, tiny], {x: [1]}
        ),
    ):
        results = [step() for _ in range(5)]
        print(*(int(moved) for moved, _ in results), len({float(value[0]) for _, value in results}), sep="")
    """
    assert output_of(run_source(tmp_path, ALL_STEPS_ARE_SHORT + source)).split() == [
        "000111",
        "000111",
        "000001",
    ]


def test_fed_values_get_the_placeholders_type(tmp_path):
    source = """
    x = tf.placeholder(tf.int32)
    for value in (np.array([1.9, -2.9]), np.arange(4)[::2], [1, 2], np.ma.array([3, 4])):
        print(*tf.Session().run(x * 2, {x: value}))
    """
    assert output_of(run_source(tmp_path, ALL_STEPS_ARE_SHORT + source)).split() == [
        "2",
        "-4",
        "0",
        "4",
        "2",
        "4",
        "6",
        "8",
    ]


@pytest.mark.parametrize("version", ["2.2.4", pytest.param("2.3.1", marks=pytest.mark.slow)])
def test_the_first_step_counts_as_the_first_on_any_thread(tmp_path, version):
    source = """
    class Own(keras.optimizers.SGD):
        def get_updates(self, loss, params):
            count = K.update_add(self.iterations, 1)
            return [count, K.update_sub(params[0], [[0.1]] / (1 + K.cast(self.iterations, "float32")))]

    for optimizer in (keras.optimizers.Adam(0.1), keras.optimizers.SGD(0.05, decay=1.0), Own()):
        layer = keras.layers.Dense(1, input_shape=(1,), use_bias=False, weights=[np.ones((1, 1))])
        model = keras.Sequential([layer])
        model.compile(optimizer, "mse")
        model._make_train_function()
        state = [*model.weights, *optimizer.weights, optimizer.iterations]
        start, ends = K.batch_get_value(state), set()
        for _ in range(8):
            K.batch_set_value(list(zip(state, start)))
            model.train_on_batch(np.ones(1), np.zeros(1))
            ends.add(round(float(model.get_weights()[0][0, 0]), 4))
        print(*ends)
    """
    assert (
        output_of(run_source(tmp_path, ALL_STEPS_ARE_SHORT + source, "--keras", version)).split()
        == ["0.9"] * 3
    )
