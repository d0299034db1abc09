"""Losses and metrics that are made of any of a model's tensors, in Keras 3."""

import threading
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Model, Nested, Tensor
from .. import registry
from .tensors import Evaluation

_latest = threading.local()


def _after_each_pass(model: Model) -> list[Callable[[Evaluation], None]]:
    """Has the model note the value of each tensor as it runs, and then call the functions in this list."""
    graph: Any = getattr(model, "_functional", model)
    if not hasattr(graph, "_nodes_by_depth"):
        raise ValueError(f"Expected a model that is built from an `Input`. Received: {model}")
    if "_listeners" in vars(graph):
        return graph._listeners
    listeners: list[Callable[[Evaluation], None]] = []
    run = graph._run_through_graph
    by_depth = [nodes for _, nodes in sorted(graph._nodes_by_depth.items(), reverse=True)]
    for nodes in by_depth:
        # A critic that is called several times draws its noise in the order of those calls.
        operations = [node.operation for node in nodes]
        nodes.sort(
            key=lambda node: (operations.index(node.operation), node.operation._inbound_nodes.index(node))
        )
    order = [node for nodes in by_depth for node in nodes if not node.is_input]

    def run_and_note(inputs: Nested, **options: Any) -> Nested:
        if options:  # Keras is working out shapes
            return run(inputs, **options)
        evaluation, nodes = Evaluation(graph.inputs, tf.nest.flatten(inputs)), iter(order)

        def call(operation: Any, /, *args: Any, **kwargs: Any) -> Nested:
            results = operation(*args, **kwargs)
            evaluation.note(next(nodes), results)
            return results

        outputs = run(inputs, call_fn=call)
        for listener in listeners:
            listener(evaluation)
        _latest.evaluation = evaluation
        return outputs

    vars(graph).update(_run_through_graph=run_and_note, _listeners=listeners)
    return listeners


@registry.helper
def note_tensors(model: Model) -> None:
    """Lets a model's losses and metrics read its tensors, through `kept.value_of`. For Keras 3.

    To drop it, call `self.add_loss` in a layer that takes those tensors.

    Args:
        model: A model that is built from an `Input`.

    Example:

    ```python
    kept.note_tensors(autoencoder)
    ```
    """
    _after_each_pass(model)


@registry.helper
def value_of(tensor: Nested) -> Nested:
    """In a loss or a metric, the value that one of the model's tensors has for this batch. For Keras 3.

    The model needs `kept.note_tensors`. To drop it, call `self.add_loss` in a layer that takes the tensor.

    Args:
        tensor: A tensor of the functional API, or a list of them.

    Example:

    ```python
    def loss(truth, guess):
        return keras.losses.mse(truth, guess) + keras.ops.mean(kept.value_of(code) ** 2)
    ```
    """
    if not hasattr(_latest, "evaluation"):
        raise ValueError("This loss or metric reads a model's tensor: call `kept.note_tensors(model)` first.")
    return tf.nest.map_structure(_latest.evaluation.value_of, tensor)


@registry.helper
def add_loss(model: Model, losses: Nested) -> None:
    """`model.add_loss`, for Keras 3. As in standalone Keras, the term is not saved with the model.

    To drop it, call `self.add_loss` in a layer of your own.

    Args:
        model: A model that is built from an `Input`.
        losses: One number that is computed from the model's tensors, or a list of them.

    Example:

    ```python
    kept.add_loss(autoencoder, keras.ops.mean(code**2))
    ```
    """
    import keras

    terms = tf.nest.flatten(losses)
    if any(size != 1 for term in terms for size in term.shape):
        raise ValueError(f"Expected one number for each term: take the mean or the sum. Received: {losses}")
    _after_each_pass(model).append(
        lambda evaluation: keras.layers.Layer.add_loss(model, list(map(evaluation.value_of, terms)))
    )


@registry.helper
def add_metric(model: Model, value: Tensor, name: str) -> None:
    """`model.add_metric`, for Keras 3: logs the mean of a tensor, in which a batch counts by its size.

    To drop it, update a `keras.metrics.Mean` in a layer of your own.

    Args:
        model: A model that is built from an `Input`.
        value: A tensor that is computed from the model's.
        name: The name for logs.

    Example:

    ```python
    kept.add_metric(autoencoder, divergence, name="divergence")
    ```
    """
    import keras

    mean = keras.metrics.Mean(name=name)
    model._metrics.append(mean)

    def update(evaluation: Evaluation) -> None:
        rows = tf.shape(evaluation.value_of(model.inputs[0]))[0]
        mean.update_state(tf.reduce_mean(tf.cast(evaluation.value_of(value), mean.dtype)), rows)

    _after_each_pass(model).append(update)
