"""Replaces functions and methods of libraries in this process."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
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


def with_old_signature(
    function: Function,
    inserted: Collection[str] = (),
    renamed: Mapping[str, str] | None = None,
    defaults: Mapping[str, object] | None = None,
) -> Function:
    """`function`, with `inserted` parameters out of the positional order, and old keywords and defaults."""
    renamed, defaults = renamed or {}, defaults or {}
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(
            kind=parameter.KEYWORD_ONLY if name in inserted else parameter.kind,
            default=defaults.get(name, parameter.default),
        )
        for name, parameter in signature.parameters.items()
    ]
    positional = [
        parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]
    unmoved = min(
        (list(signature.parameters).index(name) for name in inserted if name in signature.parameters),
        default=len(positional),
    )

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if len(args) > len(positional):
            raise TypeError(
                f"{function.__qualname__}() takes {len(positional)} positional arguments, not {len(args)}"
            )
        moved = dict(zip(positional[unmoved:], args[unmoved:], strict=False))
        given = {renamed.get(name, name): value for name, value in kwargs.items()}
        unset = {
            name: value for name, value in defaults.items() if name not in {*positional[: len(args)], *given}
        }
        return function(*args[:unmoved], **moved, **given, **unset)

    wrapper.__signature__ = signature.replace(parameters=sorted(parameters, key=lambda each: each.kind))  # type: ignore[attr-defined]
    return wrapper
