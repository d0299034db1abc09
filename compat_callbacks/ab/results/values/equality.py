"""Whether two values are the same, and what several calls of a loop come to together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....compare.settings import Settings
from ....recording.results.folds import NARROW, WIDE, fold
from ....recording.results.value_file import Value, shown

_ROUNDING_OF_SUMS = 1e-9


class Point(NamedTuple):
    """What stands for a pair of values: their first elements that differ, or else their first."""

    a: float
    b: float
    differs: bool
    quantity: str = "value"


def compared(a: Value, b: Value, settings: Settings) -> Point:
    if a.size != b.size or not a.size:
        return Point(a.size, b.size, a.size != b.size, "number of values")
    largest = max(a.largest, b.largest)
    allowance = _ROUNDING_OF_SUMS * largest if a.is_whole and b.is_whole else settings.allowance(largest)
    if a.size == 1:
        return Point(shown(a, 0), shown(b, 0), abs(float(a.folded[0].real - b.folded[0].real)) > allowance)
    width = _width_of([a, b])
    in_a, in_b = fold(a.folded, width), fold(b.folded, width)
    wrong = abs(in_a - in_b) > allowance
    index = int(wrong.argmax())
    if a.size <= width:
        return Point(shown(a, index), shown(b, index), bool(wrong[index]), f"element {index:,}")
    if not (a.is_whole and b.is_whole):  # a sum's errors add up, as its elements do
        wrong &= abs(in_a - in_b) > settings.rtol * float(abs(in_a).max())
        index = int(wrong.argmax())
    differs = bool(wrong[index])
    if differs and abs(a.largest - b.largest) > allowance:
        return Point(a.largest, b.largest, True, "largest magnitude")
    return Point(float(in_a[index].real), float(in_b[index].real), differs, "sum of a part of the elements")


def _width_of(values: Sequence[Value]) -> int:
    return NARROW if any(value.folded.size < min(value.size, WIDE) for value in values) else WIDE


def together(values: Sequence[Value]) -> Iterator[Value]:
    """A loop's values in a row, and for single numbers their plain and weighted means and their sum."""
    first, size, width = values[0], sum(value.size for value in values), _width_of(values)
    if size == len(values):
        row = np.array([value.folded[0].real for value in values])
        rows = [value.rows for value in values]
        for number in (row.mean(), row.sum(), *([np.average(row, weights=rows)] if all(rows) else [])):
            yield first._replace(largest=abs(number), is_whole=False, folded=np.array([number]))
        folded = fold(row, width)
    elif size <= width:
        folded = np.concatenate([value.folded for value in values])
    else:
        folded, start = np.zeros(width, np.complex128), 0
        for value in values:
            part = fold(value.folded, width, start)
            folded[: part.size] += part
            start += value.size
    yield first._replace(size=size, largest=max(value.largest for value in values), folded=folded)
