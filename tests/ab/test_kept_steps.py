"""A port that is made of the parts for `Session` code can be proved."""

import pytest

from tests.ab.test_values import run
from tests.compare.ab_support import OldSide

START = """
import numpy as np, tensorflow as tf
rows = np.random.RandomState(0).randn(2, 9, 3)
"""
OLD = """
x, scale = tf.placeholder(tf.float32, [None, 9, 3]), tf.placeholder(tf.float32, [])
cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.GRUCell(3), 0.8, 0.8)
outputs, state = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)
update = tf.train.GradientDescentOptimizer(0.1).minimize(scale * tf.reduce_mean(outputs ** 2))
tf.summary.histogram("kernel", tf.trainable_variables()[0])
merged, writer = tf.summary.merge_all(), tf.summary.FileWriter("logs")
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(3):
        _, summary, last = session.run([update, merged, state], {x: rows, scale: step % 2})
        writer.add_summary(summary, step)
        rows[:, 0] = last
writer.close()
"""
NEW = """
from compat_callbacks import kept
cell, optimizer = kept.GRUCell(3), kept.GradientDescentOptimizer(0.1)
@kept.step(tf.TensorSpec([None, 9, 3], tf.float32), tf.TensorSpec([], tf.float32))
def train(x, scale):
    with tf.GradientTape() as tape:
        outputs, state = kept.dynamic_rnn(kept.DropoutWrapper(cell, 0.8, 0.8), x)
        loss = scale * tf.reduce_mean(outputs ** 2)
    summary = kept.histogram_summary("kernel", kept.weights_of(cell)[0])
    optimizer.minimize(loss, tape)
    return summary, state
writer = tf.summary.create_file_writer("logs")
for step in range(3):
    summary, last = train(rows, step % 2)
    kept.write_summaries(writer, summary, step)
    rows[:, 0] = last
writer.close()
"""


@pytest.mark.slow
def test_noise_in_a_loop_a_summary_of_weights_and_steps_that_move_nothing(tmp_path):
    comparison = run(tmp_path, START + OLD, START + NEW)
    assert comparison.verdict == "agree", str(comparison)
    assert "3 training steps" in str(comparison)
    assert [entry.status for entry in comparison.ledger if entry.kind == "values"] == ["matched"]


OLD_STACK = """
x = tf.placeholder(tf.float32, [None, 9, 3])
cells = [tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.BasicRNNCell(3), 1.0, 0.8) for _ in range(2)]
outputs, states = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell(cells), x, dtype=tf.float32)
update = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(states[-1]))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(2):
        session.run(update, {x: rows})
"""
NEW_STACK = """
from compat_callbacks import kept
cells, optimizer = [kept.BasicRNNCell(3) for _ in range(2)], kept.GradientDescentOptimizer(0.1)
@kept.step(tf.TensorSpec([None, 9, 3], tf.float32))
def train(x):
    with tf.GradientTape() as tape:
        dropping = [kept.DropoutWrapper(cell, 1.0, 0.8) for cell in cells]
        outputs, states = kept.dynamic_rnn(kept.MultiRNNCell(dropping), x)
        loss = tf.reduce_sum(states[-1])
    optimizer.minimize(loss, tape)
for step in range(2):
    train(rows)
"""


def old_side(folder, script):
    (folder / "project").mkdir()
    (folder / "scratch").mkdir()
    (folder / "project" / "old.py").write_text(START + script)
    return OldSide(folder / "project", folder / "scratch")


@pytest.mark.slow
def test_noise_on_a_result_of_a_loop_that_nothing_needs_does_not_count(tmp_path):
    old = old_side(tmp_path, OLD_STACK)
    comparison = old.against(START + NEW_STACK)
    assert comparison.verdict == "agree", str(comparison)
    slip = old.against(START + NEW_STACK.replace("sum(states[-1])", "sum(outputs[:, -1])"))
    assert slip.verdict == "differ"
    assert "drawn 9 times in A and 18 times in B" in str(slip)


OLD_NORMALIZED = """
x, training = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.bool, [])
y = tf.layers.batch_normalization(tf.layers.dense(x, 8), training=training)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    update = tf.train.AdamOptimizer(0.03).minimize(tf.reduce_sum((tf.tanh(y) - 5) ** 2))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(2):
        session.run(update, {x: rows[step], training: True})
        print(session.run(y, {x: rows[0, :1], training: False}))
"""
# It takes the rows in another order, so that its rounding is its own.
NEW_NORMALIZED = """
import keras
from compat_callbacks import kept
dense, normalize = keras.layers.Dense(8, kernel_initializer=kept.GlorotUniform()), kept.BatchNorm()
optimizer, spec = kept.AdamOptimizer(0.03), tf.TensorSpec([None, 3], tf.float32)
@kept.step(spec)
def train(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum((tf.tanh(normalize(dense(x[::-1]), training=True)) - 5) ** 2)
    kept.update_averages()
    optimizer.minimize(loss, tape)
@kept.step(spec)
def infer(x):
    return normalize(dense(x), training=False)
for step in range(2):
    train(rows[step])
    print(infer(rows[0, :1]))
"""


@pytest.mark.slow
def test_what_adam_makes_of_rounding_before_a_normalization_is_no_difference(tmp_path):
    old = old_side(tmp_path, OLD_NORMALIZED)
    comparison = old.against(START + NEW_NORMALIZED)
    assert comparison.verdict == "agree", str(comparison)
    shifted = NEW_NORMALIZED.replace("    print(", "    dense.bias.assign(dense.bias + 0.3)\n    print(")
    assert old.against(START + shifted).verdict == "differ"


MOMENTS = """
def normalized(h, is_training, averages):
    mean, variance = tf.nn.moments(h, [0, 1], name="moments")
    update = tf.cond(is_training, lambda: averages.apply([mean, variance]), lambda: {nothing})
    def of_batch():
        with tf.control_dependencies({awaited}):
            return tf.identity(mean), tf.identity(variance)
    used = tf.cond(is_training, of_batch, lambda: (averages.average(mean), averages.average(variance)))
    return tf.nn.batch_normalization(h, *used, None, None, 1e-3)
w = tf.Variable(tf.ones([3]))
"""
OLD_MOMENTS = """
x, is_training = tf.placeholder(tf.float32, [None, 9, 3]), tf.placeholder(tf.bool, [])
loss = tf.reduce_mean(normalized(x * w, is_training, tf.train.ExponentialMovingAverage(0.5)) ** 3 * w)
update = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(2):
        session.run(update, {x: rows, is_training: True})
"""
NEW_MOMENTS = """
from compat_callbacks import kept
averages, optimizer = kept.ExponentialMovingAverage(0.5), kept.GradientDescentOptimizer(0.1)
@kept.step(tf.TensorSpec([None, 9, 3], tf.float32), tf.TensorSpec([], tf.bool))
def train(x, is_training):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(normalized(x * w, is_training, averages) ** 3 * w)
    optimizer.minimize(loss, tape)
for step in range(2):
    train(rows, True)
"""


@pytest.mark.slow
def test_the_averages_of_a_mean_and_a_variance_are_told_apart(tmp_path, capsys):
    old = MOMENTS.format(nothing="tf.no_op()", awaited="[update]") + OLD_MOMENTS
    new = MOMENTS.format(nothing="None", awaited="[]") + NEW_MOMENTS
    comparison = run(tmp_path, START + old, START + new)
    assert comparison.verdict == "agree", str(comparison)
    assert "Trying again" not in capsys.readouterr().err, "with many layers, no second try finds the pairs"
    assert "Squeeze_1/ExponentialMovingAverage/update" in str(comparison)
