"""Finds a value in what B printed or saved. A port may compute in NumPy what the old script fetched."""

import bisect
import functools
from collections.abc import Iterator

import numpy as np

from ....compare.settings import Settings
from ....recording.results import printed
from ....recording.results.value_file import Value
from ...judging.record import Record
from .. import text

_MOST_NUMBERS, _STEPS_EARLY, _MOST_DECIMALS = 1 << 20, 2, 6


class Shown:
    def __init__(self, record: Record, settings: Settings) -> None:
        self._record, self._settings = record, settings

    @functools.cached_property
    def _printed(self) -> tuple[list[int], np.ndarray]:
        """Each number, and the step of its line."""
        steps: list[int] = []
        numbers: list[float] = []
        for line in printed.read(self._record.plan, printed.MAIN):
            found = text.numbers(line.text)
            numbers += found
            steps += [line.step] * len(found)
            if len(numbers) > _MOST_NUMBERS:
                break
        return steps, np.array(numbers)

    def has(self, value: Value) -> bool:
        steps, numbers = self._printed
        later = numbers[bisect.bisect_left(steps, value.step - _STEPS_EARLY) :]
        if value.folded.size < value.size or later.size < value.size:
            return False
        return any(self._holds(later, form) for form in _forms(value))

    def _holds(self, numbers: np.ndarray, row: np.ndarray) -> bool:
        starts = np.arange(numbers.size - row.size + 1)
        for offset, number in enumerate(row):
            starts = starts[abs(numbers[starts + offset] - number) <= self._settings.allowance(abs(number))]
            if not starts.size:
                return False
        return True


def _forms(value: Value) -> Iterator[np.ndarray]:
    """As it is, rounded, and in percent."""
    row = value.folded.real
    yield row
    for scaled, fewest in () if value.is_whole else ((row, 2), (100 * row, 0)):
        yield from (np.round(scaled, decimals) for decimals in range(fewest, _MOST_DECIMALS))
