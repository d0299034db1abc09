"""The list that is calling a callback's hook. Keras tells a callback nothing of its fellows."""

from collections.abc import Iterator
from typing import Any

from ...internals.frames import stack
from ...internals.private import is_keras


def fellows_of(callback: object) -> list[Any]:
    """The other callbacks, from inside `set_model` or `on_train_begin`. Hooks called by hand have none."""
    return [
        _unwrapped(each)
        for calling, entry in _lists_calling(callback)
        for each in calling.callbacks
        if each is not entry
    ]


def move_last(callback: object) -> None:
    """From inside `set_model`, so that it holds for every later hook."""
    for calling, entry in _lists_calling(callback):
        # A new list, since Keras is going through the old one.
        calling.callbacks = [*(each for each in calling.callbacks if each is not entry), entry]


def _lists_calling(callback: object) -> Iterator[tuple[Any, Any]]:
    """Each with its entry for the callback, which may be another callback that passes its hooks on."""
    callers = {id(callback)}
    for frame in stack():
        if frame.f_code.co_name in ("fit", "fit_generator"):
            return
        if frame.f_code.co_name not in ("set_model", "on_train_begin"):
            continue
        owner: Any = frame.f_locals.get("self")
        if is_keras(owner, "CallbackList") and id(owner) not in callers:
            entries = [each for each in owner.callbacks if id(_unwrapped(each)) in callers]
            yield from ((owner, entry) for entry in entries[:1])
        callers.add(id(owner))


def _unwrapped(callback: Any) -> Any:
    """`run` puts ours into proxies, for a Keras before 2.2.5."""
    return getattr(callback, "__wrapped__", callback)
