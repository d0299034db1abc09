"""The file of a side's events. Each is on disk at once, since a script may end in any way."""

from __future__ import annotations

import json
import os
import threading
from pathlib import Path

from .events import Event


class Journal:
    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._told: set[str] = set()
        self._lock = threading.Lock()

    def add(self, event: Event) -> None:
        with self._lock:
            os.write(self._descriptor, (json.dumps(event.as_plain()) + "\n").encode())

    def add_once(self, event: Event) -> None:
        if repr(event) not in self._told:
            self._told.add(repr(event))
            self.add(event)


class JournalReader:
    def __init__(self, path: Path) -> None:
        self._path, self._bytes_read = path, 0

    def new_events(self) -> list[Event]:
        with self._path.open("rb") as file:
            file.seek(self._bytes_read)
            # A side that is still writing, or was killed, may leave a part of a line.
            lines = [line for line in file if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, lines))
        return [Event.from_plain(json.loads(line)) for line in lines]
