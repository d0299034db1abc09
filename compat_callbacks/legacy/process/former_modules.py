"""The paths that release 0.1.0 had for the classes of `run`. Pickles name them."""

import importlib
import importlib.util
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import activation
from .facade import OURS

_HEIRS = {"standalone": "keras_imitation", "bundled": "tf_keras_1_15", "tf1": "tensorflow_1"}
_KEPT = "compat_callbacks.kept"


def _heir(name: str) -> str | None:
    package, dot, module = name.removeprefix(OURS).partition(".")
    if not name.startswith(OURS) or package not in _HEIRS:
        return None
    places = (f"{OURS}{_HEIRS[package]}{dot}{module}", f"{_KEPT}.{module}")
    return next((place for place in places if importlib.util.find_spec(place)), None)


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if _heir(name) else None

    def exec_module(self, module: ModuleType) -> None:
        activation.activate()
        heir = importlib.import_module(str(_heir(module.__name__)))
        vars(module)["__getattr__"] = lambda name: getattr(heir, name)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
