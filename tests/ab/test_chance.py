"""Both sides get the same real shuffles and draws, and a race in A is not blamed on B."""

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks.recording.chance.orders import order_of, seeds_of
from tests.ab.test_values import run

START = """
import random, numpy as np, tensorflow as tf, keras
L = keras.layers
x = np.random.RandomState(1).randn(24, 3).astype("float32")
y = 2 * x[:, :1]
model = keras.Sequential([L.Dense(1, input_shape=(3,))])
model.compile("sgd", "mse")
rows = tf.data.Dataset.from_tensor_slices((x, y))
"""
FIT = "model.fit(x, y, batch_size=8, epochs=3, verbose=0)\n"
LOOP = """
order = np.arange(24)
for _ in range(3):
    SHUFFLE
    for at in range(0, 24, 8):
        model.train_on_batch(x[order][at : at + 8], y[order][at : at + 8])
"""
ZIPPED = """
parts = [tf.data.Dataset.from_tensor_slices(part).shuffle(24, seed=1) for part in (x, y)]
model.fit(tf.data.Dataset.zip(tuple(parts)).batch(8), epochs=2, verbose=0)
"""
SPLIT = "model.fit(rows.take(16).shuffle(99).batch(8), epochs=2, verbose=0)\n"
DRAWS = """
optimizer = keras.optimizers.SGD(0.1)
def step():
    with tf.GradientTape() as tape:
        one = tf.random.normal([24, 1])
        two = tf.random.normal([24, 1])
        loss = tf.reduce_mean((model(x) + one - y) ** 2) + tf.reduce_mean((one - 2 * two) ** 2)
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_weights), model.trainable_weights))
for _ in range(2):
    step()
"""
TRACED = DRAWS.replace("def step", "@tf.function\ndef step")
BRANCHES = """
given = keras.Input((3,))
def branch(activation):
    hidden = L.Dropout(0.2)(L.Dense(4)(given))
    return L.Dropout(0.5)(L.Dense(4, activation=activation)(hidden))
ends = [branch("tanh"), branch("relu")]
model = keras.Model(given, L.Dense(1)(L.concatenate(ends)))
model.compile("sgd", "mse")
model.fit(x, y, batch_size=8, verbose=0)
"""


@pytest.mark.versions
@pytest.mark.parametrize(("rows", "number", "lane"), [(1, 0, 0), (10, 0, 0), (1001, 7, 2)])
def test_the_shared_orders_are_tensorflow_s_own(rows, number, lane):
    data = tf.data.Dataset.range(rows)
    seed, seed2 = seeds_of(number, lane)
    variant = tf.raw_ops.ShuffleDataset(
        input_dataset=data._variant_tensor, buffer_size=rows, seed=seed, seed2=seed2,
        reshuffle_each_iteration=False, **data._flat_structure,
    )  # fmt: skip
    shuffled = tf.data.experimental.from_variant(variant, data.element_spec).batch(rows)
    np.testing.assert_array_equal(order_of(rows, number, lane), shuffled.get_single_element())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "verdict", "options"),
    [
        (
            "assert len(rows.shuffle(24)) == 24\nmodel.fit(rows.shuffle(24).batch(8), epochs=3, verbose=0)",
            "agree",
            {},
        ),
        ("model.fit(rows.shuffle(24).batch(8).repeat(3), verbose=0)", "agree", {}),
        ("model.fit(rows.shuffle(24).batch(8), epochs=3, verbose=0)", "agree", {"steps": 2}),
        (LOOP.replace("SHUFFLE", "random.shuffle(order)"), "agree", {}),
        (LOOP.replace("SHUFFLE", "x = x[np.random.permutation(24)]"), "differ", {}),
        (LOOP.replace("SHUFFLE", "order = np.random.RandomState(0).permutation(24)"), "differ", {}),
        (LOOP.replace("SHUFFLE", "order = np.random.rand(24).argsort()"), "nothing in common", {}),
    ],
    ids=["dataset", "repeated", "cut", "shuffled again", "no labels", "the same order", "unknown way"],
)
def test_fit_against_other_ways_to_shuffle(tmp_path, new, verdict, options):
    comparison = run(tmp_path, START + FIT, START + new, **options)
    assert comparison.verdict == verdict, str(comparison)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ZIPPED, ZIPPED.replace(", seed=1", "")),
        (SPLIT, SPLIT.replace("take(16).shuffle(99)", "shuffle(99).take(16)")),
    ],
    ids=["lost seed", "before the split"],
)
def test_a_shuffle_in_the_wrong_place_shows(tmp_path, old, new):
    comparison = run(tmp_path, START + old, START + new, plain_old=True)
    assert (comparison.verdict, comparison.cause.kind) == ("differ", "batch"), str(comparison)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (DRAWS, TRACED, "agree"),
        (
            DRAWS,
            TRACED.replace("one = ", "2").replace("two = ", "one = ").replace("2tf", "two = tf"),
            "agree",
        ),
        (DRAWS, TRACED.replace("one - 2 * two", "two - 2 * two"), "differ"),
    ],
    ids=["traced", "other order", "one draw for two"],
)
def test_two_draws_in_a_step_are_two_draws(tmp_path, old, new, verdict):
    comparison = run(tmp_path, START + old, START + new, plain_old=True)
    assert comparison.verdict == verdict, str(comparison)


@pytest.mark.slow
def test_keras_3_calls_the_dropouts_of_two_branches_in_another_order(tmp_path):
    comparison = run(tmp_path, START + BRANCHES, START + BRANCHES)
    assert comparison.ok, str(comparison)


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "verdict"), [("0.01", "nothing in common"), ("0.02", "differ")])
def test_a_race_is_not_blamed_on_b_and_hides_no_earlier_difference(tmp_path, rate, verdict):
    script = START.replace('"sgd"', "keras.optimizers.SGD(RATE)") + (
        "for step in range(6):\n"
        "    model.train_on_batch(x + (step > 3) * random.SystemRandom().random(), y)\n"
    )
    comparison = run(tmp_path, script.replace("RATE", "0.01"), script.replace("RATE", rate), plain_old=True)
    assert comparison.verdict == verdict, str(comparison)
    assert "the old script races" in str(comparison) and "at batch 4 (old.py:10)" in str(comparison)


@pytest.mark.slow
@pytest.mark.parametrize(("implementation", "verdict"), [(1, "agree"), (2, "differ")])
def test_keras_2_draws_a_mask_for_each_gate(tmp_path, implementation, verdict):
    script = START + (
        "cell = L.LSTM(2, recurrent_activation='sigmoid', dropout=0.3, HOW)\n"
        "model = keras.Sequential([L.Reshape((3, 1), input_shape=(3,)), cell, L.Dense(1)])\n"
        "model.compile('sgd', 'mse')\nmodel.fit(x, y, batch_size=8, verbose=0)\n"
    )
    old, new = (
        script.replace(", HOW", ""),
        script.replace("HOW", f"implementation={implementation}, use_cudnn=False"),
    )
    comparison = run(tmp_path, old, new)
    assert comparison.verdict == verdict, str(comparison)


@pytest.mark.slow
def test_reading_the_first_weights_of_a_recurrent_layer_leaves_the_proof_whole(tmp_path):
    script = START + (
        "model = keras.Sequential([L.SimpleRNN(2, input_shape=(3, 1))])\n"
        "model.set_weights([np.full(each.shape, 0.1) for each in model.get_weights()])\n"
        "model.compile('sgd', 'mse')\nmodel.train_on_batch(x[..., None], x[:, :2])\n"
    )
    comparison = run(tmp_path, script, script)
    assert comparison.verdict == "agree", str(comparison)
