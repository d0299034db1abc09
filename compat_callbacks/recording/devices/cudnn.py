"""cuDNN's recurrent networks in plain ops.

One vector holds their parameters: all matrices, and then all biases. Each layer and direction has a matrix of
(units, inputs) for each gate, then one of (units, units) for each gate, and a bias for each matrix.
"""

from __future__ import annotations

import re
from typing import Any, Sequence

from ..hooks import Function

OPS = re.compile(r"cudnn_rnn(v[23]|_params_size|_params_to_canonical|_canonical_to_params)?$")
_GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}
# Keras 2's LSTM and GRU trace a function for each kind of device, and TensorFlow picks one as it runs.
_FOR_GPUS_ONLY = re.compile(r"(gpu|cudnn)_(lstm|gru)(_with_fallback)?(_\d+)?$")


def needs_gpu(tf: Any, arguments: dict[str, Any]) -> bool:
    """False also for what is not written here, which then fails for want of a kernel."""
    if arguments.get("num_proj") or arguments.get("input_mode", "linear_input") != "linear_input":
        return False
    graph = tf.get_default_graph()
    while graph is not None:
        if _FOR_GPUS_ONLY.match(getattr(graph, "name", "")):
            return False
        graph = getattr(graph, "outer_graph", None)
    return True


class _Network:
    def __init__(self, tf: Any, arguments: dict[str, Any], layers: int, units: int, inputs: Any) -> None:
        self._tf, self._mode, self._units = tf, arguments.get("rnn_mode", "lstm"), units
        self.directions, self._gates = _directions(arguments), _GATES[self._mode]
        widths = [inputs] * self.directions + [units * self.directions] * self.directions * (layers - 1)
        self._shapes = [
            [units, each] for width in widths for each in [width] * self._gates + [units] * self._gates
        ]
        self.sizes = [rows * columns for rows, columns in self._shapes] + [units] * len(self._shapes)

    def split(self, parameters: Any) -> tuple[list[Any], list[Any]]:
        parts = self._tf.split(self._tf.reshape(parameters, [-1]), self.sizes)
        matrices = [self._tf.reshape(part, shape) for part, shape in zip(parts, self._shapes)]
        return matrices, parts[len(matrices) :]

    def cells(self, parameters: Any) -> list[list[Any]]:
        """For each layer and direction: the matrix and bias for the input, and those for the state."""
        matrices, biases = self.split(parameters)
        joined = [
            self._tf.concat(parts[start : start + self._gates], 0)
            for start in range(0, len(matrices), self._gates)
            for parts in (matrices, biases)
        ]
        return [joined[start : start + 4] for start in range(0, len(joined), 4)]

    def _advance(self, of_input: Any, of_state: Any, hidden: Any, carry: Any) -> tuple[Any, Any]:
        tf = self._tf
        if self._mode == "lstm":
            entry, forget, candidate, output = tf.split(of_input + of_state, 4, 1)
            carry = tf.sigmoid(forget) * carry + tf.sigmoid(entry) * tf.tanh(candidate)
            return tf.sigmoid(output) * tf.tanh(carry), carry
        if self._mode == "gru":
            first, second = tf.split(of_input, 3, 1), tf.split(of_state, 3, 1)
            reset, update = tf.sigmoid(first[0] + second[0]), tf.sigmoid(first[1] + second[1])
            return update * hidden + (1 - update) * tf.tanh(first[2] + reset * second[2]), carry
        return (tf.nn.relu if self._mode == "rnn_relu" else tf.tanh)(of_input + of_state), carry

    def unroll(self, cell: Sequence[Any], steps: Any, mask: Any, start: tuple[Any, Any]) -> tuple[Any, Any]:
        """Both states after each step. They stand still where the mask is 0."""
        tf = self._tf
        matrix, bias, recurrent_matrix, recurrent_bias = cell
        of_inputs = tf.tensordot(steps, matrix, [[2], [1]]) + bias
        of_inputs.set_shape([None, None, self._gates * self._units])
        start = tuple(tf.reshape(state, [-1, self._units]) for state in start)

        def step(states: Any, given: Any) -> Any:
            of_input, counts = given
            of_state = tf.matmul(states[0], recurrent_matrix, transpose_b=True) + recurrent_bias
            moved = self._advance(of_input, of_state, *states)
            kept = [counts * new + (1 - counts) * old for new, old in zip(moved, states)]
            for new, old in zip(kept, states):
                new.set_shape(old.shape)
            return tuple(kept)

        return tf.scan(step, (of_inputs, mask), start)


def _directions(arguments: dict[str, Any]) -> int:
    return 2 if arguments.get("direction") == "bidirectional" else 1


def forward(tf: Any, arguments: dict[str, Any]) -> list[Any]:
    steps, hidden, carry = (tf.convert_to_tensor(arguments[name]) for name in ("input", "input_h", "input_c"))
    has_carry, is_time_major = arguments.get("rnn_mode", "lstm") == "lstm", arguments.get("time_major", True)

    def turned(tensor: Any) -> Any:
        return tensor if is_time_major else tf.transpose(tensor, [1, 0, 2])

    steps, hidden, carry = turned(steps), turned(hidden), turned(carry if has_carry else hidden)
    cell_count, _, units = hidden.shape.with_rank(3).as_list()
    if cell_count is None or units is None:
        raise ValueError(f"Without a GPU, cuDNN's state needs its layers and units known: {hidden.shape}")
    known, sizes = steps.shape.with_rank(3).as_list(), tf.unstack(tf.shape(steps), 3)
    network = _Network(tf, arguments, cell_count // _directions(arguments), units, known[2] or sizes[2])
    lengths = arguments.get("sequence_lengths")
    lengths = tf.fill([sizes[1]], sizes[0]) if lengths is None else lengths
    mask = tf.transpose(tf.sequence_mask(lengths, sizes[0], steps.dtype))[:, :, None]
    dropout = arguments.get("dropout", 0) if arguments.get("is_training", True) else 0

    def ordered(tensor: Any, is_backwards: int) -> Any:
        return tf.reverse_sequence(tensor, lengths, seq_axis=0, batch_axis=1) if is_backwards else tensor

    cells, last_states = network.cells(arguments["params"]), []
    for first in range(0, cell_count, network.directions):
        if first and dropout:
            steps = tf.nn.dropout(steps, rate=dropout)
        outputs = []
        for is_backwards in range(network.directions):
            index = first + is_backwards
            start = hidden[index], carry[index]
            states = network.unroll(cells[index], ordered(steps, is_backwards), mask, start)
            outputs.append(ordered(states[0] * mask, is_backwards))
            last_states.append([state[-1] for state in states])
        steps = tf.concat(outputs, 2)
    steps.set_shape([*known[:2], units * network.directions])
    hidden, carry = (turned(tf.stack(states)) for states in zip(*last_states))
    return [turned(steps), hidden, carry if has_carry else tf.zeros([0], steps.dtype)]


def run(tf: Any, op: Function, arguments: dict[str, Any]) -> Any:
    with tf.name_scope(arguments.get("name"), op.__name__):
        if "input" in arguments:
            # The other results are cuDNN's scratch space.
            return (*forward(tf, arguments), *[tf.zeros([0])] * (1 if op.__name__ == "cudnn_rnn" else 2))
        if "weights" in arguments:
            parts = [*arguments["weights"], *arguments["biases"]]
            return tf.concat([tf.reshape(part, [-1]) for part in parts], 0)
        layers, units, inputs = (
            int(tf.get_static_value(arguments[name])) for name in ("num_layers", "num_units", "input_size")
        )
        network = _Network(tf, arguments, layers, units, inputs)
        if "params" in arguments:
            return network.split(arguments["params"])
        return tf.constant([sum(network.sizes)], arguments["S"])
