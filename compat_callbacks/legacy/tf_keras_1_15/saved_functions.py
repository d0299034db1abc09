"""The functions of saved `Lambda` layers, which a file holds as the bytecode of the Python that saved it."""

import sys
from collections.abc import Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

from ...internals.patching import Function
from ...internals.private import is_keras_module
from ...lambdas import recovery
from ...lambdas.errors import MissingValuesError, UnreadableError
from ...lambdas.formulas import Formula
from ...old_apis import behaviours, idioms
from ..errors import explain
from ..hooks import notice
from ..release import had


def load_function(
    func_load: Function, code: Any, defaults: Any = None, closure: Any = None, globs: Any = None
) -> Function:
    """Replaces Keras's `func_load`. `globs` includes the custom objects."""
    if isinstance(code, tuple | list):
        code, defaults, closure = code
    defaults = None if defaults is None else tuple(defaults)
    saved, names = (code, defaults, closure), globs or {}
    try:
        if given := _given_function(recovery.name_of(saved), names):
            if len(closure or ()) != len(given.__code__.co_freevars):
                return given
            cells = tuple(map(CellType, closure or ()))
            return FunctionType(
                given.__code__, given.__globals__, None, defaults or given.__defaults__, cells
            )
        if recovery.is_this_pythons(saved):
            return func_load(code, defaults, closure, globs)
        text = recovery.recover(saved, names, is_tensorflow_2=not had(behaviours.TENSORFLOW_1))
        recovered = Formula(text).as_function(_backend(names))
    except UnreadableError as error:
        advice = (
            "those values" if isinstance(error, MissingValuesError) else "it, under the name in its `def`,"
        )
        raise ValueError(
            explain(
                f"Another version of Python saved a `Lambda` layer of this model, whose function {error}",
                f"Pass {advice} in `custom_objects`. Or build the model again in code, and call "
                "`load_weights` on the file.",
                idioms.LAMBDA_BYTECODE,
            )
        ) from error
    notice.record(idioms.LAMBDA_BYTECODE)
    vars(recovered)["saved_as"] = saved
    return recovered


def dump_function(func_dump: Function, function: Function) -> Any:
    """Replaces Keras's `func_dump`. A recovered function is saved as it was found."""
    return getattr(function, "saved_as", None) or func_dump(function)


def _backend(names: Mapping[str, Any]) -> ModuleType:
    if isinstance(names.get("K"), ModuleType):
        return names["K"]
    return sys.modules.get("keras.backend") or sys.modules["tf_keras.src.backend"]


def _given_function(name: str, names: Mapping[str, Any]) -> FunctionType | None:
    functions = {
        key: value
        for key, value in names.items()
        if isinstance(value, FunctionType) and not is_keras_module(str(value.__module__))
    }
    by_own_name = {f.__name__: f for f in functions.values() if f.__name__.isidentifier()}
    return (by_own_name | functions).get(name)
