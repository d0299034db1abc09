"""Finds each saved file's partner on the other side."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from ....compare.settings import Settings
from .. import text
from .listing import Saved

Pair = tuple[Saved | None, Saved | None]
_MODEL_SUFFIXES = re.compile(
    r"([._-]weights)?(\.(h5f?|hdf5?|hd5|keras|model|ckpt|cpkt|chk|tf|pb|json|ya?ml|weights))*$"
)
_TEMPORARY_NAME = re.compile(r"(?<![a-z0-9])tmp[a-z0-9_]{8}(?![a-z0-9])")
_TIME = re.compile(r"(?<![\d.])(1\d{9}(\d{3}|\.\d+)?|20\d\d(\D?[0-5]\d){4,5}(\.\d+)?)(?!\d)")
_NUMBER = re.compile(r"[\d.]*\d")
# These have no suffix to change, and their callers choose the rest of the name.
_OF_TENSORFLOW = ("Saver checkpoint", "object checkpoint", "SavedModel", "frozen graph")
_MOST_TRIED = 20


class Pairing:
    def __init__(self, a: list[Saved], b: list[Saved], settings: Settings) -> None:
        """Both lists are in the order of writing."""
        self._a, self._b, self._settings = a, b, settings

    def pairs(self, holds_the_same: Callable[[Saved, Saved], bool]) -> Iterator[Pair]:
        """A model's content decides only where its name cannot, so that swapped files differ."""
        yield from self._by(lambda file: file.name, _are_numbered_alike)
        yield from self._by(lambda file: _NUMBER.sub("0", _plain_name(file)), self._have_one_name)
        for key in (_without_number, _folder):
            yield from self._by(key, lambda a, b: _may_be_renamed(a, b) and holds_the_same(a, b))
            # What is left there is more likely a wrong model than a lost one. The newest go together.
            self._a, self._b = self._a[::-1], self._b[::-1]
            yield from self._by(key, _may_be_renamed)
            self._a, self._b = self._a[::-1], self._b[::-1]
        yield from self._by(_is_model, lambda a, b: _may_be_renamed(a, b) and holds_the_same(a, b))
        yield from ((a, None) for a in self._a)
        yield from ((None, b) for b in self._b)

    def _by(self, key: Callable[[Saved], Hashable], fits: Callable[[Saved, Saved], bool]) -> list[Pair]:
        groups: dict[Hashable, list[Saved]] = defaultdict(list)
        for b in self._b:
            groups[key(b)].append(b)
        found: list[Pair] = []
        for a in self._a:
            group = groups[key(a)]
            if partner := next((b for b in itertools.islice(group, _MOST_TRIED) if fits(a, b)), None):
                group.remove(partner)
                found.append((a, partner))
        taken = set(itertools.chain(*found))
        self._a, self._b = ([file for file in side if file not in taken] for side in (self._a, self._b))
        return found

    def _have_one_name(self, a: Saved, b: Saved) -> bool:
        if (a.format == "description") != (b.format == "description") or not _are_numbered_alike(a, b):
            return False
        return not text.difference(_plain_name(a), _plain_name(b), self._settings)


def _plain_name(file: Saved) -> str:
    name = _MODEL_SUFFIXES.sub("", file.name, count=1) if file.format else file.name
    return _TIME.sub("time", _TEMPORARY_NAME.sub("tmp", name))


def _are_numbered_alike(a: Saved, b: Saved) -> bool:
    """A Saver puts the step into the name, and `Checkpoint.save` counts its calls."""
    if not (a.path.endswith(".index") and b.path.endswith(".index") and re.search(r"-\d+$", a.name)):
        return True
    return a.format == b.format


def _may_be_renamed(a: Saved, b: Saved) -> bool:
    formats = {a.format, b.format}
    return len(formats) == 2 and not formats & {None, "description"} and bool(formats & {*_OF_TENSORFLOW})


def _without_number(file: Saved) -> Hashable:
    return _is_model(file), _MODEL_SUFFIXES.sub("", re.sub(r"[-_.]?\d+$", "", _plain_name(file)), count=1)


def _folder(file: Saved) -> Hashable:
    return _is_model(file), file.name.rpartition("/")[0]


def _is_model(file: Saved) -> bool:
    return bool(file.format)
