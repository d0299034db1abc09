"""The metrics whose values or shapes differ between Keras 2.2.4 and tf-keras."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current

from . import lookup


def binary_accuracy(y_true: Any, y_pred: Any) -> Any:
    return current.mean(tf.equal(y_true, tf.round(y_pred)), axis=-1)


def _is_in_top(labels: Any, y_pred: Any, k: int) -> Any:
    return current.mean(tf.nn.in_top_k(y_pred, tf.cast(labels, tf.int32), k), axis=-1)


def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    return _is_in_top(tf.argmax(y_true, -1), y_pred, k)


def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    return _is_in_top(current.flatten(y_true), y_pred, k)


serialize = lookup.serialize


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    return lookup.deserialize(config, custom_objects, "keras.metrics", "metric function")


def get(identifier: Any) -> Any:
    return lookup.get(identifier, "keras.metrics", "metric function")
