"""What Python has removed since 3.7."""

import functools
import inspect
import io
import pkgutil
import sys
from collections.abc import Callable, Set
from numbers import Real
from types import ModuleType
from typing import Any, NamedTuple

import wrapt

from ...internals.patching import Function
from ...old_apis import idioms
from ...old_apis.aliases import without_universal
from .restoring import add_members, for_old_code, grant, note, replace_function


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

    def from_any_hashable(seed: Function, *args: Any, **kwargs: Any) -> None:
        seed(*map(_as_seed, args), **{key: _as_seed(value) for key, value in kwargs.items()})

    def from_whole_floats(draw: Function, *args: Any, **kwargs: Any) -> Any:
        return draw(*map(_as_bound, args), **{key: _as_bound(value) for key, value in kwargs.items()})

    forms = {"seed": from_any_hashable, "randrange": from_whole_floats, "randint": from_whole_floats}
    for name, form in {**forms, "shuffle": _shuffle}.items():
        replace_function(random, name)(form)
        for_old_code(random.Random, name)(_as_method(form))
    for_old_code(random.Random, "__init__")(_as_method(from_any_hashable))


def _as_method(form: Function) -> Function:
    return lambda method, own, *args, **kwargs: form(functools.partial(method, own), *args, **kwargs)


def _as_seed(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | bytes | bytearray):
        return value
    note(idioms.PYTHON_ARGUMENTS)
    return hash(value) % 2**sys.hash_info.width


def _as_bound(value: Any) -> Any:
    if hasattr(value, "__index__") or not isinstance(value, Real) or value % 1:
        return value
    note(idioms.PYTHON_ARGUMENTS)
    return int(float(value))


def _shuffle(shuffle: Function, x: Any, random: Callable[[], float] | None = None) -> None:
    if random is None:
        return shuffle(x)
    note(idioms.PYTHON_ARGUMENTS)
    for last in range(len(x) - 1, 0, -1):
        other = int(random() * (last + 1))
        x[last], x[other] = x[other], x[last]


class _Open(wrapt.CallableObjectProxy):
    """Takes the mode 'U', which has made no difference in Python 3."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        mode = args[1] if len(args) > 1 else kwargs.get("mode")
        if isinstance(mode, str) and "U" in mode and grant(idioms.PYTHON_ARGUMENTS, ("codecs.", "pathlib.")):
            kwargs.pop("mode", None)
            args = (args[0] if args else kwargs.pop("file"), without_universal(mode), *args[2:])
        return self.__wrapped__(*args, **kwargs)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return pkgutil.resolve_name, ("builtins:open",)

    def __deepcopy__(self, memo: Any) -> "_Open":
        return self


def restore_open(builtins: ModuleType) -> None:
    if sys.version_info >= (3, 11):
        vars(builtins)["open"] = vars(io)["open"] = _Open(builtins.open)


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
