"""Questions about a v1 graph, and a way to run part of it without touching the training run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from ...internals.private import private
from ...internals.shapes import Session, Tensor

_SOURCES_OF_DATA = ("Placeholder", "IteratorGetNext", "IteratorGetNextAsOptional", "QueueDequeue")


def ancestors(tensors: Iterable[Tensor], fed: Iterable[Tensor] = ()) -> set[Any]:
    """The ops that computing `tensors` runs, given values for `fed`."""
    stops = {tensor.op for tensor in dense_tensors(fed)}
    found, waiting = set(), [tensor.op for tensor in dense_tensors(tensors)]
    while waiting:
        op = waiting.pop()
        if op not in found and op not in stops:
            found.add(op)
            waiting += [*(tensor.op for tensor in op.inputs), *op.control_inputs]
    return found


def dense_tensors(tensors: Iterable[Tensor]) -> list[Tensor]:
    return [t for t in tf.nest.flatten(list(tensors), expand_composites=True) if isinstance(t, tf.Tensor)]


def runs_along(tensor: Tensor, fed: Sequence[Tensor], running: set[Any]) -> bool:
    """Whether fetching `tensor` beside the `running` ops needs no further data."""
    return tensor.graph.is_fetchable(tensor.op) and not any(
        op.type.startswith(_SOURCES_OF_DATA) and op.type != "PlaceholderWithDefault"
        for op in ancestors([tensor], fed) - running
    )


def run_aside(
    session: Session, fetches: list[Tensor], fed: Sequence[Tensor]
) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from values for `fed` to those of `fetches`, at the present weights.

    A random op keeps its state in the session, so a pass that has one gets a session of its own.
    """
    ops = ancestors(fetches, fed)
    if any(op.type.startswith(("Random", "TruncatedNormal")) for op in ops):
        variables = [v for v in session.graph.get_collection("variables") if v.op in ops]
        values = session.run(variables)
        session = tf.compat.v1.Session(graph=session.graph)
        starts = {v.initializer.inputs[1]: value for v, value in zip(variables, values, strict=True)}
        session.run([variable.initializer for variable in variables], starts)

    # Session.run would spend longer on its arguments than a small model does on the batch.
    names = {"feed": [tensor.name for tensor in fed], "fetch": [tensor.name for tensor in fetches]}
    planned = private(session, "_make_callable_from_options")(CallableOptions(**names))

    def run(values: Sequence[Any]) -> list[Any]:
        if len(values) != len(fed):
            raise ValueError(f"expected {len(fed)} arrays, one for each input, but received {len(values)}")
        return planned(*map(_as_keras_feeds, values, fed))

    return run


def _as_keras_feeds(value: Any, tensor: Tensor) -> Any:
    array = np.asarray(value, tensor.dtype.as_numpy_dtype)
    return array[:, None] if array.ndim == 1 and tensor.shape.rank == 2 else array
