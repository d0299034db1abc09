"""`CuDNNLSTM` and `CuDNNGRU`, with their own weights, for any device."""

import types
from typing import Any

import tensorflow as tf

from ..internals.shapes import Tensor
from ..recording.devices import cudnn, without_gpu
from . import registry

_DOCSTRING = """`{name}`, which uses cuDNN where TensorFlow sees a GPU, and plain ops elsewhere.

    It has the old layer's arguments, and its weights: two biases, and matrices in cuDNN's order. So it loads
    that layer's weights, and trains as it did. To drop it, use Keras's `{plain}` and train again, or let
    `convert` rearrange the weights of an old file.

    Example:

    ```python
    kept.{name}(8, return_sequences=True)
    ```
    """
_WEIGHTS = {"kernel": "glorot_uniform", "recurrent": "orthogonal", "bias": "zeros"}
_HELPERS = ("initializer", "regularizer", "constraint")
_OF_OTHER_LAYERS = ("cell", "unroll", "zero_output_for_mask")


class _CuDNN:
    """Keras 2 still has these layers, and lacks only the plain ops. In Keras 3 they are an `RNN`."""

    _mode: str
    _gates: int

    def __init__(self: Any, units: int, *args: Any, **kwargs: Any) -> None:
        if not self._is_keras_3:
            super().__init__(units, *args, **kwargs)  # type: ignore[call-arg]
            return
        helpers = {
            f"{weight}_{kind}": getattr(self._keras, f"{kind}s").get(
                kwargs.pop(f"{weight}_{kind}", initializer if kind == "initializer" else None)
            )
            for weight, initializer in _WEIGHTS.items()
            for kind in _HELPERS
        }
        unit_forget_bias = self._mode == "lstm" and kwargs.pop("unit_forget_bias", True)
        # `inner_loop` does the work, so the cell only gives the sizes.
        sizes = [units] * (2 if self._mode == "lstm" else 1)
        cell = types.SimpleNamespace(call=None, state_size=sizes, output_size=units)
        super().__init__(cell, *args, **kwargs)  # type: ignore[call-arg]
        cell.compute_dtype = self.compute_dtype
        vars(self).update(helpers, units=units, unit_forget_bias=unit_forget_bias, supports_jit=False)

    def build(self: Any, sequences_shape: Any, initial_state_shape: Any = None) -> None:
        super().build(sequences_shape)  # type: ignore[misc]
        if not self._is_keras_3:
            return
        width = self._gates * self.units
        shapes = {
            "kernel": (sequences_shape[-1], width),
            "recurrent": (self.units, width),
            "bias": (2 * width,),
        }
        for weight, shape in shapes.items():
            helpers = {kind: getattr(self, f"{weight}_{kind}") for kind in _HELPERS}
            if weight == "bias" and self.unit_forget_bias:
                helpers["initializer"] = self._bias_that_remembers
            name = "recurrent_kernel" if weight == "recurrent" else weight
            setattr(self, name, self.add_weight(shape=shape, name=name, **helpers))

    def _bias_that_remembers(self: Any, shape: Any, dtype: Any = None) -> Tensor:
        """The sixth part is the forget gate's second bias."""
        before, after = (self.bias_initializer((parts * self.units,), dtype) for parts in (5, 2))
        return tf.concat([before, tf.ones(self.units, before.dtype), after], 0)

    def _network(self: Any, steps: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """`steps` and the outputs have time as their first axis."""
        matrices = [
            tf.split(tf.convert_to_tensor(each), self._gates, 1)
            for each in (self.kernel, self.recurrent_kernel)
        ]
        biases = tf.split(tf.convert_to_tensor(self.bias), 2 * self._gates)
        # Keras has a GRU's update gate before its reset gate.
        order = (0, 1, 2, 3) if self._mode == "lstm" else (1, 0, 2)
        groups = (*matrices, biases[: self._gates], biases[self._gates :])
        parameters = tf.concat([tf.reshape(group[gate], [-1]) for group in groups for gate in order], 0)
        first = [tf.reshape(state, [1, -1, self.units]) for state in states]
        arguments = {
            "input": steps,
            "input_h": first[0],
            "input_c": first[1] if self._mode == "lstm" else 0,
            "params": tf.cast(parameters, steps.dtype),
            "sequence_lengths": tf.fill([tf.shape(steps)[1]], tf.shape(steps)[0]),
            "rnn_mode": self._mode,
        }
        if without_gpu.has_gpu(tf):
            outputs, *last = tf.raw_ops.CudnnRNNV3(**arguments)
        else:
            outputs, *last = cudnn.forward(tf, arguments)
        return outputs, [state[0] for state in last[: len(states)]]

    @registry.keras_2_only
    def _process_batch(self: Any, inputs: Tensor, initial_state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        def turned(tensor: Tensor) -> Tensor:
            return tensor if self.time_major else tf.transpose(tensor, [1, 0, 2])

        outputs, states = self._network(turned(inputs), initial_state)
        return turned(outputs) if self.return_sequences else outputs[-1], states

    def inner_loop(
        self: Any, sequences: Tensor, initial_state: Any, mask: Tensor, training: Any = False
    ) -> Any:
        if any(each is not None for each in tf.nest.flatten(mask)):
            raise ValueError(f"{self.name} got a mask, and cuDNN's layers take none.")
        steps = tf.transpose(sequences, [1, 0, 2])
        outputs, states = self._network(steps[::-1] if self.go_backwards else steps, initial_state)
        return outputs[-1], tf.transpose(outputs, [1, 0, 2]), states

    def get_config(self: Any) -> dict[str, Any]:
        if not self._is_keras_3:
            return super().get_config()  # type: ignore[misc]
        names = ["units", "return_sequences", "return_state", "go_backwards", "stateful"]
        own = {name: getattr(self, name) for name in names + ["unit_forget_bias"] * (self._mode == "lstm")}
        for name in (f"{weight}_{kind}" for weight in _WEIGHTS for kind in _HELPERS):
            own[name] = self._keras.saving.serialize_keras_object(getattr(self, name))
        return {**self._keras.layers.Layer.get_config(self), **own}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        return cls(**{key: value for key, value in config.items() if key not in _OF_OTHER_LAYERS})


@registry.subclass_of("layers.RNN", "src.layers.rnn.cudnn_lstm.CuDNNLSTM")
class CuDNNLSTM(_CuDNN):
    __doc__ = _DOCSTRING.format(name="CuDNNLSTM", plain="LSTM")
    _mode = "lstm"
    _gates = 4


@registry.subclass_of("layers.RNN", "src.layers.rnn.cudnn_gru.CuDNNGRU")
class CuDNNGRU(_CuDNN):
    __doc__ = _DOCSTRING.format(name="CuDNNGRU", plain="GRU")
    _mode = "gru"
    _gates = 3
