"""Makes each part, which is written once, known to each Keras.

Saved models name a part `compat_callbacks>NAME`, so names and arguments never change.

`migrate --to native` copies the parts' source. It reads the decorators below, so a part is declared by a
`def` or `class` statement at the top of its module, and the mixins of a class are in that module too.
"""

import functools
import importlib
import operator
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from ..internals.patching import Function, wrap
from ..internals.private import private, unsupported

PACKAGE = "compat_callbacks"
IS_COPY = False  # true in a copy, where our commands are not at hand
_HOMES = {"keras": "compat_callbacks.kept", "tf_keras": "compat_callbacks.kept.tf_keras"}

_Part = TypeVar("_Part", bound=Callable[..., Any])
_functions: dict[str, Callable[..., Any]] = {}
_classes: dict[str, tuple[type, str, str]] = {}
_unsaved: set[str] = set()


def function(part: _Part) -> _Part:
    """Declare a function of TensorFlow tensors as a part."""
    _functions[part.__name__] = part
    return part


def helper(part: _Part) -> _Part:
    """Declare a function or a plain class that no saved model names."""
    _unsaved.add(part.__name__)
    return function(part)


def subclass_of(base: str, in_keras_2: str | None = None, is_saved: bool = True) -> Callable[[_Part], _Part]:
    """Declare a mixin as a part. It goes before the class at the path `base`, as in `layers.Dense`.

    The mixin finds its Keras module in `self._keras`, and `self._is_keras_3`.
    """

    def declare(mixin: Any) -> Any:
        _classes[mixin.__name__] = (mixin, base, in_keras_2 or base)
        _unsaved.update(() if is_saved else [mixin.__name__])
        return mixin

    return declare


def keras_2_only(method: _Part) -> _Part:
    """Mark a mixin's method that Keras 3 never calls, so that a copy leaves it out."""
    return method


def names() -> list[str]:
    return sorted([*_functions, *_classes])


def saved_name(name: str) -> str:
    return f"{PACKAGE}>{name}"


def part(name: str, package: str) -> Any:
    if name in _functions:
        return _functions[name]
    if name not in _classes:
        raise AttributeError(f"module {_HOMES[package]!r} has no attribute {name!r}")
    keras = importlib.import_module(package)
    if not _is_current(keras):
        raise unsupported(f"has no kept.{name} for the old Keras that `run` provides, which needs none")
    return _parts_for(keras)[name]


def register_in(keras: ModuleType) -> None:
    if _is_current(keras):
        _parts_for(keras)


def _is_current(keras: ModuleType) -> bool:
    """Under `run`, `keras` is an old release or has an old layout, and so no `src`."""
    return vars(keras).get("__file__") is not None and f"{keras.__name__}.src" in sys.modules


@functools.cache
def _parts_for(keras: ModuleType) -> dict[str, Any]:
    is_keras_3 = hasattr(keras, "ops")
    parts: dict[str, Any] = dict(_functions)
    for name, (mixin, base, base_in_keras_2) in _classes.items():
        parent = operator.attrgetter(base if is_keras_3 else base_in_keras_2)(keras)
        members = {
            "__module__": _HOMES[keras.__name__],
            "__doc__": mixin.__doc__,
            "_keras": keras,
            "_is_keras_3": is_keras_3,
        }
        parts[name] = type(parent)(name, (mixin, parent), members)
    for name, made in parts.items():
        if name not in _unsaved:
            keras.saving.register_keras_serializable(PACKAGE, name)(made)
    if not is_keras_3:
        _save_functions_by_name(f"{keras.__name__}.src")
    return parts


def _save_functions_by_name(source: str) -> None:
    """Keras 2 describes activations in one place and other functions in another, each with its own fault."""
    # From 2.13 on it writes a custom activation to HDF5 in a form that it cannot read, unless it is listed.
    plain_names = private(importlib.import_module(f"{source}.activations"), "_TF_ACTIVATIONS_V2")
    plain_names[_functions["hard_sigmoid"].__name__] = saved_name("hard_sigmoid")
    # 2.15 saves a loss's bare name, and so loads its own function of that name.
    serialization = importlib.import_module(f"{source}.saving.serialization_lib")
    wrap(serialization, "_get_class_or_fn_config", _under_saved_name)


def _under_saved_name(describe: Function, part: Any) -> Any:
    is_ours = any(part is each for name, each in _functions.items() if name not in _unsaved)
    return saved_name(part.__name__) if is_ours else describe(part)
