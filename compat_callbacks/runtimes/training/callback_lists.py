"""The list that is calling a callback's hook. Keras tells a callback nothing of its fellows."""

from typing import Any

from ...internals.frames import stack
from ...internals.private import is_keras


def fellows_of(callback: object) -> list[Any]:
    """The other callbacks, from inside `set_model` or `on_train_begin`. Hooks called by hand have none."""
    calling = _list_calling(callback)
    return [] if calling is None else [each for each in calling.callbacks if each is not callback]


def move_last(callback: object) -> None:
    """From inside `set_model`, so that it holds for every later hook."""
    if (calling := _list_calling(callback)) is not None:
        # A new list, since Keras is going through the old one.
        calling.callbacks = [*fellows_of(callback), callback]


def _list_calling(callback: object) -> Any:
    for frame in stack():
        if frame.f_code.co_name in ("set_model", "on_train_begin"):
            owner = frame.f_locals.get("self")
            if is_keras(owner, "CallbackList") and any(each is callback for each in owner.callbacks):
                return owner
    return None
