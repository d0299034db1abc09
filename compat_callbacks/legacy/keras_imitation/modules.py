"""Where each module of `keras` finds its names. The recorded layout of 2.2.4 says which there are."""

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ...old_apis.keras_names import name_idiom
from ...old_apis.module_paths import BACKEND_IMPORTS, MOVED_MODULES, keras_layout
from ...old_apis.versions import KERAS_VERSION
from ..process import activation
from ..process.facade import OURS, Facade, Recipe
from ..tensorflow_1 import modules as tensorflow_modules
from ..tf_keras_1_15 import modules as tf_keras_modules

# Keras 2.2.4 installed the last two, and scripts and their pickles name them.
_PACKAGES = {
    "keras": "keras",
    "keras_preprocessing": "keras.preprocessing",
    "keras_applications": "keras.applications",
}
ROOTS = tuple(_PACKAGES)
# The start of a module's path -> our modules that hold its names. The longest match counts.
_OUR_SOURCES = {
    "applications": "applications",
    "backend": "backend",
    "callbacks": "callbacks",
    "constraints": "constraints",
    "engine": "models saving layers training_utils",
    "initializers": "initializers",
    "layers": "layers",
    "legacy.interfaces": "keras1",
    "legacy.layers": "layers",
    "losses": "losses",
    "metrics": "metrics",
    "models": "models saving",
    "objectives": "losses",
    "optimizers": "optimizers",
    "utils": "utils",
}
_MORE_SOURCES = {
    "engine.base_layer": "engine.node",
    "engine.network": "utils.layer_utils",
    "engine.saving": "saving.legacy.hdf5_format",
    "engine.training_utils": "engine.training_utils_v1 utils.generic_utils",
    "backend.common": "backend",
    "backend.tensorflow_backend": "backend",
    "utils.data_utils": "utils.data_utils",
    "utils.vis_utils": "utils.vis_utils",
}


def _keras_path(name: str) -> str | None:
    root, dot, rest = name.partition(".")
    return _PACKAGES[root] + dot + rest if root in _PACKAGES else None


def exists(name: str) -> bool:
    return _keras_path(name) in keras_layout() if name.startswith("keras") else False


def _module(path: str) -> ModuleType:
    return tensorflow_modules.import_module(path) if path == "tensorflow" else importlib.import_module(path)


@functools.cache
def _recipe(path: str) -> Recipe:
    activation.activate()
    importlib.import_module(f"{OURS}keras_imitation.sessions").share_between_threads()
    module, part = keras_layout()[path], path.removeprefix("keras").lstrip(".")
    public_part = MOVED_MODULES.get(path, path).removeprefix("keras").lstrip(".")
    start = max((start for start in _OUR_SOURCES if f"{part}.".startswith(f"{start}.")), key=len, default="")
    ours = [f"{OURS}keras_imitation.{name}" for name in _OUR_SOURCES.get(start, "").split()]
    theirs = [
        *tf_keras_modules.existing(tf_keras_modules.API, public_part),
        *(
            found
            for name in [part, *_MORE_SOURCES.get(part, "").split()]
            if name
            for found in tf_keras_modules.existing("tf_keras.src", name)
        ),
    ]
    links: dict[str, Callable[[], Any]] = {
        name: found
        for name, found in tf_keras_modules.links(public_part).items()
        if not any(name in vars(importlib.import_module(source)) for source in ours)
    }
    imported = {**module.modules, **(BACKEND_IMPORTS if start == "backend" else {})}
    links.update({name: functools.partial(_module, target) for name, target in imported.items()})
    if not part:
        links["__version__"] = lambda: KERAS_VERSION
    children = [child.rpartition(".")[2] for child in keras_layout() if child.rpartition(".")[0] == path]
    return Recipe(
        [*ours, *theirs],
        links,
        homes={name: home for name, home in module.homes.items() if home != path},
        star=[*module.homes, *module.modules, *children],
        name_idioms=functools.partial(name_idiom, part),
    )


def create(name: str) -> ModuleType:
    path = _keras_path(name)
    assert path is not None
    return Facade(
        name, functools.partial(_recipe, path), lambda child: _module(child) if exists(child) else None
    )
