"""Compares two texts as words and numbers, in bounded memory."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...compare.settings import Settings
from .spelling import continues, plainly

_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?)")
_WORD = re.compile(r"\w+|[^ ]")
# 0.1 and 0.2 are one rounding apart as well, but far more likely two different numbers.
_FEWEST_DIGITS_TO_ROUND = 3
# An array's small elements carry the float32 rounding of its large ones, up to this size.
_ARRAYS_ROUNDING, _LARGEST_THAT_BLURS = 1e-6, 10.0
_MOST_LINES_JOINED = 10_000
_SHOWN = 100


class Line(NamedTuple):
    """A line of a text, with those that NumPy wrapped it into. Its `number` starts at 1."""

    number: int
    text: str


@dataclass(frozen=True)
class TextDifference:
    """Where two texts part. A line is `None` if that side's text has ended."""

    a: Line | None
    b: Line | None
    detail: str


def first_difference(a: Iterable[str], b: Iterable[str], settings: Settings) -> TextDifference | None:
    """Takes two streams of lines, with or without their ends."""
    for line_a, line_b in itertools.zip_longest(unwrapped(a), unwrapped(b)):
        detail = difference(line_a and line_a.text, line_b and line_b.text, settings)
        if detail:
            return TextDifference(line_a, line_b, detail)
    return None


def unwrapped(lines: Iterable[str]) -> Iterator[Line]:
    parts: list[str] = []
    first, in_row = 1, False
    for number, ended in enumerate(lines, 1):
        line = ended.rstrip("\r\n")
        if parts and not (continues(parts[-1], line, in_row) and len(parts) < _MOST_LINES_JOINED):
            yield Line(first, " ".join(parts))
            parts, first, in_row = [], number, False
        parts.append(line)
        opened, closed = line.rfind("["), line.rfind("]")
        in_row = in_row if opened == closed else opened > closed
    if parts:
        yield Line(first, " ".join(parts))


def difference(a: str | None, b: str | None, settings: Settings, verb: str = "has") -> str | None:
    """How two lines differ, in words, or `None` if they agree."""
    if a is None or b is None:
        return f"only {'B' if a is None else 'A'} {verb} {_excerpt(a or b or '', 0)}"
    if a == b or _parting(a, b, settings) is None:
        return None
    a, b = plainly(a), plainly(b)
    places = _parting(a, b, settings)
    return places and f"A {verb} {_excerpt(a, places[0])}, and B {verb} {_excerpt(b, places[1])}"


def wording(line: str) -> str:
    """What is left of a line without its numbers and its layout."""
    return " ".join(_WORD.findall(_NUMBER.sub("0", plainly(line))))


def numbers(line: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(plainly(line))]


def _parting(a: str, b: str, settings: Settings) -> tuple[int, int] | None:
    """The columns at which the lines first differ."""
    parts_a, parts_b = _NUMBER.split(a), _NUMBER.split(b)
    blur = None
    for index, (part_a, part_b) in enumerate(zip(parts_a, parts_b, strict=False)):
        if part_a == part_b:
            continue
        if index % 2 == 0:
            if _WORD.findall(part_a) == _WORD.findall(part_b):
                continue
        elif _numbers_agree(part_a, part_b, settings, 0.0):
            continue
        elif "[" in a:
            blur = _blur(parts_a[1::2]) if blur is None else blur
            if _numbers_agree(part_a, part_b, settings, blur):
                continue
        shared = sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, part_a, part_b)))
        return sum(map(len, parts_a[:index])) + shared, sum(map(len, parts_b[:index])) + shared
    return None if len(parts_a) == len(parts_b) else (min(len(a), len(b)),) * 2


def _blur(written: list[str]) -> float:
    largest = max((abs(float(number)) for number in written if "." in number), default=0.0)
    return _ARRAYS_ROUNDING * min(largest, _LARGEST_THAT_BLURS)


def _numbers_agree(a: str, b: str, settings: Settings, blur: float) -> bool:
    whole_a, whole_b = a.lstrip("+-").isdigit(), b.lstrip("+-").isdigit()
    if whole_a and whole_b:
        return a.lstrip("+") == b.lstrip("+") or {a, b} == {"0", "-0"}
    value_a, value_b = float(a), float(b)
    gap, size = abs(value_a - value_b), max(abs(value_a), abs(value_b))
    if value_a == value_b or gap <= settings.rtol * size < float("inf"):
        return True
    (digits_a, unit_a), (digits_b, unit_b) = _precision(a), _precision(b)
    if max(digits_a, digits_b) < _FEWEST_DIGITS_TO_ROUND:
        return gap <= blur and "e" not in a.lower() + b.lower()
    rounding = 0.0 if whole_a or whole_b else 1.000001 * min(unit_a, unit_b)
    return bool(gap <= settings.allowance(size) + rounding + blur < float("inf"))


def _precision(written: str) -> tuple[int, float]:
    """The significant digits of a number, and what its last one is worth."""
    digits, _, exponent = written.lower().lstrip("+-").partition("e")
    whole, _, decimals = digits.partition(".")
    return len((whole + decimals).lstrip("0")), float(f"1e{int(exponent or 0) - len(decimals)}")


def _excerpt(line: str, column: int) -> str:
    start = max(0, min(column - _SHOWN // 2, len(line) - _SHOWN))
    shown = line[start : start + _SHOWN]
    return repr(("..." if start else "") + shown + ("..." if start + _SHOWN < len(line) else ""))
