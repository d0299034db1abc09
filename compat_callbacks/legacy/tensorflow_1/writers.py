"""Summary writers that follow `--log-dir`."""

from typing import Any

import tensorflow.compat.v1 as tf

from ...internals.frames import called_by_old
from ...internals.patching import Function, around
from ...internals.shapes import Graph, Session
from ...summaries.writer import EventWriter
from .. import log_dirs


def restore() -> None:
    """In place, so that the writers which TensorFlow hands out are of the class that scripts know."""

    def new(cls: type, *args: Any, **kwargs: Any) -> Any:
        """TensorFlow's own refuses to run eagerly. There, this gives a writer with the same methods."""
        if cls is tf.summary.FileWriter and tf.executing_eagerly() and called_by_old():
            return _eager_writer(*args, **kwargs)
        return object.__new__(cls)

    tf.summary.FileWriter.__new__ = staticmethod(new)

    @around(tf.summary.FileWriter, "__init__")
    def initialize(original: Function, writer: Any, logdir: Any, *args: Any, **kwargs: Any) -> None:
        # Estimator's own writers stay put: its exporters and early stopping read their files back.
        original(writer, log_dirs.redirect(logdir) if called_by_old(2) else logdir, *args, **kwargs)


def _eager_writer(
    logdir: Any,
    graph: Graph = None,
    max_queue: int = 10,
    flush_secs: float = 120,
    graph_def: Any = None,
    filename_suffix: str | None = None,
    session: Session = None,
) -> EventWriter:
    writer = EventWriter(log_dirs.redirect(logdir))
    if graph is not None or graph_def is not None:
        writer.add_graph(graph_def if graph is None else graph)
    return writer
