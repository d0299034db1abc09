"""Passes the events of `tf.summary` calls on to an event file of ours.

Those calls are ops that can only write to a file of TensorFlow's. A live TensorBoard follows one file in a
folder, so that one lies in a temporary folder, and is read as it grows.
"""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tensorflow.python.ops import summary_ops_v2

from .reader import EventFile


class Relay:
    """`receive` gets each serialized event. Traced functions write unseen, so a thread looks for them."""

    def __init__(self, receive: Callable[[bytes], None], flush: Callable[[], None], seconds: float) -> None:
        self._receive, self._flush = receive, flush
        self._folder = tempfile.mkdtemp(prefix="compat-callbacks-summaries-")
        self._writer = summary_ops_v2.create_file_writer_v2(self._folder, max_queue=0)
        self._offsets: dict[str, int] = {}
        self._owner = os.getpid()
        self._lock, self._has_ended = threading.RLock(), threading.Event()
        threading.Thread(target=self._watch, args=(seconds,), name="summary relay", daemon=True).start()

    def as_default(self, step: Any) -> "_Default":
        return _Default(self._writer.as_default(step), self.pass_on)

    def pass_on(self) -> None:
        """A forked child leaves that to its parent, whose temporary file it shares."""
        if os.getpid() != self._owner:
            return
        with self._lock:
            records = [record for path in Path(self._folder).glob("*") for record in self._new_records(path)]
            for record in records:
                self._receive(record)
            if records:
                self._flush()

    def end(self) -> None:
        self.pass_on()
        if os.getpid() == self._owner:
            self._has_ended.set()
            with self._lock:
                shutil.rmtree(self._folder, ignore_errors=True)

    def _watch(self, seconds: float) -> None:
        while not self._has_ended.wait(seconds):
            self.pass_on()

    def _new_records(self, path: Path) -> list[bytes]:
        offset = self._offsets.get(path.name, 0)
        records = []
        for block in EventFile(path).blocks(offset=offset):
            records += block.records()
            self._offsets[path.name] = block.end
        # A file's first record is its version, which ours has already.
        return records if offset else records[1:]


class _Default:
    """A class, because AutoGraph cannot convert a generator in a traced function."""

    def __init__(self, context: Any, on_exit: Callable[[], None]) -> None:
        self._context, self._on_exit = context, on_exit

    def __enter__(self) -> Any:
        return self._context.__enter__()

    def __exit__(self, *exception: object) -> None:
        self._context.__exit__(*exception)
        self._on_exit()
