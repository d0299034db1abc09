"""Makes the batches of generators and `Sequence`s independent of when, and how often, Keras asks for them.

Each Keras peeks and reads ahead in its own way. Which batches it then trains on is left to it.
"""

from __future__ import annotations

import collections
import itertools
import threading
import zlib
from typing import Any, Iterable, Iterator

import numpy as np

from .. import events
from ..hooks import Function, on_import, wrap, wrap_if_present
from ..journal import Journal
from .streams import Stream, chosen

_IMAGE_MODULES = (
    "keras_preprocessing.image keras.preprocessing.image keras.src.preprocessing.image "
    "keras.src.legacy.preprocessing.image tf_keras.src.preprocessing.image"
)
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


class Sequences:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._pinned: set[type] = set()

    def install(self) -> None:
        on_import(
            _IMAGE_MODULES,
            lambda image: wrap_if_present(getattr(image, "Iterator", None), "__init__", self._new_flow),
        )

    def pin_subclasses(self, base: Any) -> None:
        for kind in base.__subclasses__():
            self.pin(kind)
            self.pin_subclasses(kind)

    def pin(self, kind: type) -> None:
        if kind not in self._pinned and kind.__name__ != "Passes" and not hasattr(kind, "_set_index_array"):
            self._pinned.add(kind)
            wrap(kind, "__getitem__", _item)
            wrap_if_present(kind, "on_epoch_end", self._at_epoch_end)

    def _new_flow(self, original: Function, flow: Any, *args: Any, **kwargs: Any) -> None:
        original(flow, *args, **kwargs)
        if type(flow) not in self._pinned:
            self._pinned.add(type(flow))
            wrap_if_present(type(flow), "_get_batches_of_transformed_samples", _augmented)
            wrap_if_present(type(flow), "_set_index_array", self._new_order)

    def _at_epoch_end(self, original: Function, *args: Any) -> Any:
        result, words = _unshuffled(original, *args)
        self._journal.add_once(events.ShuffledAtEpochEnd(words))
        return result

    def _new_order(self, original: Function, *args: Any) -> Any:
        result, words = _unshuffled(original, *args)
        if words:
            self._journal.add_once(events.Shuffled(words))
        return result


def _unshuffled(original: Function, *args: Any) -> tuple[Any, str]:
    """Its result, and what it would have shuffled."""
    lengths: list[int] = []
    with chosen.set_to(Stream("between epochs", is_fixed=True, shuffles=lengths)):
        return original(*args), " and, separately, ".join(map(shuffling, lengths))


def _item(original: Function, sequence: Any, index: Any) -> Any:
    with chosen.set_to(Stream("item", str(index), is_fixed=True)):
        return original(sequence, index)


def _augmented(original: Function, flow: Any, index_array: Any) -> Any:
    rows = zlib.crc32(np.asarray(index_array, np.int64).tobytes())
    with chosen.set_to(Stream("flow", str(flow.seed), rows, is_fixed=True)):
        return original(flow, index_array)
