"""Before pandas 3, a column and `.values` were views: a change to them changed the frame."""

import functools
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.core import indexing

from ...internals.patching import Function
from ...old_apis import idioms
from .restoring import caller, note

_ORIGIN = "_old_origin"
_PASSING = ("pandas.core.generic.__getattr__", f"{__package__}.restoring.", f"{__package__}.old_pandas._fill")
_IN_PLACE = ("fillna", "ffill", "bfill", "replace", "clip", "interpolate", "where", "mask")


def restore() -> None:
    _note_origins(pd.DataFrame, lambda frame: (frame, None))
    _note_origins(indexing._LocationIndexer, lambda indexer: (indexer.obj, indexer.name))
    for name in ("__setitem__", "update", *_IN_PLACE):
        _write_back(pd.Series, name, lambda series: series)
    for cls in (indexing._LocationIndexer, indexing._ScalarAccessIndexer):
        _write_back(cls, "__setitem__", lambda indexer: indexer.obj)
    for cls in (pd.DataFrame, pd.Series):
        cls.values = property(_writable(cls.values.fget))
        cls.to_numpy = _writable(cls.to_numpy)


def _note_origins(cls: Any, locate: Callable[[Any], tuple[Any, str | None]]) -> None:
    get = cls.__getitem__

    @functools.wraps(get)
    def with_origin(holder: Any, key: Any) -> Any:
        found = get(holder, key)
        if type(found) is pd.Series and caller(1, _PASSING) != "library":
            frame, indexer = locate(holder)
            if frame.ndim == 2:
                vars(found)[_ORIGIN] = weakref.ref(frame), indexer, key
        return found

    cls.__getitem__ = with_origin


def _viewed(series: Any) -> tuple[Any, Any] | None:
    """What to assign the series to, and under which key, if it would still be a view of its frame."""
    reference, indexer, key = vars(series).get(_ORIGIN) or (lambda: None, None, None)
    if (frame := reference()) is None:
        return None
    is_column = indexer is None or (isinstance(key, tuple) and isinstance(key[0], slice))
    if not is_column and not (np.isscalar(key) and frame.dtypes.nunique() == 1):
        return None
    holder = getattr(frame, indexer) if indexer else frame
    try:
        return (holder, key) if holder[key].equals(series) else None
    except (KeyError, IndexError):  # it has been dropped since
        return None


def _write_back(cls: Any, name: str, changed: Callable[[Any], Any]) -> None:
    change = getattr(cls, name)

    @functools.wraps(change)
    def and_in_frame(holder: Any, *args: Any, **kwargs: Any) -> Any:
        series = changed(holder)
        is_change = name not in _IN_PLACE or kwargs.get("inplace")
        if not (is_change and _ORIGIN in vars(series) and caller(1, _PASSING) != "library"):
            return change(holder, *args, **kwargs)
        view = _viewed(series)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.ChainedAssignmentError)
            result = change(holder, *args, **kwargs)
        if view:
            note(idioms.PANDAS_VIEWS)
            view[0][view[1]] = series
        return result

    setattr(cls, name, and_in_frame)


def _writable(read: Function) -> Function:
    @functools.wraps(read)
    def values(table: Any, *args: Any, **kwargs: Any) -> Any:
        found = read(table, *args, **kwargs)
        if not isinstance(found, np.ndarray) or found.flags.writeable or caller() == "library":
            return found
        manager = table._mgr
        if _ORIGIN not in vars(table) and any(block.refs.has_reference() for block in manager.blocks):
            # It shares its memory with a frame of which it used to be a copy.
            table._mgr = manager.copy(deep=True)
            found = read(table, *args, **kwargs)
        base = found.base
        if isinstance(base, np.ndarray) and base.flags.writeable:
            found.flags.writeable = True
        return found

    return values
