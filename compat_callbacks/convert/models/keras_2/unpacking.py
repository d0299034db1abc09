"""Has Keras 2 read the weights of a `.keras` file or a SavedModel, and write them as HDF5."""

import contextlib
import dataclasses
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from ...checking import keras_2_side, reference
from ..files import OldModel, member, reading, weights_in

_WEIGHTS = "model.weights.h5"
# Keras 2.13's name for a model's layers. It numbered those with weights in steps of two.
_EARLIER_LAYERS = "_layer_checkpoint_dependencies"
_NUMBERED = re.compile(r"(.*?)(?:_(\d+))?")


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


def _steps(path: str) -> tuple[str, ...]:
    """Windows wrote its own slash."""
    return tuple(re.split(r"[/\\]", path))


def _usual(path: str, known: list[tuple[str, ...]]) -> str:
    """The path as later releases have it. `known` has the steps of all others."""
    steps = _steps(path)
    usual = ["layers" if step == _EARLIER_LAYERS else step for step in steps]
    for place in range(1, len(steps)):
        if steps[place - 1] == _EARLIER_LAYERS:
            kind, number = _kind_and_number(steps[place])
            beside = {each[place] for each in known if each[:place] == steps[:place] and len(each) > place}
            earlier = sum(own == kind and count < number for own, count in map(_kind_and_number, beside))
            usual[place] = f"{kind}_{earlier}" if earlier else kind
    return "/".join(usual)


def _kind_and_number(name: str) -> tuple[str, int]:
    found: Any = _NUMBERED.fullmatch(name)
    return found[1], int(found[2] or 0)


def _extracted(path: Path, folder: Path) -> Path:
    """A folder with the archive's assets, and a copy of its arrays that links to no other file."""
    folder.mkdir()
    with zipfile.ZipFile(path) as archive, h5py.File(archive.open(_WEIGHTS)) as saved:
        names: list[str] = []
        saved.visit(names.append)
        known = [*map(_steps, names)]
        with h5py.File(folder / _WEIGHTS, "w") as copy:
            copy.create_group("vars")
            for name in names:
                if isinstance(found := member(saved, name), h5py.Dataset):
                    saved.copy(found, copy, _usual(name, known))
        for entry in archive.infolist():
            if entry.filename.startswith("assets/"):
                entry.filename = f"assets/{_usual(entry.filename.removeprefix('assets/'), known)}"
                archive.extract(entry, folder)
    return folder
