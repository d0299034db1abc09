"""Hands Keras a generator's batches so that every runtime trains on the same ones.

Left alone, each runtime peeks and reads ahead in its own way, and drops or repeats what it has not used.
"""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

from ...callbacks.base import Callback
from ...internals.private import is_keras
from ...internals.shapes import Logs
from ...runtimes.training.preparation import sequence_class
from .chance import isolated


class Cursor:
    """A source's batches in order. Reading one does not use it up; training on it does."""

    def __init__(self, source: Any, name: str) -> None:
        self.source = source
        self._batches = isolated(_passes(source) if is_sequence(source) else source, name)
        self._waiting: deque[Any] = deque()
        self._last_used: Any = None
        self._used_in_pass = 0
        self._lock = threading.Lock()

    def read(self, index: int) -> Any:
        with self._lock:
            ahead = index - self._used_in_pass
            if ahead < 0:  # Only an iterator that Keras has abandoned asks this late.
                return self._last_used
            self._waiting += itertools.islice(self._batches, max(0, ahead + 1 - len(self._waiting)))
            if ahead >= len(self._waiting):
                raise ValueError("The generator ran out of batches before the steps that `fit` was given.")
            return self._waiting[ahead]

    def use_up_to(self, index: int) -> None:
        with self._lock:
            while self._waiting and self._used_in_pass <= index:
                self._last_used = self._waiting.popleft()
                self._used_in_pass += 1

    def end_pass(self) -> None:
        with self._lock:
            self._used_in_pass = 0

    def to_the_end(self, most_steps: int | None) -> Iterator[Any]:
        """The batches as a plain generator, for a reader that uses all that it takes."""
        yield from itertools.islice(self._batches, most_steps)

    def as_sequence(self, model: Any, length: int) -> Any:
        methods = {"__len__": lambda _: length, "__getitem__": lambda _, index: self.read(index)}
        return type("PinnedBatches", (sequence_class(model),), methods)()


def is_sequence(data: Any) -> bool:
    return is_keras(data, "Sequence") or is_keras(data, "PyDataset")


def _passes(sequence: Any) -> Iterator[Any]:
    while len(sequence):
        getattr(sequence, "on_epoch_begin", lambda: None)()
        yield from (sequence[index] for index in range(len(sequence)))
        sequence.on_epoch_end()


class CursorMover(Callback):
    def __init__(self, training: Cursor | None, validation: Cursor | None) -> None:
        self._training, self._validation = training, validation

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._training:
            self._training.use_up_to(batch)

    def on_test_begin(self, logs: Logs = None) -> None:
        # One generator may serve for both.
        if self._training:
            self._training.end_pass()

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._validation:
            self._validation.use_up_to(batch)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        for cursor in filter(None, (self._training, self._validation)):
            cursor.end_pass()
