"""The losses whose values differ between Keras 2.2.4 and tf-keras. The others are tf-keras's own."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import losses as current

from ...old_apis import idioms
from .. import notice
from . import backend, lookup


def categorical_crossentropy(y_true: Any, y_pred: Any) -> Any:
    return backend.categorical_crossentropy(y_true, y_pred)


def sparse_categorical_crossentropy(y_true: Any, y_pred: Any) -> Any:
    return backend.sparse_categorical_crossentropy(y_true, y_pred)


def binary_crossentropy(y_true: Any, y_pred: Any) -> Any:
    return tf.reduce_mean(backend.binary_crossentropy(y_true, y_pred), -1)


# tf-keras reads labels of 0 and 1 as -1 and 1 in these two.
def hinge(y_true: Any, y_pred: Any) -> Any:
    return tf.reduce_mean(tf.nn.relu(1 - y_true * y_pred), -1)


def squared_hinge(y_true: Any, y_pred: Any) -> Any:
    return tf.reduce_mean(tf.nn.relu(1 - y_true * y_pred) ** 2, -1)


def cosine_proximity(y_true: Any, y_pred: Any) -> Any:
    notice.record(idioms.LOSS_SCALING)
    return -tf.reduce_sum(tf.nn.l2_normalize(y_true, -1) * tf.nn.l2_normalize(y_pred, -1), -1)


# Metrics are logged under their function's name, and tf-keras has renamed these two.
def kullback_leibler_divergence(y_true: Any, y_pred: Any) -> Any:
    return current.kl_divergence(y_true, y_pred)


def logcosh(y_true: Any, y_pred: Any) -> Any:
    return current.log_cosh(y_true, y_pred)


cosine = cosine_proximity
kld = KLD = kullback_leibler_divergence
serialize = lookup.serialize


def deserialize(name: Any, custom_objects: Any = None) -> Any:
    return lookup.deserialize(name, custom_objects, "keras.losses", "loss function")


def get(identifier: Any) -> Any:
    return lookup.get(identifier, "keras.losses", "loss function")
