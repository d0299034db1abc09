"""Functions of TensorFlow 1.15 that `tf.compat.v1` and `tensorflow.python` have dropped."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from ...internals.patching import Function


def list_devices() -> list[str]:
    return [f"/job:localhost/replica:0/task:0{device.name}" for device in tf.config.list_logical_devices()]


def shape_of(*sizes: int | None) -> tf.TensorShape:
    return tf.TensorShape(sizes)


def register_shape(op_type: str) -> Callable[[Function], Function]:
    """1.15 already asked an op's compiled shape function, and never the one that was registered here."""
    return lambda shape_function: shape_function


class RegisteredOps:
    """The definitions of ops, by name. TensorFlow no longer lists them."""

    def __contains__(self, name: str) -> bool:
        return op_def_registry.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return op_def_registry.get(name)
