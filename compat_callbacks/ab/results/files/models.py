"""Compares two saved models. Weights are paired by their values, since each format has its own names."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ....compare.facts import percent
from ....compare.judging.outcome import counted
from ....recording.lockstep import layouts
from ....stored.contents import Array, Model
from .leeway import Leeway, extents
from .outcome import DiffersError, NotComparedError

Named = dict[str, Array]
_SAMPLE, _MOST_TRIED, _MOST_CELL_ELEMENTS = 256, 3, 1 << 26
_AUTOMATIC_NUMBER = re.compile(r"[_-]\d+(?=/|:|$)|(?<=/)\d+(?=/|$)")
_OLD_CELL = re.compile(
    r"(.*(lstm|gru|rnn)_?(?:block_|fused_)?cell(?:_\d+)?/)(?:gates/)?(kernel|weights)", re.I
)
_SETTING = re.compile(r"rate|lr|step|metric|tracker", re.IGNORECASE)
_QUESTION = "Is it the same model, saved at the same moment?"
# Of two optimizers' arrays: their correlation, and how many elements are looked at.
_ALIKE = 0.9
_STATE_SAMPLE = 1 << 16


def compare_weights(a: Model, b: Model, leeway: Leeway) -> int:
    """Gives the number of weights that match."""
    in_a, in_b = _in_keras_layout(a.weights, b.weights), _in_keras_layout(b.weights, a.weights)
    lone_a, lone_b = dict(in_a), dict(in_b)
    # A Saver restores by name, so a weight under its sibling's name would load into the wrong layer.
    has_same_names = a.format == b.format == "Saver checkpoint" and in_a.keys() == in_b.keys()
    for name in sorted(in_a if has_same_names else _chosen_names(in_a) & _chosen_names(in_b)):
        is_alike = extents(in_a[name].shape) == extents(in_b[name].shape)
        if is_alike and (distance := leeway.distance(lone_a.pop(name), lone_b.pop(name))):
            raise DiffersError(f"the two values of {name} are {percent(distance)} apart. {_QUESTION}")
    samples = {name: _sample(array) for name, array in in_b.items()}
    for name, array in list(lone_a.items()):
        near = _nearest(array, lone_b, samples)
        if partner := next((other for other in near if not leeway.distance(array, lone_b[other])), None):
            del lone_a[name], lone_b[partner]
    count = len(in_a) - len(lone_a)
    # A script chooses all that is in an object checkpoint, while a Saver takes variables unasked.
    are_counted = [any(not w.shape and not w.is_float for w in lone.values()) for lone in (lone_a, lone_b)]
    counters_matter = all(are_counted) or a.format == b.format == "object checkpoint"
    lone_a = _lost(lone_a, a, in_b, leeway, counters_matter)
    lone_b = _lost(lone_b, b, in_a, leeway, counters_matter)
    for name, array in lone_a.items():
        for other in _nearest(array, lone_b, samples)[:1]:
            apart = f"A's {name} and B's {other} are {percent(leeway.distance(array, lone_b[other]))} apart"
            others = f", and {counted(len(lone_a) - 1, 'more weight')} of A's have no match" * (
                len(lone_a) > 1
            )
            raise DiffersError(f"{apart}{others}. {_QUESTION}")
    for side, lone in (("A", lone_a), ("B", lone_b)):
        for name, array in lone.items():
            others = f", and {len(lone) - 1:,} more" * (len(lone) > 1)
            raise DiffersError(f"only {side} saves the weight {name}, of shape {array.shape}{others}")
    return count


def _chosen_names(weights: Named) -> set[str]:
    """A name with no numbered sibling means the same weight on both sides."""
    stems = Counter(_AUTOMATIC_NUMBER.sub("", name) for name in weights)
    return {name for name in weights if stems[name] == 1}


def _sample(array: Array) -> np.ndarray:
    return np.nan_to_num(array.part(0, min(_SAMPLE, array.size)).real.astype(np.float64))


def _nearest(array: Array, others: Named, samples: dict[str, np.ndarray]) -> list[str]:
    own = _sample(array)
    gaps = {
        n: abs(own - samples[n]).sum() for n, o in others.items() if extents(o.shape) == extents(array.shape)
    }
    ranked = sorted(gaps, key=gaps.__getitem__)
    return [name for rank, name in enumerate(ranked) if rank < _MOST_TRIED or gaps[name] == gaps[ranked[0]]]


def _lost(lone: Named, model: Model, others: Named, leeway: Leeway, counters_matter: bool) -> Named:
    """A checkpoint also holds counters and rates, and an export may hold a weight twice."""

    def matters(name: str, array: Array) -> bool:
        if not array.shape:
            is_trained = leeway.trains_a_scalar and not _SETTING.search(name)
            return is_trained if array.is_float else counters_matter
        if not array.is_float and array.shape == (2,):  # the state of a seed generator
            return False
        alike = (other for other in others.values() if extents(other.shape) == extents(array.shape))
        return model.format != "SavedModel" or all(leeway.distance(array, other) for other in alike)

    return {name: array for name, array in lone.items() if matters(name, array)}


def _in_keras_layout(weights: Named, others: Named) -> Named:
    """Turns each TensorFlow 1 cell into Keras's, if the other side has none of the old ones."""
    if any(_OLD_CELL.fullmatch(name) and _cell(name, others) for name in others):
        return weights
    weights = dict(weights)
    for name in [name for name in weights if _OLD_CELL.fullmatch(name)]:
        if cell := _cell(name, weights):
            scope, kind, names = cell
            arrays = [weights.pop(each).whole() for each in names]
            shift = _forget_bias(arrays[1], others) if kind == "lstm" else 0
            turned = layouts.keras_weights(arrays, kind, shift)
            roles = ("kernel", "recurrent_kernel", "bias")
            weights.update({scope + role: Array.of(each) for role, each in zip(roles, turned, strict=True)})
    return weights


def _cell(kernel: str, weights: Named) -> tuple[str, str, list[str]] | None:
    """The scope, the kind and the names of an old cell's kernels and biases."""
    found = _OLD_CELL.fullmatch(kernel)
    if not found or weights[kernel].size > _MOST_CELL_ELEMENTS or len(weights[kernel].shape) != 2:
        return None
    scope, kind, roles = found[1], found[2].lower(), (found[3], "bias" if found[3] == "kernel" else "biases")
    parts = ("gates/", "candidate/") if kind == "gru" else ("",)
    names = [scope + part + role for part in parts for role in roles]
    is_old = set(names) <= weights.keys() and f"{scope}recurrent_kernel" not in weights
    return (scope, kind, names) if is_old else None


def _forget_bias(bias: np.ndarray, others: Named) -> float:
    """The old cell added it as it ran, so no file has it. The training shows that it is the right one."""
    plain = layouts.keras_weight("lstm", "bias", [bias])
    gaps = [(other.whole() - plain).reshape(4, -1) for other in others.values() if other.shape == plain.shape]
    nearest = min(gaps, key=lambda gap: gap.std(axis=1).sum(), default=np.zeros((4, 1)))
    return round(float(np.median(nearest[1])), 2)


def compare_optimizers(a: Model, b: Model) -> str | None:
    """Says how they match, or gives None if there is nothing to compare."""
    in_a, in_b = list(_slots(a)), list(_slots(b))
    if not in_a:
        if in_b and a.format == b.format == "object checkpoint":
            raise DiffersError("only B saves the optimizer's state")
        return None
    if not in_b:
        # A Saver takes every variable unasked, and Keras's weights never promised the optimizer.
        if b.format in ("HDF5 weights", "SavedModel", "frozen graph"):
            return None
        raise DiffersError("only A saves the optimizer's state, so training would not resume as it did")
    # Optimizers scale and shift the same sums in their own ways, and a bias may hold nothing but rounding.
    found = sum(
        len(slot)
        for shape, slot in in_a
        if any(shape == own and abs(np.corrcoef(slot, other)[0, 1]) > _ALIKE for own, other in in_b)
    )
    # The slots of a cell have another layout.
    shapes = {shape for shape, _ in in_b}
    if 2 * found <= sum(len(slot) for shape, slot in in_a if shape in shapes):
        raise NotComparedError("the two optimizers' states are unlike, or are kept in different forms")
    return f"{counted(len(in_a), 'array')} of the optimizer, alike but for their scale"


def _slots(model: Model) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The start of each array that has left its first value."""
    for array in (array for array in model.optimizer.values() if array.is_float and array.size > 1):
        start = np.nan_to_num(array.part(0, min(array.size, _STATE_SAMPLE)).astype(np.float64))
        if np.ptp(start):
            yield extents(array.shape), start
