"""Replaces functions of libraries. One that has moved is reported, since what it does would go unseen."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import threading
from types import FrameType
from typing import Any, Callable, Iterator, Mapping

import wrapt

Function = Callable[..., Any]
PACKAGE = __name__.partition(".")[0]


def _raise(what: str) -> None:
    raise AttributeError(what)


_report: Callable[[str], None] = _raise
_hooked_packages: list[tuple[str, set[str]]] = []


def report_missing_to(report: Callable[[str], None]) -> None:
    global _report
    _report = report


def wrap(owner: object, name: str, replacement: Function) -> None:
    """Replace `owner.name` by `replacement`, which gets the original first."""
    if owner is None or getattr(owner, name, None) is None:
        _report(f"{getattr(owner, '__name__', 'a library')} has no `{name}`")
    wrap_if_present(owner, name, replacement)


def wrap_if_present(owner: object, name: str, replacement: Function) -> None:
    """For what only some of the known releases have."""
    original = getattr(owner, name, None)
    if owner is None or original is None:
        return

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    # AutoGraph leaves a function with this mark as it is.
    vars(watched)["autograph_info__"] = None
    if inspect.isfunction(
        inspect.unwrap(original)
    ):  # Keras reads some signatures without looking behind a wrapper
        vars(watched)["__signature__"] = inspect.signature(original)
    setattr(owner, name, watched)


def on_import(names: str, patch: Callable[[Any], None]) -> None:
    """Call `patch` with each of these space-separated modules, as soon as it is loaded."""
    for name in names.split():
        wrapt.register_post_import_hook(patch, name)


def on_import_in_each_keras(what: str, patches: Mapping[str, Callable[[Any], None]]) -> None:
    """`patches` is by module. A Keras that loads none of them keeps its `what` in a place unknown to us."""
    hooked: set[str] = set()
    _hooked_packages.append((what, hooked))
    for name, patch in patches.items():
        on_import(name, patch)
        on_import(name, lambda module: hooked.add(module.__name__.partition(".")[0]))


def report_unhooked_kerases() -> None:
    for package in ("keras", "tf_keras"):
        for what, hooked in _hooked_packages:
            if getattr(sys.modules.get(package), "__name__", None) == package and package not in hooked:
                _report(f"{package} keeps its {what} in an unknown place")


def argument(args: tuple[Any, ...], kwargs: dict[str, Any], position: int, name: str) -> Any:
    return args[position] if position < len(args) else kwargs.get(name)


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
