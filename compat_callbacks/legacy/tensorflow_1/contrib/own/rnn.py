"""What `tf.contrib.rnn` had beside the cells that `tf.nn.rnn_cell` keeps."""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from .....internals.shapes import Nested, Tensor


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Nested,
    initial_states_fw: Sequence[Any] | None = None,
    initial_states_bw: Sequence[Any] | None = None,
    dtype: Any = None,
    sequence_length: Tensor = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    unset = [None] * len(cells_fw)
    levels = zip(cells_fw, cells_bw, initial_states_fw or unset, initial_states_bw or unset, strict=True)
    states = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (forward, backward, *starts) in enumerate(levels):
            with tf.variable_scope(f"cell_{index}"):
                both, state = tf.nn.bidirectional_dynamic_rnn(
                    forward,
                    backward,
                    inputs,
                    sequence_length,
                    *starts,
                    dtype,
                    parallel_iterations,
                    swap_memory,
                    time_major,
                )
                inputs = tf.concat(both, 2)
            states.append(state)
    forward_states, backward_states = zip(*states, strict=True)
    return inputs, forward_states, backward_states
