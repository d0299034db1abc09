"""Temporary wrappers around a model's or a layer's functions."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from ..internals.shapes import Model
from .loop import Loop

# It receives the function that it wraps, and that function's arguments.
Interceptor = Callable[..., Any]


@contextlib.contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Shadow an attribute, out of sight of Keras's attribute tracking."""
    attributes = vars(owner)
    saved = {name: attributes[name]} if name in attributes else {}
    attributes[name] = value
    try:
        yield
    finally:
        del attributes[name]
        attributes.update(saved)


def unconverted(function: Any) -> Any:
    """Spare our own code AutoGraph's slow rewrite, without switching it off for the code that it calls."""
    function.autograph_info__ = None
    return function


def converted(function: Callable[..., Any]) -> Callable[..., Any]:
    """The user's code, with the AutoGraph rewrite that it would get without an `unconverted` caller."""
    autograph = tf.__internal__.autograph
    return lambda *args, **kwargs: autograph.tf_convert(function, autograph.control_status_ctx())(
        *args, **kwargs
    )


@contextlib.contextmanager
def called_through(function: Any, interceptor: Interceptor) -> Iterator[None]:
    """For a back-end function that a loop holds already, so that it is its class that has to change."""
    original = type(function)

    def call(_: Any, inputs: Any) -> Any:
        return interceptor(functools.partial(original.__call__, function), inputs)

    function.__class__ = type(original.__name__, (original,), {"__call__": call})
    try:
        yield
    finally:
        function.__class__ = original


class Intercepted:
    """Stands in for a function of the model while any interceptor is added, in any order.

    No hook reports an exception, so an interceptor whose loop has ended is dropped at the next call.
    """

    def __init__(self, model: Model, name: str) -> None:
        self._model = model
        self._name = name
        self._function: Any = None
        self._was_instance_attribute = False
        self._active: dict[object, tuple[Interceptor, Loop | None]] = {}

    def add(self, owner: object, interceptor: Interceptor, loop: Loop | None) -> None:
        self._active[owner] = interceptor, loop
        self._install()

    def remove(self, owner: object) -> None:
        self._active.pop(owner, None)
        if not self._active:
            self._uninstall()

    @contextlib.contextmanager
    def lifted(self) -> Iterator[None]:
        """Expose Keras's own function, to inspect or to replace it."""
        self._uninstall()
        try:
            yield
        finally:
            if self._active:
                self._install()

    def __call__(self, *arguments: Any) -> Any:
        for owner, (_, loop) in list(self._active.items()):
            if loop is not None and not loop.is_running():
                self.remove(owner)
        call = self._function
        for interceptor in dict.fromkeys(interceptor for interceptor, _ in self._active.values()):
            call = functools.partial(interceptor, call)
        return call(*arguments)

    def __getattr__(self, name: str) -> Any:
        """Other callbacks may use the function's attributes meanwhile."""
        return getattr(vars(self).get("_function"), name)

    def _install(self) -> None:
        attributes = self._model.__dict__
        if attributes.get(self._name) is not self:
            self._was_instance_attribute = self._name in attributes
            self._function = getattr(self._model, self._name)
            attributes[self._name] = self

    def _uninstall(self) -> None:
        attributes = self._model.__dict__
        if attributes.get(self._name) is self:
            del attributes[self._name]
            if self._was_instance_attribute:
                attributes[self._name] = self._function
