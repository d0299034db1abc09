"""The modules that earlier releases had for the classes of `run`. Pickles name them."""

import importlib
import importlib.util
import sys
import tempfile
import warnings
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from ..hooks.facade import OURS
from . import activation

_HEIRS = {"bundled": "tf_keras_1_15", "tf1": "tensorflow_1"}
_KEPT = "compat_callbacks.kept"
# These imitated standalone Keras. The real one has the same names, in these modules.
_IMITATIONS = ("standalone", "keras_imitation")
_IN_KERAS = {
    **{name: name for name in ("backend", "callbacks", "initializers", "layers", "losses", "metrics")},
    **{name: name for name in ("applications", "models", "optimizers", "utils")},
    "layer_base": "layers",
    "old_logs": "callbacks",
    "optimizer_base": "optimizers",
    "removed_layers": "legacy.layers",
    "saving": "models",
}


def _heir(name: str) -> str | None:
    if not name.startswith(OURS):
        return None
    package, dot, module = name.removeprefix(OURS).partition(".")
    if package in _IMITATIONS:
        return f"keras.{_IN_KERAS[module]}" if module in _IN_KERAS else None if module else "keras"
    if package not in _HEIRS:
        return None
    places = (f"{OURS}{_HEIRS[package]}{dot}{module}", f"{_KEPT}.{module}")
    return next((place for place in places if importlib.util.find_spec(place)), None)


def _unpickle_model(state: bytes) -> Any:
    """The imitation pickled a model as its HDF5 file."""
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.filterwarnings("ignore", "No training configuration")
        file = Path(folder, "model.h5")
        file.write_bytes(state)
        return importlib.import_module("keras.models").load_model(str(file))


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if _heir(name) else None

    def exec_module(self, module: ModuleType) -> None:
        activation.activate()
        heir = importlib.import_module(str(_heir(module.__name__)))
        vars(module).update(__getattr__=lambda name: getattr(heir, name), unpickle_model=_unpickle_model)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
