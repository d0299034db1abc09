"""Protocol buffers whose definitions come only with TensorFlow, which takes seconds to import."""

from collections import defaultdict
from typing import Any

import numpy as np

_NUMBER, _BYTES = 0, 2
_WIDTHS = {1: 8, 5: 4}
# By their numbers in TensorFlow's DataType.
_TYPES = {
    1: "float32", 2: "float64", 3: "int32", 4: "uint8", 5: "int16", 6: "int8", 8: "complex64", 9: "int64",
    10: "bool", 14: "bfloat16", 17: "uint16", 18: "complex128", 19: "float16", 22: "uint32", 23: "uint64",
}  # fmt: skip


def varint(data: bytes, position: int) -> tuple[int, int]:
    """The number, and the position after it."""
    number = shift = 0
    while data[position] & 0x80:
        number, shift, position = number | (data[position] & 0x7F) << shift, shift + 7, position + 1
    return number | data[position] << shift, position + 1


def fields(message: bytes) -> dict[int, list[Any]]:
    """The values of each field, by its number."""
    found: dict[int, list[Any]] = defaultdict(list)
    position = 0
    while position < len(message):
        tag, position = varint(message, position)
        if tag & 7 == _NUMBER:
            number, position = varint(message, position)
            found[tag >> 3].append(number)
            continue
        length, position = varint(message, position) if tag & 7 == _BYTES else (_WIDTHS[tag & 7], position)
        found[tag >> 3].append(message[position : position + length])
        position += length
    return found


def dtype_of(number: int) -> np.dtype | None:
    """None for what holds no numbers, such as a string or a resource."""
    if _TYPES.get(number) == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(_TYPES[number]) if number in _TYPES else None
