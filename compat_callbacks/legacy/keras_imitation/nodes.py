"""The links between layers, as scripts that walk a model read them: always in lists."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src.engine.node import Node

from ...internals.frames import called_by_user
from ...internals.private import private


def _as_list(name: str, old_layer: type) -> property:
    original = private(Node, name).fget

    def read(node: Any) -> Any:
        value = original(node)
        return tf.nest.flatten(value) if isinstance(node.layer, old_layer) and called_by_user() else value

    return property(read)


def give_lists(old_layer: type) -> None:
    """tf-keras gives a single item bare, and goes on relying on that."""
    for name in ("inbound_layers", "input_tensors", "output_tensors"):
        setattr(Node, name, _as_list(name, old_layer))
    Node.input_masks, Node.output_masks = _masks_of("input_tensors"), _masks_of("output_tensors")


def _masks_of(tensors: str) -> property:
    return property(
        lambda node: [
            getattr(tensor, "_keras_mask", None) for tensor in tf.nest.flatten(getattr(node, tensors))
        ]
    )
