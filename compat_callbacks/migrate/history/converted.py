"""Finds the models that `--write` converted, by the names under which `kept.load_model` reads them."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..source.documents import is_skipped

_NAME = re.compile(r"(.*)-([0-9a-f]{8})\.keras")


def converted_models(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each with the old file from which it can be made again."""
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_skipped(Path(root, name)))
        for found in filter(None, map(_NAME.fullmatch, sorted(names))):
            siblings = (Path(root, name) for name in names if os.path.splitext(name)[0] == found[1])
            if old := next((path for path in siblings if _digest(path).startswith(found[2])), None):
                yield Path(root, found[0]), old


def _digest(path: Path) -> str:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return ""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
