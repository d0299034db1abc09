"""NEW is drafted beside its place, and moved there whole or not at all."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import BadInputError
from ..internals.leftovers import temporary_folder
from .kinds import checkpoint_prefix

_REPLACED, _ITS_PLACE = "replaced", "place"


class Destination:
    def __init__(self, path: Path, sources: Iterable[Path], may_replace: bool, is_folder: bool) -> None:
        self._path, self._may_replace = path.resolve(), may_replace
        for source in sources:
            real = source.resolve()
            is_related = self._path.is_relative_to(real) or real.is_relative_to(self._path)
            prefix = checkpoint_prefix(real)
            if is_related or (prefix and prefix == checkpoint_prefix(self._path)):
                raise BadInputError(f"Writing {path} would change {source}. Choose another place.")
        self._is_folder = is_folder

    def _refuse_to_replace(self) -> None:
        if self._path.exists() and not self._may_replace:
            raise BadInputError(f"{self._path} exists. Give --force to replace it.")
        if self._path.exists() and self._path.is_dir() != self._is_folder:
            raise BadInputError(
                f"{self._path} exists, and is not a {'folder' if self._is_folder else 'file'}."
            )

    def __enter__(self) -> "Destination":
        nearest = next(folder for folder in self._path.parents if folder.exists())
        with contextlib.ExitStack() as stack:
            self._folder = stack.enter_context(temporary_folder(".converting-", nearest, _put_back))
            stack.callback(_put_back, self._folder)
            self._refuse_to_replace()
            self._cleaning_up = stack.pop_all()
        self.draft = self._folder / f"draft{self._path.suffix}"
        return self

    def commit(self) -> None:
        self._refuse_to_replace()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if self._path.is_dir():
            (self._folder / _ITS_PLACE).write_bytes(os.fsencode(self._path))
            os.replace(self._path, self._folder / _REPLACED)
        os.replace(self.draft, self._path)

    def __exit__(self, *exception: object) -> None:
        self._cleaning_up.close()


def _put_back(folder: Path) -> None:
    """A folder is replaced in two moves. If the second never came, the first is undone."""
    if (folder / _REPLACED).exists():
        place = os.fsdecode((folder / _ITS_PLACE).read_bytes())
        if not os.path.lexists(place):
            os.replace(folder / _REPLACED, place)
