"""Keras 2.2.3 to 2.3.1 pickled a model as the contents of its HDF5 file."""

import pickle
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...errors import BadInputError
from ..request import first_line


def unpickle_to_hdf5(path: Path, target: Path) -> Path:
    states = []

    class StandIn:
        def __setstate__(self, state: Any) -> None:
            if isinstance(state, dict) and "model_config" in state:
                states.append(state)

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return StandIn if module.partition(".")[0] == "keras" else super().find_class(module, name)

    try:
        with path.open("rb") as file:
            Unpickler(file, encoding="latin-1").load()
    except Exception as error:  # a pickle can raise anything
        raise BadInputError(f"{path} cannot be unpickled ({first_line(error)}).") from error
    if len(states) != 1:
        raise BadInputError(
            f"{path} holds {len(states)} models of Keras 2.2.3 to 2.3.1, where one is needed."
        )
    with h5py.File(target, "w", libver="latest") as file:
        _write(file, states[0])
    return target


def _write(group: h5py.Group, contents: dict[str, Any]) -> None:
    for name, value in contents.items():
        if isinstance(value, dict):
            _write(group.create_group(name), value)
        elif f"_{name}_pickled" in contents:
            data = value.encode("latin-1") if isinstance(value, str) else value
            group[name] = pickle.loads(data, encoding="latin-1")
        elif value is not True:
            group.attrs[name] = _as_bytes(value)


def _as_bytes(value: Any) -> Any:
    if isinstance(value, list):
        return np.array([_as_bytes(each) for each in value], "S")
    return np.bytes_(value.encode() if isinstance(value, str) else value)
