"""A model's layers and weights, under the names that each dialect gave them."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import tensorflow as tf

from ..internals.private import is_keras, is_standalone, private
from ..internals.shapes import Layer, Model, Nested, Tensor, Variable
from ..summaries.dialects import STANDALONE, V2, Dialect, activation_name, clean_tag


@dataclass(frozen=True, eq=False)
class Weight:
    name: str
    variable: Variable
    trainable: bool


def is_model(layer: Layer) -> bool:
    return is_keras(layer, "Model")


def is_sequential(layer: Layer) -> bool:
    return is_keras(layer, "Sequential")


def is_functional(layer: Layer) -> bool:
    if is_standalone(layer):
        return is_model(layer) and not is_sequential(layer) and getattr(layer, "_is_graph_network", True)
    # tf-keras derives Sequential from Functional.
    return is_keras(layer, "Functional") and not is_sequential(layer)


def is_keras3_variable(variable: Variable) -> bool:
    # Not by `hasattr`: a distributed variable asked for an attribute that it lacks waits for every worker.
    return is_keras(variable, "Variable") or is_keras(variable, "KerasVariable")


def differs_by_replica(variable: Variable) -> bool:
    return bool(getattr(variable, "synchronization", None) == tf.VariableSynchronization.ON_READ)


def rnn_states(layers: Iterable[Layer]) -> list[Variable]:
    """The variables in which the stateful ones among `layers` carry their state to the next batch."""
    states = [getattr(layer, "states", None) for layer in layers if getattr(layer, "stateful", False)]
    return [state for state in tf.nest.flatten(states) if hasattr(state, "assign")]


def sublayers(layer: Layer, recursive: bool = False) -> list[Layer]:
    if is_standalone(layer):
        wrapped = [vars(layer).get(name) for name in ("layer", "forward_layer", "backward_layer", "cell")]
        own = list(layer.layers) if is_model(layer) else [each for each in wrapped if is_keras(each, "Layer")]
        return own + [inner for each in own if recursive for inner in sublayers(each, recursive)]
    return list(private(layer, "_flatten_layers")(include_self=False, recursive=recursive))


def named_layers(model: Model) -> dict[str, Layer]:
    """Each layer once, by its path: `dense`, or `encoder/dense` inside a nested model."""
    found: dict[int, tuple[str, Any]] = {}

    def visit(parent: Layer, prefix: str) -> None:
        has_own_inputs = parent is model and is_functional(model)
        layers = [layer for layer in parent.layers if has_own_inputs or not is_keras(layer, "InputLayer")]
        for layer in layers:
            found.setdefault(id(layer), (prefix + layer.name, layer))
        for layer in filter(is_model, layers):
            visit(layer, f"{prefix}{layer.name}/")

    visit(model, "")
    paths = numbered([path for path, _ in found.values()])
    return dict(zip(paths, (layer for _, layer in found.values()), strict=True))


def named_activations(outputs_by_layer: dict[str, list[Nested]]) -> dict[str, Tensor]:
    """Name the numeric tensors in each call's output."""
    named = {}
    for path, calls in outputs_by_layer.items():
        for call, output in enumerate(calls):
            for index, tensor in enumerate(tf.nest.flatten(output)):
                values = numeric_values(tensor)
                if values is not None:
                    named[activation_name(path, call, index if tf.nest.is_nested(output) else None)] = values
    return named


def first_activation(activations: dict[str, Tensor], path: str) -> Tensor:
    for name in (activation_name(path), activation_name(path, output=0)):
        if name in activations:
            return activations[name]
    raise ValueError(f"layer {path!r} gives no numeric output in this model")


def numeric_values(tensor: Tensor) -> Tensor:
    """A dense tensor of the stored values, or None if they are not real numbers."""
    if isinstance(tensor, tf.RaggedTensor):
        tensor = tensor.flat_values
    elif isinstance(tensor, tf.SparseTensor | tf.IndexedSlices):
        tensor = tensor.values
    if not isinstance(tensor, tf.Tensor):
        return None
    if tensor.dtype.is_floating:
        return tf.cast(tensor, tf.float32) if tensor.dtype.size < 4 else tensor
    return tensor if tensor.dtype.is_integer or tensor.dtype.is_bool else None


def named_weights(model: Model, dialect: Dialect, scoped_by_model: bool) -> list[Weight]:
    """Each weight once, under a unique name. TensorFlow 1.15 put some models' own names in front."""
    of_metrics = {id(variable) for metric in model.metrics for variable in metric.variables}
    owned: dict[int, tuple[tuple[Any, ...], Any]] = {}
    for chain, variable in _owned_weights(model, ()):
        if id(variable) not in of_metrics:
            owned.setdefault(id(variable), (chain, variable))
    top = [model.name] if scoped_by_model else []
    preferred, qualified = [], []
    for chain, variable in owned.values():
        short = variable.name.rpartition("/")[2].partition(":")[0]
        qualified.append("/".join([*top, *(layer.name for layer in chain), short]))
        if dialect is V2:
            preferred.append(
                variable.path if is_keras3_variable(variable) else variable.name.partition(":")[0]
            )
        elif dialect is STANDALONE:
            preferred.append("/".join([*(layer.name for layer in chain if not is_model(layer)), short]))
        else:
            preferred.append(qualified[-1])
    uses = collections.Counter(preferred)
    names = [name if uses[name] == 1 else full for name, full in zip(preferred, qualified, strict=True)]
    owners = [model] if model.built else filter(_lists_weights, model.layers)
    trainable = {id(variable) for owner in owners for variable in owner.trainable_weights}
    weights = [
        Weight(name, variable, id(variable) in trainable)
        for name, (_, variable) in zip(numbered(list(map(clean_tag, names))), owned.values(), strict=True)
    ]
    # Only Keras 3's own callback drops the output index that ends a TensorFlow variable's name.
    return [
        weight
        if dialect is V2 and is_keras3_variable(weight.variable)
        else replace(weight, name=weight.name + "_0")
        for weight in weights
    ]


def _owned_weights(layer: Layer, chain: tuple[Layer, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Weights with the layers that scope their names. The innermost owner comes first."""
    # An RNN's cells and the layer inside a TimeDistributed had no scope of their own in TensorFlow 1.
    hides_sublayers = any(is_keras(layer, name) for name in ("RNN", "StackedRNNCells", "TimeDistributed"))
    for sublayer in sublayers(layer):
        if not is_model(layer) and _is_built_on_creation(sublayer):
            yield from _owned_weights(sublayer, ())
        else:
            yield from _owned_weights(sublayer, chain if hides_sublayers else (*chain, sublayer))
    if _lists_weights(layer):
        yield from ((chain, variable) for variable in layer.weights)


def _lists_weights(layer: Layer) -> bool:
    """tf-keras refuses for an unbuilt model. One with a `train_step` and no `call` stays unbuilt."""
    return layer.built or not is_model(layer)


def _is_built_on_creation(layer: Layer) -> bool:
    """Such a model has named its weights before any wrapper could scope them."""
    return is_functional(layer) or (
        is_sequential(layer) and getattr(layer, "_has_explicit_input_shape", True)
    )


def numbered(names: list[str]) -> list[str]:
    """Make repeats unique as a graph does: `kernel`, `kernel_1`."""
    taken, seen, unique = set(names), set(), []
    for name in names:
        candidate, number = name, 0
        while name in seen and candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        seen.add(name)
        taken.add(candidate)
        unique.append(candidate)
    return unique
