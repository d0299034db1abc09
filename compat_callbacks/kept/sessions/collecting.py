"""What graph collections did, for the length of one trace."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Any

from .. import registry

_collections: contextvars.ContextVar[dict[str, list[Any]]] = contextvars.ContextVar("collections")


@contextlib.contextmanager
def fresh_collections() -> Iterator[None]:
    token = _collections.set({})
    try:
        yield
    finally:
        _collections.reset(token)


@registry.helper
def collect(key: str, value: Any) -> None:
    """Add a value to a collection of the current step, as `tf.add_to_collection` did for a graph.

    Outside a step the value is not kept. To drop it, return the value to the code that needs it.

    Args:
        key: The collection's name.
        value: Anything.

    Example:

    ```python
    kept.collect("losses", 0.01 * tf.nn.l2_loss(kernel))
    ```
    """
    _collections.get({}).setdefault(key, []).append(value)


@registry.helper
def collected(key: str) -> list[Any]:
    """The values that the current step has collected so far, as `tf.get_collection` gave them.

    To drop it, pass the values in a list of your own.

    Args:
        key: The collection's name.

    Example:

    ```python
    loss = tf.add_n(kept.collected("losses"))
    ```
    """
    collections = _collections.get(None)
    if collections is None:
        raise RuntimeError(
            f"The collection {key!r} exists only inside a function that is decorated with `step`."
        )
    return list(collections.get(key, ()))


@registry.helper
def update_averages() -> None:
    """Call the functions in the collection "update_ops", which move batch normalization's averages.

    To drop it, use Keras's layer, which moves them whenever it is called with `training=True`.

    Example:

    ```python
    kept.update_averages()
    ```
    """
    updates = collected("update_ops")
    _collections.get()["update_ops"] = []  # a run did each op once
    for update in updates:
        update()
