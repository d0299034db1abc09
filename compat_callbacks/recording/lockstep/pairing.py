"""Finds A's partner for each of B's weights: by shape and role, in the order in which they are given."""

from __future__ import annotations

import re
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from ..chance.origins import is_drawn
from ..events import WeightMet
from . import layouts

TRANSPOSED = "transposed"
# Of a batch normalization that is written out with `tf.nn.moments`: the average of its mean, or its variance.
_MOMENT = re.compile(r"/Squeeze(_1)?/ExponentialMovingAverage$")
Rule = Callable[[WeightMet, WeightMet], bool]


class Source(NamedTuple):
    """How one of B's weights is made of A's."""

    number: int
    more: Sequence[int] = ()  # an old GRU has two arrays for each of Keras's
    layout: str = ""  # a kind of cell, or TRANSPOSED
    role: str = ""  # in Keras's cell
    forget_bias: float = 0

    @property
    def numbers(self) -> list[int]:
        return [self.number, *self.more]

    def arranged(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        if self.layout in layouts.GATES:
            return layouts.keras_weight(self.layout, self.role, arrays, self.forget_bias)
        return np.ascontiguousarray(np.squeeze(arrays[0]).T) if self.layout == TRANSPOSED else arrays[0]

    def like(self, own: np.ndarray, arrays: Sequence[np.ndarray]) -> np.ndarray:
        return self.arranged(arrays).reshape(own.shape).astype(own.dtype, copy=False)

    def with_numbers(self, numbers: Sequence[int]) -> Source:
        return self._replace(number=numbers[0], more=tuple(numbers[1:]))


def layer_of(name: str) -> str:
    return name.rpartition("/")[0] or name


def pair(
    in_a: Sequence[WeightMet],
    in_b: Sequence[WeightMet],
    layer_names: Mapping[str, str],
    paired: Mapping[int, Source] | None = None,
) -> dict[int, Source]:
    """A source for each of B's numbers that has one. Those that are `paired` already keep theirs."""

    def is_mapped(a: WeightMet, b: WeightMet) -> bool:
        names = (layer_names.get(part) for part in a.name.split("/"))
        return any(name in b.name.split("/") for name in names)

    def left(side: Sequence[WeightMet]) -> list[WeightMet]:
        taken = {n for source in sources.values() for n in source.numbers} if side is in_a else sources
        return [weight for weight in side if weight.number not in taken]

    def by_shape(shape_in_a: Callable, shape_in_b: Callable, rules: list[Rule], layout: str = "") -> None:
        free: dict[tuple[int, ...], list[WeightMet]] = {}
        for weight in left(in_a):
            free.setdefault(shape_in_a(weight), []).append(weight)
        for rule in rules:
            for b in left(in_b):
                candidates = free.get(shape_in_b(b), [])
                index = next((index for index, a in enumerate(candidates) if rule(a, b)), None)
                if index is not None:
                    sources[b.number] = Source(candidates.pop(index).number, layout=layout)

    sources = dict(paired or {})
    for cell in keras_cells(in_b):
        free = sorted(left(in_a), key=lambda a: not is_mapped(a, cell["kernel"]))
        sources = {**dict(_from_old_cell(cell, in_a, free, sources)), **sources}
    if _multiplies_from_the_left(left(in_a), left(in_b)):
        by_shape(_reversed_extents, _extents, [_are_matrices], TRANSPOSED)
    rules: list[Rule] = [
        _average_the_same_moment,
        lambda a, b: a.role == b.role and is_mapped(a, b),
        lambda a, b: a.role == b.role != "",
        lambda a, b: not (a.role and b.role) and _starts_alike(a, b),
        lambda a, b: not a.role.startswith("moving_") and not b.role.startswith("moving_"),
    ]
    by_shape(_extents, _extents, rules)
    by_shape(_reversed_extents, _extents, [_are_matrices], TRANSPOSED)
    by_shape(_as_matrix, _as_matrix, [_is_flattened])
    return sources


def _average_the_same_moment(a: WeightMet, b: WeightMet) -> bool:
    in_a, in_b = (_MOMENT.search(weight.name) for weight in (a, b))
    return bool(in_a and in_b and in_a[0] == in_b[0])


def _extents(weight: WeightMet) -> tuple[int, ...]:
    return tuple(extent for extent in weight.shape if extent != 1)


def _reversed_extents(weight: WeightMet) -> tuple[int, ...]:
    return _extents(weight)[::-1]


def _as_matrix(weight: WeightMet) -> tuple[int, ...]:
    return (int(np.prod(weight.shape[:-1])), *weight.shape[-1:])


def _are_trained_kernels(*weights: WeightMet) -> bool:
    """Only then is another layout likelier than a partner that is yet to come."""
    return all(weight.role in ("", "kernel") for weight in weights) and weights[-1].is_trained


def _are_matrices(a: WeightMet, b: WeightMet) -> bool:
    return len(a.shape) == len(b.shape) == len(_extents(a)) == 2 and _are_trained_kernels(a, b)


def _is_flattened(a: WeightMet, b: WeightMet) -> bool:
    """A convolution over a whole image is a dense layer."""
    return (len(a.shape) == 2) != (len(b.shape) == 2) and _are_trained_kernels(a, b)


def _multiplies_from_the_left(in_a: Sequence[WeightMet], in_b: Sequence[WeightMet]) -> bool:
    """`W @ x` against layers. One by one, a square matrix or those of an autoencoder would not show it."""
    bare = [_extents(a) for a in in_a if len(_extents(a)) == 2 and not a.role]
    kernels = [_extents(b) for b in in_b if len(_extents(b)) == 2 and b.role == "kernel"]
    return bare != kernels and [shape[::-1] for shape in bare] == kernels


def _starts_alike(a: WeightMet, b: WeightMet) -> bool:
    """Tells a bare variable that serves as a scale from one that serves as an offset."""
    if a.origin["kind"] == b.origin["kind"] == "constant":
        return bool(a.origin == b.origin and a.is_trained == b.is_trained)
    return is_drawn(a.origin) == is_drawn(b.origin)


def keras_cells(weights: Sequence[WeightMet]) -> Iterator[dict[str, WeightMet]]:
    """The weights of each, by role. Names may repeat, but a cell makes its weights one after another."""
    born = sorted(weights, key=lambda weight: weight.birth)
    for recurrent in weights:
        if recurrent.role == "recurrent_kernel" and layouts.kind_of(recurrent.shape):
            place = born.index(recurrent)
            near = zip(("kernel", "recurrent_kernel", "bias"), born[place - 1 : place + 2] if place else ())
            cell = {r: w for r, w in near if w.role == r and layer_of(w.name) == layer_of(recurrent.name)}
            if "kernel" in cell:
                yield cell


def _from_old_cell(
    cell: Mapping[str, WeightMet],
    in_a: Sequence[WeightMet],
    free: Sequence[WeightMet],
    sources: Mapping[int, Source],
) -> Iterator[tuple[int, Source]]:
    """A cell's bias may be met later than its kernels."""
    recurrent, earlier = cell["recurrent_kernel"], sources.get(cell["kernel"].number)
    if any(a.role == recurrent.role and tuple(a.shape) == tuple(recurrent.shape) for a in free):
        return
    kind = layouts.kind_of(recurrent.shape) or ""
    shapes = layouts.old_kernel_shapes(kind, cell["kernel"].shape[0], recurrent.shape[0])
    born = sorted((a for a in in_a if a.forget_bias is not None), key=lambda a: a.birth)
    matrices = [a for a in born if len(a.shape) == 2]
    for first in [a for a in matrices if a.number == earlier.number] if earlier else free:
        kernels = matrices[matrices.index(first) :][: len(shapes)] if first in matrices else []
        if [tuple(kernel.shape) for kernel in kernels] == shapes:
            biases = [
                a for kernel in kernels for a in born[born.index(kernel) + 1 :][:1] if a not in matrices
            ]
            for role, b in cell.items():
                old = biases if role == "bias" else kernels
                if len(old) == len(shapes) and (role != "bias" or len(b.shape) == 1):
                    more = tuple(a.number for a in old[1:])
                    yield b.number, Source(old[0].number, more, kind, role, first.forget_bias or 0)
            return
