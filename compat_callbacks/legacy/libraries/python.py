"""Names that Python has removed."""

import collections
import inspect
import time
from typing import Any, NamedTuple

from ...internals.patching import Function
from ...old_apis import aliases, idioms
from .restoring import add_names


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getargspec(func: Function) -> ArgSpec:
    return ArgSpec(*inspect.getfullargspec(func)[:4])


def restore() -> None:
    add_names(collections, idioms.PYTHON_ALIASES, aliases.COLLECTIONS_ALIASES)
    add_names(time, idioms.PYTHON_ALIASES, aliases.TIME_ALIASES)
    add_names(inspect, idioms.PYTHON_ALIASES, {"getargspec": getargspec, "ArgSpec": ArgSpec})
