"""A port that is made of the parts for `Session` code can be proved."""

import pytest

from tests.ab.test_values import run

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
