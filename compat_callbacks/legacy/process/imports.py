"""The import hooks.

`keras` is replaced for the whole process, since two versions of it cannot share one name. `tensorflow` is
replaced only in the user's code and the originals: libraries, tf-keras among them, need the real one.
"""

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ...internals.frames import is_old
from ..keras_imitation import modules as keras_modules
from ..tensorflow_1 import modules as tensorflow_modules
from . import activation

_real_import = builtins.__import__
_real_import_module = importlib.import_module
_WATCHED = {"tensorflow", *keras_modules.ROOTS}


class _KerasFinder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if keras_modules.exists(name) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return keras_modules.create(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A facade has no code to run."""


def _prepare(name: str, fromlist: Sequence[str], importer: Mapping[str, Any]) -> bool:
    """Get ready for an import by old code, and tell whether it is one of TensorFlow."""
    root = name.partition(".")[0]
    if root not in _WATCHED or not is_old(importer):
        return False
    activation.activate()
    if root != "tensorflow":
        keras_modules.record_import(name, fromlist, sys._getframe(2).f_code)
    return root == "tensorflow"


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if level or not _prepare(name, fromlist or (), globals or sys._getframe(1).f_globals):
        return _real_import(name, globals, locals, fromlist, level)
    module = tensorflow_modules.import_module(name, fromlist or ())
    return module if fromlist else tensorflow_modules.import_module("tensorflow")


def _import_module(name: str, package: str | None = None) -> ModuleType:
    if _prepare(name, (), sys._getframe(1).f_globals):
        return tensorflow_modules.import_module(name)
    return _real_import_module(name, package)


def install() -> None:
    if builtins.__import__ is _import:
        return
    for name in [name for name in sys.modules if name.partition(".")[0] == "keras"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _KerasFinder())
    builtins.__import__ = _import
    importlib.import_module = _import_module
