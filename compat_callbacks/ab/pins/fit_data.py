"""Rewrites the data arguments of `fit`: a fixed order, and no more batches than --steps allows."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ...runtimes import runtime_for
from ..plan import Journal
from .feeds import Cursor, CursorMover, is_sequence
from .places import is_standalone

_DEFAULT_BATCH_SIZE = 32
_TRAINING_ARRAYS = ("x", "y", "sample_weight")


class FitData:
    def __init__(self, most_steps: int | None, journal: Journal) -> None:
        self._most_steps, self._journal = most_steps, journal
        self._cursors: dict[int, Cursor] = {}

    def pin(self, model: Any, arguments: dict[str, Any]) -> CursorMover:
        """Changes `arguments`, and gives the callback that has to be among them."""
        self._journal.add("pinned", "batch order, in validation too (no shuffling)")
        if _are_arrays(arguments["x"]) and not arguments["shuffle"]:
            self._journal.add("setting", ["arguments that switch shuffling off", "shuffle=False"])
        arguments["shuffle"] = False
        if self._most_steps:
            self._cut_arrays(arguments, self._most_steps)
        training = self._pin_source(model, arguments, "x", "steps_per_epoch")
        return CursorMover(
            training, self._pin_source(model, arguments, "validation_data", "validation_steps")
        )

    def _pin_source(self, model: Any, arguments: dict[str, Any], name: str, steps_name: str) -> Cursor | None:
        source, steps = arguments[name], arguments[steps_name]
        if steps and self._most_steps:
            steps = arguments[steps_name] = min(steps, self._most_steps)
        if isinstance(source, tf.data.Dataset):
            self._journal.add("not pinned", "random ops inside a tf.data pipeline, if it has any")
            if self._most_steps and not steps:
                arguments[name] = source.take(self._most_steps)
        if not _is_generator(source) and not is_sequence(source):
            return None
        self._journal.add("pinned", "generators (their random numbers, and the batches that are used)")
        if id(source) not in self._cursors:
            self._cursors[id(source)] = Cursor(source, f"generator {len(self._cursors)}")
        cursor = self._cursors[id(source)]
        cursor.end_pass()
        if not steps and is_sequence(source):
            steps = min(len(source), self._most_steps or len(source))
        if is_standalone(model):  # Without threads, it takes exactly the batches that it uses.
            arguments.update({name: cursor.to_the_end(None), steps_name: steps, "workers": 0})
            return None
        if "workers" in arguments:
            # No reading threads: graph mode's word for that is 0, and eager mode's is 1.
            arguments.update(workers=int(runtime_for(model).name != "graph"), use_multiprocessing=False)
        if not steps:
            arguments[name] = cursor.to_the_end(self._most_steps)
            return None
        arguments[name], arguments[steps_name] = cursor.as_sequence(model, math.ceil(steps)), None
        return cursor

    def _cut_arrays(self, arguments: dict[str, Any], steps: int) -> None:
        batch_size = arguments.get("batch_size") or _DEFAULT_BATCH_SIZE
        if _are_arrays(arguments["x"]) and not arguments["steps_per_epoch"]:
            end = _row_count(arguments["x"])
            if arguments["validation_split"] and arguments["validation_data"] is None:
                end = int(end * (1 - arguments["validation_split"]))
                given = _TRAINING_ARRAYS[: 2 if arguments["sample_weight"] is None else 3]
                arguments["validation_data"] = tuple(rows(arguments[n], slice(end, None)) for n in given)
                arguments["validation_split"] = 0.0
            arguments.update(
                {n: rows(arguments[n], slice(min(end, steps * batch_size))) for n in _TRAINING_ARRAYS}
            )
        validation = arguments["validation_data"]
        if isinstance(validation, tuple | list) and not arguments["validation_steps"]:
            count = steps * (arguments.get("validation_batch_size") or batch_size)
            arguments["validation_data"] = tuple(rows(part, slice(count)) for part in validation)


def first_batch(arguments: Mapping[str, Any]) -> tuple[Any, ...] | None:
    """Inputs and targets with which to build a model, if they can be had without using them up."""
    x, batch = arguments["x"], None
    if _are_arrays(x):
        part = slice(arguments.get("batch_size") or _DEFAULT_BATCH_SIZE)
        return rows(x, part), rows(arguments.get("y"), part)
    if is_sequence(x):
        batch = x[0]
    elif isinstance(x, tf.data.Dataset) and tf.executing_eagerly():
        batch = next(iter(x))
    else:
        return None
    return (*batch, None)[:2] if isinstance(batch, tuple) else (batch, None)


def rows(data: Any, part: slice) -> Any:
    if isinstance(data, Mapping):
        return {name: rows(values, part) for name, values in data.items()}
    if _is_list_of_arrays(data):
        return type(data)(rows(values, part) for values in data)
    return None if data is None else data[part]


def _row_count(data: Any) -> int:
    while isinstance(data, Mapping) or _is_list_of_arrays(data):
        data = next(iter(data.values() if isinstance(data, Mapping) else data))
    return int(np.shape(data)[0])


def _is_list_of_arrays(data: Any) -> bool:
    return isinstance(data, list | tuple) and any(len(getattr(part, "shape", ())) for part in data[:1])


def _are_arrays(data: Any) -> bool:
    return isinstance(data, list | tuple | Mapping) or (hasattr(data, "shape") and not is_sequence(data))


def _is_generator(data: Any) -> bool:
    return isinstance(data, Iterator) and not is_sequence(data) and not isinstance(data, tf.data.Iterator)
