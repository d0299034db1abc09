"""Ways to give old code an old behaviour, while every library in the process keeps today's."""

import ctypes
import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable, Mapping
from types import GetSetDescriptorType, ModuleType
from typing import Any

import wrapt

from ...internals import frames
from ...internals.patching import Function
from ...internals.private import unsupported
from ...old_apis.idioms import Idiom
from ..hooks import notice

_IMMUTABLE_TYPE = 1 << 8
_FIELDS_BEFORE_FLAGS = 19  # of a C type, after the header that every object has
# In a function that AutoGraph has converted, it makes each call.
AUTOGRAPH = "tensorflow.python.autograph."
_OURS = (AUTOGRAPH, f"{__name__}.either", f"{__package__}.neighbours.translated")
# A name that a module lacks is looked up through these.
_LOOKUPS = (
    f"{__name__}.old_attribute",
    f"{__package__}.neighbours.forwarded",
    f"{__name__}.get",
    "pkgutil.resolve_name",
)


def caller(depth: int = 1, through: tuple[str, ...] = ()) -> frames.Owner:
    """Whose code called the function that asks.

    `through` has the starts of `module.function` for functions that only pass a call on.
    """
    frame = sys._getframe(depth).f_back
    while frame:
        owner = frames.owner(frame.f_globals)
        if owner != "library" or not through:
            return owner
        if not f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}".startswith(through):
            break
        frame = frame.f_back
    return "library"


def grant(idiom: Idiom, through: tuple[str, ...] = ()) -> bool:
    """Whether old code called the function that asks. The notice leaves out what only an original needs."""
    owner = caller(2, through)
    if owner == "user":
        notice.record(idiom)
    return owner != "library"


def note(idiom: Idiom) -> None:
    """For an old form, which runs only for old code, once it knows that it makes a difference."""
    grant(idiom, (f"{__package__}.",))


def add_names(module: ModuleType, idiom: Idiom, names: Mapping[str, Any]) -> None:
    """Show old code these names, where the module lacks them. A string is the dotted name of the value."""

    def get(value: Any) -> Any:
        return pkgutil.resolve_name(value) if isinstance(value, str) else value

    add_lazy_names(module, idiom, {name: functools.partial(get, value) for name, value in names.items()})


def add_lazy_names(module: ModuleType, idiom: Idiom, getters: Mapping[str, Callable[[], Any]]) -> None:
    earlier = vars(module).get("__getattr__")

    def old_attribute(name: str) -> Any:
        if name in getters and grant(idiom, _LOOKUPS):
            return getters[name]()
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
        # NumPy 2.0 to 2.2 keep members that only raise.
        if not hasattr(cls, name) or isinstance(getattr(cls, name), GetSetDescriptorType):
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


def set_metaclass(cls: type, metaclass: type) -> None:
    """`cls.__class__ = metaclass`, which Python allows for every metaclass but `type` itself."""
    field = ctypes.c_void_p.from_address(id(cls) + object.__basicsize__ - ctypes.sizeof(ctypes.c_void_p))
    if field.value != id(type(cls)) or metaclass.__basicsize__ != type(cls).__basicsize__:
        raise unsupported(f"this Python lays out {cls.__name__}'s class in an unknown way")
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(metaclass))
    field.value = id(metaclass)


def for_old_code(cls: type, name: str) -> Callable[[Function], Function]:
    """Decorate the old form of a method. It gets today's as its first argument, and serves old code."""
    todays = getattr(cls, name)

    def replace(old: Function) -> Function:
        @functools.wraps(todays)
        def either(*args: Any, **kwargs: Any) -> Any:
            return old(todays, *args, **kwargs) if caller(1, _OURS) != "library" else todays(*args, **kwargs)

        setattr(cls, name, either)
        return old

    return replace


def replace_function(module: ModuleType, name: str) -> Callable[[Function], Function]:
    """`for_old_code`, for a module's function. Libraries get the very same object as ever."""

    def replace(old: Function) -> Function:
        if name not in vars(_own_class(module)):
            setattr(type(module), name, _ByCaller(name))
        vars(type(module))[name].forms.append(old)
        return old

    return replace


def replace_values(
    module: ModuleType, getters: Mapping[str, Callable[[], Any]], idiom: Idiom | None = None
) -> None:
    """Show old code other values under these names, whether or not the module has them."""
    for name, get in getters.items():
        setattr(_own_class(module), name, _OldValue(name, get, idiom))


class _OldValue:
    def __init__(self, name: str, get: Callable[[], Any], idiom: Idiom | None) -> None:
        self._name, self._get, self._idiom = name, get, idiom

    def __get__(self, module: ModuleType, owner: type) -> Any:
        if grant(self._idiom, _LOOKUPS) if self._idiom else caller(1, _LOOKUPS) != "library":
            return self._get()
        if self._name not in vars(module):
            raise AttributeError(f"module {module.__name__!r} has no attribute {self._name!r}")
        return vars(module)[self._name]

    def __set__(self, module: ModuleType, value: Any) -> None:
        if caller() == "library":
            vars(module)[self._name] = value
        else:
            self._get = lambda: value

    def __delete__(self, module: ModuleType) -> None:
        """`mock.patch` ends with this, and then assigns what it had found."""


def _own_class(module: ModuleType) -> type:
    if not isinstance(module, _Module):
        module.__class__ = type("module", (_Module, type(module)), {})
    return type(module)


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        """Without this method, Python 3.14 reads past the class from the second time that a line runs."""
        return super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        """cloudpickle knows a module by its exact type."""
        return importlib.import_module, (self.__name__,)


class _OldFunction(wrapt.CallableObjectProxy):
    """It equals today's function, by which libraries look up how to treat it."""

    def __init__(self, todays: Function, call: Function, place: tuple[ModuleType, str]) -> None:
        super().__init__(todays)
        self._self_call, self._self_place = call, place

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._self_call(*args, **kwargs)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _old_function, self._self_place

    def __deepcopy__(self, memo: Any) -> "_OldFunction":
        return self


def _old_function(module: ModuleType, name: str) -> Function:
    found = vars(type(module)).get(name)
    return found.old(module) if found else getattr(module, name)


class _ByCaller:
    def __init__(self, name: str) -> None:
        self.forms: list[Function] = []
        self._name = name
        self._old: Function | None = None
        self._assigned: Function | None = None

    def _todays(self, module: ModuleType) -> Function:
        names = module.__dict__
        if self._name in names:
            return names[self._name]
        raise AttributeError(self._name)  # a lazy module's `__getattr__` takes over

    def old(self, module: ModuleType) -> Function:
        if self._old is None:
            todays = getattr(module, self._name)
            call = functools.reduce(lambda inner, form: functools.partial(form, inner), self.forms, todays)
            self._old = _OldFunction(todays, call, (module, self._name))
        return self._old

    def __get__(self, module: ModuleType | None, owner: type) -> Any:
        if module is None:
            return self
        if caller(1, _LOOKUPS) == "library":
            return self._todays(module)
        return self._assigned or self.old(module)

    def __set__(self, module: ModuleType, value: Function) -> None:
        """A script's own patch is for everyone, and wraps the old form if it wants it."""
        self._assigned = value
        module.__dict__[self._name] = value.__wrapped__ if isinstance(value, _OldFunction) else value

    def __delete__(self, module: ModuleType) -> None:
        self._assigned = None
        del module.__dict__[self._name]
