"""How far apart the two sides' saved copies of a weight may be.

B took A's weights before each step, so its own are off by the error of one update at most. That error was
measured and judged. Allowing just as much lets a model that is saved one step early or late differ.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ....compare.settings import Settings
from ....recording import events
from ....stored.contents import Array
from ...judging.record import Record

Extents = tuple[int, ...]
# In multiples of rtol: of the weight's size, and of its usual update.
_ROUNDING, _UNMEASURED = 0.002, 5
_MARGIN, _SAME_SIZE = 1.05, 1e-5


def extents(shape: Sequence[int]) -> Extents:
    return tuple(extent for extent in shape if extent != 1)


class Leeway:
    def __init__(self, a: Record, b: Record, settings: Settings) -> None:
        self._settings = settings
        self.trains_a_scalar = any(not w.shape and w.is_trained for side in (a, b) for w in side.weights)
        self._errors: dict[Extents, float] = defaultdict(float)
        self._first_sizes: dict[Extents, list[list[float]]] = defaultdict(list)
        shapes = {weight.number: extents(weight.shape) for weight in b.weights}
        for pair in b[events.Paired]:
            self._first_sizes[shapes[pair.b]].append(pair.sizes)
        rows = np.sort(b.updates, order="weight")
        rows = rows[np.isfinite(rows["gap"]) & np.isfinite(rows["a"])]
        numbers, starts = np.unique(rows["weight"], return_index=True)
        updates = dict(zip(numbers.tolist(), np.split(rows, starts[1:]), strict=False))
        for number, own in updates.items():
            error = _MARGIN * own["gap"].max() + _UNMEASURED * settings.rtol * np.median(own["a"])
            self._errors[shapes[number]] = max(self._errors[shapes[number]], float(error))
        self._add_rounding_steps(b, shapes, updates)

    def _add_rounding_steps(self, b: Record, shapes: dict[int, Extents], rows: dict[int, np.ndarray]) -> None:
        """A bias in front of a normalization has unmeasured updates, which may be full steps either way."""
        strides = (rows[n]["a"].max() / math.prod(shapes[n]) ** 0.5 for n in b.trained if n in rows)
        stride = float(max(strides, default=0))
        steps = np.bincount([step.model for step in b.steps], minlength=len(b[events.ModelTrained]))
        for count, model in zip(steps, b[events.ModelTrained], strict=False):
            for number in (
                n for n in model.numbers if len(shapes[n]) <= 1 and 2 * len(rows.get(n, ())) < count
            ):
                error = 2 * stride * math.prod(shapes[number]) ** 0.5
                self._errors[shapes[number]] = max(self._errors[shapes[number]], error)

    def is_a_weight(self, array: Array) -> bool:
        return array.is_float and extents(array.shape) in self._first_sizes

    def distance(self, a: Array, b: Array) -> float:
        """How far apart they are, over the size of the larger. It is 0 if they are within the leeway."""
        if not (a.is_float or b.is_float):
            return float(not all(map(np.array_equal, a.blocks(), b.blocks())))
        squares = np.zeros(3)
        for blocks in zip(a.blocks(), b.blocks(), strict=True):
            x, y = (block.astype(np.float64) for block in blocks)
            if not (is_finite := np.isfinite(x) & np.isfinite(y)).all():
                if not np.array_equal(x[~is_finite], y[~is_finite], equal_nan=True):
                    return math.inf
                x, y = x[is_finite], y[is_finite]
            squares += [np.einsum("i,i", part, part) for part in (x, y, x - y)]
        *sizes, gap = np.sqrt(squares)
        shape, rounding = extents(b.shape), _ROUNDING * self._settings.rtol * max(sizes)
        if gap <= self._errors.get(shape, 0) + rounding + self._settings.atol:
            return 0
        # Before its first use B still has its own random values, whose distribution is judged elsewhere.
        if any(np.allclose(sizes, first, _SAME_SIZE, 0) for first in self._first_sizes.get(shape, ())):
            return 0 if not math.isclose(*sizes, rel_tol=_SAME_SIZE) else gap / max(sizes)
        return gap / max(sizes)
