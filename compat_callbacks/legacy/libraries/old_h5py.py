"""h5py 2.10, in which a string came back as the type that it was stored from."""

import os
from types import ModuleType
from typing import Any

import h5py
import numpy as np

from ...internals.patching import Function
from ...old_apis import behaviours, idioms
from ..release import had
from .restoring import add_members, for_old_code, grant, note

# `get`, `items` and loops read through these.
_READERS = ("collections.abc.", "h5py._hl.base.__iter__", "h5py._hl.dataset.__iter__")


def restore(_: ModuleType) -> None:
    add_members(h5py.Dataset, idioms.H5PY_2, value=property(_value))
    add_members(h5py.File, idioms.H5PY_2, fid=property(lambda file: file.id))
    _restore_reading()

    @for_old_code(h5py.File, "__init__")
    def open_for_writing(
        open_file: Function, file: Any, name: Any, mode: Any = None, *a: Any, **k: Any
    ) -> None:
        if mode or not isinstance(name, str | bytes | os.PathLike) or not had(behaviours.H5PY_2):
            return open_file(file, name, mode or "r", *a, **k)
        note(idioms.H5PY_2)
        try:
            open_file(file, name, "a", *a, **k)
        except OSError:
            if not os.path.exists(name):
                raise
            open_file(file, name, "r", *a, **k)


def _encoding(dtype: np.dtype) -> str | None:
    """The encoding of strings of variable length, for a script that expects h5py 2."""
    found = had(behaviours.H5PY_2) and h5py.check_string_dtype(dtype)
    return found.encoding if found and found.length is None else None


def _decoded(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    return np.array([text.decode() for text in value.flat], value.dtype).reshape(value.shape)


def _value(dataset: Any) -> Any:
    return _decoded(dataset[()]) if _encoding(dataset.dtype) == "utf-8" else dataset[()]


def _restore_reading() -> None:
    read_attribute, read_data = h5py.AttributeManager.__getitem__, h5py.Dataset.__getitem__
    as_array = h5py.Dataset.__array__

    def attribute(attributes: Any, name: str) -> Any:
        value = read_attribute(attributes, name)
        is_text = isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype == object)
        if is_text and _encoding(attributes.get_id(name).dtype) == "ascii" and grant(idioms.H5PY_2, _READERS):
            # A list of bytes was stored with a fixed length, and came back as an array of that type.
            encoded = np.char.encode(np.asarray(value, str), "utf-8", "surrogateescape")
            return encoded if encoded.ndim else encoded.item()
        return value

    def is_text(dataset: Any, value: Any) -> bool:
        holds_objects = isinstance(value, bytes) or (isinstance(value, np.ndarray) and value.dtype == object)
        return holds_objects and _encoding(dataset.dtype) == "utf-8"

    def data(dataset: Any, *args: Any, **kwargs: Any) -> Any:
        value = read_data(dataset, *args, **kwargs)
        return _decoded(value) if is_text(dataset, value) and grant(idioms.H5PY_2, _READERS) else value

    def array(dataset: Any, *args: Any, **kwargs: Any) -> Any:
        value = as_array(dataset, *args, **kwargs)
        through = (f"{__package__}.old_numpy.",)
        return _decoded(value) if is_text(dataset, value) and grant(idioms.H5PY_2, through) else value

    h5py.AttributeManager.__getitem__ = attribute
    h5py.Dataset.__getitem__, h5py.Dataset.__array__ = data, array
