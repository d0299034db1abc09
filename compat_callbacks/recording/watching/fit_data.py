"""The data arguments of `fit`: describes them, and cuts them to --steps."""

from __future__ import annotations

import itertools
import math
import sys
from typing import Any, Dict, Iterator, Mapping

import numpy as np

from ..chance.datasets import shuffles_of
from ..chance.sources import Cursor, shuffling
from ..chance.streams import Stream
from ..copies import KEPT, module_name

# By name, with the data as "x" whatever the method calls it, and with the defaults filled in.
Arguments = Dict[str, Any]
_DEFAULT_BATCH_SIZE = 32
_TRAINING_ARRAYS = ("x", "y", "sample_weight")


class Generators:
    def __init__(self) -> None:
        self._cursors: dict[int, Cursor] = {}

    def cursor(self, source: Any, trains: bool) -> Cursor:
        key = id(_behind_endless(source))
        if key not in self._cursors:
            # A loop of the script's own would draw the training batches from the global generators.
            self._cursors[key] = Cursor(
                source, Stream.going_on_from_here() if trains else Stream("validation")
            )
        return self._cursors[key]

    def set_apart(self, cursor: Cursor, count: int) -> Cursor:
        """For a generator that serves training and validation, whose threads would race for its batches."""
        batches = list(cursor.onwards(count))
        cursor.used += count
        return Cursor(itertools.cycle(batches), Stream())


def _behind_endless(source: Any) -> Any:
    """`kept.endless` wraps a generator anew for each `fit`, in an expression whose first variable it is."""
    frame = getattr(source, "gi_frame", None)
    return (
        frame.f_locals.get(".0", source)
        if frame and module_name(frame.f_globals).startswith(KEPT) and frame.f_code.co_name == "<genexpr>"
        else source
    )


def is_sequence(data: Any) -> bool:
    kinds = type(data).__mro__
    return any(kind.__name__ in ("Sequence", "PyDataset") and "keras" in kind.__module__ for kind in kinds)


def is_dataset(data: Any) -> bool:
    return isinstance(data, sys.modules["tensorflow"].compat.v2.data.Dataset)


def is_generator(data: Any) -> bool:
    return isinstance(data, Iterator) and not is_sequence(data) and not hasattr(data, "get_next")


def _are_arrays(data: Any) -> bool:
    if isinstance(data, (list, tuple, Mapping)):
        return len(data) > 0
    return hasattr(data, "shape") and not is_sequence(data) and not hasattr(data, "graph")


def _training_rows(arguments: Arguments) -> int:
    rows, split = _row_count(arguments["x"]), arguments.get("validation_split")
    return int(rows * (1 - split)) if split and arguments.get("validation_data") is None else rows


def shuffled_rows(arguments: Arguments) -> int | None:
    """The order within a single batch is of no account."""
    is_shuffled = arguments.get("shuffle") and _are_arrays(arguments["x"]) and planned_batches(arguments) != 1
    return _training_rows(arguments) if is_shuffled and arguments["shuffle"] != "batch" else None


def shuffling_of(arguments: Arguments) -> str | None:
    x, shuffle = arguments["x"], arguments.get("shuffle")
    if not shuffle:
        return None
    rows = shuffled_rows({**arguments, "shuffle": True})
    if rows:
        return "whole batches of " * (shuffle == "batch") + shuffling(rows)
    # An image flow that shuffles its rows has no order of batches to lose.
    if is_sequence(x) and not (hasattr(x, "index_array") and getattr(x, "shuffle", False)):
        return "the order of a Sequence's batches"
    return None


def own_shuffling(data: Any) -> list[str] | None:
    """What a dataset or an image flow shuffles by itself. None if the data may hide one that does."""
    if is_dataset(data):
        return shuffles_of(data)
    if is_sequence(data) and hasattr(data, "index_array"):
        return [shuffling(getattr(data, "n", None))] if getattr(data, "shuffle", False) else []
    return [] if _are_arrays(data) else None


def planned_batches(arguments: Arguments) -> int | None:
    x = arguments["x"]
    if arguments.get("steps_per_epoch"):
        return math.ceil(arguments["steps_per_epoch"])
    if _are_arrays(x):
        return math.ceil(_training_rows(arguments) / (arguments.get("batch_size") or _DEFAULT_BATCH_SIZE))
    return len(x) if is_sequence(x) else None


def cut(arguments: Arguments, steps: int, order: Any) -> None:
    """`order` is that of the first epoch, if it shuffles arrays. An epoch that is cut is the last."""
    for name, steps_name in (("x", "steps_per_epoch"), ("validation_data", "validation_steps")):
        source: Any = arguments.get(name)
        given = arguments.get(steps_name)
        if given or (is_sequence(source) and len(source) > steps):
            arguments[steps_name] = min(given or steps, steps)
        elif is_dataset(source):
            arguments[name] = source.take(steps)
    batch_size = arguments.get("batch_size") or _DEFAULT_BATCH_SIZE
    if _are_arrays(arguments["x"]) and not arguments.get("steps_per_epoch"):
        end = _training_rows(arguments)
        if arguments.get("validation_split") and arguments.get("validation_data") is None:
            given = _TRAINING_ARRAYS[: 2 if arguments["sample_weight"] is None else 3]
            arguments["validation_data"] = tuple(_rows(arguments[name], slice(end, None)) for name in given)
            arguments["validation_split"] = 0.0
        kept = slice(min(end, steps * batch_size))
        if order is not None and steps * batch_size < end:
            kept, arguments["shuffle"] = order[kept], False
        arguments.update({name: _rows(arguments[name], kept) for name in _TRAINING_ARRAYS})
    validation = arguments.get("validation_data")
    if isinstance(validation, (tuple, list)) and not arguments.get("validation_steps"):
        count = steps * (arguments.get("validation_batch_size") or batch_size)
        arguments["validation_data"] = tuple(_rows(part, slice(count)) for part in validation)


def _rows(data: Any, part: Any) -> Any:
    if isinstance(data, Mapping):
        return {name: _rows(values, part) for name, values in data.items()}
    if _is_list_of_arrays(data):
        return type(data)(_rows(values, part) for values in data)
    if data is None or isinstance(part, slice):
        return data if data is None else data[part]
    if hasattr(data, "iloc"):
        return data.iloc[part]
    return (data.tocsr() if hasattr(data, "tocsr") else np.asarray(data))[part]


def _row_count(data: Any) -> int:
    while isinstance(data, Mapping) or _is_list_of_arrays(data):
        data = next(iter(data.values() if isinstance(data, Mapping) else data))
    return int(np.shape(data)[0] or 0)


def _is_list_of_arrays(data: Any) -> bool:
    return isinstance(data, (list, tuple)) and any(len(getattr(part, "shape", ())) for part in data[:1])
