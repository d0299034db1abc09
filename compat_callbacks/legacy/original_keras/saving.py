"""Lets the original load what our earlier releases saved, and the `Lambda` layers of another Python."""

import importlib
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ...internals.patching import Function, around, wrap
from ...old_apis.defaults import KEYS_THAT_TF_KERAS_ADDED
from ..tf_keras_1_15.saved_functions import dump_function, load_function


def apply(keras: ModuleType) -> None:
    # `Merge` saved functions too.
    for name in ("keras.layers.core", "keras.engine.topology", "keras.legacy.layers"):
        if hasattr(module := sys.modules.get(name), "func_load"):
            wrap(module, "func_load", load_function)
            wrap(module, "func_dump", dump_function)
    # The pickles of releases before 2.1.3 lack it.
    importlib.import_module("keras.preprocessing.text").Tokenizer.oov_token = None
    if keras.__version__.startswith("1."):
        return
    if keras.__version__ == "2.2.3":
        wrap(keras.utils.io_utils.H5Dict, "__init__", _open_anew)

    @around(keras.layers, "deserialize")
    def read_layer(deserialize: Function, config: Any, custom_objects: Any = None) -> Any:
        if isinstance(config, dict) and isinstance(config.get("config"), dict):
            known = {**vars(keras.layers), **keras.utils.get_custom_objects(), **(custom_objects or {})}
            own = config["config"]
            if config["class_name"] == "Lambda" and own.get("module") in sys.modules:
                custom_objects = {**vars(sys.modules[own["module"]]), **(custom_objects or {})}
            config = {**config, "config": _without_later_keys(known.get(config["class_name"]), own)}
        return deserialize(config, custom_objects)

    @around(keras.regularizers, "deserialize")
    def read_regularizer(deserialize: Function, config: Any, custom_objects: Any = None) -> Any:
        if _is_unknown(config, keras.regularizers, custom_objects) and config["class_name"] in ("L1", "L2"):
            config = {**config, "class_name": "L1L2"}
        return deserialize(config, custom_objects)

    @around(keras.initializers, "deserialize")
    def read_initializer(deserialize: Function, config: Any, custom_objects: Any = None) -> Any:
        if _is_unknown(config, keras.initializers, custom_objects):
            function = re.sub("(?<=.)(?=[A-Z])", "_", config["class_name"]).lower()
            if re.fullmatch("(glorot|he|lecun)_(normal|uniform)", function):
                config = {"class_name": function, "config": {"seed": config["config"].get("seed")}}
        return deserialize(config, custom_objects)


def _open_anew(initialize: Function, group: Any, path: Any, mode: str = "a") -> None:
    """This release forgot the mode, and so could not save over a file."""
    if mode == "w" and isinstance(path, str):
        Path(path).unlink(missing_ok=True)
    initialize(group, path, mode)


def _is_unknown(config: Any, module: ModuleType, custom_objects: Any) -> bool:
    known = {**vars(module), **sys.modules["keras.utils"].get_custom_objects(), **(custom_objects or {})}
    return isinstance(config, dict) and "class_name" in config and config["class_name"] not in known


def _without_later_keys(cls: Any, config: dict[str, Any]) -> dict[str, Any]:
    """Only where they change nothing. Any other value is refused by the layer itself."""
    constructors = [vars(base).get("__init__") for base in getattr(cls, "__mro__", ())[:-1]]
    taken = {
        name
        for each in filter(inspect.isfunction, constructors)
        for name in inspect.signature(each).parameters
    }
    idle = {**KEYS_THAT_TF_KERAS_ADDED}
    if getattr(cls, "__name__", None) == "Lambda":
        idle |= {key: config.get(key) for key in ("module", "output_shape_module")}
    return {
        key: value for key, value in config.items() if key in taken or key not in idle or value != idle[key]
    }
