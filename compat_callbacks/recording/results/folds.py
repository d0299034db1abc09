"""An array of any size in a fixed number of sums, which still show one wrong element.

Element `i` goes into sum `i % width`, turned by an angle that grows with `i // width`. So the order counts,
and the fold of arrays in a row follows from the fold of each. An array that fits is its own fold.
"""

from __future__ import annotations

import numpy as np

WIDE, NARROW = 4096, 32
# The golden angle, whose multiples stay far from one another.
_ANGLE = 2.399963229728653 / NARROW
_ROWS_AT_ONCE = 64


def fold(values: np.ndarray, width: int, start: int = 0) -> np.ndarray:
    """`values` are a flat array, or a fold that is at least as wide. `start` is their place in a row."""
    if start == 0 and values.size <= width:
        return values
    sums = np.zeros(width, np.complex128)
    row, lead = divmod(start, width)
    taken = 0
    while taken < values.size:
        part = values[taken : taken + _ROWS_AT_ONCE * width - lead]
        rows = -(-(lead + part.size) // width)
        block = np.zeros(rows * width, np.result_type(part, np.float64))
        block[lead : lead + part.size] = part
        turns = np.exp(1j * _ANGLE * width * np.arange(row, row + rows))
        sums += np.einsum("r,rw->w", turns, block.reshape(rows, width))
        taken, row, lead = taken + part.size, row + rows, 0
    return sums[: start + values.size]
