"""What Python has removed since 3.7."""

import inspect
import sys
from collections.abc import Set
from types import ModuleType
from typing import Any, NamedTuple

from ...internals.patching import Function
from ...old_apis import idioms
from .restoring import add_members, note, replace_function


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getargspec(func: Function) -> ArgSpec:
    return ArgSpec(*inspect.getfullargspec(func)[:4])


def restore_random(random: ModuleType) -> None:
    @replace_function(random, "sample")
    def from_sets_too(sample: Function, population: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(population, Set):
            note(idioms.PYTHON_ALIASES)
            population = tuple(population)
        return sample(population, *args, **kwargs)


def restore_forking(multiprocessing: ModuleType) -> None:
    """From Python 3.14, a worker on Linux runs the script again. The script may still choose a method."""
    if sys.platform == "linux" and sys.version_info >= (3, 14):
        multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")


def restore_threads(threading: ModuleType) -> None:
    add_members(threading.Thread, idioms.PYTHON_ALIASES, isAlive=lambda thread: thread.is_alive())


def restore_elements(tree: ModuleType) -> None:
    def iterate(element: Any, tag: str | None = None) -> list[Any]:
        return list(element.iter(tag))

    add_members(tree.Element, idioms.PYTHON_ALIASES, getchildren=lambda node: list(node), getiterator=iterate)
    add_members(tree.ElementTree, idioms.PYTHON_ALIASES, getiterator=iterate)
