"""Ways to give old code an old behaviour, while every library in the process keeps today's."""

import ctypes
import functools
import pkgutil
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from ...internals import frames
from ...internals.patching import Function
from ...internals.private import unsupported
from ...old_apis.idioms import Idiom
from .. import notice

_IMMUTABLE_TYPE = 1 << 8
_FIELDS_BEFORE_FLAGS = 19  # of a C type, after the header that every object has


def caller(depth: int = 1, through: tuple[str, ...] = ()) -> frames.Owner:
    """Whose code called the function that asks.

    `through` has the starts of `module.function` for functions that only pass a call on.
    """
    frame = sys._getframe(depth).f_back
    while (
        through and frame and f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}".startswith(through)
    ):
        frame = frame.f_back
    return frames.owner(frame.f_globals) if frame else "library"


def grant(idiom: Idiom, through: tuple[str, ...] = ()) -> bool:
    """Whether old code called the function that asks. The notice leaves out what only an original needs."""
    owner = caller(2, through)
    if owner == "user":
        notice.record(idiom)
    return owner != "library"


def add_names(module: ModuleType, idiom: Idiom, names: Mapping[str, Any]) -> None:
    """Show old code these names, where the module lacks them. A string is the dotted name of the value."""
    earlier = vars(module).get("__getattr__")

    def old_attribute(name: str) -> Any:
        if name in names and grant(idiom, (f"{__name__}.old_attribute",)):
            value = names[name]
            return pkgutil.resolve_name(value) if isinstance(value, str) else value
        if earlier:
            return earlier(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = old_attribute


class _OldMember:
    def __init__(self, name: str, idiom: Idiom, member: Any) -> None:
        self._name, self._idiom, self._member = name, idiom, member

    def __get__(self, instance: object, owner: type) -> Any:
        if not grant(self._idiom):
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")
        return self._member.__get__(instance, owner)


def add_members(cls: type, idiom: Idiom, **members: Any) -> None:
    """Show old code these methods and properties, where the class lacks them."""
    for name, member in members.items():
        if not hasattr(cls, name):
            set_member(cls, name, _OldMember(name, idiom, member))


def set_member(cls: type, name: str, value: Any) -> None:
    """`setattr`, for a class written in C too. Python then points the class's C slots at the new value."""
    if not cls.__flags__ & _IMMUTABLE_TYPE:
        return setattr(cls, name, value)
    offset = object.__basicsize__ + _FIELDS_BEFORE_FLAGS * ctypes.sizeof(ctypes.c_void_p)
    flags = ctypes.c_ulong.from_address(id(cls) + offset)
    if flags.value != cls.__flags__:
        raise unsupported(f"this Python lays out {cls.__name__}'s class in an unknown way")
    flags.value &= ~_IMMUTABLE_TYPE
    try:
        setattr(cls, name, value)
    finally:
        flags.value |= _IMMUTABLE_TYPE


def for_old_code(owner: Any, name: str, idiom: Idiom, applies: Callable[..., object]) -> Function:
    """Decorate the old form of `owner.name`, which gets today's as its first argument.

    It serves the calls that old code makes, and for whose arguments `applies` is true.
    """
    todays = getattr(owner, name)

    def replace(old: Function) -> Function:
        @functools.wraps(todays)
        def either(*args: Any, **kwargs: Any) -> Any:
            if caller() != "library" and applies(*args, **kwargs) and grant(idiom):
                return old(todays, *args, **kwargs)
            return todays(*args, **kwargs)

        setattr(owner, name, either)
        return old

    return replace
