"""Checksums that tell one fit from another, and that the next run of a script repeats.

Backups store them, so a change to what they cover needs a new backup format.
"""

import hashlib
import math
import weakref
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
    calls = running_calls(runtime.model, ("fit",))
    # Each worker may hold its own share, and all must choose the same backup.
    if not calls or runtime.worker_count > 1:
        return None
    arguments = calls[0].f_locals
    arrays = [part for part in tf.nest.flatten([arguments.get("x"), arguments.get("y")]) if _is_array(part)]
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
