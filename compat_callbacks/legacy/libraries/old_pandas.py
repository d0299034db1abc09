"""pandas 0.25."""

from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from ...internals.patching import Function
from ...old_apis import idioms
from . import pandas_views
from .restoring import add_members, for_old_code, note

_IDIOM = idioms.PANDAS_CHANGES


def value_counts(values: Any, *args: Any, **kwargs: Any) -> Any:
    return pd.Series(values).value_counts(*args, **kwargs)


def _append(frame: Any, other: Any, ignore_index: bool = False, **options: Any) -> Any:
    def as_rows(part: Any) -> Any:
        if isinstance(part, dict | pd.Series) and not ignore_index and getattr(part, "name", None) is None:
            raise TypeError("A row without a name can be appended only with ignore_index=True.")
        return part if isinstance(part, pd.DataFrame) else pd.DataFrame([part])

    if isinstance(other, dict):  # as one series, so that its numbers become floats together
        other = pd.Series(other)
    is_table = isinstance(other, list) and not all(isinstance(part, pd.DataFrame) for part in other)
    parts = [pd.DataFrame(other)] if is_table else map(as_rows, other if isinstance(other, list) else [other])
    joined = pd.concat([frame, *parts], ignore_index=ignore_index, **options)
    return joined.infer_objects() if frame.empty or isinstance(other, pd.Series) else joined


def _append_series(series: Any, to_append: Any, ignore_index: bool = False, **options: Any) -> Any:
    others = to_append if isinstance(to_append, list | tuple) else [to_append]
    return pd.concat([series, *others], ignore_index=ignore_index, **options)


def _is_position(key: Any, axis: Any) -> bool:
    """Whole numbers were positions, unless the labels were numbers."""
    parts = [end for end in (key.start, key.stop) if end is not None] if isinstance(key, slice) else key
    return np.asarray(parts).dtype.kind in "iu" and axis.inferred_type not in (
        "integer",
        "floating",
        "mixed-integer",
    )


class _Ix:
    def __init__(self, table: Any) -> None:
        self._table = table

    def _labels(self, key: Any) -> Any:
        parts = zip(key if isinstance(key, tuple) else (key,), self._table.axes, strict=False)
        labels = tuple(axis[part] if _is_position(part, axis) else part for part, axis in parts)
        return labels if isinstance(key, tuple) else labels[0]

    def __getitem__(self, key: Any) -> Any:
        return self._table.loc[self._labels(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._table.loc[self._labels(key)] = value


def _get_value(table: Any, *place: Any, takeable: bool = False) -> Any:
    return (table.iat if takeable else table.at)[place if len(place) > 1 else place[0]]


def _set_value(table: Any, *arguments: Any, takeable: bool = False) -> Any:
    *place, value = arguments
    (table.iat if takeable else table.at)[tuple(place) if len(place) > 1 else place[0]] = value
    return table


def _as_matrix(table: Any, columns: Any = None) -> np.ndarray:
    return (table if columns is None else table.reindex(columns=columns)).to_numpy(copy=True)


def restore(_: ModuleType) -> None:
    if int(pd.__version__.partition(".")[0]) >= 3:
        pandas_views.restore()
        # Scripts find columns of text by `dtype == object`. Any call may make one, so this is for all code.
        pd.set_option("future.infer_string", False)
    for cls in (pd.DataFrame, pd.Series):
        add_members(
            cls,
            _IDIOM,
            as_matrix=_as_matrix,
            get_values=_as_matrix,
            ix=property(_Ix),
            iteritems=cls.items,
            get_value=_get_value,
            set_value=_set_value,
            clip_lower=lambda table, threshold, **options: table.clip(lower=threshold, **options),
            clip_upper=lambda table, threshold, **options: table.clip(upper=threshold, **options),
            mad=lambda table: (table - table.mean()).abs().mean(),
        )
        for_old_code(cls, "fillna")(_fill_by_method)
    add_members(
        pd.DataFrame,
        _IDIOM,
        append=_append,
        applymap=lambda frame, func: frame.map(func),
        from_items=classmethod(lambda cls, items, **options: cls.from_dict(dict(items), **options)),
    )
    add_members(
        pd.Series,
        _IDIOM,
        append=_append_series,
        ravel=lambda series, order="C": series.to_numpy(copy=True),
        nonzero=lambda series: series.to_numpy().nonzero(),
    )
    add_members(pd.Index, _IDIOM, get_values=lambda index: index.to_numpy())
    for name in ("mean", "median", "std", "var", "skew", "quantile", "corr", "cov"):
        for_old_code(pd.DataFrame, name)(_of_numbers)
    for name in ("mean", "median", "std", "var"):
        for_old_code(pd.core.groupby.DataFrameGroupBy, name)(_of_numbers)
    for_old_code(pd.Series, "__getitem__")(_by_position_too)


def _fill_by_method(fill: Function, table: Any, *args: Any, method: str | None = None, **options: Any) -> Any:
    if method is None:
        return fill(table, *args, **options)
    note(_IDIOM)
    return {"ffill": table.ffill, "pad": table.ffill, "bfill": table.bfill, "backfill": table.bfill}[method](
        **options
    )


def _of_numbers(reduce: Function, table: Any, *args: Any, **options: Any) -> Any:
    """Columns of text were left out."""
    try:
        return reduce(table, *args, **options)
    except (TypeError, ValueError):
        if "numeric_only" in options:
            raise
    result = reduce(table, *args, **options, numeric_only=True)
    note(_IDIOM)
    return result


def _by_position_too(get: Function, series: Any, key: Any) -> Any:
    if isinstance(key, tuple) and any(part is None for part in key):
        note(_IDIOM)
        return series.to_numpy()[key]
    try:
        return get(series, key)
    except KeyError:
        if not _is_position(key, series.index):
            raise
    note(_IDIOM)
    return series.iloc[key]
