"""Brings the descriptions of all three formats into the one form that HDF5 files first had.

That form names no module, so the Keras that reads it finds only its own objects and those that it is given.
"""

from typing import Any

from ....internals.private import is_keras_module
from ....kept.registry import PACKAGE

_KEPT_KEYS = ("config", "name", "inbound_nodes", "shared_object_id")


def plain(value: Any) -> Any:
    if isinstance(value, list):
        return [plain(each) for each in value]
    if not isinstance(value, dict):
        return value
    match value:
        case {"class_name": "__tuple__" | "TensorShape", "items": items}:
            return plain(items)
        case {"class_name": "__tuple__" | "__numpy__" | "__tensor__" | "__bytes__", "config": held}:
            return plain(held["value"] if isinstance(held, dict) else held)
        case {"class_name": "__bytes__", "value": text}:
            return text
        case {"class_name": "function", "config": str(name)}:
            return _registered(value) or name
        case {"class_name": str(), "config": dict()}:
            return _object(value)
    return {key: plain(each) for key, each in value.items()}


def _registered(described: dict[str, Any]) -> str | None:
    name = described.get("registered_name") or ""
    return name if ">" in name else None


def _object(described: dict[str, Any]) -> dict[str, Any]:
    name = _registered(described) or described["class_name"]
    found = {key: plain(described[key]) for key in _KEPT_KEYS if key in described}
    config, module = found["config"], described.get("module")
    if ">" not in name and module and not is_keras_module(module):
        # It may have the name of one of Keras's own classes.
        name = f"{PACKAGE if module.startswith(PACKAGE) else 'Custom'}>{name}"
    if name.startswith("Custom>") and "use_ema" in config and is_keras_module(module or "keras"):
        name = name.removeprefix("Custom>")  # as the optimizers of 2.11 and later were registered
    if isinstance(config.get("vocabulary"), str):
        config["vocabulary"] = None  # a path, which could name any file of this machine
    shape = (described.get("build_config") or {}).get("input_shape") or described.get("build_input_shape")
    if name == "Sequential" and shape and "batch_input_shape" not in config["layers"][0]["config"]:
        config.setdefault("build_input_shape", plain(shape))
    return {"class_name": name, **found}
