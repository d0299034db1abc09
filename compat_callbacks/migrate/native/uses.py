"""What a project takes from this package."""

import ast
import mmap
import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.recorded import below
from ...old_apis.renames import KEPT_FOR_TF_KERAS
from ...sources.imports import is_skipped, shown
from ...sources.references import Reference
from ..source.script import Script
from .copies import Kind, kind_of
from .copying.sources import OURS, Place, locate, offered_by, parts

_SAVED_NAME = re.compile(rf"{OURS}>(\w+)".encode())
LOADING = {"load_model", "model_from_json", "deserialize_keras_object"}


def place_of(dotted: str) -> Place | None:
    """The definition that a copy must have for this name."""
    kind = kind_of(dotted)
    if not kind or below(dotted, KEPT_FOR_TF_KERAS) is not None or not (found := locate(dotted)):
        return None
    return found[0] if offered_by(kind.package).get(found[0].name) == found[0] else None


def references_to(part: str, script: Script, homes: Collection[str]) -> list[Reference]:
    """`homes` are the modules that offer the parts: ours, and the project's copy."""
    return [found for found in script.references if any(below(found.dotted, home) == part for home in homes)]


def named_in(script: Script, kind: Kind, homes: Collection[str]) -> set[Place]:
    names = [found.dotted for found in script.references] + [dotted for _, _, dotted in script.imports()]
    members = [(below(name, home) or "").partition(".")[0] for name in names for home in homes]
    members += [node.attr for node in script.nodes(ast.Attribute) if _is_handed_on(script, node.value, kind)]
    offered = offered_by(kind.package)
    found = {place_of(name) for name in names if kind_of(name) is kind} | set(map(offered.get, members))
    return set(filter(None, found))


def _is_handed_on(script: Script, node: ast.expr, kind: Kind) -> bool:
    """Whether this is, say, `kept` as another of the project's modules has imported it."""
    if isinstance(node, ast.Name) and node.id == kind.name:
        bindings = script.scopes.lookup(node.id, node)
        return all((found.imported or "").endswith(f".{kind.name}") for found in bindings)
    return getattr(node, "attr", "") == kind.name and script.reference(script.parent(node)) is not None


def saved_in(folders: Iterable[Path]) -> set[Place]:
    """The parts of the models that are saved there."""
    return {place for folder in folders for path in _model_files(folder) for place in saved_with(path)}


def saved_with(model: Path) -> set[Place]:
    return {parts()[name] for name in _names_in(model) if name in parts()}


def _model_files(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_skipped(Path(root, name))]
        paths = (Path(root, name) for name in names if name.endswith((".keras", ".h5", ".hdf5", ".json")))
        yield from (path for path in paths if path.is_file() and os.access(path, os.R_OK))


def _names_in(path: Path) -> set[str]:
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                config = archive.read("config.json") if "config.json" in archive.namelist() else b""
        except (zipfile.BadZipFile, zlib.error) as error:
            raise BadInputError(f"cannot tell which kept parts {shown(path)} needs: {error}") from error
        return {name.decode() for name in _SAVED_NAME.findall(config)}
    if not path.stat().st_size:
        return set()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return {name.decode() for name in _SAVED_NAME.findall(content)}
