"""Back-end functions that behaved alike in tf.keras 1.15 and Keras 2.2.4, and differ now."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend

from ...internals.shapes import Nested, Session
from ...kept import products
from ...old_apis import idioms
from .. import settings
from ..hooks import graph_only, notice


def batch_dot(x: Nested, y: Nested, axes: Any = None) -> Any:
    x, y = (tensor if tf.is_tensor(tensor) else tf.convert_to_tensor(tensor) for tensor in (x, y))
    if max(backend.ndim(x), backend.ndim(y)) > 3:
        notice.record(idioms.BATCH_DOT)
    return products.batch_dot(x, y, axes)


def _get_session(*args: Any) -> Any:
    return graph_only.Session() if tf.executing_eagerly() else backend.get_session(*args)


def _set_session(session: Session) -> None:
    if tf.executing_eagerly():
        warnings.warn(
            "Keras uses no session in eager mode, so this one's options have no effect.", stacklevel=2
        )
    else:
        backend.set_session(session)


def _function(inputs: Nested, outputs: Nested, updates: Any = None, **kwargs: Any) -> Any:
    """Eager Keras can compute layers' outputs from a model's inputs, and no more."""
    is_plain = not updates and all(map(tf.is_tensor, tf.nest.flatten(inputs)))
    guard = graph_only.guarded(
        backend.function, "K.function` with updates or `K.learning_phase()", "call the model"
    )
    return (backend.function if is_plain else guard)(inputs, outputs, updates, **kwargs)


@functools.cache
def eager_guards() -> dict[str, Callable[[], Any]]:
    if settings.current.mode != "eager":
        return {}
    return graph_only.as_links(
        {
            "function": _function,
            "get_session": _get_session,
            "set_session": _set_session,
            "gradients": graph_only.guarded(backend.gradients, "K.gradients", "use `tf.GradientTape`"),
            "placeholder": graph_only.guarded(backend.placeholder, "K.placeholder", "use `Input`"),
        }
    )
