"""An event-file writer with the interface of TensorFlow 1's FileWriter, for any execution mode."""

import os
import socket
import threading
import time
import weakref
from typing import Any

import tensorflow as tf

from ..errors import Warner
from ..internals.locations import absolute
from .relay import Relay

Event = tf.compat.v1.Event
Summary = tf.compat.v1.Summary
STORAGE_ERRORS = (OSError, tf.errors.OpError)
_SECONDS_BETWEEN_FLUSHES = 2.0


class StorageGuard:
    """A context that turns storage errors into one warning."""

    def __init__(self, folder: str, warner: Warner) -> None:
        self._folder = folder
        self._warner = warner

    def warn(self, cause: object) -> None:
        self._warner.once("storage", f"Cannot write to {self._folder!r} for now; training goes on. {cause}")

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, STORAGE_ERRORS):
            self.warn(error)
        return isinstance(error, STORAGE_ERRORS)


class _EventFile:
    """Holds records until a flush, so that they survive a folder that has gone away."""

    def __init__(self, folder: str, warner: Warner) -> None:
        self.folder = folder
        self._place = absolute(folder)
        self._pending: list[bytes] = []
        self._path = ""
        self._records: Any = None
        self._owner = os.getpid()
        # The garbage collector may close the file on the thread that is writing to it.
        self._lock = threading.RLock()
        self._guard = StorageGuard(folder, warner)

    def open(self) -> None:
        tf.io.gfile.makedirs(self._place)
        # TensorBoard reads a folder's files in name order, and no two writers may share a name.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        name = f"events.out.tfevents.{seconds}.{socket.gethostname()}.{nanoseconds:09d}.{os.getpid()}"
        self._path = tf.io.gfile.join(self._place, name)
        self._records = tf.io.TFRecordWriter(self._path)
        try:
            header = Event(wall_time=time.time(), file_version="brain.Event:2")
            self._records.write(header.SerializeToString())
            self._records.flush()
        except STORAGE_ERRORS:
            # A full disk is tried again at every flush, which must not leave an empty file each time.
            tf.io.gfile.remove(self._path)
            raise

    def add(self, record: bytes) -> None:
        self._part_from_parent()
        with self._lock:
            self._pending.append(record)

    def flush(self, close: bool = False) -> None:
        self._part_from_parent()
        with self._lock:
            try:
                self._write_pending()
                if close and self._records is not None:
                    self._records.close()
                    self._records = None
            except STORAGE_ERRORS as error:
                self._records = None
                self._guard.warn(error)

    def _part_from_parent(self) -> None:
        """A forked child must neither repeat its parent's records nor write into its file."""
        if os.getpid() != self._owner:
            self._owner, self._records, self._pending, self._lock = os.getpid(), None, [], threading.RLock()

    def _write_pending(self) -> None:
        records, self._pending = self._pending, []
        if not records:
            return
        if self._records is not None and not tf.io.gfile.exists(self._path):
            self._records = None
            self._guard.warn("Its event file has gone away; later summaries go to a new one.")
        if self._records is None:
            self.open()
        for record in records:
            self._records.write(record)
        self._records.flush()


class EventWriter:
    """Opening raises if `logdir` is unusable. After that, storage trouble is a warning.

    Writing after `close` starts a new file.
    """

    def __init__(
        self, logdir: "str | os.PathLike[str]", *, lazy: bool = False, warner: Warner | None = None
    ) -> None:
        self._file = _EventFile(os.fspath(logdir), warner or Warner())
        self._flush_at = time.monotonic() + _SECONDS_BETWEEN_FLUSHES
        self._relay: Relay | None = None
        if not lazy:
            self._file.open()
        weakref.finalize(self, self._file.flush, close=True)

    def get_logdir(self) -> str:
        return self._file.folder

    def add_event(self, event: Any) -> None:
        self._file.add(event.SerializeToString())
        if time.monotonic() > self._flush_at:
            self.flush()

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """`summary` is a Summary, or a serialized one."""
        if not isinstance(summary, Summary):
            summary = Summary.FromString(summary.numpy() if tf.is_tensor(summary) else summary)
        self._add(global_step, summary=summary)

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """`graph` is a Graph or a GraphDef."""
        graph = graph_def if graph is None else graph
        if isinstance(graph, tf.Graph):
            graph = graph.as_graph_def(add_shapes=True)
        self._add(global_step, graph_def=graph.SerializeToString())

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        self._add(global_step, meta_graph_def=meta_graph_def.SerializeToString())

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        tagged = {"tag": tag, "run_metadata": run_metadata.SerializeToString()}
        self._add(global_step, tagged_run_metadata=tagged)

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        self._add(global_step, session_log=session_log)

    def as_default(self, step: Any = None) -> Any:
        """A context in which `tf.summary` calls write to this writer's file."""
        if self._relay is None:
            # It outlasts `close`: traced functions hold on to it.
            self._relay = Relay(self._file.add, self._file.flush, _SECONDS_BETWEEN_FLUSHES)
            weakref.finalize(self, self._relay.end)
        return self._relay.as_default(step)

    def flush(self) -> None:
        self._flush_at = time.monotonic() + _SECONDS_BETWEEN_FLUSHES
        if self._relay is not None:
            self._relay.pass_on()
        self._file.flush()

    def close(self) -> None:
        self.flush()
        self._file.flush(close=True)

    def reopen(self) -> None:
        """Kept for old callers: the next write reopens a closed writer anyway."""

    def __enter__(self) -> "EventWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _add(self, step: Any, **content: Any) -> None:
        self.add_event(Event(wall_time=time.time(), step=0 if step is None else int(step), **content))


class FileWriter(EventWriter):
    """Stands in for `tf.summary.FileWriter` of TensorFlow 1, which refuses to run in eager mode.

    Args:
        logdir: The folder for the event file: a local one, or any that `tf.io.gfile` can write.
        graph: A graph to write at once, as `add_graph` does.

    Example:

    ```python
    writer = FileWriter("logs/run")
    summary = tf.compat.v1.Summary()
    summary.value.add(tag="loss", simple_value=0.25)
    writer.add_summary(summary, 100)
    writer.close()
    ```
    """

    def __init__(self, logdir: "str | os.PathLike[str]", graph: Any = None) -> None:
        super().__init__(logdir)
        if graph is not None:
            self.add_graph(graph)


class SilentWriter(EventWriter):
    """The writer of a worker that is not the chief."""

    def __init__(self, logdir: "str | os.PathLike[str]") -> None:
        super().__init__(logdir, lazy=True)

    def add_event(self, event: Any) -> None:
        pass

    def as_default(self, step: Any = None) -> Any:
        return tf.summary.create_noop_writer().as_default(step)
