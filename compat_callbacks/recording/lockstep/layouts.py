"""Turns the arrays of a TensorFlow 1 cell into those of the Keras cell that computes the same.

The old cells keep the rows for the input and for the state in one kernel, have their gates in another
order, and add the forget bias as they run. Keras's GRU must have `reset_after=False`.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

Shape = Sequence[int]


class Gate(NamedTuple):
    name: str
    array: int  # which of the old cell's kernels or biases holds it
    block: int  # and where among its columns


# In Keras's order. An old GRU has one kernel and bias for its gates, and another for its candidate.
GATES = {
    "lstm": (
        Gate("input gate", 0, 0),
        Gate("forget gate", 0, 2),
        Gate("candidate", 0, 1),
        Gate("output gate", 0, 3),
    ),
    "gru": (Gate("update gate", 0, 1), Gate("reset gate", 0, 0), Gate("candidate", 1, 0)),
    "rnn": (Gate("state", 0, 0),),
}
FORGET_GATE = GATES["lstm"][1]


def kind_of(recurrent_kernel: Shape) -> str | None:
    """The kind of Keras cell that has a recurrent kernel of this shape."""
    if len(recurrent_kernel) != 2:
        return None
    units, columns = recurrent_kernel
    return next((kind for kind, gates in GATES.items() if columns == units * len(gates)), None)


def old_kernel_shapes(kind: str, inputs: int, units: int) -> list[tuple[int, int]]:
    """Each of these kernels has a bias for its columns."""
    arrays = [gate.array for gate in GATES[kind]]
    return [(inputs + units, units * arrays.count(array)) for array in sorted(set(arrays))]


def keras_weight(kind: str, role: str, arrays: Sequence[np.ndarray], forget_bias: float = 0) -> np.ndarray:
    """Keras's "kernel" or "recurrent_kernel" from the old cell's kernels, or its "bias" from the biases."""
    units = sum(array.shape[-1] for array in arrays) // len(GATES[kind])
    rows = {"kernel": slice(-units), "recurrent_kernel": slice(-units, None), "bias": slice(None)}[role]
    blocks = []
    for gate in GATES[kind]:
        block = arrays[gate.array][rows][..., gate.block * units : (gate.block + 1) * units]
        is_shifted = forget_bias and role == "bias" and gate == FORGET_GATE
        blocks.append(block + block.dtype.type(forget_bias) if is_shifted else block)
    return np.concatenate(blocks, axis=-1)


def keras_weights(arrays: Sequence[np.ndarray], kind: str, forget_bias: float = 0) -> list[np.ndarray]:
    """Keras's three arrays, from the old cell's kernel and bias. A GRU has two such pairs."""
    kernels, biases = arrays[::2], arrays[1::2]
    roles = {"kernel": kernels, "recurrent_kernel": kernels, "bias": biases}
    return [keras_weight(kind, role, given, forget_bias) for role, given in roles.items()]
