"""A `Lambda` whose function is data."""

import importlib
import json
import types
from typing import Any

import tensorflow as tf

from ..internals.shapes import Nested, Tensor
from ..lambdas.errors import UnreadableError
from ..lambdas.formulas import Formula
from . import registry
from .products import batch_dot
from .resizing import enlarged

# Raise it when a formula's text comes to mean something else, and go on reading the older ones.
FORMAT = 1
_OF_LOGITS = ("binary_crossentropy", "categorical_crossentropy")


class _Backend:
    """What `K` means in a formula: Keras 2's back end, but for what has changed since 2.2.4."""

    def __init__(self, functions: Any, training: Any) -> None:
        self._functions, self._training = functions, training

    def __getattr__(self, name: str) -> Any:
        return getattr(self._functions, name)

    def in_train_phase(self, x: Tensor, alt: Tensor, training: Any = None) -> Tensor:
        training = self._training if training is None else training
        return self.switch(training, x, alt) if tf.is_tensor(training) else x if training else alt

    def in_test_phase(self, x: Tensor, alt: Tensor, training: Any = None) -> Tensor:
        return self.in_train_phase(alt, x, training)

    def resize_images(
        self,
        x: Tensor,
        height_factor: int,
        width_factor: int,
        data_format: str,
        interpolation: str = "nearest",
    ) -> Tensor:
        return enlarged(x, (height_factor, width_factor), data_format, interpolation)

    def logsumexp(self, x: Tensor, axis: Any = None, keepdims: bool = False) -> Tensor:
        return tf.reduce_logsumexp(x, axis, keepdims)

    def random_binomial(
        self, shape: Any, p: float = 0.0, dtype: Any = None, seed: int | None = None
    ) -> Tensor:
        return self.random_bernoulli(shape, p, dtype, seed)

    def batch_dot(self, x: Tensor, y: Tensor, axes: Any = None) -> Tensor:
        return batch_dot(x, y, axes)


def _formula(text: str) -> Formula:
    try:
        return Formula(text)
    except UnreadableError as error:
        raise ValueError(f"kept.Lambda's function {error}: {text}") from error


@registry.subclass_of("layers.Layer")
class Lambda:
    """A `Lambda` layer whose function is text, so that a model with one loads in safe mode and on any Python.

    The text is never executed. It is interpreted, and may use arithmetic, slices, `if`, assignments, and the
    functions of `K`, `tf`, `np` and `math` that only compute, with their meanings in TensorFlow 1. `tf2`
    has those of TensorFlow 2.

    To drop it, write the function with `keras.ops`, as a layer of your own or in Keras's `Lambda`.

    Args:
        function: The text of a `lambda` or a `def`. It gets `mask` and `training` if it names them.
        arguments: Further keyword arguments of the function, as plain data.
        output_shape: The text of a function from the input's shape to the output's. It fills in the sizes
            that TensorFlow cannot work out.
        mask: The text of a function from the inputs and their mask to the output's mask.
        format: The version of the language that the texts are in.
        kwargs: As for any layer.

    Example:

    ```python
    kept.Lambda("lambda x, axis: K.mean(x / 127.5 - 1, axis)", arguments={"axis": 1})
    ```
    """

    def __init__(
        self: Any,
        function: str,
        arguments: dict[str, Any] | None = None,
        output_shape: str | None = None,
        mask: str | None = None,
        format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if format != FORMAT:
            raise ValueError(f"This kept.Lambda has format {format}. Upgrade compat-callbacks to read it.")
        super().__init__(**kwargs)
        self._casts = kwargs.get("autocast", True)
        # As text, since Keras would wrap a dictionary and its lists to track them.
        self._texts = json.dumps(
            {"function": function, "arguments": arguments or {}, "output_shape": output_shape, "mask": mask}
        )
        self._function = _formula(function)
        self._shape_function = output_shape and _formula(output_shape)
        self._mask_function = mask and _formula(mask)
        self.supports_masking = True

    def _backend(self: Any, training: Any) -> _Backend:
        if not self._is_keras_3:
            return _Backend(self._keras.backend, training)
        # Keras 3 keeps the old functions there, but its crossentropies no longer look for the logits.
        functions = vars(importlib.import_module("keras._tf_keras.keras.backend"))
        losses = {name: getattr(self._keras.ops, name) for name in _OF_LOGITS}
        return _Backend(types.SimpleNamespace(**functions | losses), training)

    @tf.autograph.experimental.do_not_convert
    def call(self: Any, inputs: Nested, mask: Nested = None, training: Any = None) -> Nested:
        if training is None and not self._is_keras_3:
            training = self._keras.backend.learning_phase()
        arguments = json.loads(self._texts)["arguments"]
        for name, value in (("mask", mask), ("training", training)):
            if name in self._function.signature.parameters:
                arguments[name] = value
        outputs = self._function.evaluate(self._backend(training), inputs, **arguments)
        # A mask is an attribute of its tensor, which may be the input itself.
        outputs = tf.nest.map_structure(tf.identity, outputs)
        if self._shape_function and tf.is_tensor(outputs) and not tf.executing_eagerly():
            self._complete_shape(inputs, outputs)
        return outputs

    def _complete_shape(self: Any, inputs: Nested, output: Tensor) -> None:
        shapes = tf.nest.map_structure(lambda tensor: tuple(tensor.shape.as_list()), inputs)
        declared = self._shape_function.evaluate(self._backend(False), shapes)
        found = [None] * len(declared) if output.shape.rank is None else output.shape.as_list()
        if len(found) == len(declared):
            sizes = [size if size and size > 0 else None for size in declared]
            output.set_shape(
                [found[0], *(own or size for own, size in zip(found[1:], sizes[1:], strict=True))]
            )

    def compute_mask(self: Any, inputs: Nested, mask: Nested = None) -> Nested:
        if not self._mask_function:
            return None
        if self._is_keras_3 and any(map(self._keras.backend.is_keras_tensor, tf.nest.flatten(inputs))):
            return self._keras.src.backend.compute_output_spec(self.compute_mask, inputs, mask)
        return self._mask_function.evaluate(self._backend(False), inputs, mask)

    def get_config(self: Any) -> dict[str, Any]:
        own = {**json.loads(self._texts), "format": FORMAT, **({} if self._casts else {"autocast": False})}
        return {**super().get_config(), **own}  # type: ignore[misc]
