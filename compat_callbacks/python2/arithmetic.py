"""Division, rounding and the order of None."""

import decimal
import functools
import math
import sys
from typing import Any

from .autograph import not_converted

# Enough digits for any float.
_HALF_AWAY = decimal.Context(prec=2000, rounding=decimal.ROUND_HALF_UP)


def rounds_down(dividend: Any, divisor: Any) -> bool:
    """Whether Python 2's `/` was `//` for these."""
    return _is_whole(dividend) and _is_whole(divisor)


def _is_whole(value: Any) -> bool:
    if isinstance(value, int | float):
        return isinstance(value, int)
    if isinstance(value, list | tuple):  # beside an array or a tensor
        return all(map(_is_whole, value))
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        return value.dtype.kind in "iub"
    # pandas and SciPy's sparse matrices have NumPy's types, and never rounded.
    dtype = getattr(value, "dtype", None)
    if isinstance(dtype, str):  # Keras 3
        return dtype.startswith(("int", "uint"))
    return getattr(dtype, "is_integer", False) is True or type(value).__name__ == "Dimension"


@not_converted
def divide(dividend: Any, divisor: Any) -> Any:
    """`/`, which rounds down between integers, also in arrays and tensors."""
    return dividend // divisor if rounds_down(dividend, divisor) else dividend / divisor


@not_converted
def divide_in_place(dividend: Any, divisor: Any) -> Any:
    """`/=`, which changes an array and makes a new number."""
    if rounds_down(dividend, divisor):
        dividend //= divisor
    else:
        dividend /= divisor
    return dividend


@not_converted
def divide_item(items: Any, index: Any, divisor: Any) -> None:
    """`items[index] /= divisor`."""
    items[index] = divide_in_place(items[index], divisor)


def divide_arrays(dividend: Any, divisor: Any) -> Any:
    """`np.divide`, which rounded down between integers too."""
    import numpy as np

    is_whole = rounds_down(np.asarray(dividend), np.asarray(divisor))
    return np.floor_divide(dividend, divisor) if is_whole else np.divide(dividend, divisor)


class _Key:
    """`key[1:, 0]` is that index as a value."""

    def __getitem__(self, index: Any) -> Any:
        return index


key = _Key()


@not_converted
def round(number: Any, ndigits: int = 0) -> float:
    """Gives a float, and rounds a half away from zero."""
    value = float(number)
    if not math.isfinite(value):
        return value
    return float(_HALF_AWAY.quantize(decimal.Decimal(value), decimal.Decimal(1).scaleb(-int(ndigits))))


@functools.total_ordering
class _Lowest:
    __array_ufunc__ = None  # NumPy then leaves the comparison to us

    def __lt__(self, other: object) -> bool:
        return other is not self and other is not None


_LOWEST = _Lowest()


@not_converted
def ordered(value: Any) -> Any:
    """The value as an operand of `<` or `>`, where None was less than anything else."""
    return _LOWEST if value is None else value
