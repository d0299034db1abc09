"""Built-in functions that have changed or gone."""

import builtins
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from .arithmetic import ordered
from .autograph import not_converted

Function = Callable[..., Any]


@not_converted
def map(function: Function | None, *iterables: Iterable[Any]) -> list[Any]:
    """Gives a list, and pads the shorter iterables with None."""
    rows = itertools.zip_longest(*iterables)
    if function is None:
        return list(iterables[0] if len(iterables) == 1 else rows)
    return list(itertools.starmap(function, rows))


@not_converted
def filter(function: Function | None, iterable: Iterable[Any]) -> Any:
    """Gives a string for a string, a tuple for a tuple, and otherwise a list."""
    kept = builtins.filter(function, iterable)
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else list(kept)


def cmp(first: Any, second: Any) -> int:
    """Gives -1, 0 or 1."""
    return 0 if first == second else -1 if ordered(first) < ordered(second) else 1


@not_converted
def sorted(
    iterable: Iterable[Any], cmp: Function | None = None, key: Function | None = None, reverse: bool = False
) -> list[Any]:
    """Takes a function that compares two items."""
    ranked = functools.cmp_to_key(cmp) if cmp else ordered
    return builtins.sorted(iterable, key=lambda item: ranked(key(item) if key else item), reverse=reverse)


def apply(function: Function, args: Iterable[Any] = (), kwargs: Mapping[str, Any] | None = None) -> Any:
    """Calls the function."""
    return function(*args, **(kwargs or {}))


def input(prompt: str = "") -> Any:
    """Evaluates the line that is typed."""
    caller = sys._getframe(1)
    return eval(builtins.input(prompt), caller.f_globals, caller.f_locals)


def execfile(path: str, names: dict[str, Any] | None = None, local_names: Any = None) -> None:
    """Runs a file among the caller's names. Under `run`, the file is translated."""
    if names is None:
        names, local_names = sys._getframe(1).f_globals, sys._getframe(1).f_locals
    exec(compile(Path(path).read_bytes(), path, "exec"), names, local_names)
