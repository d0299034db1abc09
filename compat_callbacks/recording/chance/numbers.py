"""The numbers that stand in for those of TensorFlow's random ops. They depend on a key alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .streams import seed_of

_LEVELS = 2**23  # of a float32 in [0, 1), as TensorFlow makes them
_BLOCK = 1 << 20


class Key(NamedTuple):
    kind: str  # "uniform", "normal" or "truncated normal"
    size: int
    moment: int  # the training step, or an element's position in a dataset
    ordinal: int


def numbers_for(key: Key) -> np.ndarray:
    generator = np.random.RandomState(seed_of(*key))
    numbers = np.empty(key.size, np.float32)
    for start in range(0, key.size, _BLOCK):
        count = min(_BLOCK, key.size - start)
        if key.kind == "uniform":
            block = np.floor(generator.random_sample(count) * _LEVELS) / _LEVELS
        else:
            block = generator.standard_normal(count)
            while key.kind == "truncated normal" and (abs(block) > 2).any():
                outside = abs(block) > 2
                block[outside] = generator.standard_normal(int(outside.sum()))
        numbers[start : start + count] = block
    return numbers
