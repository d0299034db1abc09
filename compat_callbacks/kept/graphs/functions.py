"""`K.function` and `K.gradients`, and what goes with them, on the tensors of Keras 3's functional API."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Nested, Tensor
from .. import registry
from .compiling import attributes_set
from .tensors import Evaluation, is_symbolic, symbolic_result

_LEARNING_PHASE = object()


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple) else [values]


class _WithoutUpdates(Evaluation):
    def call(self, operation: Any, args: Nested, kwargs: dict[str, Any]) -> Nested:
        layers = operation._flatten_layers() if hasattr(operation, "trainable") else []
        norms = [layer for layer in layers if hasattr(layer, "moving_mean")]
        ours = {layer: False for layer in norms if hasattr(layer, "moves_averages")}
        with attributes_set("moves_averages", ours), attributes_set("momentum", dict.fromkeys(norms, 1.0)):
            return operation(*args, **kwargs)


@registry.helper
def function(
    inputs: Nested, outputs: Nested, updates: Sequence[Tensor] | None = None, name: str | None = None
) -> Callable[[Nested], Nested]:
    """`K.function`: a function from arrays for some tensors of a model to arrays for others. For Keras 3.

    To drop it, make a `keras.Model` of the inputs and outputs and call that, under a `tf.GradientTape` if
    there are gradients.

    Args:
        inputs: The tensors that are fed. One may be `kept.learning_phase()`; without it, the phase is 0.
        outputs: The tensors that are computed.
        updates: What `kept.get_updates` returned. They are made after the outputs are computed.
        name: It is not used.

    Example:

    ```python
    saliency = kept.function([model.input], kept.gradients(score, model.input))
    ```
    """
    inputs, updates = _listed(inputs), _listed(updates or [])
    fed = [tensor for tensor in inputs if tensor is not _LEARNING_PHASE]
    if not all(map(is_symbolic, (*fed, *updates))):
        raise ValueError(f"Expected a model's tensors and `kept.get_updates`. Received: {inputs}, {updates}")

    @tf.function(autograph=False, reduce_retracing=True)
    def compute(values: list[Tensor], training: bool) -> Nested:
        evaluation = _WithoutUpdates(fed, values, training)
        results = tf.nest.map_structure(lambda each: tf.convert_to_tensor(evaluation.value_of(each)), outputs)
        for update in updates:
            evaluation.value_of(update)
        return results

    def run(values: Nested) -> Nested:
        given = list(zip(inputs, _listed(values), strict=False))  # as before, spare values are ignored
        training = any(tensor is _LEARNING_PHASE and value for tensor, value in given)
        arrays = [np.asarray(value, tensor.dtype) for tensor, value in given if tensor is not _LEARNING_PHASE]
        return tf.nest.map_structure(lambda result: result.numpy(), compute(arrays, training))

    return run


@registry.helper
def learning_phase() -> object:
    """`K.learning_phase()` among the inputs of a `kept.function`. To drop it, pass `training=` to the model.

    Example:

    ```python
    sample = kept.function([model.input, kept.learning_phase()], [model.output])
    ```
    """
    return _LEARNING_PHASE


@registry.helper
def gradients(loss: Nested, variables: Nested) -> list[Tensor]:
    """`K.gradients`, for a `kept.function`, a loss or a layer of Keras 3.

    To drop it, use a `tf.GradientTape`.

    Args:
        loss: The tensor whose sum is differentiated.
        variables: One or more weights, or tensors from which the loss is computed.

    Example:

    ```python
    (slopes,) = kept.gradients(keras.ops.mean(layer.output), model.input)
    ```
    """
    losses, sources = _listed(loss), _listed(variables)
    if any(map(is_symbolic, (*losses, *sources))):
        return symbolic_result(gradients, (losses, sources), like=sources)
    sources = [source.value if hasattr(source, "path") else source for source in sources]
    # Keras tries a layer on inputs that have nothing to do with each other, to learn its shapes.
    is_trial = all(each.op.type == "Placeholder" for each in losses)
    found = tf.gradients(losses, sources, unconnected_gradients="zero" if is_trial else "none")
    if any(each is None for each in found):
        raise ValueError(f"The loss does not depend on each of these, so they have no gradients: {sources}")
    return found


@registry.helper
def deferred(function: Callable[..., Nested]) -> Callable[..., Nested]:
    """A function of TensorFlow's tensors that takes those of Keras 3's functional API too.

    A model that is built of its results cannot be saved. To drop it, use `keras.ops`, or a layer.

    Args:
        function: A function without side effects.

    Example:

    ```python
    rows = kept.deferred(tf.keras.backend.batch_flatten)(layer.output)
    ```
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Nested:
        parts = tf.nest.flatten((args, kwargs))

        def with_values(*values: Tensor) -> Nested:
            remaining = iter(values)
            filled = [next(remaining) if is_symbolic(part) else part for part in parts]
            new_args, new_kwargs = tf.nest.pack_sequence_as((args, kwargs), filled)
            return function(*new_args, **new_kwargs)

        tensors = list(filter(is_symbolic, parts))
        return symbolic_result(with_values, tensors) if tensors else function(*args, **kwargs)

    return call


@registry.helper
def held_input(tensor: Tensor, name: str | None = None) -> Tensor:
    """`Input(tensor=...)` of a constant or a variable, which a `kept.function` feeds by itself. For Keras 3.

    To drop it, make a plain `Input`, and pass the value with the other inputs.

    Args:
        tensor: The value.
        name: The name of the input.

    Example:

    ```python
    pooled = keras.layers.AveragePooling2D(2)(kept.held_input(masks))
    ```
    """
    import keras

    if is_symbolic(tensor):
        return keras.Input(tensor=tensor, name=name)
    start = keras.Input(batch_shape=tuple(tensor.shape), dtype=tensor.dtype, name=name)
    vars(start._keras_history.operation)["held_value"] = tensor
    return start
