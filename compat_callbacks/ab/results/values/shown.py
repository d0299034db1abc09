"""Finds a value in what B printed or saved. A port may compute in NumPy what the old script fetched."""

import bisect
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ....compare.settings import Settings
from ....recording.results import printed
from ....recording.results.value_file import Value, value_of
from ....stored.contents import Array, Text
from ....stored.reading import opened
from ...judging.record import Record
from .. import text
from ..files.listing import Listing
from .equality import compared

_MOST_NUMBERS, _STEPS_EARLY, _MOST_DECIMALS = 1 << 20, 2, 6


class Shown:
    def __init__(self, record: Record, settings: Settings) -> None:
        self._record, self._settings = record, settings

    @functools.cached_property
    def _printed(self) -> tuple[list[int], np.ndarray]:
        """The step of each number's line, and the numbers."""
        lines = printed.read(self._record.plan, printed.MAIN)
        found = ((line.step, number) for line in lines for number in text.numbers(line.text))
        pairs = list(itertools.islice(found, _MOST_NUMBERS))
        return [step for step, _ in pairs], np.array([number for _, number in pairs])

    @functools.cached_property
    def _saved(self) -> tuple[list[Value], np.ndarray]:
        """The arrays in its files, and the single numbers."""
        arrays, numbers = [], []
        for file in Listing(self._record.plan).saved:
            with opened(file.content) as content:
                for part in itertools.islice(_parts_of(content), _MOST_NUMBERS):
                    if not isinstance(part, Array):
                        numbers.append(part)
                    elif part.size <= 16 * _MOST_NUMBERS and part.dtype.kind in "fiub":
                        arrays.append(value_of(part.whole()))
        return arrays, np.array(numbers)

    def has(self, value: Value) -> bool:
        steps, numbers = self._printed
        if self._is_among(numbers[bisect.bisect_left(steps, value.step - _STEPS_EARLY) :], value):
            return True
        arrays, numbers = self._saved
        is_saved = any(not compared(value, array, self._settings).differs for array in arrays)
        return is_saved or self._is_among(numbers, value)

    def _is_among(self, numbers: np.ndarray, value: Value) -> bool:
        is_possible = value.folded.size == value.size <= numbers.size
        return is_possible and any(self._holds(numbers, form) for form in _forms(value))

    def _holds(self, numbers: np.ndarray, row: np.ndarray) -> bool:
        starts = np.arange(numbers.size - row.size + 1)
        for offset, number in enumerate(row):
            starts = starts[abs(numbers[starts + offset] - number) <= self._settings.allowance(abs(number))]
            if not starts.size:
                return False
        return True


def _parts_of(content: Any) -> Iterator[Array | float]:
    if isinstance(content, Array | int | float):
        yield content
    elif isinstance(content, Text):
        yield from (number for line in content.lines() for number in text.numbers(line))
    elif isinstance(content, dict | list | tuple):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _parts_of(part)


def _forms(value: Value) -> Iterator[np.ndarray]:
    """As it is, rounded, and in percent."""
    row = value.folded.real
    yield row
    for scaled, fewest in () if value.is_whole else ((row, 2), (100 * row, 0)):
        yield from (np.round(scaled, decimals) for decimals in range(fewest, _MOST_DECIMALS))
