"""Keras 2.2.4's session: one for all threads, which initializes every variable in the graph."""

import functools
import threading
from types import SimpleNamespace
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import ops
from tf_keras.src import backend

from ...internals.patching import Function, wrap
from ...internals.private import private
from ...internals.shapes import Session


@functools.cache
def share_between_threads() -> None:
    backend._SESSION = SimpleNamespace(session=getattr(private(backend, "_SESSION"), "session", None))
    wrap(backend, "_get_session", _get_session)


def _get_session(get_session: Function, *args: Any, **kwargs: Any) -> Session:
    """Each thread has a default graph of its own, for which tf-keras would replace the session."""
    is_main = threading.current_thread() is threading.main_thread()
    if is_main or ops.has_default_graph() or tf.get_default_session() or not backend._SESSION.session:
        return get_session(*args, **kwargs)
    return backend._SESSION.session


def track_all_variables() -> None:
    """tf-keras initializes only the variables that it has been told of."""
    if not tf.executing_eagerly_outside_functions():
        for variable in tf.global_variables():
            backend.track_variable(variable)
