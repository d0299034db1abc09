"""The two ends of the lockstep."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from .. import events
from ..chance.origins import SET, is_drawn
from ..events import WeightMet
from ..journal import Journal
from ..plan import Plan
from . import weights as variables
from .pairing import pair
from .trace import Trace, read_arrays, read_header, write_arrays
from .weights import Weight

# A row for each of B's updates: the sizes of A's, of B's, of their difference, and of the weight's rounding.
UPDATE = np.dtype(
    [("step", "<i4"), ("weight", "<i4"), *((name, "<f4") for name in ["a", "b", "gap", "grain"])]
)
_BLOCK, _PORTION_BYTES = 1 << 18, 16 << 20
_LOADED_ALIKE = 1e-4


class OtherShapes(SystemExit):
    """B trains a weight that A does not have, so it cannot follow."""


class Alone:
    """A side with no partner."""

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        """`is_late`: their first values have been used already."""

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        """Called with the weights that are about to be used."""

    def set_aside(self, step: int, weights: Sequence[Weight]) -> None:
        """Called with weights that cannot be read later."""

    def end(self, step: int, weights: Sequence[Weight]) -> None:
        """Called with all other weights."""


class Leader(Alone):
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        for _, value, described in met:
            write_arrays(self._trace.weight(described.number), vars(described), {"value": value})

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        self._trace.put(step, moment, _state_of(weights))

    def set_aside(self, step: int, weights: Sequence[Weight]) -> None:
        for weight in weights:
            write_arrays(_last_value(self._trace, weight.number), None, _state_of([weight]))

    def end(self, step: int, weights: Sequence[Weight]) -> None:
        self.set_aside(step, weights)
        self._trace.put(step, "end", {})


def _last_value(trace: Trace, number: int | None) -> Path:
    return Path(f"{trace.weight(number or 0)}-last")


def _state_of(weights: Sequence[Weight]) -> dict[str, np.ndarray]:
    state = {str(weight.number): value for weight, value in zip(weights, variables.read(weights))}
    state.update({f"quiet {weight.number}": weight.quiet for weight in weights if weight.quiet is not None})
    return state


class Follower(Alone):
    def __init__(self, trace: Trace, plan: Plan, journal: Journal) -> None:
        self._trace, self._plan, self._journal = trace, plan, journal
        self._known_in_a = 0
        self._unclaimed: dict[int, WeightMet] = {}
        self._waiting: dict[Weight, WeightMet] = {}
        self._claimed: dict[Weight, int] = {}
        # Those of them that follow A. A weight that the script gave other values keeps them.
        self._partners: dict[Weight, int] = {}
        # What each weight was last given: both sides' next updates start from it.
        self._given: dict[Weight, np.ndarray] = {}
        self._set_aside: list[Weight] = []
        self._updates = open(plan.file("updates"), "wb", buffering=0)  # noqa: SIM115

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        self._trace.wait_past(step)
        for weight, _, described in met:
            if weight in self._claimed:  # the script has given it a new first value
                self._start(weight, self._claimed[weight], is_late)
            else:
                self._waiting[weight] = described
        while self._trace.weight(self._known_in_a).exists():
            described = WeightMet(**read_header(self._trace.weight(self._known_in_a)))
            if described.step > step + 1:
                break
            self._unclaimed[self._known_in_a] = described
            self._known_in_a += 1
        planned = {d.number: self._plan.partners.get(weight.key) for weight, d in self._waiting.items()}
        found = {own: number for own, number in planned.items() if number in self._unclaimed}
        if not self._plan.partners:
            found.update(
                pair(list(self._unclaimed.values()), list(self._waiting.values()), self._plan.layer_names)
            )
        for weight, described in list(self._waiting.items()):
            number = found.get(described.number)
            if number is not None:
                self._start(weight, number, is_late)
                del self._waiting[weight], self._unclaimed[number]
        if any(weight.is_trained for weight in self._waiting) and self._trace.state(step, "step").exists():
            self._journal.add(events.GaveUp(step))
            raise OtherShapes()

    def _start(self, weight: Weight, number: int, is_late: bool) -> None:
        self._claimed[weight], in_a = number, WeightMet(**read_header(self._trace.weight(number)))
        self._partners.pop(weight, None)
        (own,) = variables.read([weight])
        first = _like(own, read_arrays(self._trace.weight(number))["value"])
        gap, size, other_size = _norm(own, first), _norm(own), _norm(first)
        is_alike = gap <= _LOADED_ALIKE * max(size, other_size)
        are_drawn = is_drawn(weight.origin) and is_drawn(in_a.origin)
        was_used = bool(is_late and are_drawn and not is_alike)
        self._journal.add(
            events.Paired(weight.number or 0, number, bool(is_alike), [other_size, size], was_used)
        )
        is_loaded = SET in (weight.origin["kind"], in_a.origin["kind"])
        if is_alike or not is_loaded or self._plan.overwrites_loaded:
            self._partners[weight], self._given[weight] = number, first
            if gap:
                variables.assign([(weight, first)])

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        if any(weight in self._waiting for weight in weights):
            self.meet([], step, is_late=False)
        file = self._trace.get(step, moment)
        if file:
            for portion in self._portions(weights):
                self._follow(portion, file)

    def _portions(self, weights: Sequence[Weight]) -> Iterator[list[Weight]]:
        """All weights at once would be two more copies of the model, and one at a time is slow."""
        portion, size = [], 0
        for weight in (weight for weight in weights if weight in self._partners):
            portion.append(weight)
            size += self._given[weight].nbytes
            if size >= _PORTION_BYTES:
                yield portion
                portion, size = [], 0
        yield portion

    def _follow(self, weights: Sequence[Weight], file: Path) -> None:
        numbers = [self._partners[weight] for weight in weights]
        state = read_arrays(file, {name for number in numbers for name in (str(number), f"quiet {number}")})
        shared = [weight for weight, number in zip(weights, numbers) if str(number) in state]
        variables.assign(self._compare(shared, variables.read(shared), state))

    def _compare(
        self, weights: Sequence[Weight], values: Sequence[np.ndarray], state: dict[str, np.ndarray]
    ) -> list[tuple[Weight, np.ndarray]]:
        """Writes down the updates, and gives the values that B has to take."""
        rows, changes = [], []
        for weight, own in zip(weights, values):
            number, given = self._partners[weight], self._given[weight]
            theirs = self._given[weight] = _like(own, state[str(number)])
            quiet_in_a = state.get(f"quiet {number}")
            parts = [own, theirs, given]
            if weight.quiet is not None and quiet_in_a is not None:
                parts = [part.ravel()[~(weight.quiet & quiet_in_a)] for part in parts]
            moved_a, moved_b, gap = _norm(parts[1], parts[2]), _norm(parts[0], parts[2]), _norm(*parts[:2])
            if moved_a or moved_b:
                grain = _norm(theirs) * np.finfo(np.float16 if own.itemsize == 2 else np.float32).eps
                rows.append((weight.last_step, weight.number, moved_a, moved_b, gap, grain))
            if gap or parts[0] is not own:
                changes.append((weight, theirs))
        with np.errstate(over="ignore"):
            self._updates.write(np.array(rows, UPDATE).tobytes())
        return changes

    def set_aside(self, step: int, weights: Sequence[Weight]) -> None:
        for weight in (weight for weight in weights if weight in self._partners):
            write_arrays(
                self._plan.file(f"last-{weight.number}"), None, {"value": variables.read([weight])[0]}
            )
            self._set_aside.append(weight)

    def end(self, step: int, weights: Sequence[Weight]) -> None:
        if self._trace.get(step, "end") is None:
            return
        for weight in [*self._set_aside, *(weight for weight in weights if weight in self._partners)]:
            stored = self._plan.file(f"last-{weight.number}")
            own = read_arrays(stored)["value"] if stored.exists() else variables.read([weight])[0]
            self._compare([weight], [own], read_arrays(_last_value(self._trace, self._partners[weight])))
        self._journal.add(events.LastWeightsCompared())


def _like(own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return theirs.reshape(own.shape).astype(own.dtype, copy=False)


def _norm(values: np.ndarray, less: np.ndarray | None = None) -> float:
    """In blocks, since a temporary copy of a large weight would count in the peak memory."""
    total, flat = 0.0, values.reshape(-1)
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _BLOCK):
            block = flat[start : start + _BLOCK]
            if less is not None:
                block = block - less.reshape(-1)[start : start + _BLOCK]
            block = block.astype(np.float32) if block.itemsize < 4 else block
            total += float(np.einsum("i,i", block, block))
    return total**0.5
