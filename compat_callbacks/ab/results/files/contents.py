"""Compares what two files hold: trees of values, arrays, tables, text and pictures."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ....compare.judging.outcome import differ
from ....compare.settings import Settings
from ....stored import frames, records
from ....stored.contents import Array, Instance, Model, Picture, Text, Unread
from ...judging.record import Record
from .. import text
from . import layers, models
from .histories import Histories
from .leeway import Leeway
from .outcome import DiffersError, NotComparedError
from .own_lines import OwnLines

# In multiples of rtol: small elements carry the rounding of the largest.
_ROUNDING_OF_LARGEST, _LARGEST_THAT_BLURS_TEXT, _LINES_FOR_SCALE = 0.01, 1.0, 100
# Rounding may tip a few pixels by one level, and a lossy format spreads that.
_SHARE_TIPPED, _LOSSY_MEAN, _LOSSY_MOST = 0.05, 0.5, 24
_SHOWN = 60
_BINARY = re.compile("[\0\udc80-\udcff]")
_KINDS = {Array: "an array", Model: "a model", Text: "text", Picture: "a picture", dict: "named values"}


class Contents:
    def __init__(self, a: Record, b: Record, settings: Settings) -> None:
        self._settings, self._histories = settings, Histories(a, b)
        self.leeway = Leeway(a, b, settings)
        self._own_lines = OwnLines(a.plan), OwnLines(b.plan)
        self._doubt = ""

    def compare(self, a: Any, b: Any) -> None:
        """A part that cannot be compared does not hide a difference in another."""
        self._doubt = ""
        self._part(a, b, "")
        if self._doubt:
            raise NotComparedError(self._doubt)

    def _part(self, a: Any, b: Any, where: str, blur: float = 0) -> None:
        try:
            self._any(_plain(a), _plain(b), where, blur)
        except NotComparedError as error:
            self._doubt = self._doubt or _at(where, str(error))

    def _any(self, a: Any, b: Any, where: str, blur: float) -> None:
        match a, b:
            case (Unread() as unread, _) | (_, Unread() as unread):
                if not (unread.digest and type(a) is type(b) and a.digest == b.digest):
                    raise NotComparedError(unread.reason)
            case Model(), Model():
                models.compare_weights(a, b, self.leeway)
                if a.description and b.description:
                    layers.compare_layers(a.description, b.description)
            case Array(), Array():
                self._arrays(a, b, where)
            case (Array(), list()) | (list(), Array()):
                x, y = (side.whole().tolist() if isinstance(side, Array) else side for side in (a, b))
                self._part(x, y, where)
            case dict(), dict():
                self._dicts(a, b, where)
            case list(), list():
                self._lists(a, b, where)
            case records.Records(), records.Records():
                self._records(a, b, where)
            case Instance(), Instance():
                self._instances(a, b, where)
            case Text(), Text():
                self._texts(a, b, where)
            case Picture(), Picture():
                self._pictures(a, b, where)
            case str(), str() if a != b and _BINARY.search(a + b):
                raise NotComparedError("the bytes differ, and their meaning is unknown")
            case str(), str():
                if a != b and (found := text.first_difference(a.split("\n"), b.split("\n"), self._settings)):
                    raise DiffersError(_at(where, found.detail))
            case _ if a != b and not self._are_close(a, b, blur):
                raise DiffersError(_at(where, f"A has {_shown(a)}, and B has {_shown(b)}"))

    def _are_close(self, a: Any, b: Any, blur: float) -> bool:
        if not (isinstance(a, float | complex) and isinstance(b, float | complex)):
            return False
        for x, y in ((a, b), self._histories.weighted(a, b)):
            if not differ(x, y, self._settings.allowance(max(abs(x), abs(y))) + blur):
                return True
        return not text.difference(repr(a), repr(b), self._settings)

    def _dicts(self, a: dict[Any, Any], b: dict[Any, Any], where: str) -> None:
        a, b = ({_plain(key): value for key, value in side.items()} for side in (a, b))
        names = self._histories.partners(list(a), list(b)) or {key: key for key in (*a, *b)}
        for own, other in names.items():
            if own not in a or other not in b:
                raise DiffersError(_at(where, f"only {'A' if own in a else 'B'} has {_shown(own)}"))
            self._part(a[own], b[other], f"{where}[{own!r}]")

    def _lists(self, a: list[Any], b: list[Any], where: str) -> None:
        if len(a) != len(b):
            raise DiffersError(_at(where, f"A has {len(a):,} elements, and B has {len(b):,}"))
        largest = max((abs(v) for v in a if isinstance(v, float) and math.isfinite(v)), default=0)
        blur = _ROUNDING_OF_LARGEST * self._settings.rtol * min(largest, _LARGEST_THAT_BLURS_TEXT)
        for index, (own, other) in enumerate(zip(a, b, strict=True)):
            if own != other:
                self._part(own, other, f"{where}[{index}]", blur)

    def _records(self, a: records.Records, b: records.Records, where: str) -> None:
        for number, (own, other) in enumerate(itertools.zip_longest(a, b), start=1):
            if own != other:
                place = f"{where} record {number:,}".strip()
                if own is None or other is None:
                    raise DiffersError(_at(place, f"only {'AB'[own is None]} has it"))
                x, y = records.example(own), records.example(other)
                if x is None or y is None:
                    raise NotComparedError(f"its record {number:,} is of an unknown kind")
                self._part(x, y, f"{place} ")

    def _instances(self, a: Instance, b: Instance, where: str) -> None:
        if a.name != b.name:
            raise DiffersError(_at(where, f"A has a {a.name}, and B has a {b.name}"))
        versions = [side.parts.get("_sklearn_version") for side in (a, b)]
        if a.module == b.module and versions[0] == versions[1] and not a.module.startswith("scipy"):
            return self._dicts(a.parts, b.parts, where)
        # Another release of a library has other private attributes, and other words for its defaults.
        shared = [name for name in a.parts if name in b.parts and name != "_sklearn_version"]
        if versions[0]:
            fitted = [{name for name in side.parts if re.fullmatch("[a-z].*_", name)} for side in (a, b)]
            if bool(fitted[0]) != bool(fitted[1]):
                raise DiffersError(_at(where, f"only {'AB'[bool(fitted[1])]}'s {a.name} is fitted"))
            words = (str, type(None))
            settings = [n for n in shared if not any(isinstance(side.parts[n], words) for side in (a, b))]
            shared = [name for name in shared if name in fitted[0] or (name in settings and name[0] != "_")]
        if not shared:
            raise NotComparedError(f"the two releases store a {a.name} in different ways")
        in_a, in_b = ({name: side.parts[name] for name in shared} for side in (a, b))
        return self._dicts(in_a, in_b, where)

    def _arrays(self, a: Array, b: Array, where: str) -> None:
        if a.shape != b.shape:
            raise DiffersError(_at(where, f"the shape is {a.shape} in A and {b.shape} in B"))
        if a.dtype.names and b.dtype.names:
            in_a, in_b = ({n: Array.of(side.whole()[n]) for n in side.dtype.names or ()} for side in (a, b))
            return self._dicts(in_a, in_b, where)
        start = 0
        for x, y in zip(a.blocks(), b.blocks(), strict=True):
            for index in np.flatnonzero(self._may_differ(x, y)):
                if a.shape and self.leeway.is_a_weight(b) and a.is_float and not self.leeway.distance(a, b):
                    return None
                place = where + str(list(map(int, np.unravel_index(start + index, a.shape))) or "")
                if _are_numbers(x, y) and not self._are_weighted_alike(x[index].item(), y[index].item()):
                    raise DiffersError(_at(place, f"A has {x[index]:.7g}, and B has {y[index]:.7g}"))
                self._part(x[index], y[index], place)
            start += len(x)
        return None

    def _are_weighted_alike(self, a: Any, b: Any) -> bool:
        x, y = self._histories.weighted(a, b)
        return (x, y) != (a, b) and not differ(x, y, self._settings.allowance(max(abs(x), abs(y))))

    def _may_differ(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if not _are_numbers(x, y):
            return x != y if x.dtype.kind == y.dtype.kind != "O" else np.ones(len(x), bool)
        if x.dtype.kind in "iub" and y.dtype.kind in "iub":
            return x != y
        x, y = (side.astype(complex if side.dtype.kind == "c" else float) for side in (x, y))
        sizes = np.nan_to_num(np.fmax(abs(x), abs(y)), posinf=0)
        allowance = (
            self._settings.allowance(sizes) + _ROUNDING_OF_LARGEST * self._settings.rtol * sizes.mean()
        )
        # Labels and counts that are stored as floats.
        are_whole = all((side == side.round()).all() for side in (x, y)) and sizes.max() < 1 << 24
        return differ(x, y, 0 if are_whole else allowance)

    def _texts(self, a: Text, b: Text, where: str) -> None:
        numbers = [n for line in itertools.islice(a.lines(), _LINES_FOR_SCALE) for n in text.numbers(line)]
        largest = min(max((abs(n) for n in numbers if n % 1 > 0), default=0), _LARGEST_THAT_BLURS_TEXT)
        atol = self._settings.atol + _ROUNDING_OF_LARGEST * self._settings.rtol * largest
        settings = dataclasses.replace(self._settings, atol=atol)
        if a.delimiter and a.delimiter == b.delimiter:
            headers = [next(iter(side.rows()), []) for side in (a, b)]
            if names := self._histories.partners(*headers):
                return self._logged_tables(a, b, names, where)
        found = text.first_difference(a.lines(), b.lines(), settings)
        own = self._own_lines[0].of(a.lines()), self._own_lines[1].of(b.lines())
        if found and (remaining := text.first_difference(*own, settings)):
            line = found.a or found.b if found.detail == remaining.detail else None
            raise DiffersError(
                _at(f"{where} line {line.number:,}".strip() if line else where, remaining.detail)
            )
        return None

    def _logged_tables(self, a: Text, b: Text, names: dict[Any, Any], where: str) -> None:
        """Each Keras names and orders the columns of a history in its own way."""
        rows = [filter(None, side.rows()) for side in (a, b)]
        headers = [next(side) for side in rows]
        for number, both in enumerate(itertools.zip_longest(*rows), start=2):
            place = f"{where} line {number:,}".strip()
            if None in both:
                raise DiffersError(_at(place, f"only {'AB'[both[0] is None]} has it"))
            if list(both) != headers:  # a script that appends may repeat them
                x, y = (_cells(header, row) for header, row in zip(headers, both, strict=True))
                for own, other in names.items():
                    self._part(x.get(own), y.get(other), f"{place}, column {own!r}")

    def _pictures(self, a: Picture, b: Picture, where: str) -> None:
        if [frame.shape for frame in a.frames] != [frame.shape for frame in b.frames]:
            detail = f"the size is {_size(a.frames)} in A and {_size(b.frames)} in B"
        else:
            details = (self._other_pixels(x, y, a.is_lossy) for x, y in zip(a.frames, b.frames, strict=True))
            detail = next(filter(None, details), "")
        if detail and "atplotlib" in a.software and a.software != b.software:
            raise NotComparedError("two releases of matplotlib drew it, and not by `savefig`")
        if detail:
            raise DiffersError(_at(where, detail))

    def _other_pixels(self, x: np.ndarray, y: np.ndarray, is_lossy: bool) -> str:
        if x.dtype.kind == "f":
            is_off = self._may_differ(x.ravel(), y.ravel())
            return f"{is_off.sum():,} of {is_off.size:,} pixels differ" if is_off.any() else ""
        gaps = (np.maximum(x, y) - np.minimum(x, y)).reshape(*x.shape[:2], -1).max(axis=-1)
        mean, most = (_LOSSY_MEAN, _LOSSY_MOST) if is_lossy else (_SHARE_TIPPED, 1)
        if gaps.max() <= most and gaps.sum() <= max(1, mean * gaps.size):
            return ""
        return f"{np.count_nonzero(gaps):,} of {gaps.size:,} pixels differ, by up to {gaps.max()} levels"


def _plain(value: Any) -> Any:
    """Python 2 and the old h5py gave bytes where today's give text."""
    if isinstance(value, Array) and not value.shape and not value.dtype.names:
        value = value.whole()[()]
    if isinstance(value, np.ndarray):
        return Array.of(value)
    if isinstance(value, np.generic):
        value = value.item()
    if frames.is_frame(value):
        return frames.read(value)
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


def _are_numbers(*arrays: np.ndarray) -> bool:
    return all(array.dtype.kind in "fiubc" or "float" in array.dtype.name for array in arrays)


def _cells(header: Iterable[str], row: Iterable[str]) -> dict[str, Any]:
    def value(cell: str) -> Any:
        return float(cell) if re.fullmatch(r"-?\d+(\.\d*|(\.\d*)?e[-+]?\d+)", cell) else cell

    return {name: value(cell) for name, cell in zip(header, row, strict=False) if cell != "NA"}


def _size(frames: Sequence[np.ndarray]) -> str:
    return f"{frames[0].shape[1]} by {frames[0].shape[0]}" + f" in {len(frames)} frames" * (len(frames) > 1)


def _shown(value: Any) -> str:
    kind = "a list" if isinstance(value, list) else f"a {value.name}" if isinstance(value, Instance) else None
    return "nothing" if value is None else kind or _KINDS.get(type(value)) or repr(value)[:_SHOWN]


def _at(where: str, detail: str) -> str:
    return f"at {where}, {detail}" if where else detail
