"""A side's values, by their steps and sources."""

import collections
import functools
from collections.abc import Iterator

from ....recording import events
from ....recording.results import value_file
from ....recording.results.value_file import Value, value_of
from ...judging.record import Record
from .equality import together

# An eager step is counted only when the next begins, and one call may take two steps.
_NEARBY = (0, -1, 1, -2, 2)
_OF_TRAINING = -1


class Supply:
    def __init__(self, record: Record) -> None:
        self.record, self.sources = record, list(record[events.ValueSource])
        self.by_step: dict[int, dict[int, list[Value]]] = collections.defaultdict(dict)
        for value in value_file.read(record.plan):
            self.add(value)
        self._epochs = {epoch.step: epoch for epoch in record.epochs}
        self.near = functools.lru_cache(2 * len(_NEARBY))(self._near)

    def add(self, value: Value) -> None:
        self.by_step[value.step].setdefault(value.source, []).append(value)

    def calls(self, step: int, method: str) -> list[list[Value]]:
        calls = collections.defaultdict(list)
        for source, values in self.by_step.get(step, {}).items():
            for value in values if self.sources[source].method == method else ():
                calls[value.call].append(value)
        return [calls[number] for number in sorted(calls)]

    def runs_near(self, step: int) -> Iterator[list[Value]]:
        """The values of each source, the nearest step first."""
        for offset in _NEARBY:
            yield from self.by_step.get(step + offset, {}).values()

    def candidates(self, step: int, size: int) -> list[Value]:
        return [value for offset in _NEARBY for value in self.near(step + offset).get(size, ())]

    def _near(self, step: int) -> dict[int, list[Value]]:
        runs = list(self.by_step.get(step, {}).values())
        by_size = collections.defaultdict(list)
        joined = (value for run in runs if len(run) > 1 for value in together(run))
        for value in (*(value for run in runs for value in run), *joined, *self._of_training(step)):
            by_size[value.size].append(value)
        return by_size

    def _of_training(self, step: int) -> Iterator[Value]:
        """What the side has without asking: its losses, the results of an epoch, and the count of steps."""
        numbers: list[float] = [step] if 0 <= step <= len(self.record.steps) else []
        if 0 < step <= len(self.record.steps):
            numbers += self.record.steps[step - 1].losses
        if epoch := self._epochs.get(step):
            numbers += [*epoch.logs.values(), *epoch.weighted.values()]
        return (value_of(number, _OF_TRAINING, step=step) for number in numbers)
