"""Has Keras 2 read the weights of a `.keras` file or a SavedModel, and write them as HDF5."""

import contextlib
import dataclasses
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from ...checking import keras_2_side, reference
from ..files import OldModel, member, reading, weights_in

_WEIGHTS = "model.weights.h5"
# Keras 2.13 had another name for a model's layers, and Windows its own slash.
_EARLIER_PATHS = (("\\", "/"), ("_layer_checkpoint_dependencies", "layers"))


@contextlib.contextmanager
def with_weights(old: OldModel, task: dict[str, Any], has_state: bool, scratch: Path) -> Iterator[OldModel]:
    """Raises CannotCheckError if Keras 2 cannot load the model."""
    source, target = old.weights_file, scratch / "unpacked.h5"
    if source.is_file():
        with reading(source):
            source = _extracted(source, scratch / "archive")
    task = {
        **task,
        "unpack": str(source),
        "weights": str(target),
        "training": old.training if has_state else None,
    }
    reference.run_old_side(reference.keras_2_launcher(old.tensorflow), task, [], keras_2_side)
    with h5py.File(target) as file:
        vocabularies = json.loads(file["vocabularies"][()])
        yield dataclasses.replace(old, **weights_in(file, file), vocabularies=vocabularies)


def _usual(path: str) -> str:
    for earlier, usual in _EARLIER_PATHS:
        path = path.replace(earlier, usual)
    return path


def _extracted(path: Path, folder: Path) -> Path:
    """A folder with the archive's assets, and a copy of its arrays that links to no other file."""
    folder.mkdir()
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            if entry.filename.startswith("assets/"):
                entry.filename = _usual(entry.filename)
                archive.extract(entry, folder)
        with h5py.File(archive.open(_WEIGHTS)) as saved, h5py.File(folder / _WEIGHTS, "w") as copy:
            names: list[str] = []
            saved.visit(names.append)
            copy.create_group("vars")
            for name in names:
                if isinstance(found := member(saved, name), h5py.Dataset):
                    saved.copy(found, copy, _usual(name))
    return folder
