"""Checksums that tell one fit from another, and that the next run of a script repeats.

Backups store them, so a change to what they cover needs a new backup format.
"""

import hashlib
import math
import weakref
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import tensorflow as tf

from ..base import Runtime
from ..loop import running_calls
from . import optimizers
from .state import outline

_MOST_VALUES = 1 << 22
_of_models: "weakref.WeakKeyDictionary[Runtime, str]" = weakref.WeakKeyDictionary()


def model_fingerprint(runtime: Runtime) -> str:
    """Of its layers and its learning rate when it was first seen, since training changes that."""
    if runtime not in _of_models:
        sizes = [
            [getattr(layer, name, None) for name in ("units", "filters", "rate")]
            for layer in runtime.layers().values()
        ]
        numbers = [[size for size in layer if isinstance(size, int | float)] for layer in sizes]
        facts = outline(runtime), numbers, optimizers.plain_learning_rate(runtime)
        _of_models[runtime] = _checksum([repr(facts).encode()])
    return _of_models[runtime]


def data_fingerprint(runtime: Runtime) -> str | None:
    """Of the arrays that the running fit trains on. Looking at any other data would use it up."""
    arguments = _fit_arguments(runtime)
    return _of_arrays([arguments.get("x"), arguments.get("y")])


def details_of_fit(runtime: Runtime, epoch_length: int | None) -> dict[str, str]:
    """What else can be seen of the running fit without reading its data. What cannot has no key."""
    arguments = _fit_arguments(runtime)
    details = {
        "dataset": _of_arrays(_arrays_behind(arguments.get("x"))),
        "validation": _of_arrays([_arrays_behind(valid := arguments.get("validation_data")), valid]),
        "length": str(epoch_length) if epoch_length else None,
        "loss": _checksum([repr(list(map(_name, _leaves(getattr(runtime.model, "loss", None))))).encode()]),
    }
    if arguments:
        by_class = arguments.get("class_weight")
        numbers = [float(weight) for weight in _leaves(by_class) if isinstance(weight, Real)]
        details["weighting"] = _of_arrays(
            [np.array(numbers), _leaves(by_class), arguments.get("sample_weight")]
        )
    return {key: value for key, value in details.items() if value is not None}


def _fit_arguments(runtime: Runtime) -> Mapping[str, Any]:
    calls = running_calls(runtime.model, ("fit",))
    # Each worker may hold its own share, and all must choose the same backup.
    return calls[0].f_locals if calls and runtime.worker_count == 1 else {}


def _arrays_behind(data: Any) -> list[Any]:
    """Those that a dataset was made from, as by `from_tensor_slices`."""
    waiting, seen, tensors = [getattr(data, "_original_dataset", data)], set(), []
    while waiting:
        dataset = waiting.pop()
        if isinstance(dataset, tf.data.Dataset) and id(dataset) not in seen:
            seen.add(id(dataset))
            held = vars(dataset)
            tensors += [
                part for part in held.get("_tensors", ()) if part.dtype not in (tf.variant, tf.resource)
            ]
            # TensorFlow 1's kind of dataset is a wrapper.
            waiting += [held["_dataset"]] if "_dataset" in held else dataset._inputs()
    return [tf.get_static_value(part) if tf.is_symbolic_tensor(part) else part for part in tensors]


def _leaves(value: Any) -> list[Any]:
    """Unlike `tf.nest`, it takes keys of mixed types."""
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=str)]
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list | tuple) else [value]


def _name(loss: Any) -> str:
    return loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)


def _of_arrays(data: Any) -> str | None:
    arrays = [part for part in tf.nest.flatten(data) if _is_array(part)]
    return _checksum([_sample(array) for array in arrays]) if arrays else None


def _is_array(data: Any) -> bool:
    return hasattr(data, "__array__") and not tf.is_symbolic_tensor(data) and len(data.shape) > 0


def _sample(array: Any) -> bytes:
    """Evenly spaced rows, since the array may be on disk."""
    shape = tuple(array.shape)
    rows = np.asarray(array[:: 1 + math.prod(shape) // _MOST_VALUES])
    return repr(shape).encode() + (repr(rows.tolist()).encode() if rows.dtype.hasobject else rows.tobytes())


def _checksum(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
