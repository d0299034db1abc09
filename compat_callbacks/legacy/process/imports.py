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
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import wrapt

from ...internals.frames import is_old, is_users, stack
from ...old_apis.versions import Until
from .. import keras_usage
from ..keras_imitation import modules as keras_modules
from ..original_keras import loading as original_keras
from ..release import predates
from ..tensorflow_1 import modules as tensorflow_modules
from ..tensorflow_2 import modules as tensorflow_2
from . import activation, former_modules

_real_import = builtins.__import__
_real_import_module = importlib.import_module
_WATCHED = {"tensorflow", *keras_modules.ROOTS}


class _KerasFinder(MetaPathFinder, Loader):
    """Serves the original's packages, or else every module of the imitation."""

    has_served = False
    _home: Path | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        exists = keras_modules.exists if predates(Until.VERSION_1) else tensorflow_2.keras_exists
        is_ours = name in keras_modules.ROOTS or (self._home is None and exists(name))
        return ModuleSpec(name, self, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if not self.has_served:
            # TensorFlow 2.15 tries it, and wants today's. Ours needs a TensorFlow that has loaded.
            if any(map(_is_loading_tensorflow, stack())):
                raise ModuleNotFoundError(f"No module named {spec.name!r} yet", name=spec.name)
            self._home = original_keras.folder() if predates(Until.VERSION_1) else None
            self.has_served = True
        if not predates(Until.VERSION_1):
            return tensorflow_2.create_keras(spec.name)
        if self._home is None:
            return keras_modules.create(spec.name)
        activation.activate()
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._home is not None:
            original_keras.execute(module, self._home)
        wrapt.notify_module_loaded(module)


_finder = _KerasFinder()


def _is_loading_tensorflow(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "tensorflow"


def has_served_keras() -> bool:
    return _finder.has_served


def is_installed() -> bool:
    return builtins.__import__ is _import


def _prepare(name: str, fromlist: Sequence[str], importer: Mapping[str, Any]) -> bool:
    """Get ready for an import by old code, and tell whether it is one of TensorFlow."""
    root = name.partition(".")[0]
    if root not in _WATCHED or not is_old(importer):
        return False
    activation.activate()
    if root != "tensorflow" and is_users(importer) and predates(Until.VERSION_1):
        keras_usage.note_import(name, fromlist, sys._getframe(2).f_code)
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
    if is_installed():
        return
    for name in [name for name in sys.modules if name.partition(".")[0] == "keras"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _finder)
    former_modules.install()
    builtins.__import__ = _import
    importlib.import_module = _import_module
