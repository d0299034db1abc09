"""Graph mode ran a script's functions at once, and eager mode runs them later, when a loop has moved on."""

import functools
import numbers
import types
import weakref
from collections.abc import Iterator
from typing import Any

import tensorflow as tf
from tf_keras.src.layers import Lambda

from ....internals.frames import is_users
from ....internals.patching import Function, around
from ....internals.shapes import Layer, Nested
from ....old_apis import behaviours
from ....runtimes.interception import unconverted
from ... import settings
from ...release import had

_PLAIN = (numbers.Number, str, slice, tuple, range)


def _was_a_graph() -> bool:
    return settings.current.mode == "eager" and had(behaviours.TENSORFLOW_1)


def _global_names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _global_names(inner)


def _kept(cell: types.CellType) -> types.CellType:
    is_plain = cell != types.CellType() and isinstance(cell.cell_contents, _PLAIN)
    return types.CellType(cell.cell_contents) if is_plain else cell


def _with_values_of_now(function: Any) -> Any:
    """The function, whose numbers and texts from outside stay as they are at this moment."""
    if not isinstance(function, types.FunctionType) or not is_users(function.__globals__):
        return function
    scope, cells = function.__globals__, function.__closure__ or ()
    values = {
        name: scope[name] for name in _global_names(function.__code__) if isinstance(scope.get(name), _PLAIN)
    }
    kept_cells = tuple(map(_kept, cells))
    copies = [(kept, cell) for kept, cell in zip(kept_cells, cells, strict=True) if kept is not cell]
    if not values and not copies:
        return function

    @unconverted
    @functools.wraps(function)
    def as_then(*args: Any, **kwargs: Any) -> Any:
        is_unchanged = all(scope.get(name) is value for name, value in values.items()) and all(
            kept.cell_contents is cell.cell_contents for kept, cell in copies
        )
        if is_unchanged:
            return function(*args, **kwargs)
        copy = types.FunctionType(
            function.__code__, {**scope, **values}, None, function.__defaults__, kept_cells
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy(*args, **kwargs)

    return as_then


def bound_early(functions: Nested) -> Nested:
    """The losses or metrics of a `compile`."""
    return tf.nest.map_structure(_with_values_of_now, functions) if _was_a_graph() else functions


def apply() -> None:
    if not _was_a_graph():
        return
    bound: weakref.WeakKeyDictionary[Layer, Function] = weakref.WeakKeyDictionary()

    @around(Lambda, "__call__")
    def call(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
        function = layer.function  # which is put back, as it is what a saved model holds
        if layer not in bound:
            bound[layer] = _with_values_of_now(function)
        vars(layer).update(function=bound[layer])
        try:
            return original(layer, *args, **kwargs)
        finally:
            vars(layer).update(function=function)
