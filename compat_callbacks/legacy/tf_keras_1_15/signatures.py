"""Gives a function of tf-keras the signature that the catalogue has for it."""

import functools
import inspect
from typing import Any

from ...internals.frames import called_by_user
from ...internals.patching import Function
from ...old_apis import idioms
from ...old_apis.defaults import CHANGED_DEFAULTS, INSERTED_PARAMETERS
from ...old_apis.renames import RENAMED_PARAMETERS
from ..hooks import notice


def with_old_signature(function: Function, path: str) -> Function:
    """`function`, with the later parameters out of the positional order, and old keywords and defaults."""
    inserted = INSERTED_PARAMETERS.get(path, ())
    renamed, defaults = RENAMED_PARAMETERS.get(path, {}), CHANGED_DEFAULTS.get(path, {})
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
        restored = {
            idioms.ARGUMENT_ORDER: moved,
            idioms.RENAMED_KEYWORDS: renamed.keys() & kwargs,
            idioms.LAYER_DEFAULTS: unset,
        }
        if any(restored.values()) and called_by_user():
            notice.record(*(idiom for idiom, arguments in restored.items() if arguments))
        return function(*args[:unmoved], **moved, **given, **unset)

    wrapper.__signature__ = signature.replace(parameters=sorted(parameters, key=lambda each: each.kind))  # type: ignore[attr-defined]
    return wrapper
