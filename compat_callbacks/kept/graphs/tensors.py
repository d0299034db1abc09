"""Gives values to the tensors of Keras 3's functional API, as a session did to those of a graph."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Nested, Tensor


def is_symbolic(value: object) -> bool:
    return type(value).__name__ == "KerasTensor"


def symbolic_result(function: Callable[..., Nested], arguments: Nested, like: Nested = None) -> Nested:
    """Stands for `function(*arguments)`. Keras finds its shapes by a trial, unless they are `like` others."""
    import keras

    operation = keras.Operation()
    operation.call = function
    if like is not None:
        operation.compute_output_spec = lambda *_: keras.tree.map_structure(
            lambda each: keras.KerasTensor(tuple(each.shape), each.dtype), like
        )
    return operation.symbolic_call(*arguments)


def _node_of(tensor: Tensor) -> Any:
    operation, index, _ = tensor._keras_history
    return operation._inbound_nodes[index]


def _first_of_its_kind(tensor: Tensor) -> Tensor:
    """A `Sequential` calls all its layers again at each `add`, and `layer.output` is of the first call."""
    if "_first" not in vars(tensor):
        operation, index, place = tensor._keras_history
        first = operation._inbound_nodes[0]
        own, earlier = (node.arguments._single_positional_tensor for node in (_node_of(tensor), first))
        is_repeat = index and own is not None and earlier is not None
        is_repeat = is_repeat and _first_of_its_kind(own) is _first_of_its_kind(earlier)
        tensor._first = first.outputs[place] if is_repeat else tensor
    return tensor._first


class Evaluation:
    """One pass through the layers, in which each tensor is computed once and only if it is needed."""

    def __init__(self, inputs: list[Tensor], values: list[Tensor], training: bool | None = None) -> None:
        self._values = {
            id(_first_of_its_kind(tensor)): value for tensor, value in zip(inputs, values, strict=True)
        }
        self._training = training

    def value_of(self, tensor: Tensor) -> Tensor:
        if not is_symbolic(tensor):
            return tensor
        pending = [tensor]  # a deep model is past Python's limit of recursion
        while pending:
            if self._has(pending[-1]):
                pending.pop()
            elif missing := [each for each in _node_of(pending[-1]).input_tensors if not self._has(each)]:
                pending += reversed(missing)
            else:
                self.run(_node_of(pending[-1]))
        return self._values[id(_first_of_its_kind(tensor))]

    def run(self, node: Any) -> Nested:
        operation = node.operation
        if node.is_input:
            if not hasattr(operation, "held_value"):
                raise ValueError(
                    f"The input `{operation.name}` is needed, and is not among the given inputs."
                )
            results = tf.convert_to_tensor(operation.held_value)
        else:
            args, kwargs = node.arguments.convert(self.value_of)
            if self._training is not None and hasattr(operation, "trainable"):
                kwargs = {"training": self._training, **kwargs}
            results = self.call(operation, args, kwargs)
        self.note(node, results)
        return results

    def call(self, operation: Any, args: Nested, kwargs: dict[str, Any]) -> Nested:
        return operation(*args, **kwargs)

    def note(self, node: Any, results: Nested) -> None:
        for tensor, value in zip(node.outputs, tf.nest.flatten(results), strict=True):
            self._values.setdefault(id(_first_of_its_kind(tensor)), value)

    def _has(self, tensor: Tensor) -> bool:
        return id(_first_of_its_kind(tensor)) in self._values
