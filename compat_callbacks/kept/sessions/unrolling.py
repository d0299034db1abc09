"""Runs a cell over sequences, as `tf.nn` and `legacy_seq2seq` did."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Nested, Tensor
from .. import registry


def _size_along(tensor: Tensor, axis: int) -> Any:
    return tf.shape(tensor)[axis] if tensor.shape[axis] is None else tensor.shape[axis]


def _swap_time_and_rows(tensor: Tensor) -> Tensor:
    return tf.transpose(tensor, [1, 0, *range(2, tensor.shape.rank)])


def _cell_step(cell: Any, inputs: Nested, state: Nested, time: Any, lengths: Tensor) -> tuple[Nested, Nested]:
    """After its end, a sequence gives zeros and keeps its state."""
    output, new_state = cell(inputs, state)
    if lengths is None:
        return output, new_state

    def unless_ended(new: Tensor, old: Any = 0) -> Tensor:
        is_running = tf.reshape(time < lengths, [-1] + [1] * (new.shape.rank - 1))
        return tf.ensure_shape(tf.where(is_running, new, tf.cast(old, new.dtype)), new.shape)

    flat = map(unless_ended, tf.nest.flatten(new_state), tf.nest.flatten(state))
    return tf.nest.map_structure(unless_ended, output), tf.nest.pack_sequence_as(new_state, list(flat))


def _backwards(sequences: Nested, lengths: Any, time_axis: int) -> Nested:
    def reverse(tensor: Tensor) -> Tensor:
        if lengths is None:
            return tf.reverse(tensor, [time_axis])
        return tf.reverse_sequence(tensor, tf.cast(lengths, tf.int32), time_axis, 1 - time_axis)

    return tf.nest.map_structure(reverse, sequences)


@registry.helper
def dynamic_rnn(
    cell: Any,
    inputs: Nested,
    sequence_length: Any = None,
    initial_state: Nested = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Nested, Nested]:
    """A cell's outputs at all times, which are zero after a sequence's end, and its state at that end.

    To drop it, use `keras.layers.RNN` with a Keras cell, and a mask for the lengths.

    Example:

    ```python
    outputs, state = kept.dynamic_rnn(cell, x, sequence_length=lengths, dtype=tf.float32)
    ```
    """
    flat = [tf.convert_to_tensor(part) for part in tf.nest.flatten(inputs)]
    flat = flat if time_major else list(map(_swap_time_and_rows, flat))
    steps, rows = _size_along(flat[0], 0), _size_along(flat[0], 1)
    state = cell.zero_state(rows, dtype or flat[0].dtype) if initial_state is None else initial_state
    first_state = [tf.convert_to_tensor(part) for part in tf.nest.flatten(state)]
    lengths = None if sequence_length is None else tf.cast(sequence_length, tf.int32)
    needed = steps if lengths is None else tf.clip_by_value(tf.reduce_max(lengths), 1, steps)
    read = [tf.TensorArray(part.dtype, steps, element_shape=part.shape[1:]).unstack(part) for part in flat]
    sizes = [tf.TensorShape(size) for size in tf.nest.flatten(cell.output_size)]
    # The state's structure is the cell's, even if a list or a plain tuple was given.
    layout = cell.state_size

    def advance(time: Tensor, written: list[Any], flat_state: list[Tensor]) -> tuple[Any, ...]:
        now = tf.nest.pack_sequence_as(inputs, [array.read(time) for array in read])
        output, state = _cell_step(cell, now, tf.nest.pack_sequence_as(layout, flat_state), time, lengths)
        written = [
            array.write(time, part) for array, part in zip(written, tf.nest.flatten(output), strict=True)
        ]
        pairs = zip(tf.nest.flatten(state), flat_state, strict=True)
        return time + 1, written, [tf.ensure_shape(new, old.shape) for new, old in pairs]

    def as_sequence(array: Any, size: tf.TensorShape) -> Tensor:
        outputs = array.stack()
        if lengths is not None:
            outputs = tf.pad(outputs, [[0, steps - needed]] + [[0, 0]] * (1 + size.rank))
        outputs = tf.ensure_shape(outputs, flat[0].shape[:2] + size)
        return outputs if time_major else _swap_time_and_rows(outputs)

    empty = [tf.TensorArray(dtype or first_state[0].dtype, needed) for _ in sizes]
    _, written, last_state = tf.while_loop(
        lambda time, *_: time < needed,
        advance,
        (0, empty, first_state),
        parallel_iterations=parallel_iterations or 32,
    )
    outputs = tf.nest.pack_sequence_as(cell.output_size, list(map(as_sequence, written, sizes)))
    return outputs, tf.nest.pack_sequence_as(layout, last_state)


@registry.helper
def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Nested,
    sequence_length: Any = None,
    initial_state_fw: Nested = None,
    initial_state_bw: Nested = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Nested, Nested]:
    """`dynamic_rnn` forwards and backwards: a pair of outputs, and a pair of states.

    To drop it, use `keras.layers.Bidirectional`, and a mask for the lengths.

    Example:

    ```python
    (forward, backward), states = kept.bidirectional_dynamic_rnn(cell_fw, cell_bw, x)
    ```
    """
    axis, options = 0 if time_major else 1, (dtype, parallel_iterations, swap_memory, time_major)
    forward, state_fw = dynamic_rnn(cell_fw, inputs, sequence_length, initial_state_fw, *options)
    inputs = _backwards(inputs, sequence_length, axis)
    backward, state_bw = dynamic_rnn(cell_bw, inputs, sequence_length, initial_state_bw, *options)
    return (forward, _backwards(backward, sequence_length, axis)), (state_fw, state_bw)


@registry.helper
def static_rnn(
    cell: Any,
    inputs: Sequence[Nested],
    initial_state: Nested = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Nested], Nested]:
    """`dynamic_rnn` for a list with one input for each time. The outputs are a list too.

    To drop it, use `keras.layers.RNN` with a Keras cell, and a mask for the lengths.

    Example:

    ```python
    outputs, state = kept.static_rnn(cell, tf.unstack(x, axis=1), dtype=tf.float32)
    ```
    """
    first = tf.nest.flatten(inputs)[0]
    state = (
        cell.zero_state(_size_along(first, 0), dtype or first.dtype)
        if initial_state is None
        else initial_state
    )
    lengths = None if sequence_length is None else tf.cast(sequence_length, tf.int32)
    outputs = []
    for time, now in enumerate(inputs):
        output, state = _cell_step(cell, now, state, time, lengths)
        outputs.append(output)
    return outputs, state


@registry.helper
def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Tensor],
    initial_state_fw: Nested = None,
    initial_state_bw: Nested = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Tensor], Nested, Nested]:
    """`static_rnn` forwards and backwards: a list of the joined outputs, and the two states.

    To drop it, use `keras.layers.Bidirectional`, and a mask for the lengths.

    Example:

    ```python
    outputs, state_fw, state_bw = kept.static_bidirectional_rnn(cell_fw, cell_bw, tf.unstack(x, axis=1))
    ```
    """

    def reverse(steps: Sequence[Tensor]) -> Sequence[Tensor]:
        if sequence_length is None:
            return steps[::-1]
        return tf.unstack(_backwards(tf.stack(steps), sequence_length, 0))

    forward, state_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length)
    backward, state_bw = static_rnn(cell_bw, reverse(inputs), initial_state_bw, dtype, sequence_length)
    return [tf.concat(pair, 1) for pair in zip(forward, reverse(backward), strict=True)], state_fw, state_bw


@registry.helper
def rnn_decoder(
    decoder_inputs: Sequence[Tensor],
    initial_state: Nested,
    cell: Any,
    loop_function: Callable[[Tensor, int], Tensor] | None = None,
    scope: Any = None,
) -> tuple[list[Tensor], Nested]:
    """`static_rnn` in which `loop_function(output, time)` may make each input but the first.

    To drop it, call the cell in a loop of your own.

    Example:

    ```python
    outputs, state = kept.rnn_decoder(inputs, state, cell)
    ```
    """
    outputs: list[Tensor] = []
    state = initial_state
    for time, given in enumerate(decoder_inputs):
        output, state = cell(loop_function(outputs[-1], time) if loop_function and time else given, state)
        outputs.append(output)
    return outputs, state


@registry.helper
def sequence_loss_by_example(
    logits: Sequence[Tensor],
    targets: Sequence[Tensor],
    weights: Sequence[Tensor],
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Tensor] | None = None,
    name: str | None = None,
) -> Tensor:
    """Each sequence's weighted crossentropy, from lists with one entry for each time.

    To drop it, weigh the results of `tf.nn.sparse_softmax_cross_entropy_with_logits` yourself.

    Example:

    ```python
    losses = kept.sequence_loss_by_example([logits], [targets], [tf.ones([rows])])
    ```
    """
    if softmax_loss_function is None:
        softmax_loss_function = tf.nn.sparse_softmax_cross_entropy_with_logits
        targets = [tf.reshape(target, [-1]) for target in targets]
    times = zip(logits, targets, weights, strict=True)
    total = tf.add_n(
        [softmax_loss_function(labels=target, logits=logit) * weight for logit, target, weight in times]
    )
    return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total
