"""Layers of Keras 1 that 2.2.4 still carried and tf-keras never had."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import activations, backend, constraints, regularizers
from tf_keras.src.engine.input_spec import InputSpec

from . import initializers, lookup
from .layer_base import Layer


class _Keras1Dense(Layer):
    """Both signatures end in the arguments from `weights` on."""

    def __init__(
        self,
        init: Any,
        weights: Any = None,
        W_regularizer: Any = None,
        b_regularizer: Any = None,
        activity_regularizer: Any = None,
        W_constraint: Any = None,
        b_constraint: Any = None,
        bias: bool = True,
        input_dim: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**({"input_shape": (input_dim,)} if input_dim else {}), weights=weights, **kwargs)
        self.init, self.bias = initializers.get(init), bias
        self.W_regularizer, self.b_regularizer, self.activity_regularizer = map(
            regularizers.get, (W_regularizer, b_regularizer, activity_regularizer)
        )
        self.W_constraint, self.b_constraint = map(constraints.get, (W_constraint, b_constraint))

    def _add_weights(self, shape: tuple[int, ...]) -> None:
        self.W = self.add_weight("W", shape, None, self.init, self.W_regularizer, True, self.W_constraint)

    def _add_bias(self, shape: tuple[int, ...]) -> Any:
        return (
            self.add_weight("b", shape, None, "zero", self.b_regularizer, True, self.b_constraint)
            if self.bias
            else 0
        )

    def get_config(self) -> dict[str, Any]:
        names = (
            "init",
            "W_regularizer",
            "b_regularizer",
            "activity_regularizer",
            "W_constraint",
            "b_constraint",
        )
        return {
            **super().get_config(),
            "bias": self.bias,
            **{name: lookup.serialize(getattr(self, name)) for name in names},
        }


class MaxoutDense(_Keras1Dense):
    def __init__(
        self, output_dim: int, nb_feature: int = 4, init: Any = "glorot_uniform", *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(init, *args, **kwargs)
        self.output_dim, self.nb_feature = output_dim, nb_feature

    def build(self, input_shape: Any) -> None:
        self._add_weights((self.nb_feature, int(input_shape[1]), self.output_dim))
        self.b = self._add_bias((self.nb_feature, self.output_dim))

    def call(self, x: Any) -> Any:
        return tf.reduce_max(tf.einsum("bi,fio->bfo", x, self.W) + self.b, axis=1)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0], self.output_dim

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "output_dim": self.output_dim, "nb_feature": self.nb_feature}


class Highway(_Keras1Dense):
    def __init__(
        self, init: Any = "glorot_uniform", activation: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        kwargs.pop("transform_bias", None)
        super().__init__(init, *args, **kwargs)
        self.activation = activations.get(activation)

    def build(self, input_shape: Any) -> None:
        width = int(input_shape[1])
        self._add_weights((width, width))
        self.W_carry = self.add_weight("W_carry", (width, width), initializer=self.init)
        self.b = self._add_bias((width,))
        self.b_carry = self.add_weight("b_carry", (width,), initializer="one") if self.bias else 0

    def call(self, x: Any) -> Any:
        gate = tf.sigmoid(tf.matmul(x, self.W_carry) + self.b_carry)
        return gate * self.activation(tf.matmul(x, self.W) + self.b) + (1 - gate) * x

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "activation": activations.serialize(self.activation)}


class Recurrent(Layer):
    """The base of recurrent layers before cells. A subclass sets `units` and `states`, and gives `step`."""

    _OPTIONS = ("return_sequences", "return_state", "go_backwards", "stateful", "unroll", "implementation")

    def __init__(
        self,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        implementation: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.return_sequences, self.return_state, self.go_backwards = (
            return_sequences,
            return_state,
            go_backwards,
        )
        self.stateful, self.unroll, self.implementation = stateful, unroll, implementation
        self.supports_masking = True
        self.input_spec = [InputSpec(ndim=3)]
        self.state_spec = None
        self.dropout = self.recurrent_dropout = 0

    def step(self, inputs: Any, states: Any) -> Any:
        raise NotImplementedError

    def get_constants(self, inputs: Any, training: Any = None) -> list[Any]:
        return []

    def preprocess_input(self, inputs: Any, training: Any = None) -> Any:
        return inputs

    def get_initial_state(self, inputs: Any) -> list[Any]:
        return [tf.zeros([tf.shape(inputs)[0], self.units], inputs.dtype) for _ in self.states]

    def reset_states(self, states: Any = None) -> None:
        shape = (self.input_spec[0].shape[0], self.units)
        if self.states[0] is None:
            self.states: list[Any] = [backend.zeros(shape) for _ in self.states]
        values = (
            [backend.get_value(state) * 0 for state in self.states]
            if states is None
            else tf.nest.flatten(states)
        )
        backend.batch_set_value(list(zip(self.states, values, strict=True)))

    def call(self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None) -> Any:
        if isinstance(inputs, list):
            inputs, *initial_state = inputs
        start = tf.nest.flatten(initial_state) if initial_state is not None else None
        last, sequence, states = backend.rnn(
            self.step,
            self.preprocess_input(inputs, training=training),
            start or (self.states if self.stateful else self.get_initial_state(inputs)),
            self.go_backwards,
            tf.nest.flatten(mask)[0],
            self.get_constants(inputs, training=training),
            self.unroll,
            backend.int_shape(inputs)[1],
        )
        if self.stateful:
            self.add_update([old.assign(new) for old, new in zip(self.states, states, strict=True)])
        output = sequence if self.return_sequences else last
        return [output, *states] if self.return_state else output

    def compute_output_shape(self, input_shape: Any) -> Any:
        batch, steps, _ = input_shape[0] if isinstance(input_shape, list) else input_shape
        output = (batch, steps, self.units) if self.return_sequences else (batch, self.units)
        return [output, *[(batch, self.units)] * len(self.states)] if self.return_state else output

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        output = tf.nest.flatten(mask)[0] if self.return_sequences else None
        return [output, *[None] * len(self.states)] if self.return_state else output

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **{name: getattr(self, name) for name in self._OPTIONS}}
