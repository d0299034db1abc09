"""Finds the object that a name or a saved configuration stands for."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from tf_keras.src.saving.legacy import serialization

serialize = serialization.serialize_keras_object


class _Names(Mapping[str, Any]):
    """A `keras` module as the script sees it, which includes what the script has assigned to it."""

    def __init__(self, path: str) -> None:
        self._module = importlib.import_module(path)

    def __getitem__(self, name: str) -> Any:
        if not hasattr(self._module, name):
            raise KeyError(name)
        return getattr(self._module, name)

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self._module))

    def __len__(self) -> int:
        return len(dir(self._module))


def deserialize(config: Any, custom_objects: Any, path: str, kind: str) -> Any:
    return serialization.deserialize_keras_object(config, _Names(path), custom_objects, kind)


def get(identifier: Any, path: str, kind: str) -> Any:
    if isinstance(identifier, str | dict):
        return deserialize(identifier, None, path, kind)
    if identifier is None or callable(identifier):
        return identifier
    raise ValueError(f"Expected the name of a {kind} or a callable, received {identifier!r}")
