"""Replaces functions of libraries, whichever of them a side has. TensorFlow has always brought wrapt."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from types import FrameType
from typing import Any, Callable, Iterator

import wrapt

Function = Callable[..., Any]
PACKAGE = __name__.partition(".")[0]


def wrap(owner: object, name: str, replacement: Function) -> None:
    """Replace `owner.name`, if there is one, by `replacement`, which gets the original first."""
    original = getattr(owner, name, None)
    if owner is None or original is None:
        return

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    # AutoGraph leaves a function with this mark as it is.
    vars(watched)["autograph_info__"] = None
    setattr(owner, name, watched)


def on_import(names: str, patch: Callable[[Any], None]) -> None:
    """Call `patch` with each of these space-separated modules, as soon as it is loaded."""
    for name in names.split():
        wrapt.register_post_import_hook(patch, name)


def argument(args: tuple[Any, ...], kwargs: dict[str, Any], position: int, name: str) -> Any:
    return args[position] if position < len(args) else kwargs.get(name)


def with_argument(
    args: tuple[Any, ...], kwargs: dict[str, Any], position: int, name: str, value: Any
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if position < len(args):
        return (*args[:position], value, *args[position + 1 :]), kwargs
    return args, {**kwargs, name: value}


def callers() -> Iterator[FrameType]:
    frame = sys._getframe(1).f_back
    while frame is not None:
        yield frame
        frame = frame.f_back


class Scope(threading.local):
    """A value that holds in one thread, for the length of a `with`."""

    value: Any = None

    @contextlib.contextmanager
    def set_to(self, value: Any) -> Iterator[None]:
        previous, self.value = self.value, value
        try:
            yield
        finally:
            self.value = previous
