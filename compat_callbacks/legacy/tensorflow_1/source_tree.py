"""`tensorflow.python` as 1.15 laid it out.

The names go on the real modules, since tf-slim and Estimator read them there too.
"""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from ...internals.patching import when_imported
from ...old_apis import idioms
from ...old_apis.recorded import below, join
from ...old_apis.source_names import (
    GONE_SOURCE_MODULES,
    GONE_SOURCE_NAMES,
    MOVED_SOURCE_MODULES,
    MOVED_SOURCE_NAMES,
    SPLIT_SOURCE_MODULES,
    SPLIT_SOURCE_NAMES,
)
from ..hooks.facade import OURS
from ..libraries.restoring import add_names
from .refusals import refusal, refuse_the_rest

_ESTIMATOR = "tensorflow.python.estimator"
_REMOVED = f"{OURS}tensorflow_1.removed"
_MOVED_MODULES = {
    **MOVED_SOURCE_MODULES,
    "tensorflow.python.distribute.estimator_training": f"{OURS}tensorflow_1.estimator.one_machine",
}
_REWRITTEN_NAMES = {
    "tensorflow.python.eager.context": {"list_devices": f"{_REMOVED}:list_devices"},
    "tensorflow.python.framework.op_def_registry": {"get_registered_ops": f"{_REMOVED}:RegisteredOps"},
    "tensorflow.python.framework.ops": {"RegisterShape": f"{_REMOVED}:register_shape"},
    "tensorflow.python.framework.tensor_shape": dict.fromkeys(
        ("scalar", "vector", "matrix"), f"{_REMOVED}:shape_of"
    ),
}


class _Finder(MetaPathFinder, Loader):
    """Finds the modules that have moved or gone."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (rest := below(name, _ESTIMATOR)) is not None:
            return ModuleSpec(name, self, loader_state=join("tensorflow_estimator.python.estimator", rest))
        is_folder = any(known.startswith(f"{name}.") for known in _MOVED_MODULES)
        if not (is_folder or name in _MOVED_MODULES or name in GONE_SOURCE_MODULES):
            return None
        if PathFinder.find_spec(name, path):
            return None
        return ModuleSpec(name, self, loader_state=_MOVED_MODULES.get(name), is_package=is_folder)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        if successor := module.__spec__.loader_state:
            sys.modules[module.__name__] = importlib.import_module(successor)
        elif way_forward := GONE_SOURCE_MODULES.get(module.__name__):
            refuse_the_rest(module, way_forward, idioms.TF1_NAMES)


def _add_missing(targets: dict[str, str], module: ModuleType) -> None:
    for name, target in targets.items():
        if not hasattr(module, name):
            setattr(module, name, pkgutil.resolve_name(target))


def _refuse_missing(ways_forward: dict[str, str], module: ModuleType) -> None:
    for name, way_forward in ways_forward.items():
        if not hasattr(module, name):
            setattr(module, name, refusal(f"{module.__name__}.{name}", way_forward, idioms.TF1_NAMES))


def _share_classes(public: str, module: ModuleType) -> None:
    """TensorFlow keeps a stale copy of the layers and cells. `isinstance` must not tell the two apart."""
    for name, thing in vars(importlib.import_module(public)).items():
        if callable(thing) and not name.startswith("_") and name in vars(module):
            setattr(module, name, thing)


def _replace(targets: dict[str, str], module: ModuleType) -> None:
    for name, target in targets.items():
        setattr(module, name, pkgutil.resolve_name(target))


def _lend_framework_names(package: ModuleType) -> None:
    """`from tensorflow.python import ops` gave `framework.ops`, which hid the package of that name."""
    taken = {module.name for module in pkgutil.iter_modules(package.__path__)}
    names = vars(importlib.import_module("tensorflow.python.framework.ops")).items()
    add_names(
        package, idioms.TF1_NAMES, {name: it for name, it in names if callable(it) and name not in taken}
    )


def restore() -> None:
    sys.meta_path.insert(0, _Finder())
    # `tensorflow.python.layers.normalization` looks for its contents in the wrong place.
    for part in ("", ".base", ".convolutional", ".core", ".normalization", ".pooling"):
        module = importlib.import_module(f"tf_keras.src.legacy_tf_layers{part}")
        sys.modules.setdefault(f"tf_keras.legacy_tf_layers{part}", module)
    for path, homes in SPLIT_SOURCE_MODULES.items():
        for home in homes:
            when_imported(path, functools.partial(_share_classes, home))
    for table, apply in (
        (SPLIT_SOURCE_NAMES, _replace),
        (MOVED_SOURCE_NAMES, _add_missing),
        (_REWRITTEN_NAMES, _add_missing),
        (GONE_SOURCE_NAMES, _refuse_missing),
    ):
        for path, row in table.items():
            when_imported(path, functools.partial(apply, row))
    when_imported("tensorflow.python.ops", _lend_framework_names)
