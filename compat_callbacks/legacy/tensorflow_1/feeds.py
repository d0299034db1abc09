"""Hands a session's arrays to TensorFlow without a detour."""

import importlib.util
import pkgutil
from typing import Any

import numpy as np

from ...internals.patching import Function, wrap

_CONVERTING = "tensorflow.python.util.numpy_compat"


def apply() -> None:
    """TensorFlow 2.22 parses NumPy's version for each feed, which is a tenth of a small model's step."""
    module = importlib.util.find_spec(_CONVERTING) and pkgutil.resolve_name(_CONVERTING)
    if hasattr(module, "np_asarray"):
        wrap(module, "np_asarray", _as_array)


def _as_array(convert: Function, *args: Any, **options: Any) -> np.ndarray:
    match args:
        case (values, dtype) if type(values) is np.ndarray and dtype is not None and not options:
            return values.astype(dtype, copy=False)
        case (list() | tuple() as values, dtype) if dtype is not None and not options:
            try:
                return convert(values, dtype)
            except ValueError:  # NumPy's old form, which takes an array of one element for a number
                return np.asarray(values, dtype)
    return convert(*args, **options)
