"""What recurrent layers were given, and gave back."""

import functools
import inspect
from typing import Any

import tensorflow as tf

from ..internals.shapes import Nested, Tensor
from . import registry


@registry.subclass_of("layers.RNN")
class RNN:
    """`RNN` that takes `constants=` when it is called, and passes its mask on.

    Keras 3.16's own does neither. To drop it, use Keras's layer where no mask arrives or no sequence is
    returned, and join each constant to the sequence or carry it as a state.

    Args:
        args: As for Keras's layer.
        flat_states: Take and return the states of stacked cells as one list, as standalone Keras did.
        build_with_constants: Give the cell's `build` a list of the shapes of a step and of each constant, as
            standalone Keras did.
        kwargs: As for Keras's layer.

    Example:

    ```python
    encoder = kept.RNN([keras.layers.LSTMCell(8) for _ in range(2)], return_state=True, flat_states=True)
    output, h1, c1, h2, c2 = encoder(words)
    ```
    """

    use_cudnn = False  # only `LSTM` and `GRU` can

    def __init__(
        self: Any, *args: Any, flat_states: bool = False, build_with_constants: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = True
        self.flat_states = flat_states
        self.build_with_constants = build_with_constants

    def __call__(self: Any, sequences: Tensor, initial_state: Nested = None, **kwargs: Any) -> Nested:
        if initial_state is not None:
            if self.flat_states:
                initial_state = tf.nest.pack_sequence_as(self.cell.state_size, tf.nest.flatten(initial_state))
            kwargs["initial_state"] = initial_state
        if kwargs.get("constants") is not None:
            kwargs["constants"] = tf.nest.flatten(kwargs["constants"])
        outputs = super().__call__(sequences, **kwargs)  # type: ignore[misc]
        return tf.nest.flatten(outputs) if self.flat_states and self.return_state else outputs

    def build(
        self: Any, sequences_shape: Any, initial_state_shape: Any = None, constants_shape: Any = None
    ) -> None:
        if self.build_with_constants and not self.cell.built:
            if self._is_keras_3:
                steps, constants = sequences_shape, constants_shape
            else:
                steps, constants = sequences_shape[0], sequences_shape[-self._num_constants :]
            self.cell.build([(steps[0], *steps[2:]), *map(tuple, constants)])
            self.cell.built = True
        super().build(sequences_shape)  # type: ignore[misc]

    def call(
        self: Any,
        sequences: Tensor,
        initial_state: Nested = None,
        mask: Tensor = None,
        training: Any = None,
        constants: Nested = None,
    ) -> Nested:
        options = {"initial_state": initial_state, "mask": mask, "training": training}
        if not self._is_keras_3:
            return super().call(sequences, **options, constants=constants)  # type: ignore[misc]
        self._constants = constants  # for `inner_loop`
        outputs = super().call(sequences, **options)  # type: ignore[misc]
        self._constants = None
        return outputs

    def inner_loop(
        self: Any, sequences: Tensor, initial_state: Nested, mask: Tensor, training: Any = False
    ) -> Any:
        if self._constants is None:
            return super().inner_loop(sequences, initial_state, mask, training)  # type: ignore[misc]
        options = {"constants": list(self._constants)}
        if "training" in inspect.signature(self.cell.call).parameters:
            options["training"] = training

        def step(inputs: Tensor, states: Nested) -> tuple[Tensor, list[Tensor]]:
            output, states = self.cell(inputs, states, **options)
            return output, tf.nest.flatten(states)

        return tf.keras.backend.rnn(
            step,
            sequences,
            initial_state,
            go_backwards=self.go_backwards,
            mask=mask,
            unroll=self.unroll,
            input_length=sequences.shape[1],
            zero_output_for_mask=self.zero_output_for_mask,
        )

    def get_config(self: Any) -> dict[str, Any]:
        own = {name: True for name in ("flat_states", "build_with_constants") if getattr(self, name)}
        return {**super().get_config(), **own}  # type: ignore[misc]


@registry.helper
def with_defaults(layer: type, **defaults: Any) -> Any:
    """A class of layers with other defaults, for a script that chooses the class as it runs.

    It is `functools.partial` with the class's `__name__`. To drop it, pass the values wherever it is called.

    Args:
        layer: The class.
        defaults: The values for the arguments that a call leaves out.

    Example:

    ```python
    kinds = {"gru": kept.with_defaults(keras.layers.GRU, reset_after=False), "plain": keras.layers.SimpleRNN}
    ```
    """
    return functools.update_wrapper(functools.partial(layer, **defaults), layer, updated=())
