"""Batches that go on across epochs, as `fit_generator` drew them."""

import collections
import importlib
import itertools
import random
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Model, Nested
from .. import registry

_MOST_PREFETCHED = 10_000


def _is_sequence(data: object) -> bool:
    return all(hasattr(data, name) for name in ("__getitem__", "__len__", "on_epoch_end"))


def _is_generator(data: object) -> bool:
    return hasattr(data, "__next__") and not type(data).__module__.startswith("tensorflow.")


def _as_tuples(batch: Nested) -> Nested:
    """Keras 3 takes no list for several inputs or targets, and Keras 2 would take a pair for two inputs."""
    if not isinstance(batch, list | tuple):
        return batch
    return tuple(
        tuple(part) if isinstance(part, list) and all(hasattr(each, "shape") for each in part) else part
        for part in batch
    )


def _passes(sequence: Any, shuffle: bool, restart_after: int | None, workers: int) -> Iterator[Nested]:
    if not len(sequence):
        raise ValueError(f"This {type(sequence).__name__} has no batches.")
    order = list(range(len(sequence)))
    while True:
        if shuffle:
            random.shuffle(order)
        indices = order[:restart_after]
        yield from (
            _in_threads(sequence, indices, workers) if workers > 1 else map(sequence.__getitem__, indices)
        )
        sequence.on_epoch_end()


def _in_threads(sequence: Any, indices: list[int], workers: int) -> Iterator[Nested]:
    with ThreadPoolExecutor(workers) as pool:
        pending: collections.deque[Future[Nested]] = collections.deque()
        for index in indices:
            pending.append(pool.submit(sequence.__getitem__, index))
            if len(pending) > workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@registry.helper
def endless(
    data: Any,
    shuffle: bool = True,
    restart_after: int | None = None,
    workers: int = 1,
    class_weight: Any = None,
) -> Any:
    """A `Sequence` or an image flow as a generator, for a `fit` with `steps_per_epoch`.

    Each epoch goes on where the last one stopped. Keras 3 would end an epoch early at the flow's end, and
    tf-keras would start anew. To drop it, leave `steps_per_epoch` out, so that an epoch is one whole pass.

    Args:
        data: The batches. A generator's lists become tuples. Anything else is returned as it is.
        shuffle: Whether each pass takes the batches in a new order.
        restart_after: Start a new pass after so many batches, as tf.keras 2 did after each epoch.
        workers: The number of threads that load batches.
        class_weight: As for `fit`, which in Keras 3 takes none with a generator. It becomes samples' weights.

    Example:

    ```python
    model.fit(kept.endless(flow), steps_per_epoch=samples // batch_size, epochs=10)
    ```
    """
    is_weighted = isinstance(class_weight, dict)  # Keras 2.2 ignored anything else
    if not _is_sequence(data) and not _is_generator(data):
        if is_weighted:
            raise ValueError(f"A {type(data).__name__} needs no `endless`: give `class_weight` to `fit`.")
        return data
    batches = (
        _passes(data, shuffle, restart_after and int(restart_after), workers) if _is_sequence(data) else data
    )
    return (_as_tuples(weighted_by_class(batch, class_weight) if is_weighted else batch) for batch in batches)


def weighted_by_class(batch: Nested, class_weight: dict[int, float]) -> Nested:
    inputs, targets, *given = batch
    if isinstance(targets, dict | list | tuple) or np.ndim(targets) > 2:
        raise ValueError("`class_weight` needs the targets of one output, with at most two axes.")
    rows = np.reshape(targets, (len(targets), -1))
    classes = rows.argmax(axis=1) if rows.shape[1] > 1 else rows[:, 0]
    weights = np.array([class_weight.get(int(each), 1) for each in classes], "float32")
    return inputs, targets, weights * given[0] if given else weights


@registry.helper
def in_turns(data: Any, steps: float | None) -> Any:
    """Validation batches of which each validation takes the next `steps`, as in standalone Keras.

    Today's starts a `Sequence` anew each time, and skips some of a generator's batches. To drop it, pass the
    `Sequence` and leave `validation_steps` out, so that each validation sees all batches.

    Args:
        data: A `Sequence`, an image flow or a generator. Anything else is returned as it is.
        steps: The same number as `validation_steps`.

    Example:

    ```python
    model.fit(train, validation_data=kept.in_turns(flow, 5), validation_steps=5)
    ```
    """
    if not steps or not (_is_sequence(data) or _is_generator(data)):
        return data
    count, batches = int(np.ceil(steps)), endless(data, shuffle=False)
    first = next(batches)
    batches = itertools.chain([first], batches)
    if not tf.compat.v1.executing_eagerly_outside_functions():
        return _sequence_of_turns(batches, count, first)
    return tf.data.Dataset.from_generator(
        lambda: itertools.islice(batches, count), output_signature=tf.nest.map_structure(_spec, first)
    )


def _spec(example: Any) -> tf.TensorSpec:
    """The batch's size may vary, and so may lengths, but not the number of features or channels."""
    array = np.asarray(example)
    shape: list[int | None] = [None] * array.ndim
    shape[-1] = array.shape[-1] if array.ndim > 2 else None
    return tf.TensorSpec(shape, tf.float32 if array.dtype.kind == "f" else tf.as_dtype(array.dtype))


def _sequence_of_turns(batches: Iterator[Nested], count: int, spare: Nested) -> Any:
    """In graph mode Keras loads more batches than it uses. Those come from past the end, and cost nothing."""
    lock = threading.Lock()

    def batch(self: object, index: int) -> Nested:
        with lock:
            return next(batches) if index < count else spare

    members = {"__len__": lambda self: count + _MOST_PREFETCHED, "__getitem__": batch}
    return type("Turns", (importlib.import_module("tf_keras").utils.Sequence,), members)()


@registry.helper
def weigh_batches(model: Model) -> Model:
    """The model, whose loss over validation batches is now a mean of the samples, as in Keras 2.2.

    In graph mode tf-keras counts a generator's short batch as a full one. To drop it, move to eager mode,
    where it does nothing.

    Args:
        model: The model.

    Example:

    ```python
    kept.weigh_batches(model).evaluate(flow)
    ```
    """
    is_graph_model = (
        hasattr(model, "test_on_batch") and not tf.compat.v1.executing_eagerly_outside_functions()
    )
    if is_graph_model and "test_on_batch" not in vars(model):
        mean = _MeanOfSamples(model)
        model.test_on_batch, model.reset_metrics = mean.test_on_batch, mean.reset_metrics
    return model


class _MeanOfSamples:
    """Keras's loop averages the batches' losses, so each batch gives what moves that average to ours."""

    def __init__(self, model: Model) -> None:
        self._test, self._reset = model.test_on_batch, model.reset_metrics
        self._batches, self._samples, self._total, self._given = 0, 0, 0.0, 0.0

    def reset_metrics(self) -> None:
        self._reset()
        self._batches, self._samples, self._total, self._given = 0, 0, 0.0, 0.0

    def test_on_batch(self, x: Nested, *args: Any, reset_metrics: bool = True, **kwargs: Any) -> Any:
        values = self._test(x, *args, reset_metrics=reset_metrics, **kwargs)
        if reset_metrics:  # the script's own call
            return values
        loss, *metrics = values if isinstance(values, list) else [values]
        size = tf.nest.flatten(x)[0].shape[0]
        self._batches, self._samples = self._batches + 1, self._samples + size
        self._total += size * float(loss)
        before, self._given = self._given, self._batches * self._total / self._samples
        return [self._given - before, *metrics]
