"""Replaces functions and methods of libraries in this process."""

import functools
from collections.abc import Callable
from typing import Any

import wrapt

from .private import private

Function = Callable[..., Any]


def wrap(owner: object, name: str, replacement: Function) -> None:
    """Replace `owner.name` by `replacement`, which gets the original as its first argument."""
    original = private(owner, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    setattr(owner, name, wrapper)


def around(owner: object, name: str) -> Callable[[Function], Function]:
    """`wrap`, as a decorator of the replacement."""

    def replace(replacement: Function) -> Function:
        wrap(owner, name, replacement)
        return replacement

    return replace


def when_imported(names: str, patch: Callable[[Any], None]) -> None:
    """Call `patch` with each of these space-separated modules, as soon as it is loaded."""
    for name in names.split():
        wrapt.register_post_import_hook(patch, name)
