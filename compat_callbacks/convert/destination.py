"""NEW is drafted beside its place, and moved there whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..errors import BadInputError
from .kinds import checkpoint_prefix


class Destination:
    def __init__(self, path: Path, sources: Iterable[Path], may_replace: bool, is_folder: bool) -> None:
        self._path, self._may_replace = path.resolve(), may_replace
        for source in sources:
            is_related = self._path.is_relative_to(source.resolve()) or source.resolve().is_relative_to(
                self._path
            )
            if is_related or _is_same_checkpoint(source.resolve(), self._path):
                raise BadInputError(f"Writing {path} would change {source}. Choose another place.")
        self._refuse_to_replace()
        if self._path.exists() and self._path.is_dir() != is_folder:
            raise BadInputError(f"{path} exists, and is not a {'folder' if is_folder else 'file'}.")

    def _refuse_to_replace(self) -> None:
        if self._path.exists() and not self._may_replace:
            raise BadInputError(f"{self._path} exists. Give --force to replace it.")

    def __enter__(self) -> "Destination":
        nearest = next(folder for folder in self._path.parents if folder.exists())
        self._folder = Path(tempfile.mkdtemp(prefix=".converting-", dir=nearest))
        self.draft = self._folder / f"draft{self._path.suffix}"
        return self

    def commit(self) -> None:
        self._refuse_to_replace()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        replaced = self._folder / "replaced"
        if self._path.is_dir():
            os.replace(self._path, replaced)
        try:
            os.replace(self.draft, self._path)
        except BaseException:
            if replaced.exists():
                os.replace(replaced, self._path)
            raise

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self._folder)


def _is_same_checkpoint(first: Path, second: Path) -> bool:
    return checkpoint_prefix(first) is not None and checkpoint_prefix(first) == checkpoint_prefix(second)
