"""The `tensorflow` that the user's code imports: `tf.compat.v1`, with what that lacks put back."""

import dataclasses
import functools
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from ...old_apis import behaviours, early, idioms
from ...old_apis.idioms import Idiom
from ...old_apis.recorded import join
from ...old_apis.source_names import LIFTED_SOURCE_MODULES
from ...old_apis.tensorflow_names import means_something_else
from .. import settings
from ..hooks.facade import OURS, Facade, Recipe, link
from ..release import had
from ..tensorflow_2 import modules as tensorflow_2
from ..tf_keras_1_15 import modules as keras_modules
from .contrib import modules as contrib_modules
from .early import names as early_names
from .estimator import modules as estimator_modules

_LEGACY_LAYERS = "tf_keras.api._v1.keras.__internal__.legacy"
_API_PACKAGES = ("tensorflow._api.", "tensorflow.compat.v1")
# The folders of TensorFlow's source, as against its API.
_SOURCE_PACKAGES = ("python", "core", "compiler", "tools", "dtensor", "_api")


def _root() -> ModuleType:
    return import_module("tensorflow")


def _additions(path: str) -> dict[str, Any]:
    additions: dict[str, dict[str, Any]] = {
        "tensorflow": {
            "__version__": lambda: settings.current.tensorflow,
            "VERSION": lambda: settings.current.tensorflow,
            "pywrap_tensorflow": link("tensorflow.python.pywrap_tensorflow"),
            # A star import takes only the names that are listed.
            "estimator": lambda: _facade("tensorflow.estimator"),
        },
        "tensorflow.version": {"VERSION": lambda: settings.current.tensorflow},
        "tensorflow.compat": {"v1": _root, "v2": link("tensorflow.compat.v2")},
        "tensorflow.config": {"experimental_list_devices": link(f"{OURS}tensorflow_1.removed:list_devices")},
    }
    links = additions.get(path, {})
    if settings.current.mode == "eager":
        graph_only = importlib.import_module(f"{OURS}hooks.graph_only")
        links.update(graph_only.guards(path))
    return links


def _attribute(path: str, found: Any) -> Any:
    for name in path.split(".")[1:]:
        found = getattr(found, name, None)
    return found


@functools.cache
def _name_idiom(path: str, name: str) -> Idiom | None:
    """For a name that today's `tensorflow` lacks, or has redefined."""
    if name in ("contrib", "estimator", "examples", "python", "v1", "v2"):
        return None
    if early.known_part(join(*path.split(".")[1:], name)):
        return None
    if not hasattr(_attribute(path, sys.modules["tensorflow"]), name):
        return idioms.TF1_NAMES
    return idioms.TF1_MEANINGS if means_something_else(join(*path.split(".")[1:], name)) else None


def _recipe(path: str) -> Recipe | None:
    is_shared = path.startswith(("tensorflow.keras", "tensorflow.python", "tensorflow.estimator"))
    if not is_shared and not had(behaviours.TENSORFLOW_1):
        return tensorflow_2.recipe(path, _root)
    if recipe := keras_modules.recipe(path) or contrib_modules.recipe(path) or estimator_modules.recipe(path):
        return recipe
    if path == "tensorflow.python":
        # Its star imports gave it the public names too.
        lifted = {name: link(module) for name, module in LIFTED_SOURCE_MODULES.items()}
        return Recipe([path, "tensorflow.compat.v1"], lifted)
    if path in ("tensorflow.layers", "tensorflow.nn.rnn_cell"):
        return Recipe([f"{_LEGACY_LAYERS}.{path.rpartition('.')[2]}"], idiom=idioms.TF1_NAMES)
    module = _attribute(path, importlib.import_module("tensorflow.compat.v1"))
    if not (isinstance(module, ModuleType) and module.__name__.startswith(_API_PACKAGES)):
        return None
    return Recipe([module.__name__], _additions(path), name_idioms=functools.partial(_name_idiom, path))


@functools.cache
def _facade(path: str) -> ModuleType | None:
    recipe = None if "._" in path.replace("._impl", "").replace(".api._v1", "") else _recipe(path)
    if recipe is None:
        return None
    links = {**recipe.links, **early_names.links(path, import_module)}
    if path == "tensorflow" and had(behaviours.ONE_TENSOR_CLASS):
        links["Tensor"] = lambda: link(f"{OURS}tensorflow_1.tensors:tensor_class")()()
    whole = dataclasses.replace(recipe, links=links)
    return Facade(path, lambda: whole, _facade)


def import_module(path: str, fromlist: Sequence[str] = ()) -> ModuleType:
    """What `import path` or `from path import ...` finds."""
    parent_path, _, name = path.rpartition(".")
    module: Any = _facade(path) if not parent_path else None
    if module is None:
        parent = import_module(parent_path)
        if contrib_modules.holds(path):
            module = _facade(path) or contrib_modules.submodule(path)
        if module is None and (early_module := early_names.links(parent_path, import_module).get(name)):
            module = early_module()
        if module is None:
            module = _child(parent, name) if isinstance(parent, Facade) else importlib.import_module(path)
    if not isinstance(module, ModuleType):
        reason = parent._recipe.explain_missing(path)
        raise ModuleNotFoundError(reason or f"No module named {path!r}", name=path)
    for wanted in fromlist:
        if not isinstance(module, Facade):
            __import__(module.__name__, fromlist=[wanted])
        elif wanted != "*" and _child(module, wanted) is None and not hasattr(module, wanted):
            reason = module._recipe.explain_missing(f"{path}.{wanted}")
            raise ImportError(reason or f"cannot import name {wanted!r} from {path!r}", name=path)
    return module


def _child(parent: Facade, name: str) -> Any:
    path = f"{parent.__name__}.{name}"
    is_source = path.split(".")[1] in _SOURCE_PACKAGES and path.count(".") <= 2
    if is_source and _facade(path) is None and importlib.util.find_spec(path):
        setattr(parent, name, importlib.import_module(path))
    child = getattr(parent, name, None)
    return contrib_modules.submodule(path) if child is None and contrib_modules.holds(path) else child
