"""The user's data as Keras 2.2.4 cut it into batches, in the same order, by the same draws from NumPy."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import backend
from tf_keras.src.engine import training_utils_v1
from tf_keras.src.utils import data_utils

from .objective import Objective

DEFAULT_BATCH_SIZE = 32


class Batch(NamedTuple):
    """An array for each input, each trained output, and each trained output's sample weights."""

    x: list[Any]
    y: list[Any]
    weights: list[Any]

    @property
    def has_arrays(self) -> bool:
        arrays = self.x + self.y
        return bool(arrays) and not any(map(tf.is_tensor, arrays))

    @property
    def size(self) -> int:
        return int((self.x + self.y)[0].shape[0]) if self.has_arrays else 1

    def rows(self, chosen: Any) -> "Batch":
        return Batch(*([array[chosen] for array in arrays] for arrays in self))


def is_generator(data: Any) -> bool:
    return hasattr(data, "__next__") or isinstance(data, data_utils.Sequence)


def _as_array(data: Any) -> Any:
    if tf.is_tensor(data):
        return data.numpy() if hasattr(data, "numpy") else data
    if hasattr(data, "tocsr"):
        return data.tocsr()
    if hasattr(data, "iloc") or not hasattr(data, "shape"):
        data = np.asarray(data)
    return np.asarray(data)[:, None] if len(data.shape) == 1 else data


def as_arrays(data: Any, names: Sequence[str] | None, what: str) -> list[Any]:
    """An array for each name. An unbuilt model has no names yet, and takes what it is given."""
    if data is None or (isinstance(data, list | tuple) and not data):
        return []
    if isinstance(data, dict):
        if missing := [name for name in names or () if name not in data]:
            raise ValueError(f"No {what} data was given for {missing}")
        data = [data[name] for name in (sorted(data) if names is None else names)]
    elif not isinstance(data, list | tuple) or np.isscalar(data[0]):
        data = [data]
    elif isinstance(data[0], list) and len(data) > 1 and len(names or "x") == 1:
        data = [data]  # The rows of one array, as plain lists.
    if names is not None and len(data) != len(names):
        raise ValueError(
            f"The model takes {len(names)} {what} array(s), for {list(names)}, but was given {len(data)}"
        )
    return [_as_array(array) for array in data]


def _per_target(given: Any, names: Sequence[str]) -> list[Any]:
    if given is None or (isinstance(given, list) and not given):
        return [None] * len(names)
    if isinstance(given, dict) and (len(names) > 1 or given.keys() & set(names)):
        return [given.get(name) for name in names]
    is_listed = isinstance(given, list | tuple) and len(given) == len(names) and not np.isscalar(given[0])
    if not is_listed and len(names) > 1:
        raise ValueError(
            f"Weights for the outputs {list(names)} must be a list of that length, or a dictionary"
        )
    return list(given) if is_listed else [given]


def _weights(target: Any, sample_weight: Any, class_weight: Any, mode: str | None) -> Any:
    if tf.is_tensor(target):
        return None
    rank = 2 if mode == "temporal" else 1
    if sample_weight is not None:
        sample_weight = np.asarray(sample_weight, backend.floatx())
        if sample_weight.shape != tuple(target.shape[:rank]):
            raise ValueError(
                f"Sample weights of shape {sample_weight.shape} do not fit targets of shape {target.shape}. "
                'A weight for each time step needs sample_weight_mode="temporal" in `compile`.'
            )
        return sample_weight
    # Keras 2.2.4 ignored class weights that were not a dictionary.
    if isinstance(class_weight, dict):
        weights = training_utils_v1.standardize_weights(np.asarray(target), class_weight=class_weight)
        return np.asarray(weights, backend.floatx())
    return np.ones(target.shape[:rank], backend.floatx())


def as_batch(x: list[Any], objective: Objective, y: Any, sample_weight: Any, class_weight: Any) -> Batch:
    names = objective.target_names
    targets = as_arrays(y, names, "target") if names else []
    counts = {int(array.shape[0]) for array in x + targets if not tf.is_tensor(array)}
    if len(counts) > 1:
        raise ValueError(
            f"Inputs and targets must have the same number of samples, but have {sorted(counts)}"
        )
    modes = [objective.weight_modes[index] for index in objective.trained]
    weights = map(
        _weights, targets, _per_target(sample_weight, names), _per_target(class_weight, names), modes
    )
    return Batch(x, targets, list(weights))


def count_batches(data: Batch, batch_size: int) -> int:
    return -(-data.size // batch_size)


def in_order(data: Batch, batch_size: int) -> Iterator[Batch]:
    return (data.rows(slice(start, start + batch_size)) for start in range(0, data.size, batch_size))


def epochs_of(data: Batch, batch_size: int, shuffle: bool | str, order: Any = None) -> Iterator[Batch]:
    """Each epoch shuffles the order that the last one left."""
    order = np.arange(data.size) if order is None else order
    while True:
        if shuffle == "batch":
            order[:] = training_utils_v1.batch_shuffle(order, batch_size)
        elif shuffle:
            np.random.shuffle(order)
        for start in range(0, data.size, batch_size):
            yield data.rows(order[start : start + batch_size])


def steps_of(generator: Any, steps: int | None, argument: str) -> int:
    if steps is None and not isinstance(generator, data_utils.Sequence):
        raise ValueError(f"A generator needs `{argument}`. Only a `keras.utils.Sequence` knows its length.")
    # Scripts divide to get the number, and the old loop ran while its count was below it.
    return len(generator) if steps is None else int(np.ceil(steps))


@contextlib.contextmanager
def reading(
    generator: Any, workers: int, use_multiprocessing: bool, max_queue_size: int, shuffle: bool = False
) -> Iterator[Iterator[Any]]:
    """The items of a generator or a Sequence, fetched ahead by `workers` threads or processes."""
    is_sequence = isinstance(generator, data_utils.Sequence)
    if not workers:
        yield (
            itertools.chain.from_iterable(map(_one_pass, itertools.repeat(generator)))
            if is_sequence
            else generator
        )
        return
    enqueuer = (
        data_utils.OrderedEnqueuer(generator, use_multiprocessing, shuffle)
        if is_sequence
        else data_utils.GeneratorEnqueuer(generator, use_multiprocessing)
    )
    enqueuer.start(workers, max_queue_size)
    try:
        yield enqueuer.get()
    finally:
        enqueuer.stop()


def _one_pass(sequence: Any) -> Iterator[Any]:
    return (sequence[index] for index in range(len(sequence)))
