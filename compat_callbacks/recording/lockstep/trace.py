"""The folder through which A's weights reach B. Once it is full, B deletes what it has used, and A waits."""

from __future__ import annotations

import collections
import json
import os
import time
from pathlib import Path
from typing import Any, Callable, Container, Mapping

import numpy as np

_MOST_WAITING_BYTES, _MOST_KEPT_BYTES, _BLOCK = 128 << 20, 2 << 30, 1 << 16
# B looks this many steps ahead, to learn which weights a step uses.
_LOOKAHEAD = 2
_SHORTEST_NAP, _LONGEST_NAP = 0.0005, 0.02
# The moments at which weights are handed over, besides the end.
EVALUATION = "evaluation"  # one of the script's own, which only gets what rounding has moved
MOMENTS = ("step", "validation", "evaluate", "predict", EVALUATION)


def write_arrays(path: Path, header: Any, arrays: Mapping[str, np.ndarray]) -> int:
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    unfinished = str(path) + ".part"
    with open(unfinished, "wb") as file:
        file.write(json.dumps([header, layout]).encode() + b"\n")
        for array in arrays.values():
            file.write(np.ascontiguousarray(array).data)
        size = file.tell()
    os.replace(unfinished, path)
    return size


def read_header(path: Path) -> Any:
    with open(path, "rb") as file:
        return json.loads(file.readline())[0]


def read_arrays(path: Path, only: Container[str] | None = None) -> dict[str, np.ndarray]:
    arrays = {}
    with open(path, "rb") as file:
        for name, dtype, shape in json.loads(file.readline())[1]:
            array = np.empty(shape, dtype)  # it takes no memory until it is filled
            if only is None or name in only:
                file.readinto(array.reshape(-1).view(np.uint8).data)
                arrays[name] = array
            else:
                file.seek(array.nbytes, os.SEEK_CUR)
    return arrays


class Trace:
    def __init__(self, folder: str, is_kept: bool) -> None:
        self._folder, self._is_kept = Path(folder), is_kept
        self._written: collections.deque[tuple[int, Path, int]] = collections.deque()
        self._bytes = self._discarded = 0
        self._is_full = False

    def weight(self, number: int) -> Path:
        return self._folder / f"weight-{number}"

    def state(self, step: int, moment: str) -> Path:
        return self._folder / f"{moment}-{step}"

    def mark_ended(self, side: str) -> None:
        if not (self._is_kept and side == "B"):
            (self._folder / f"{side}-ended").touch()

    def has_ended(self, side: str) -> bool:
        return (self._folder / f"{side}-ended").exists()

    @property
    def is_whole(self) -> bool:
        """Whether another B can follow it."""
        return self.has_ended("A") and not (self._folder / "full").exists()

    def put(self, step: int, moment: str, arrays: Mapping[str, np.ndarray]) -> None:
        if not self._is_kept and not self._is_full and self._bytes >= _MOST_WAITING_BYTES:
            self._is_full = True
            (self._folder / "full").touch()
        if self._is_full:
            _wait_until(lambda: self._has_room(step) or self.has_ended("B"))
        elif self._bytes > _MOST_KEPT_BYTES:
            raise SystemExit(
                "With --in-place, A's weights wait on disk for B, and pass 2 GB here. Use --steps."
            )
        if not (self._is_full and self.has_ended("B")):
            size = max(_BLOCK, write_arrays(self.state(step, moment), None, arrays))
            self._written.append((step, self.state(step, moment), size))
            self._bytes += size

    def _has_room(self, step: int) -> bool:
        while self._written and not self._written[0][1].exists():
            self._bytes -= self._written.popleft()[2]
        return self._bytes < _MOST_WAITING_BYTES or self._written[0][0] >= step - _LOOKAHEAD

    def get(self, step: int, moment: str) -> Path | None:
        """The file with A's weights at that moment, or None if it had no such moment."""
        path, sure_to_follow = self.state(step, moment), self.state(step + (moment == "end"), "step")
        self._wait_for_a(step, path, sure_to_follow)
        return path if path.exists() else None

    def wait_past(self, step: int) -> None:
        self._wait_for_a(step, self.state(step + 1, "step"))

    def _wait_for_a(self, step: int, *paths: Path) -> None:
        def is_there() -> bool:
            self._discard_before(step)
            return any(path.exists() for path in paths) or self.has_ended("A")

        _wait_until(is_there)

    def _discard_before(self, step: int) -> None:
        self._is_full = self._is_full or (self._folder / "full").exists()
        while self._is_full and self._discarded < step:
            for path in (self.state(self._discarded, moment) for moment in MOMENTS):
                if path.exists():
                    path.unlink()
            self._discarded += 1


def _wait_until(condition: Callable[[], bool]) -> None:
    nap = _SHORTEST_NAP
    while not condition():
        time.sleep(nap)
        nap = min(2 * nap, _LONGEST_NAP)
