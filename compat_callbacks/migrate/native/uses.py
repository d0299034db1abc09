"""What a project takes from this package."""

import ast
import mmap
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...old_apis.recorded import below
from ...old_apis.renames import KEPT_FOR_TF_KERAS
from ...sources.imports import is_skipped
from ..source.script import Script
from .copies import kind_of
from .copying.sources import OURS, Place, locate, parts

_SAVED_NAME = re.compile(rf"{OURS}>(\w+)".encode())
LOADING = {"load_model", "model_from_json", "deserialize_keras_object"}


def place_of(dotted: str) -> Place | None:
    """The definition that a copy must have for this name."""
    found = kind_of(dotted) and below(dotted, KEPT_FOR_TF_KERAS) is None and locate(dotted)
    return found[0] if found else None


def named_in(script: Script) -> set[Place]:
    names = [found.dotted for found in script.references] + [dotted for _, _, dotted in script.imports()]
    places = set(filter(None, map(place_of, names)))
    # A star import or another module may have handed `kept` on, or the script has the copy already.
    for node in script.nodes(ast.Attribute):
        owner = node.value
        is_handed_on = getattr(owner, "attr", "") == "kept" or (
            isinstance(owner, ast.Name)
            and owner.id == "kept"
            and all(found.imported for found in script.scopes.lookup("kept", owner))
        )
        if is_handed_on and node.attr in parts():
            places.add(parts()[node.attr])
    return places


def saved_in(folders: Iterable[Path]) -> set[Place]:
    """The parts of the models that are saved there."""
    names = {name for folder in folders for path in _model_files(folder) for name in names_saved_in(path)}
    return {parts()[name] for name in names if name in parts()}


def _model_files(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_skipped(Path(root, name))]
        paths = (Path(root, name) for name in names if name.endswith((".keras", ".h5", ".hdf5", ".json")))
        yield from (path for path in paths if path.is_file() and os.access(path, os.R_OK))


def names_saved_in(path: Path) -> set[str]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            config = archive.read("config.json") if "config.json" in archive.namelist() else b""
        return {name.decode() for name in _SAVED_NAME.findall(config)}
    if not path.stat().st_size:
        return set()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return {name.decode() for name in _SAVED_NAME.findall(content)}
