"""Callbacks' state as JSON and a list of arrays. Reading it back runs no code of the backup's."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf


def encoded(value: Any, arrays: list[np.ndarray], is_strict: bool = True) -> Any:
    """Arrays are added to `arrays`. Any other object raises TypeError, or unless `is_strict` becomes text."""

    def each(items: Any) -> list[Any]:
        return [encoded(item, arrays, is_strict) for item in items]

    if isinstance(value, tf.Tensor) and not tf.is_symbolic_tensor(value):
        value = value.numpy()
    if isinstance(value, np.generic) and value.dtype.kind in "biuf" and value.dtype.itemsize <= 8:
        return {"scalar": [value.dtype.name, *each([value.item()])]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, Mapping):
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "OSU":
        return {"items": [value.dtype.str, list(value.shape), each(value.ravel().tolist())]}
    is_numpy = isinstance(value, np.ndarray | np.generic)
    if is_numpy and (value.dtype.kind in "biufc" or value.dtype.name == "bfloat16"):  # it fits a tensor
        arrays.append(np.asarray(value))
        return {"array": len(arrays) - 1}
    if is_strict:
        raise TypeError(f"it holds an object of type {type(value).__name__}")
    return repr(value)


def decoded(value: Any, arrays: Sequence[np.ndarray]) -> Any:
    """Each call gives new lists and arrays."""
    if isinstance(value, list):
        return [decoded(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    content = decoded(content, arrays)
    readers = {
        "array": lambda: arrays[content].copy(),
        "bytes": lambda: bytes.fromhex(content),
        "dict": lambda: dict(content),
        "float": lambda: float(content),
        "items": lambda: np.fromiter(content[2], content[0]).reshape(content[1]),
        "scalar": lambda: np.dtype(content[0]).type(content[1]),
        "tuple": lambda: tuple(content),
    }
    return readers[kind]()
