"""NumPy 1's single numbers: arrays of one element, and arithmetic between its scalars and Python's."""

from typing import Any

import numpy as np

from ...internals.patching import Function
from ...old_apis import idioms
from .restoring import AUTOGRAPH, caller, grant, note, set_member

# An eager tensor hands these conversions to its array.
_TENSORS = (AUTOGRAPH, "tensorflow.python.framework.ops.__", "numpy.")
_NARROW = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.float16, np.float32)
_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift")


def restore() -> None:
    for name in ("__int__", "__float__", "__complex__"):
        set_member(np.ndarray, name, _of_one_element(getattr(np.ndarray, name)))
    _restore_truth()
    if np.lib.NumpyVersion(np.__version__) < "2.0.0rc1":
        return
    for cls in _NARROW:
        for name in (f"__{side}{operator}__" for operator in _OPERATORS for side in ("", "r")):
            set_member(cls, name, _widening(cls, name))
    for cls in (*_NARROW, np.int64, np.uint64, np.float64, np.bool_, np.str_):  # type: ignore[assignment]
        set_member(cls, "__repr__", _bare(cls.__repr__, str.__repr__ if issubclass(cls, str) else str))


def _of_one_element(convert: Function) -> Function:
    """It also serves `'%f' % array`, `math.exp(array)` and `row[0] = array`."""

    def converted(array: np.ndarray) -> Any:
        if array.ndim and array.size == 1 and grant(idioms.ONE_ELEMENT_ARRAYS, _TENSORS):
            array = np.asarray(array).reshape(())
        return convert(array)

    return converted


def _restore_truth() -> None:
    """NumPy 2.2 refuses the truth of an empty array, which was false."""
    todays = np.ndarray.__bool__

    def __bool__(array: np.ndarray) -> bool:
        return False if array.size == 0 and grant(idioms.ONE_ELEMENT_ARRAYS) else todays(array)

    set_member(np.ndarray, "__bool__", __bool__)


def _widening(cls: Any, name: str) -> Function:
    """A Python number counted as 64 bits wide, so that `0 + pixel + pixel` did not wrap around."""
    wide = np.float64 if issubclass(cls, np.floating) else np.int64
    todays, widened = getattr(cls, name), getattr(wide, name)

    def operate(scalar: Any, other: Any, *modulus: Any) -> Any:
        if (type(other) is not int and type(other) is not float) or caller() == "library":
            return todays(scalar, other, *modulus)
        result = widened(wide(scalar), other, *modulus)
        if type(result) is np.int64 and result.astype(cls) != result:
            note(idioms.NUMPY_PROMOTION)
        return result

    return operate


def _bare(todays: Function, old: Function) -> Function:
    """A list of them printed as `[0.5]`, not as `[np.float32(0.5)]`."""
    return lambda scalar: (todays if caller() == "library" else old)(scalar)
