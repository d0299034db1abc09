"""Methods that have changed or gone, and the old names of special methods."""

import functools
import operator
import types
from collections.abc import Callable, ItemsView, KeysView, Mapping, ValuesView
from typing import Any

from ..old_apis.python2 import SPECIAL_METHODS
from . import functions, text
from .autograph import not_converted

_COMPARISONS = ("lt", "le", "eq", "ne", "gt", "ge")


def _listed(name: str, owner: Any) -> Any:
    found = getattr(owner, name)()
    return list(found) if isinstance(found, KeysView | ValuesView | ItemsView) else found


def _iterated(name: str, owner: Any) -> Any:
    return iter(getattr(owner, name)())


def _sort(items: list[Any], *args: Any, **kwargs: Any) -> None:
    items[:] = functions.sorted(items, *args, **kwargs)


def _translate(string: str, table: Mapping[int, Any] | None, deletechars: str = "") -> str:
    return string.translate({**(table or {}), **dict.fromkeys(map(ord, deletechars))})


_VIEWS = ("keys", "values", "items")
# For an object that has no such method.
_GONE: dict[str, Callable[..., Any]] = {
    **{f"iter{name}": functools.partial(_iterated, name) for name in _VIEWS},
    **{f"view{name}": operator.methodcaller(name) for name in _VIEWS},
    "has_key": operator.contains,
    "next": next,
}
# For an object of these types.
_CHANGED: dict[str, tuple[Any, Callable[..., Any]]] = {
    **{name: (object, functools.partial(_listed, name)) for name in _VIEWS},
    "sort": (list, _sort),
    "translate": (str, _translate),
    "decode": (str | bytes, text.decode),
    "encode": (str | bytes, text.encode),
}


class _Methods:
    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        if name in _GONE and not hasattr(self._owner, name):
            return functools.partial(_GONE[name], self._owner)
        if name in _CHANGED and isinstance(self._owner, _CHANGED[name][0]):
            return functools.partial(_CHANGED[name][1], self._owner)
        return getattr(self._owner, name)


@not_converted
def methods(owner: Any) -> Any:
    """The object's methods as Python 2 had them, as in `methods(line).decode("utf-8")`."""
    return _Methods(owner)


def message(error: Any) -> Any:
    """An exception's `message`."""
    return getattr(error, "message", error.args[0] if len(error.args) == 1 else "")


def old_class(name: str, bases: tuple[type, ...], members: dict[str, Any]) -> type:
    """Given as `metaclass=`, it lets `next`, `__div__`, `__cmp__`, `__metaclass__` and their like work."""
    for old, new in SPECIAL_METHODS.items():
        if old in members:
            members.setdefault(new, _calling(old))
    if "__eq__" in members:  # Python 3 would take the hash away
        members.setdefault("__hash__", (bases[0] if bases else object).__hash__)
    for comparison in _COMPARISONS if "__cmp__" in members else ():
        members.setdefault(f"__{comparison}__", _by_cmp(getattr(operator, comparison)))
    options = {"metaclass": members["__metaclass__"]} if "__metaclass__" in members else {}
    return types.new_class(name, bases, options, lambda body: body.update(members))


def _calling(name: str) -> Callable[..., Any]:
    """By name, so that a subclass's own method is found."""
    return lambda self, *args: getattr(self, name)(*args)


def _by_cmp(compare: Callable[[int, int], bool]) -> Callable[[Any, Any], bool]:
    return lambda self, other: compare(self.__cmp__(other), 0)
