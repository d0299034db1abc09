"""The orders in which both sides read shuffled data. Each pass has a number, which decides its order.

They are the orders that TensorFlow's own `Dataset.shuffle` gives, so that it agrees with any other shuffle.
"""

from __future__ import annotations

import threading
import zlib
from typing import Any, Callable, Hashable, NamedTuple

import numpy as np

from .. import events
from ..journal import Journal
from ..plan import Plan

# The constants of the generator Philox 4x32 (Salmon and others, 2011).
_MULTIPLIERS, _KEY_STEPS, _ROUNDS = (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85), 10
_LOW = 0xFFFFFFFF


def seeds_of(number: int, lane: int = 0) -> tuple[int, int]:
    return number + 1, lane + 1


def order_of(rows: int, number: int, lane: int = 0) -> np.ndarray:
    order = list(range(rows))
    offsets = _random_bits(rows, *seeds_of(number, lane)) % np.arange(rows, 0, -1, dtype=np.uint64)
    for place, offset in enumerate(offsets.tolist()):
        order[place], order[place + offset] = order[place + offset], order[place]
    return np.array(order, np.int64)


def _random_bits(count: int, seed: int, second_seed: int) -> np.ndarray:
    blocks = np.arange(-(-count // 4), dtype=np.uint64)
    words, key = [blocks, 0 * blocks, 0 * blocks + np.uint64(second_seed), 0 * blocks], [seed, 0]
    half, low = np.uint64(32), np.uint64(_LOW)
    for _ in range(_ROUNDS):
        first, second = (words[at] * np.uint64(factor) for at, factor in zip((0, 2), _MULTIPLIERS))
        words = [
            (second >> half) ^ words[1] ^ np.uint64(key[0]),
            second & low,
            (first >> half) ^ words[3] ^ np.uint64(key[1]),
            first & low,
        ]
        key = [(part + step) & _LOW for part, step in zip(key, _KEY_STEPS)]
    return np.stack(words, 1).reshape(-1)[:count]


class _Latest(NamedTuple):
    number: int
    step: int
    # How many numbers it takes up, since a repeated dataset numbers its later passes by itself.
    passes: int = 1
    is_scripts: bool = False


class Orders:
    def __init__(self, plan: Plan, journal: Journal, steps: Callable[[], int]) -> None:
        self._plan, self._journal, self._steps = plan, journal, steps
        self.are_on = plan.shuffles
        self._latest: dict[Hashable, _Latest] = {}
        self._lanes: dict[Hashable, list[object]] = {}
        self._lock = threading.Lock()
        self._last_of_script: tuple[Any, int, np.ndarray] | None = None
        self._rows_now = np.arange(0)
        # While `fit` shuffles arrays: their rows, and the numbers of its first and its present epoch.
        self.fit_rows: int | None = None
        self._first_epoch = self._epoch = 0
        self._is_epoch_shuffled = True

    def lane(self, rows: int | None, seed: object, owner: Hashable = None) -> int:
        """Sources that start together have orders of their own, unless they have the same seed."""
        seeds = self._lanes.setdefault((rows, self._steps(), owner), [])
        seed = object() if seed is None else seed
        if seed not in seeds:
            seeds.append(seed)
        return seeds.index(seed)

    def begin(self, rows: int | None, lane: int = 0, passes: int = 1) -> int:
        """A pass that follows no training step is the last one again. Each Keras peeks in its own way."""
        with self._lock:
            step, latest = self._steps(), self._latest.get((rows, lane))
            is_new = latest is None or latest.is_scripts or latest.step < step
            number = 0 if latest is None else latest.number + latest.passes * is_new
            self._latest[rows, lane] = _Latest(number, step, passes)
            return number

    def begin_fit(self, rows: int | None) -> None:
        self.fit_rows = rows
        self.begin_epoch()
        self._first_epoch = self._epoch

    def begin_epoch(self) -> None:
        if self.fit_rows:
            self._epoch, self._is_epoch_shuffled = self.begin(self.fit_rows), False

    def for_epoch(self, position: int) -> np.ndarray:
        """Eager Keras 2 shuffles ahead of time, and counts its epochs by `position`."""
        return order_of(self.fit_rows or 0, max(self._epoch, self._first_epoch + int(position)))

    def for_graph_mode(self, rows: int) -> np.ndarray | None:
        """Only an epoch's first shuffle is its own. The next is that of its validation."""
        if self._is_epoch_shuffled or rows != self.fit_rows:
            return None
        self._is_epoch_shuffled = True
        return order_of(rows, self._epoch)

    def takes_over(self, rows: int) -> bool:
        return rows == self._plan.loop_rows

    def for_script(self, drawn: np.ndarray) -> np.ndarray:
        """The shared order for one that the script drew. Drawing the same again gives the same again."""
        rows, mark, step = len(drawn), zlib.crc32(drawn.tobytes()), self._steps()
        if self._last_of_script and self._last_of_script[:2] == (mark, step):
            return self._last_of_script[2]
        self._journal.add(events.LoopShuffled(step, str(mark)))
        with self._lock:
            latest = self._latest.get((rows, 0))
            is_repeat = self._last_of_script is not None and self._last_of_script[0] == mark
            number = 0 if latest is None else latest.number + latest.passes * (not is_repeat)
            self._latest[rows, 0] = _Latest(number, step, is_scripts=True)
        order = wanted = order_of(rows, number) if self.are_on else np.arange(rows)
        if self._plan.loop_keeps_order and self._last_of_script and self._last_of_script[1] < step:
            order = np.argsort(self._rows_now)[wanted]
        self._last_of_script, self._rows_now = (mark, step, order), wanted
        return order
