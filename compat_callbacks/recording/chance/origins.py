"""Tells from a weight's first value where it came from.

An initializer scales and shifts the numbers of one random op, and we know those numbers. So a fit gives
its distribution exactly, even for a small layer, and whatever does not fit was set or loaded by the script.
"""

from __future__ import annotations

import collections
import zlib

import numpy as np

from ..events import Origin
from .numbers import Key, numbers_for

SET = "set"
_HEAD, _FEWEST_TO_FIT, _MOST_REMEMBERED = 16, 3, 1000


class Origins:
    def __init__(self) -> None:
        self._heads: dict[int, dict[Key, np.ndarray]] = collections.defaultdict(dict)
        self._adopted: dict[int, Origin] = {}
        self.orthogonal_sizes: set[int] = set()

    def remember(self, key: Key, numbers: np.ndarray) -> None:
        heads = self._heads[key.size]
        heads[key] = numbers[:_HEAD].astype(np.float64)
        if len(heads) > _MOST_REMEMBERED:
            del heads[next(iter(heads))]

    def adopt(self, value: np.ndarray, origin: Origin) -> None:
        """`value` is A's, and takes the place of a draw with this origin."""
        self._adopted[checksum(value)] = origin

    def of(self, value: np.ndarray, role: str) -> Origin:
        if self._adopted and checksum(value) in self._adopted:
            return self._adopted[checksum(value)]
        flat = value.ravel()
        if not flat.size or (flat == flat[0]).all():
            return {"kind": "constant", "numbers": flat[:1].tolist()}
        if flat.size >= _FEWEST_TO_FIT and np.isfinite(flat).all():
            for key, head in list(self._heads[flat.size].items()):
                origin = _fitted(flat, key, head)
                if origin:
                    return origin
        # Keras 2 makes these in NumPy.
        if role == "recurrent_kernel" or flat.size in self.orthogonal_sizes:
            gain = orthogonal_gain(value)
            if gain:
                return {"kind": "orthogonal", "numbers": [gain], "draw": [checksum(value)]}
        return {"kind": SET, "numbers": []}


def is_drawn(origin: Origin) -> bool:
    return "draw" in origin


def checksum(value: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)


def _fitted(flat: np.ndarray, key: Key, head: np.ndarray) -> Origin | None:
    own = flat[:_HEAD].astype(np.float64)
    spread = head - head.mean()
    scale = float(spread @ own / (spread @ spread))
    shift = float(own.mean() - scale * head.mean())
    rounding = 32 * np.finfo(flat.dtype if flat.dtype == np.float16 else np.float32).eps * abs(own).max()
    if not scale or abs(scale * head + shift - own).max() > rounding:
        return None
    # The script may have set a part, such as some rows of an embedding.
    numbers = numbers_for(key)
    numbers *= scale
    numbers += shift
    numbers -= flat
    if max(numbers.max(), -numbers.min()) > 8 * rounding:
        return None
    ends = sorted([shift, shift + scale]) if key.kind == "uniform" else [shift, abs(scale)]
    return {"kind": key.kind, "numbers": [round(end, 7) + 0.0 for end in ends], "draw": list(key)}


def orthogonal_gain(value: np.ndarray) -> float | None:
    if value.ndim < 2 or np.count_nonzero(value) < value.size / 2:
        return None
    matrix = value.reshape(-1, value.shape[-1])
    rows = (matrix if len(matrix) <= matrix.shape[1] else matrix.T)[:256].astype(np.float64)
    products = rows @ rows.T
    square = products[0, 0]
    return (
        float(square**0.5) if np.allclose(products, square * np.eye(len(rows)), atol=1e-4 * square) else None
    )
