"""Helpers that TensorFlow's AutoGraph must not compile."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


def not_converted(function: _Function) -> _Function:
    """AutoGraph calls a function that has this attribute as it is, and does not compile it again."""
    vars(function)["autograph_info__"] = None
    return function
