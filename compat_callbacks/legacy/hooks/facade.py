"""Modules that show today's objects under their old names."""

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from opcode import opmap
from types import FrameType, ModuleType
from typing import Any

from ...internals.frames import owner
from ...old_apis.idioms import Idiom
from . import notice

OURS = "compat_callbacks.legacy."
_OUR_SOURCES = (OURS, "compat_callbacks.kept.")
_ABSENT: Any = object()
_MODULE_FACTS = ("__version__", "__git_version__", "__compiler_version__")


@dataclass(frozen=True)
class Recipe:
    """What an old module holds. Objects are named as `module` or `module:attribute`, and loaded on use."""

    sources: Iterable[str] = ()  # searched in order, and no further than needed
    links: Mapping[str, Callable[[], Any]] = field(default_factory=dict)  # single names, tried first
    idiom: Idiom | None = None  # to record when anything in the module is used
    name_idioms: Callable[[str], Idiom | None] = lambda name: None
    explain_missing: Callable[[str], str | None] = lambda path: None


@dataclass(frozen=True)
class Lazy:
    """Sources that cost something to get, such as a download."""

    generate: Callable[[], Iterator[str]]

    def __iter__(self) -> Iterator[str]:
        return self.generate()


def link(target: str) -> Callable[[], Any]:
    return lambda: pkgutil.resolve_name(target)


class Facade(ModuleType):
    """Looks each name up afresh, so that an assignment through one old path shows through all of them."""

    __slots__ = ("_found", "_make_recipe", "_replaced", "_submodule")

    def __init__(
        self, name: str, recipe: Callable[[], Recipe], submodule: Callable[[str], ModuleType | None]
    ) -> None:
        super().__init__(name)
        for slot, value in {
            "_make_recipe": recipe,
            "_submodule": submodule,
            "_replaced": {},
            "_found": {},
        }.items():
            object.__setattr__(self, slot, value)
        vars(self).update(__path__=[], __file__=__file__)

    @property
    def _recipe(self) -> Recipe:
        """Made on first use, since that loads TensorFlow, and a library may import `keras` while it loads."""
        return self._make_recipe()

    def _sources(self) -> Iterator[Any]:
        return map(pkgutil.resolve_name, self._recipe.sources)

    def _lookup(self, name: str) -> tuple[Any, Any]:
        """The name's value, and the source that holds it."""
        if name in self._recipe.links:
            return self._recipe.links[name](), None
        if submodule := self._submodule(f"{self.__name__}.{name}"):
            return submodule, None
        for source in self._sources():
            value = getattr(source, name, _ABSENT)
            if value is not _ABSENT and not (source.__name__.startswith(_OUR_SOURCES) and _is_tool(value)):
                return value, source
        return _ABSENT, None

    def _has(self, name: str) -> bool:
        return name in vars(self) or self._lookup(name)[0] is not _ABSENT

    def __getattr__(self, name: str) -> Any:
        # Keras asks for several names on every batch, so the search for their source is made once.
        source, idioms = self._found.get(name, (None, ()))
        value = _ABSENT if source is None else getattr(source, name, _ABSENT)
        if value is _ABSENT:
            value, idioms = self._find(name)
        if idioms and not notice.has(idioms) and _is_use(sys._getframe(1)):
            notice.record(*idioms)
        return value

    def _find(self, name: str) -> tuple[Any, tuple[Idiom, ...]]:
        if name == "__all__":
            return [name for name in dir(self) if name[0] != "_" and self._has(name)], ()
        if name.startswith("__") and name not in _MODULE_FACTS:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        value, source = self._lookup(name)
        if value is _ABSENT:
            reason = self._recipe.explain_missing(f"{self.__name__}.{name}")
            raise AttributeError(reason or f"module {self.__name__!r} has no attribute {name!r}")
        idioms = tuple(filter(None, (self._recipe.idiom, self._recipe.name_idioms(name))))
        if source is not None:
            self._found[name] = source, idioms
        return value, idioms

    def __dir__(self) -> list[str]:
        theirs = [source for source in self._sources() if not source.__name__.startswith(_OUR_SOURCES)]
        return sorted(
            {*vars(self), *self._recipe.links, *(name for source in theirs for name in dir(source))}
        )

    def __setattr__(self, name: str, value: Any) -> None:
        """Scripts patch Keras by assignment, so reach the module that Keras itself reads the name from."""
        if name.startswith("__") or isinstance(value, ModuleType):
            vars(self)[name] = value
            return
        old, source = self._lookup(name)
        if source is None:
            vars(self)[name] = value
            holders = [] if old is not _ABSENT else list(self._sources())
        else:
            home = sys.modules.get(getattr(old, "__module__", ""))
            is_function = callable(old) and not isinstance(old, type)
            holders = [source, home] if is_function and getattr(home, name, None) is old else [source]
        self._replaced.setdefault(name, (holders, old))
        for holder in {*holders, *self._replaced[name][0]}:
            setattr(holder, name, value)

    def __delattr__(self, name: str) -> None:
        """Undo an assignment, which is how `mock.patch` ends."""
        if name not in self._replaced:
            return super().__delattr__(name)
        vars(self).pop(name, None)
        holders, old = self._replaced.pop(name)
        for holder in set(holders):
            delattr(holder, name) if old is _ABSENT else setattr(holder, name, old)


def _is_tool(value: Any) -> bool:
    """Whether a module of ours only imported this. Its `Sequence` must not hide Keras's."""
    return isinstance(value, ModuleType) or getattr(value, "__module__", "") in ("typing", "collections.abc")


def _is_use(caller: FrameType) -> bool:
    """Whether a lookup shows that the script needs the name. An original's own lookups do not."""
    asker = caller
    while asker.f_back and str(asker.f_globals.get("__name__")).startswith(OURS):
        asker = asker.f_back
    return owner(asker.f_globals) != "original" and not is_star_import(caller)


def is_star_import(frame: Any) -> bool:
    """A star import fetches every name, which says nothing about those that the script uses."""
    is_importlib = frame.f_code.co_filename.startswith("<frozen importlib")
    before = frame.f_code.co_code[max(frame.f_lasti - 2, 0)]
    here = frame.f_code.co_code[frame.f_lasti]
    return is_importlib or (before == opmap["IMPORT_NAME"] and here != opmap["IMPORT_FROM"])
