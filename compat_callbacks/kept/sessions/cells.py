"""TensorFlow 1's recurrent cells: one kernel for inputs and state, which is made at the first call."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from ...internals.shapes import Nested, Tensor
from .. import registry
from .initializers import GlorotUniform


@registry.helper
class LSTMStateTuple(NamedTuple):
    """An LSTM's memory `c` and output `h`.

    To drop it, use the list `[h, c]` of Keras's LSTM, whose order is the reverse.

    Example:

    ```python
    state = kept.LSTMStateTuple(memory, output)
    ```
    """

    c: Any
    h: Any


class SessionCell:
    state_size: Nested
    output_size: Nested

    def zero_state(self, batch_size: Any, dtype: Any) -> Nested:
        return tf.nest.map_structure(lambda size: tf.zeros([batch_size, size], dtype), self.state_size)


class _CellWithWeights(SessionCell):
    def __init__(self, name: str, num_units: int, activation: Any, initializer: Any) -> None:
        self.name, self.num_units, self.initializer = name, num_units, initializer or GlorotUniform()
        self.activation = getattr(tf.nn, activation) if isinstance(activation, str) else activation or tf.tanh
        self.state_size = self.output_size = num_units
        self.made: dict[str, tf.Variable] = {}

    def _weight(
        self, name: str, shape: list[int], dtype: tf.DType, initializer: Callable[..., Tensor]
    ) -> tf.Variable:
        if name not in self.made:
            with tf.init_scope():
                self.made[name] = tf.Variable(initializer(shape, dtype=dtype), name=f"{self.name}/{name}")
        return self.made[name]

    def _linear(
        self, inputs: Tensor, state: Tensor, units: int, part: str = "", first_bias: Any = tf.zeros
    ) -> Tensor:
        if inputs.shape.rank != 2 or inputs.shape[1] is None:
            raise ValueError(
                f"Expected rows of a known size as a cell's inputs, but received {inputs.shape}."
            )
        rows = inputs.shape[1] + self.output_size
        kernel = self._weight(f"{part}kernel", [rows, units], inputs.dtype, self.initializer)
        bias = self._weight(f"{part}bias", [units], inputs.dtype, first_bias)
        return tf.nn.bias_add(tf.matmul(tf.concat([inputs, state], 1), kernel), bias)


@registry.helper
class BasicRNNCell(_CellWithWeights):
    """The plain recurrent cell. `initializer` stands for that of the old variable scope.

    To drop it, use `keras.layers.SimpleRNNCell`, and split the kernel into the rows of inputs and state.

    Example:

    ```python
    cell = kept.BasicRNNCell(128)
    ```
    """

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        initializer: Any = None,
    ) -> None:
        super().__init__("basic_rnn_cell", num_units, activation, initializer)

    def __call__(self, inputs: Tensor, state: Tensor, scope: Any = None) -> tuple[Tensor, Tensor]:
        output = self.activation(self._linear(inputs, state, self.num_units))
        return output, output


@registry.helper
class GRUCell(_CellWithWeights):
    """A GRU that resets its state before the product, and whose gates' biases start at one.

    To drop it, use `keras.layers.GRUCell(reset_after=False)`, whose first two gates are swapped.

    Example:

    ```python
    cell = kept.GRUCell(128)
    ```
    """

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__("gru_cell", num_units, activation, kernel_initializer)
        self.bias_initializer = bias_initializer

    def __call__(self, inputs: Tensor, state: Tensor, scope: Any = None) -> tuple[Tensor, Tensor]:
        gates = self._linear(inputs, state, 2 * self.num_units, "gates/", self.bias_initializer or tf.ones)
        reset, update = tf.split(tf.sigmoid(gates), 2, axis=1)
        candidate = self._linear(
            inputs, reset * state, self.num_units, "candidate/", self.bias_initializer or tf.zeros
        )
        output = update * state + (1 - update) * self.activation(candidate)
        return output, output


def _clipped_to(values: Tensor, limit: float | None) -> Tensor:
    return values if limit is None else tf.clip_by_value(values, -limit, limit)


@registry.helper
class LSTMCell(_CellWithWeights):
    """An LSTM that adds `forget_bias` in each step, and may have peepholes and a projection.

    To drop it, use `keras.layers.LSTMCell`, whose second and third gates are swapped.

    Example:

    ```python
    cell = kept.LSTMCell(128, num_proj=64)
    ```
    """

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: None = None,
        num_proj_shards: None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__("lstm_cell", num_units, activation, initializer)
        self.use_peepholes, self.forget_bias, self.state_is_tuple = use_peepholes, forget_bias, state_is_tuple
        self.cell_clip, self.num_proj, self.proj_clip = cell_clip, num_proj, proj_clip
        self.output_size = num_proj or num_units
        sizes = LSTMStateTuple(num_units, self.output_size)
        self.state_size = sizes if state_is_tuple else sum(sizes)

    def __call__(self, inputs: Tensor, state: Nested, scope: Any = None) -> tuple[Tensor, Nested]:
        units = self.num_units
        memory, output = state if self.state_is_tuple else tf.split(state, [units, self.output_size], axis=1)
        write, candidate, keep, show = tf.split(self._linear(inputs, output, 4 * units), 4, axis=1)
        keep = self._peeping(keep + self.forget_bias, "w_f_diag", memory)
        write = self._peeping(write, "w_i_diag", memory)
        memory = _clipped_to(keep * memory + write * self.activation(candidate), self.cell_clip)
        output = self._peeping(show, "w_o_diag", memory) * self.activation(memory)
        if self.num_proj:
            kernel = self._weight("projection/kernel", [units, self.num_proj], output.dtype, self.initializer)
            output = _clipped_to(tf.matmul(output, kernel), self.proj_clip)
        return output, LSTMStateTuple(memory, output) if self.state_is_tuple else tf.concat(
            [memory, output], 1
        )

    def _peeping(self, gate: Tensor, name: str, memory: Tensor) -> Tensor:
        if self.use_peepholes:
            gate += self._weight(name, [self.num_units], gate.dtype, self.initializer) * memory
        return tf.sigmoid(gate)


@registry.helper
class BasicLSTMCell(LSTMCell):
    """An LSTM that adds `forget_bias` in each step. `initializer` stands for that of the old variable scope.

    To drop it, use `keras.layers.LSTMCell`, whose second and third gates are swapped.

    Example:

    ```python
    cell = kept.BasicLSTMCell(128)
    ```
    """

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        initializer: Any = None,
    ) -> None:
        super().__init__(
            num_units,
            initializer=initializer,
            forget_bias=forget_bias,
            state_is_tuple=state_is_tuple,
            activation=activation,
        )
        self.name = "basic_lstm_cell"


@registry.helper
class MultiRNNCell(SessionCell):
    """Cells on top of each other, with a tuple of their states.

    To drop it, use `keras.layers.StackedRNNCells`.

    Example:

    ```python
    cell = kept.MultiRNNCell([kept.GRUCell(128) for _ in range(2)])
    ```
    """

    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        self.cells, self.state_is_tuple = list(cells), state_is_tuple
        sizes = tuple(cell.state_size for cell in cells)
        self.state_size, self.output_size = sizes if state_is_tuple else sum(sizes), cells[-1].output_size

    def __call__(self, inputs: Tensor, state: Nested, scope: Any = None) -> tuple[Tensor, Nested]:
        if not self.state_is_tuple:
            state = tf.split(state, [cell.state_size for cell in self.cells], axis=1)
        states = []
        for index, cell in enumerate(self.cells):
            inputs, its_state = cell(inputs, state[index])
            states.append(its_state)
        return inputs, tuple(states) if self.state_is_tuple else tf.concat(states, 1)


@registry.helper
class DropoutWrapper(SessionCell):
    """Dropout on a cell's inputs, outputs and state, but never on an LSTM's memory.

    Make it inside the step, around a cell that was made outside. To drop it, use the `dropout` and
    `recurrent_dropout` of Keras's cells, which keep one mask for a whole sequence.

    Example:

    ```python
    outputs, state = kept.dynamic_rnn(kept.DropoutWrapper(cell, output_keep_prob=keep_prob), x)
    ```
    """

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Nested = None,
        dtype: Any = None,
        seed: int | None = None,
    ) -> None:
        self.cell, self.state_size, self.output_size = cell, cell.state_size, cell.output_size
        self.keep = {"input": input_keep_prob, "state": state_keep_prob, "output": output_keep_prob}
        self.seed, self.noise = seed, {}
        if variational_recurrent:
            if tf.executing_eagerly():
                raise RuntimeError(
                    "Make a variational DropoutWrapper inside the step, or its masks never change."
                )
            if input_size is None and self._drops("input"):
                raise ValueError("Variational dropout of the inputs needs `input_size`.")
            sizes = {
                "input": input_size if self._drops("input") else (),
                "state": self.state_size,
                "output": self.output_size,
            }
            for part, its_sizes in sizes.items():
                for index, size in enumerate(tf.nest.flatten(its_sizes)):
                    shape, its_seed = [1, *tf.TensorShape(size)], self._seed(part, index)
                    self.noise[part, index] = tf.random.uniform(
                        shape, dtype=dtype or tf.float32, seed=its_seed
                    )

    def __call__(self, inputs: Nested, state: Nested, scope: Any = None) -> tuple[Nested, Nested]:
        output, state = self.cell(self._dropped("input", inputs), state)
        state = self._dropped("state", state)
        return self._dropped("output", output), state

    def _drops(self, part: str) -> bool:
        return not isinstance(self.keep[part], (int, float)) or self.keep[part] != 1

    def _seed(self, part: str, index: int) -> int | None:
        return None if self.seed is None else self.seed + 3 * index + list(self.keep).index(part)

    def _dropped(self, part: str, values: Nested) -> Nested:
        if not self._drops(part):
            return values
        keep, flat = self.keep[part], tf.nest.flatten(values)
        for index, is_memory in enumerate(_memory_marks(values)):
            if is_memory:
                continue
            if self.noise:
                flat[index] = flat[index] / keep * tf.floor(keep + self.noise[part, index])
            else:
                flat[index] = tf.nn.dropout(flat[index], 1.0 - keep, seed=self._seed(part, index))
        return tf.nest.pack_sequence_as(values, flat)


def _memory_marks(state: Nested) -> list[bool]:
    if isinstance(state, LSTMStateTuple):
        return [True, False]
    return [mark for part in state for mark in _memory_marks(part)] if tf.nest.is_nested(state) else [False]
