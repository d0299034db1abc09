"""Placeholders for what cannot be restored. One can be imported, and fails when it is used."""

from types import ModuleType
from typing import Any, NoReturn

from ...old_apis.idioms import Idiom
from ..errors import NotRestoredError, explain


def refusal(path: str, way_forward: str, idiom: Idiom) -> type:
    """A class, so that it can stand for a function, a base class or the subject of `isinstance`."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotRestoredError(explain(f"`{path}` is not restored", way_forward, idiom))

    return type(path.rpartition(".")[2], (), {"__new__": refuse})


def refuse_the_rest(module: ModuleType, way_forward: str, idiom: Idiom) -> ModuleType:
    """Makes a refusal of every name that `module` lacks."""

    def find(name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return vars(module).setdefault(name, refusal(f"{module.__name__}.{name}", way_forward, idiom))

    vars(module)["__getattr__"] = find
    return module
