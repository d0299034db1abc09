"""Makes the batches of generators independent of when, and how often, Keras asks for them.

Each Keras peeks and reads ahead in its own way. Which batches it then trains on is left to it.
"""

from __future__ import annotations

import collections
import itertools
import threading
from typing import Any, Iterable, Iterator

from .streams import Stream, chosen

_END = object()
# More than Keras reads ahead, unless it is told to.
_LONGEST_QUEUE = 32


def shuffling(rows: int | None, arrays: int | None = None) -> str:
    words = "rows" if rows is None else f"{rows} rows"
    return f"{words} of a single array" if arrays == 1 else words


def isolated(batches: Iterable[Any], stream: Stream) -> Iterator[Any]:
    with chosen.set_to(stream):
        iterator = iter(batches)
    while True:
        with chosen.set_to(stream):
            batch = next(iterator, _END)
        if batch is _END:
            return
        yield batch


class Cursor:
    """A generator's batches in order. Reading one does not use it up; training on it does."""

    def __init__(self, source: Iterable[Any], stream: Stream) -> None:
        self.source = source
        self.used = 0
        self._batches = isolated(source, stream)
        self._waiting: collections.deque[Any] = collections.deque()
        self._first = 0
        self._lock = threading.Lock()

    def read(self, index: int, is_counted: bool = True) -> Any:
        """`is_counted`: someone keeps `used` up to date meanwhile."""
        with self._lock:
            while self._first + len(self._waiting) <= index:
                batch = next(self._batches, _END)
                if batch is _END:
                    return _END
                self._waiting.append(batch)
            oldest = self.used if is_counted else max(self.used, index - _LONGEST_QUEUE)
            while len(self._waiting) > 1 and self._first < oldest:
                self._waiting.popleft()
                self._first += 1
            # Only a reader that Keras has abandoned asks for one that is gone.
            return self._waiting[max(0, index - self._first)]

    def onwards(self, most: int | None = None, is_counted: bool = False) -> Iterator[Any]:
        return self._from(self.used, most, is_counted)

    def _from(self, start: int, most: int | None, is_counted: bool) -> Iterator[Any]:
        for index in itertools.islice(itertools.count(start), most):
            batch = self.read(index, is_counted)
            if batch is _END:
                return
            yield batch


class Passes:
    """A validation generator as a `Sequence`, since most Kerases drop or repeat some of its batches."""

    def __init__(self, cursor: Cursor, length: int) -> None:
        self.cursor, self.length, self.start = cursor, length, cursor.used

    def as_sequence(self, base: type) -> Any:
        methods = {"__len__": lambda _: self.length, "__getitem__": lambda _, index: self._read(index)}
        return type("Passes", (base,), methods)()

    def _read(self, index: int) -> Any:
        batch = self.cursor.read(self.start + index)
        if batch is _END:
            raise ValueError("The validation generator ran out of batches before `validation_steps`.")
        return batch
