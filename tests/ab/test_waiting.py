"""The loss that `ab` fetches and all gradients are computed before the update."""

import pytest
import tensorflow.compat.v1 as tf

from compat_callbacks.recording.watching import places, waiting


def waits(term):
    with tf.Graph().as_default():
        x, weight = tf.placeholder(tf.float32, [2]), tf.Variable([1.0, 2.0])
        loss = tf.reduce_sum((weight * x) ** 2) + term(weight)
        (gradient,) = waiting._after_the_loss(tf.gradients, loss, [weight])
        with tf.Session() as session:
            session.run(weight.initializer)
            assert session.run(gradient, {x: [1, 1]})[1] >= 4
        return loss.op in places.upstream([gradient.op], waiting._inputs_of)


@pytest.mark.parametrize("term", [tf.nn.l2_loss, tf.reduce_sum, lambda weight: tf.gather(weight, 0)])
def test_a_gradient_waits_for_a_term_that_it_does_not_need(term):
    assert waits(term)


@pytest.mark.parametrize("needs_a_feed", [False, True])
def test_each_gradient_waits_for_all_others(needs_a_feed):
    """The gradient of the first layer reads the second, whose update would otherwise be free to run."""
    with tf.Graph().as_default():
        table, kernel, unused = tf.Variable([[1.0], [2.0]]), tf.Variable([[3.0]]), tf.Variable(0.0)
        loss = tf.reduce_sum(tf.matmul(tf.gather(table, [1]), kernel))
        loss += tf.placeholder(tf.float32, []) if needs_a_feed else 0
        plain = []

        def gradients(*args):
            plain.extend(tf.gradients(*args))
            return plain

        of_table, of_kernel, none = waiting._after_the_loss(gradients, loss, [table, kernel, unused])
        assert none is None
        assert plain[0].values.op in places.upstream([of_kernel.op], waiting._inputs_of)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            assert session.run([of_table.values, of_table.indices, of_kernel]) == [3, 1, 2]


@pytest.mark.parametrize("follows_the_update", [False, True])
def test_a_gradient_reads_another_optimizers_weight_as_it_was(follows_the_update):
    with tf.Graph().as_default():
        own, judge = (tf.Variable([[value]], use_resource=False) for value in (2.0, 3.0))
        update = judge.assign_add([[1.0]])
        with tf.control_dependencies([update] * follows_the_update):
            loss = tf.reduce_sum(tf.matmul(own, judge) ** 2)
        plain = []

        def gradients(*args):
            plain.extend(tf.gradients(*args))
            return plain

        (gradient,) = waiting._after_the_loss(gradients, loss, [own])
        reads_in_place = any(places.variable_behind(each.op) is judge.op for each in plain[0].op.inputs)
        assert reads_in_place == follows_the_update
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            assert session.run(gradient) == (64 if follows_the_update else 36)


def test_it_never_waits_for_another_feed_or_an_effect():
    assert not waits(lambda weight: tf.placeholder(tf.float32, []))
    assert not waits(lambda weight: tf.assign_add(tf.Variable(0.0), 1.0))
