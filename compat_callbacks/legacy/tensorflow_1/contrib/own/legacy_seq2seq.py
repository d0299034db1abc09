"""The decoder loop and the losses of `tf.contrib.legacy_seq2seq`. They take lists, one item for each step."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from .....internals.shapes import Layer, Nested, Tensor


def rnn_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Nested,
    cell: Layer,
    loop_function: Callable[[Any, int], Any] | None = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    outputs: list[Any] = []
    state = initial_state
    with tf.variable_scope(scope or "rnn_decoder") as variables:
        for step, given in enumerate(decoder_inputs):
            if step and loop_function:
                with tf.variable_scope("loop_function"):
                    given = loop_function(outputs[-1], step)
            output, state = cell(given, state)
            outputs.append(output)
            variables.reuse_variables()
    return outputs, state


def sequence_loss_by_example(
    logits: Sequence[Any],
    targets: Sequence[Any],
    weights: Sequence[Any],
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Any:
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(
            f"There are {len(logits)} logits, {len(targets)} targets and {len(weights)} weights: "
            "each step needs one of each."
        )

    def step_loss(scores: Tensor, labels: Tensor, weight: Tensor) -> Any:
        if softmax_loss_function:
            return weight * softmax_loss_function(labels=labels, logits=scores)
        return weight * tf.nn.sparse_softmax_cross_entropy_with_logits(
            labels=tf.reshape(labels, [-1]), logits=scores
        )

    with tf.name_scope(name, "sequence_loss_by_example"):
        totals = tf.add_n(list(map(step_loss, logits, targets, weights)))
        return totals / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else totals


def sequence_loss(
    logits: Sequence[Any],
    targets: Sequence[Any],
    weights: Sequence[Any],
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Any:
    with tf.name_scope(name, "sequence_loss"):
        each = sequence_loss_by_example(
            logits, targets, weights, average_across_timesteps, softmax_loss_function
        )
        return tf.reduce_mean(each) if average_across_batch else tf.reduce_sum(each)
