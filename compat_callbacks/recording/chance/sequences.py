"""Gives the `Sequence`s and image flows of both sides the same orders and noise."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import sys
import threading
import time
import zlib
from typing import Any, Callable, Iterator

import numpy as np

from .. import events
from ..hooks import Function, Scope, callers, on_import, wrap, wrap_if_present
from ..journal import Journal
from .orders import Orders, order_of
from .sources import shuffling
from .streams import Stream, chosen

_IMAGE_MODULES = (
    "keras_preprocessing.image keras.preprocessing.image keras.src.preprocessing.image "
    "keras.src.legacy.preprocessing.image tf_keras.src.preprocessing.image"
)
_ENQUEUERS = (
    "keras.utils.data_utils tensorflow.python.keras.utils.data_utils keras.src.utils.data_utils "
    "tf_keras.src.utils.data_utils"
)
_LONGEST_WAIT, _NAP = 5.0, 0.005


@dataclasses.dataclass
class _State:
    source: Any  # so that no later one gets its id
    passes: int = 0  # that have ended
    shuffles_batches: bool = False
    # The index after which an enqueuer's thread ends the pass.
    last_queued: int | None = None
    # Of an image flow: its lane, the number of its order, and whether a batch was read in that order.
    lane: int = 0
    number: int = 0
    was_read: bool = False


class Sequences:
    def __init__(self, journal: Journal, orders: Orders) -> None:
        self._journal, self._orders = journal, orders
        self._pinned: set[type] = set()
        self._states: dict[int, _State] = {}
        # By a sequence's id. An image flow makes its first order in whichever worker comes first.
        self._turns: dict[int, threading.RLock] = {}
        # A method may call the one that it overrides.
        self._reading, self._ending = Scope(), Scope()

    def install(self) -> None:
        on_import(
            _IMAGE_MODULES,
            lambda image: wrap_if_present(getattr(image, "Iterator", None), "__init__", self._new_flow),
        )
        on_import(_ENQUEUERS, self._pin_enqueuer)

    def pin_subclasses(self, base: Any) -> None:
        for kind in base.__subclasses__():
            self.pin(kind)
            self.pin_subclasses(kind)

    def pin(self, kind: type) -> None:
        if kind not in self._pinned and kind.__name__ != "Passes":
            self._pinned.add(kind)
            wrap(kind, "__getitem__", self._item)
            wrap_if_present(kind, "on_epoch_end", self._at_epoch_end)
            wrap_if_present(kind, "_get_batches_of_transformed_samples", self._augmented)
            wrap_if_present(kind, "_set_index_array", self._new_order)

    def shuffle_batches(self, sequence: Any, is_on: bool) -> None:
        """In place of `fit`, since each Keras does it in its own way."""
        if is_on or id(sequence) in self._states:
            self._state(sequence).shuffles_batches = is_on and self._orders.are_on

    def _state(self, source: Any) -> _State:
        return self._states.get(id(source)) or self._states.setdefault(id(source), _State(source))

    def _new_flow(self, original: Function, flow: Any, *args: Any, **kwargs: Any) -> None:
        original(flow, *args, **kwargs)
        self.pin(type(flow))
        if flow.shuffle:
            lane = self._orders.lane(flow.n, flow.seed)
            vars(flow)["_ab_state"] = _State(None, lane=lane, number=self._orders.begin(flow.n, lane))

    def _item(self, original: Function, sequence: Any, index: Any) -> Any:
        if self._reading.value is sequence:
            return original(sequence, index)
        state = self._states.get(id(sequence))
        is_last = state is not None and isinstance(index, int) and index == state.last_queued
        if state and state.shuffles_batches and 0 <= index < len(sequence):
            index = int(_order_of_batches(len(sequence), state.passes)[index])
        turn = self._turns.setdefault(id(sequence), threading.RLock())
        with turn, self._reading.set_to(sequence), chosen.set_to(Stream("item", str(index), is_fixed=True)):
            batch = original(sequence, index)
            # It may be a view of what `on_epoch_end` shuffles while the step on it is still under way.
            return _copied(batch) if is_last else batch

    def _at_epoch_end(self, original: Function, sequence: Any) -> Any:
        if self._ending.value is sequence:
            return original(sequence)
        if hasattr(sequence, "_set_index_array"):
            if not _is_reset():
                self._state(sequence).passes += 1
            with self._ending.set_to(sequence):
                return original(sequence)
        state, is_reset, before = self._state(sequence), _is_reset(), dict(vars(sequence))
        stream = Stream("between epochs", state.passes, is_fixed=True)
        with self._ending.set_to(sequence):
            lengths = _shuffling(
                stream, np.arange if is_reset or not self._orders.are_on else None, original, sequence
            )
        # Keras 3 also ends an epoch before the first. The order that there is then does as well.
        for name, value in before.items() if is_reset else ():
            if _has_rows(value) and len(value) in lengths:
                vars(sequence)[name] = value
        state.passes += not is_reset
        self._journal.add_once(events.ShuffledAtEpochEnd(" and, separately, ".join(map(shuffling, lengths))))
        return None

    def _new_order(self, original: Function, flow: Any) -> None:
        state = vars(flow).get("_ab_state")
        if state and state.was_read and not _is_reset():
            state.number, state.was_read = state.number + 1, False
        order = np.arange
        if state and self._orders.are_on:
            order = functools.partial(order_of, number=state.number, lane=state.lane)
        for rows in _shuffling(Stream("flow", is_fixed=True), order, original, flow):
            self._journal.add_once(events.Shuffled(shuffling(rows), rows))

    def _augmented(self, original: Function, flow: Any, index_array: Any) -> Any:
        if "_ab_state" in vars(flow):
            flow._ab_state.was_read = True
        rows = zlib.crc32(np.asarray(index_array, np.int64).tobytes())
        with chosen.set_to(Stream("flow", str(flow.seed), rows, is_fixed=True)):
            return original(flow, index_array)

    def _pin_enqueuer(self, module: Any) -> None:
        """Its thread races with the end of `fit` to end the last pass. Here it always wins."""
        enqueuer = getattr(module, "OrderedEnqueuer", None)
        wrap_if_present(enqueuer, "start", self._start)
        wrap_if_present(enqueuer, "get", _counted)
        wrap_if_present(enqueuer, "stop", self._stop)

    def _start(self, original: Function, enqueuer: Any, *args: Any, **kwargs: Any) -> None:
        state = self._state(enqueuer.sequence)
        state.last_queued = len(enqueuer.sequence) - 1
        enqueuer._ab_first_pass, enqueuer._ab_taken = state.passes, 0
        original(enqueuer, *args, **kwargs)

    def _stop(self, original: Function, enqueuer: Any, *args: Any, **kwargs: Any) -> None:
        sequence, deadline = enqueuer.sequence, time.monotonic() + _LONGEST_WAIT
        if type(sequence) in self._pinned and vars(enqueuer).get("_ab_taken") and enqueuer.is_running():
            due = enqueuer._ab_first_pass + enqueuer._ab_taken // len(sequence)
            while self._state(sequence).passes < due and time.monotonic() < deadline:
                time.sleep(_NAP)
        original(enqueuer, *args, **kwargs)


_order_of_batches = functools.lru_cache(4)(order_of)


def _counted(original: Function, enqueuer: Any) -> Iterator[Any]:
    for batch in original(enqueuer):
        enqueuer._ab_taken += 1
        yield batch


def _copied(batch: Any) -> Any:
    nest = sys.modules["tensorflow"].nest
    return nest.map_structure(lambda part: part.copy("K") if isinstance(part, np.ndarray) else part, batch)


def _has_rows(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _is_reset() -> bool:
    frames = itertools.islice(callers(), 12)
    return any(f.f_code.co_name == "reset" and "epoch_iterator" in f.f_code.co_filename for f in frames)


def _shuffling(
    stream: Stream, order: Callable[[int], np.ndarray] | None, original: Function, source: Any
) -> list[int]:
    """Calls the method, and gives the lengths of what it shuffled."""
    lengths: list[int] = []
    stream.shuffles, stream.order_of = lengths, order
    with chosen.set_to(stream):
        original(source)
    return lengths
