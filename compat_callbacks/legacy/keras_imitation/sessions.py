"""Keras 2.2.4's session: one for all threads, which initializes every variable in the graph."""

import functools
from types import SimpleNamespace

import tensorflow.compat.v1 as tf
from tf_keras.src import backend

from ...internals.private import private


@functools.cache
def share_between_threads() -> None:
    backend._SESSION = SimpleNamespace(session=getattr(private(backend, "_SESSION"), "session", None))


def track_all_variables() -> None:
    """tf-keras initializes only the variables that it has been told of."""
    if not tf.executing_eagerly_outside_functions():
        for variable in tf.global_variables():
            backend.track_variable(variable)
