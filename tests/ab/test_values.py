"""Each value that TensorFlow gives A's script is matched in B, differs, or is named as not compared."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compat_callbacks.ab.results.values.equality import compared, together
from compat_callbacks.compare.settings import Settings
from compat_callbacks.recording.results.folds import NARROW, WIDE
from compat_callbacks.recording.results.value_file import value_of
from tests.compare.ab_support import ab

DATA = """
import numpy as np, tensorflow as tf
x = np.random.RandomState(1).randn(40, 3).astype("float32")
labels = x.argmax(1)
"""
SESSION = """
rows, wanted = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.int64, [None])
logits = tf.layers.dense(rows, 3)
loss = tf.losses.sparse_softmax_cross_entropy(wanted, logits)
right = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), wanted), tf.float32))
norm = tf.norm(logits)
step, count = tf.train.GradientDescentOptimizer(0.1).minimize(loss), tf.Variable(0).assign_add(1)
session, given, fading = tf.InteractiveSession(), {rows: x, wanted: labels}, 0.7 / tf.to_float(count)
session.run(tf.global_variables_initializer())
for turn in range(3):
    _, value, steps, size, rate = session.run([step, loss, count, norm, fading], given)  # matched
    turn == 1 and print("%.3f %.3f %.3f" % (value, size, rate))
parts = [session.run(logits, {rows: x[at : at + 16]}) for at in (0, 16, 32)]  # matched
classes = tf.argmax(logits, 1).eval({rows: x})  # matched
print("%.1f%%" % (100 * session.run(right, {rows: x, wanted: labels})))  # matched
np.save("sums.npy", session.run(tf.reduce_sum(logits, 0), {rows: x}))  # matched
session.run(7 * loss, {rows: x, wanted: labels})
lost = session.run(logits[:2], {rows: 2 * x})  # not compared
other = session.run(logits[:5], {rows: 3 * x})  # differs
"""
TAPE = """
import keras
model, optimizer = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3)]), keras.optimizers.SGD(0.1)
for turn in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, (out := model(x))))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_weights), model.trainable_weights))
    turn == 1 and print("%.3f %.3f %.3f" % (loss, tf.norm(out), 0.7 / (turn + 1)))
logits = model.predict(x, verbose=0)
print("%.1f%%" % (100 * np.mean(logits.argmax(1) == labels)))
np.save("sums.npy", logits.sum(0))
other = model(4 * x[:5]).numpy()
"""
TWO_HEADS = """
import keras
from compat_callbacks import kept
rows = keras.Input((3,))
model = keras.Model(rows, [keras.layers.Dense(1, name=name)(rows) for name in "ab"])
model.compile("sgd", "mse", metrics={"a": "mae", "b": "mae"})
targets = [x[:, :1], 5 + x[:, 1:2]]
history = model.fit(x, targets, verbose=0)  # matched
last = history.history["loss"]
"""
OLD_CALLS = """
first, second = model.predict(x, verbose=0)  # matched
first, second = model.predict(2 * x, verbose=0)  # matched
results = model.evaluate(x, targets, verbose=0)  # matched
results = model.test_on_batch(x, targets)[0]  # differs
each = [model.predict_on_batch(row[None]) for row in x[:3]]  # differs
"""
NEW_CALLS = """
first, second = model.predict(2 * x, verbose=0)
parts = [model.predict(x[at : at + 20], verbose=0) for at in (0, 20)]
results = model.evaluate(x, targets, verbose=0, return_dict=True)
results = model.test_on_batch(x, targets[::-1])[0]
each = [kept.predict(model, 255 * row[None]) for row in x[:3]]
"""


def run(folder, old, new, **options):
    (folder / "old.py").write_text(old)
    (folder / "new.py").write_text(new)
    return ab("old.py", "new.py", cwd=folder, **options)


def assert_as_commented(comparison, script):
    lines = enumerate(script.splitlines(), start=1)
    expected = {f"old.py:{number}": line.partition("  # ")[2] for number, line in lines if "  # " in line}
    found = {entry.name: entry.status for entry in comparison.ledger if entry.kind == "values"}
    assert found == expected, str(comparison)


@pytest.mark.versions
def test_a_session_s_results_against_eager_code(tmp_path):
    assert_as_commented(run(tmp_path, DATA + SESSION, DATA + TAPE), DATA + SESSION)


@pytest.mark.slow
def test_a_model_s_methods(tmp_path):
    old = DATA + TWO_HEADS + OLD_CALLS
    assert_as_commented(run(tmp_path, old, DATA + TWO_HEADS + NEW_CALLS, plain_old=True), old)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("allow", "verdict", "words"),
    [
        ([], "nothing in common", "add `--allow values:old.py:22`"),
        (["values:old.py:21"], "nothing in common", "old.py:22 was not compared"),
        (["values:old.py:22"], "agree", "apart from values:old.py:22"),
    ],
)
def test_what_is_not_compared_must_be_allowed_by_name(tmp_path, allow, verdict, words):
    old, new = (DATA + script.partition("\nother =")[0] for script in (SESSION, TAPE))
    comparison = run(tmp_path, old, new, allow=allow)
    assert comparison.verdict == verdict and words in comparison.summary, str(comparison)


ENDING = DATA + "import sys\nprint(tf.constant(1).numpy())\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("sys.exit(3)", "exit(3)", "agree"),
        ("sys.exit('too poor')", "", "differ"),
        ("", "sys.exit(1)", "differ"),
    ],
)
def test_a_script_that_trains_nothing_and_how_it_ends(tmp_path, old, new, verdict):
    comparison = run(tmp_path, ENDING + old, ENDING + new, plain_old=True)
    assert comparison.verdict == verdict and comparison.ledger[-1].kind == "ending", str(comparison)
    assert comparison.ledger[-1].status == ("matched" if verdict == "agree" else "differs")


@pytest.mark.slow
def test_a_cut_run_names_the_lines_that_never_ran(tmp_path):
    script = DATA + TAPE.replace("range(3)", "range(9)")
    comparison = run(tmp_path, script, script, plain_old=True, steps=2)
    assert comparison.ok and "before old.py:13-16 and new.py:13-16, which never ran" in comparison.summary


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3 * WIDE), min_size=2, max_size=5), st.sampled_from([NARROW, WIDE]), st.data())
def test_parts_in_a_row_equal_the_whole_and_one_wrong_element_shows(sizes, width, data):
    whole = np.random.default_rng(sum(sizes)).uniform(1, 2, sum(sizes)).astype("float32")
    parts = np.split(whole * (1 + 1e-6), np.cumsum(sizes)[:-1])
    *_, joined = together([value_of(part, width=width) for part in parts])
    assert not compared(value_of(whole), joined, Settings()).differs
    whole[data.draw(st.integers(0, whole.size - 1))] += data.draw(st.sampled_from([0.1, np.nan, np.inf]))
    assert compared(value_of(whole), joined, Settings()).differs


@pytest.mark.parametrize("other", [lambda v: v[::-1], lambda v: np.roll(v, WIDE), lambda v: v + (v == 9000)])
def test_the_order_of_a_large_array_counts_and_whole_numbers_are_exact(other):
    values = np.arange(3 * WIDE)
    assert compared(value_of(values), value_of(other(values)), Settings()).differs
