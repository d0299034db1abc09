"""HDF5: the models and weights of Keras 1 to 3, and any other file as a tree."""

import contextlib
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .contents import Array, Model, Unread, UnreadableError

SIGNATURE = b"\x89HDF\r\n\x1a\n"
_METRIC = re.compile(r"(^|/)_?(compile_)?metrics(_\d+)?/")


def read(path: Path, stack: contextlib.ExitStack) -> Any:
    import h5py

    file = stack.enter_context(h5py.File(path, "r"))
    tree = _tree(file)
    if "model_config" in file.attrs or "model_weights" in tree:
        description = json.loads(file.attrs["model_config"]) if "model_config" in file.attrs else None
        weights, optimizer = (dict(_arrays(tree.get(n, {}))) for n in ("model_weights", "optimizer_weights"))
        return Model("HDF5 model", weights, optimizer, description)
    if {"layer_names", "layer_names0", "nb_layers"} & set(file.attrs):
        return Model("HDF5 weights", dict(_arrays(tree)))
    if isinstance(tree.get("vars"), dict):
        return _of_keras_3(dict(_arrays(tree)))
    return tree


def _of_keras_3(arrays: dict[str, Array]) -> Model:
    """A script names its optimizers as it likes, but each begins with its count of steps and its rate."""
    optimizers = tuple(
        name.removesuffix("0")
        for name, array in arrays.items()
        if name.endswith("/vars/0") and not array.shape and not array.is_float and "layers/" not in name
    )
    state = {name: array for name, array in arrays.items() if name.startswith((*optimizers, "optimizer/"))}
    weights = {n: array for n, array in arrays.items() if n not in state and not _METRIC.search(n)}
    return Model("HDF5 weights", weights, state)


def _arrays(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, member in ((name, member) for name, member in tree.items() if not name.startswith("@")):
        if isinstance(member, Array):
            yield prefix + name, member
        elif isinstance(member, dict):
            yield from _arrays(member, f"{prefix}{name}/")
        else:
            raise UnreadableError(f"its {prefix}{name} is stored elsewhere")


def _tree(group: Any) -> dict[str, Any]:
    """Attributes have an `@` before their names. Links are not followed, since they can leave the file."""
    import h5py

    tree = _attributes(group)
    for name in group:
        link = group.get(name, getlink=True)
        if not isinstance(link, h5py.HardLink):
            tree[name] = f"a link to {getattr(link, 'filename', '')}{link.path}"
        elif isinstance(member := group[name], h5py.Group):
            tree[name] = _tree(member)
        elif not isinstance(member, h5py.Dataset) or member.external or member.is_virtual:
            tree[name] = Unread("it is stored in another file")
        else:
            tree[name] = _array(member)
            tree.update({f"{key} of {name}": value for key, value in _attributes(member).items()})
    return tree


def _attributes(owner: Any) -> dict[str, Any]:
    return {f"@{name}": Array.of(value) for name, value in owner.attrs.items()}


def _array(dataset: Any) -> Array:
    if not dataset.shape or not dataset.size:
        return Array.of(dataset[()])
    offset, row = dataset.id.get_offset(), math.prod(dataset.shape[1:])
    if offset is not None and dataset.dtype.kind in "fiu" and not dataset.file.userblock_size:
        return Array.in_file(Path(dataset.file.filename), offset, dataset.shape, dataset.dtype)

    def part(start: int, stop: int) -> np.ndarray:
        return dataset[start // row : -(-stop // row)].reshape(-1)[start % row :][: stop - start]

    return Array(dataset.shape, dataset.dtype, part)
