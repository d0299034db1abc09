"""Summary writers that follow `--log-dir`."""

from typing import Any

import tensorflow.compat.v1 as tf

from ...internals.shapes import Graph, Session
from ...summaries.writer import EventWriter
from .. import log_dirs


class FileWriter(tf.summary.FileWriter):
    """TensorFlow's own refuses to run eagerly. There, this gives a writer with the same methods."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return (
            _eager_writer(*args, **kwargs)
            if cls is FileWriter and tf.executing_eagerly()
            else super().__new__(cls)
        )

    def __init__(self, logdir: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(log_dirs.redirect(logdir), *args, **kwargs)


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
