"""The files in which a side keeps the lines that its script printed."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import Iterator, NamedTuple

from ..plan import Plan

# Only the main thread's lines have a fixed order, and Keras's readers of data run ahead of the training.
MAIN, BESIDE, READERS = "main", "beside", "readers"
# The descriptor of a line that did not come through Python's streams.
UNKNOWN = 0
_LONGEST_LINE = 1 << 20


class Printed(NamedTuple):
    step: int
    descriptor: int
    place: str
    text: str


def _file(plan: Plan, lane: str) -> Path:
    return plan.file(f"printed-{lane}")


def main_file(plan: Plan) -> str:
    return str(_file(plan, MAIN))


def read(plan: Plan, lane: str) -> Iterator[Printed]:
    if _file(plan, lane).exists():
        with _file(plan, lane).open(encoding="utf-8", errors="replace", newline="\n") as file:
            for row in file:
                if row.endswith("\n"):
                    step, descriptor, place, text = row[:-1].split("\0", 3)
                    yield Printed(int(step), int(descriptor), place, text)


class Writer:
    """Gathers pieces into lines. Each line is on disk at once, since a script may end in any way."""

    def __init__(self, plan: Plan) -> None:
        self._files = {lane: _file(plan, lane).open("ab", buffering=0) for lane in (MAIN, BESIDE, READERS)}
        # By thread and descriptor: the lane, the row's head, and the text so far.
        self._begun: dict[tuple[int, int], tuple[str, str, str]] = {}
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._begun.clear)

    def goes_on(self, descriptor: int, text: str) -> bool:
        """Adds to the line that this thread has begun, if there is one and the text begins no other."""
        key = threading.get_ident(), descriptor
        if key not in self._begun or "\r" in text or "\n" in text[:-1]:
            return False
        self._add(key, *self._begun.pop(key), text)
        return True

    def add(self, lane: str, step: int, descriptor: int, place: str, text: str) -> None:
        key, head = (threading.get_ident(), descriptor), f"{step}\0{descriptor}\0{place}\0"
        for piece in text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").splitlines(True):
            self._add(key, *self._begun.pop(key, (lane, head, "")), piece.decode())

    def _add(self, key: tuple[int, int], lane: str, head: str, begun: str, text: str) -> None:
        if text.endswith("\n"):
            self._files[lane].write((head + begun + text).encode(errors="replace"))
        elif len(begun) > _LONGEST_LINE:
            self._add(key, lane, head, begun, text + "\n")
        else:
            self._begun[key] = lane, head, begun + text

    def end_lines(self) -> None:
        for key in list(self._begun):
            self._add(key, *self._begun.pop(key), "\n")

    def close(self) -> None:
        for file in self._files.values():
            file.close()
