"""The base of a script's own cells, and contrib's `NASCell`."""

from typing import Any

import tensorflow as tf

from ...internals.shapes import Nested, Tensor
from .. import registry
from .cells import LSTMStateTuple, SessionCell, _CellWithWeights


@registry.helper
class RNNCell(SessionCell):
    """A base for cells that have `state_size`, `output_size`, and `call` or `__call__`. It makes no weights.

    To drop it, derive from `keras.layers.Layer`, and run the cell in `keras.layers.RNN`.

    Example:

    ```python
    class Summing(kept.RNNCell):
        state_size = output_size = 8

        def call(self, inputs, state):
            return inputs + state, inputs + state
    ```
    """

    def __init__(self, trainable: Any = True, name: str | None = None, _reuse: Any = None) -> None:
        self.trainable, self.name = trainable, name

    def __call__(self: Any, inputs: Tensor, state: Nested, scope: Any = None) -> tuple[Tensor, Nested]:
        return self.call(inputs, state)


@registry.helper
class NASCell(_CellWithWeights):
    """The cell that Zoph and Le found by architecture search, without bias or projection.

    To drop it, choose another cell and train again, since Keras has none like it.

    Example:

    ```python
    cell = kept.NASCell(128)
    ```
    """

    def __init__(self, num_units: int, *, initializer: Any = None) -> None:
        super().__init__("nas_cell", num_units, None, initializer)
        self.state_size = LSTMStateTuple(num_units, num_units)

    def __call__(self, inputs: Tensor, state: Nested, scope: Any = None) -> tuple[Tensor, Nested]:
        def eighths(name: str, rows: Tensor) -> list[Tensor]:
            kernel = self._weight(name, [rows.shape[1], 8 * self.num_units], rows.dtype, self.initializer)
            return tf.split(tf.matmul(rows, kernel), 8, axis=1)

        memory, output = state
        old, new = eighths("recurrent_kernel", output), eighths("kernel", inputs)
        sums = [a + b for a, b in zip(old, new, strict=True)]
        kept_part = tf.tanh(tf.tanh(tf.sigmoid(sums[0]) * tf.nn.relu(sums[1])) + memory)
        memory = kept_part * tf.tanh(tf.sigmoid(sums[2]) + tf.nn.relu(old[3] * new[3]))
        left = tf.tanh(tf.tanh(sums[4]) * tf.sigmoid(sums[5]))
        right = tf.sigmoid(tf.tanh(sums[6]) + tf.sigmoid(sums[7]))
        output = tf.tanh(memory * tf.tanh(left + right))
        return output, LSTMStateTuple(memory, output)
