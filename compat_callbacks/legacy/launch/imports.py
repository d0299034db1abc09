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
from ...old_apis import behaviours
from .. import settings
from ..hooks import keras_usage, migrated
from ..hooks.facade import Facade, Recipe
from ..original_keras import loading as original_keras
from ..release import had
from ..tensorflow_1 import modules as tensorflow_modules
from ..tensorflow_2 import modules as tensorflow_2
from . import activation, former_modules

_real_import = builtins.__import__
_real_import_module = importlib.import_module
# Keras installed the last two, and scripts and their pickles name them.
_KERAS_ROOTS = ("keras", "keras_applications", "keras_preprocessing")
_WATCHED = {"tensorflow", *_KERAS_ROOTS}
_WATCHED_IF_MIGRATED = {"tf_keras", "compat_callbacks"}
_NOT_EAGER = (
    "Standalone Keras runs eagerly only as a migration, which `compat-callbacks run --mode eager` makes of a "
    "script's import statements. This import of `{}` is not among them."
)


class _KerasFinder(MetaPathFinder, Loader):
    """Serves the original's packages, or for TensorFlow 2 every module of its Keras."""

    has_served = False
    _home: Path | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name in _KERAS_ROOTS or (not had(behaviours.TENSORFLOW_1) and _is_in_keras_2(name))
        return ModuleSpec(name, self, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        # TensorFlow 2.15 tries it, and wants today's. Ours needs a TensorFlow that has loaded.
        if not self.has_served and any(map(_is_loading_tensorflow, stack())):
            raise ModuleNotFoundError(f"No module named {spec.name!r} yet", name=spec.name)
        if _cannot_be_had(spec.name):  # A library may get by without it.
            raise ModuleNotFoundError(str(migrated.NotMigratedError(_NOT_EAGER.format(spec.name))))
        if not self.has_served:
            self._home = original_keras.folder() if had(behaviours.TENSORFLOW_1) else None
            self.has_served = True
        if self._home is None:
            return Facade(spec.name, lambda: _keras_2_recipe(spec.name) or Recipe(), _keras_2_module)
        activation.activate()
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._home is not None:
            original_keras.execute(module, self._home)
        wrapt.notify_module_loaded(module)


_finder = _KerasFinder()


def _cannot_be_had(root: str) -> bool:
    """`keras_preprocessing` needs no Keras, and the pickles of tokenizers name it."""
    is_eager = settings.current.mode == "eager" and had(behaviours.TENSORFLOW_1)
    return is_eager and root in ("keras", "keras_applications")


def _keras_2_recipe(name: str) -> Recipe | None:
    activation.activate()
    return tensorflow_2.keras_recipe(name)


def _is_in_keras_2(name: str) -> bool:
    root, dot, _ = name.partition(".")
    return bool(dot) and root in _KERAS_ROOTS and _keras_2_recipe(name) is not None


def _keras_2_module(name: str) -> ModuleType | None:
    return importlib.import_module(name) if _is_in_keras_2(name) else None


def _is_loading_tensorflow(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "tensorflow"


def has_served_keras() -> bool:
    return _finder.has_served


def is_installed() -> bool:
    return builtins.__import__ is _import


def _prepare(name: str, fromlist: Sequence[str], importer: Mapping[str, Any], is_statement: bool) -> bool:
    """Get ready for an import by old code, and tell whether it gets the old TensorFlow."""
    root = name.partition(".")[0]
    is_watched = root in _WATCHED or (root in _WATCHED_IF_MIGRATED and settings.current.migrated)
    if not is_watched or not is_old(importer):
        return False
    if _cannot_be_had(root) and is_users(importer):  # No ImportError, lest a script take another Keras.
        raise migrated.NotMigratedError(_NOT_EAGER.format(root))
    activation.activate()
    if settings.current.migrated:
        was_read = is_statement and migrated.has_read(sys._getframe(2).f_code)
        if root == "tensorflow" and is_users(importer) and not was_read:
            raise migrated.NotMigratedError(_NOT_EAGER.format(root))
        return False
    if root != "tensorflow" and is_users(importer) and had(behaviours.TENSORFLOW_1):
        keras_usage.note_import(name, fromlist, sys._getframe(2).f_code)
    return root == "tensorflow"


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if level or not _prepare(name, fromlist or (), globals or sys._getframe(1).f_globals, True):
        return _real_import(name, globals, locals, fromlist, level)
    module = tensorflow_modules.import_module(name, fromlist or ())
    return module if fromlist else tensorflow_modules.import_module("tensorflow")


def _import_module(name: str, package: str | None = None) -> ModuleType:
    if _prepare(name, (), sys._getframe(1).f_globals, False):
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
