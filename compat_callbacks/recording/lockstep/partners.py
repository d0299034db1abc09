"""The two ends of the lockstep."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Iterable, Iterator, Mapping, Sequence

import numpy as np

from .. import events
from ..chance.origins import SET, Origins, is_drawn
from ..events import WeightMet
from ..journal import Journal
from ..plan import Plan
from . import weights as variables
from .gates import starts_of_gates
from .heirs import ALIKE, Read, heir_in_a, norm, predecessor_in_b
from .layouts import GATES
from .pairing import Source, keras_cells, pair
from .trace import EVALUATION, Trace, read_arrays, read_header, write_arrays
from .weights import Weight

# A row for each of B's updates: the sizes of A's, of B's, of their difference, and of the weight's rounding.
UPDATE = np.dtype(
    [("step", "<i4"), ("weight", "<i4"), *((name, "<f4") for name in ["a", "b", "gap", "grain"])]
)
_PORTION_BYTES = 16 << 20
_TURNS = "turns"
# Adam moves a weight about as far for rounding as for a real gradient, and the sides may go opposite ways.
_UPDATES_APART = 3


class OtherShapes(SystemExit):
    """B trains a weight that A does not have, so it cannot follow."""


class Alone:
    """A side with no partner."""

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        """`is_late`: their first values have been used already."""

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        """Called with the weights that are about to be used."""

    def expect(self, turns: Sequence[Sequence[Weight]]) -> None:
        """Called before a step, with the weights that each of its losses trains, if that is known."""

    def is_partial(self, trained: Sequence[Weight], parts: int) -> bool:
        """Whether the partner's step has more turns than this side has taken in these `parts`."""
        return False

    def set_aside(self, step: int, weights: Sequence[Weight]) -> None:
        """Called with weights that cannot be read later."""

    def end(self, step: int, weights: Sequence[Weight]) -> None:
        """Called with all other weights."""


class Leader(Alone):
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._turns: dict[str, np.ndarray] = {}

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        for _, value, described in met:
            write_arrays(self._trace.weight(described.number), vars(described), {"value": value})

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        self._trace.put(step, moment, {**_state_of(weights), **self._turns})

    def expect(self, turns: Sequence[Sequence[Weight]]) -> None:
        rows = [(turn, weight.number) for turn, weights in enumerate(turns) for weight in weights]
        self._turns = {_TURNS: np.array(rows)} if len(turns) > 1 else {}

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


def first_value(trace: Trace, source: Source, own: np.ndarray) -> np.ndarray:
    return source.like(own, [read_arrays(trace.weight(number))["value"] for number in source.numbers])


class Follower(Alone):
    def __init__(self, trace: Trace, plan: Plan, journal: Journal, origins: Origins) -> None:
        self._trace, self._plan, self._journal, self._origins = trace, plan, journal, origins
        self._in_a: list[WeightMet] = []
        self._in_b: dict[Weight, WeightMet] = {}
        self._unclaimed: dict[int, WeightMet] = {}
        self._waiting: dict[Weight, WeightMet] = {}
        self._claimed: dict[Weight, Source] = {}
        # What each weight that follows A was last given: both sides' next updates start from it.
        # A weight that the script gave other values keeps them.
        self._given: dict[Weight, np.ndarray] = {}
        # A weight that was made anew has its updates told under the number of the first.
        self._told_as: dict[Weight, int | None] = {}
        self._replaced_at: dict[Weight, int] = {}
        self._turns: np.ndarray | None = None
        self._set_aside: list[Weight] = []
        self._updates = open(plan.file("updates"), "wb", buffering=0)  # noqa: SIM115

    def meet(self, met: Sequence[tuple[Weight, np.ndarray, WeightMet]], step: int, is_late: bool) -> None:
        self._trace.wait_past(step)
        self._learn_of_a(step)
        for weight, _, described in met:
            self._in_b[weight] = described
            if weight not in self._claimed:
                self._waiting[weight] = described
        # The script has given these a new first value.
        again = {weight: self._claimed[weight] for weight, _, _ in met if weight in self._claimed}
        self._start({**again, **self._sources_of_waiting()}, is_late)
        if any(w.is_trained and step >= d.step + w.patience for w, d in self._waiting.items()):
            file = self._trace.state(step, "step")
            if file.exists() and not self._take_over(step, file):
                self._journal.add(events.GaveUp(step))
                raise OtherShapes()

    def _learn_of_a(self, step: int) -> None:
        while self._trace.weight(len(self._in_a)).exists():
            described = WeightMet(**read_header(self._trace.weight(len(self._in_a))))
            if described.step > step + 1:
                break
            self._unclaimed[described.number] = described
            self._in_a.append(described)

    def _sources_of_waiting(self) -> dict[Weight, Source]:
        if self._plan.partners:
            planned = {w: self._plan.partners.get(w.key) for w in self._waiting}
            sources = {weight: Source(*fields) for weight, fields in planned.items() if fields}
            return {w: source for w, source in sources.items() if max(source.numbers) < len(self._in_a)}
        paired = {self._in_b[weight].number: source for weight, source in self._claimed.items()}
        current = {number for source in paired.values() for number in source.numbers}.union(self._unclaimed)
        in_a = [weight for weight in self._in_a if weight.number in current]
        found = pair(in_a, list(self._in_b.values()), self._plan.layer_names, paired)
        return {weight: found[d.number] for weight, d in self._waiting.items() if d.number in found}

    def _start(self, sources: Mapping[Weight, Source], is_late: bool) -> None:
        # A cell's kernels may come of one draw, which only shows while both are B's own.
        gates = {w: self._gates(w, source) for w, source in sources.items() if source.layout in GATES}
        for weight, source in sources.items():
            self._claim(weight, source)
            self._given.pop(weight, None)
            (own,) = variables.read([weight])
            first = first_value(self._trace, source, own)
            gap, size, other_size = norm(own, first), norm(own), norm(first)
            is_alike = gap <= ALIKE * max(size, other_size)
            origins = [origin for _, *both in gates.get(weight, ()) for origin in both]
            origins = origins or [weight.origin, self._origin_in_a(source.number)]
            was_used = bool(is_late and all(map(is_drawn, origins)) and not is_alike)
            facts = bool(is_alike), [other_size, size], was_used, list(source.more), gates.get(weight, [])
            self._journal.add(events.Paired(weight.number or 0, source.number, *facts))
            is_loaded = any(origin["kind"] == SET for origin in origins)
            if is_alike or not is_loaded or self._plan.overwrites_loaded:
                self._given[weight] = first
                if gap:
                    variables.assign([(weight, first)])

    def _claim(self, weight: Weight, source: Source) -> None:
        self._claimed[weight] = source
        self._waiting.pop(weight, None)
        for number in source.numbers:
            self._unclaimed.pop(number, None)

    def _origin_in_a(self, number: int) -> events.Origin:
        return read_header(self._trace.weight(number))["origin"]

    def _gates(self, weight: Weight, source: Source) -> list[tuple[str, events.Origin, events.Origin]]:
        by_number = {own.number: own for own in self._in_b}
        cell = next(c for c in keras_cells(list(self._in_b.values())) if self._in_b[weight] in c.values())
        values = dict(zip(cell, variables.read(by_number[each.number] for each in cell.values())))
        return starts_of_gates(source, [*map(self._origin_in_a, source.numbers)], values, self._origins)

    def _take_over(self, step: int, file: Path) -> bool:
        """Lets the waiting weights go on from older ones of B's, if each that is trained was restored."""
        older = {w: self._claimed[w] for w in self._given if self._in_b[w].step < step}
        found: dict[Weight, Weight] = {}
        for weight in self._waiting:
            alike = {w: s for w, s in older.items() if _is_same_sort(self._in_b[w], self._in_b[weight])}
            old = predecessor_in_b(weight, alike, functools.partial(_read_state, file))
            if old:
                found[weight] = old
                del older[old]
            elif weight.is_trained:
                return False
        for weight, old in found.items():
            self._claim(weight, self._claimed.pop(old))
            self._given[weight], self._told_as[weight] = (
                self._given.pop(old),
                self._told_as.get(old, old.number),
            )
            weight.last_step, weight.quiet, self._replaced_at[old] = old.last_step, old.quiet, step
            del self._in_b[old]
            self._journal.add(events.CarriedOn("B", weight.number or 0))
            self._follow([weight], file)
        return True

    def _follow_heirs(self, step: int, weights: Iterable[Weight], read: Read) -> None:
        """Where A has made a weight anew and restored it, B's goes on with the new one."""
        self._learn_of_a(step)
        for weight in (weight for weight in weights if self._unclaimed and weight in self._given):
            source = self._claimed[weight]
            choices = [
                [new for new in self._unclaimed.values() if new.step > old.step and _is_same_sort(old, new)]
                for old in (self._in_a[number] for number in source.numbers)
            ]
            heir = all(choices) and heir_in_a(weight, self._given[weight], source, choices, read)
            if heir:
                for each in [each for each, its in self._claimed.items() if its.number == source.number]:
                    self._claim(each, self._claimed[each].with_numbers(heir))
                for number in heir:
                    self._journal.add(events.CarriedOn("A", number))

    def hand_over(self, step: int, moment: str, weights: Sequence[Weight]) -> None:
        if moment == EVALUATION:
            self._take_rounding(step, [weight for weight in weights if weight in self._given])
            return
        if any(weight in self._waiting for weight in weights):
            self.meet([], step, is_late=False)
        file, self._turns = self._trace.get(step, moment), None
        if file:
            self._follow_heirs(step, weights, functools.partial(_read_state, file))
            for portion in self._portions(weights):
                self._follow(portion, file)

    def _take_rounding(self, step: int, weights: Sequence[Weight]) -> None:
        """A bias in front of a normalization shows once that uses its averages. A greater gap is a slip."""
        file = self._trace.get(step, EVALUATION)
        if file is None:
            return
        state, reach, quiet = read_arrays(file), 0.0, []
        for weight, own in zip(weights, variables.read(weights)):
            source = self._claimed[weight]
            if all(str(number) in state for number in source.numbers):
                theirs = source.like(own, [state[str(number)] for number in source.numbers])
                reach = max(reach, abs(theirs - self._given[weight]).max(initial=0))
                if weight.is_quiet and _quiet_in(state, source).all():
                    quiet.append((weight, theirs, abs(theirs - own).max(initial=0)))
        variables.assign((weight, theirs) for weight, theirs, gap in quiet if gap <= _UPDATES_APART * reach)

    def is_partial(self, trained: Sequence[Weight], parts: int) -> bool:
        if self._turns is None:
            return False
        numbers = {number for w in trained if w in self._claimed for number in self._claimed[w].numbers}
        turns, taken = set(self._turns[:, 0]), {turn for turn, number in self._turns if number in numbers}
        return bool(taken) and taken != turns and parts < len(turns)

    def _portions(self, weights: Sequence[Weight]) -> Iterator[list[Weight]]:
        """All weights at once would be two more copies of the model, and one at a time is slow."""
        portion, size = [], 0
        for weight in (weight for weight in weights if weight in self._given):
            portion.append(weight)
            size += self._given[weight].nbytes
            if size >= _PORTION_BYTES:
                yield portion
                portion, size = [], 0
        yield portion

    def _follow(self, weights: Sequence[Weight], file: Path) -> None:
        state = _read_state(file, [number for weight in weights for number in self._claimed[weight].numbers])
        self._turns = state.get(_TURNS)
        shared = [w for w in weights if all(str(number) in state for number in self._claimed[w].numbers)]
        variables.assign(self._compare(shared, variables.read(shared), state))

    def _compare(
        self, weights: Sequence[Weight], values: Sequence[np.ndarray], state: dict[str, np.ndarray]
    ) -> list[tuple[Weight, np.ndarray]]:
        """Writes down the updates, and gives the values that B has to take."""
        rows, changes = [], []
        for weight, own in zip(weights, values):
            source, given = self._claimed[weight], self._given[weight]
            theirs = self._given[weight] = source.like(own, [state[str(n)] for n in source.numbers])
            parts = [own, theirs, given]
            if weight.quiet is not None and any(f"quiet {n}" in state for n in source.numbers):
                parts = [part.ravel()[~(weight.quiet & _quiet_in(state, source))] for part in parts]
            moved_a, moved_b, gap = norm(parts[1], parts[2]), norm(parts[0], parts[2]), norm(*parts[:2])
            if moved_a or moved_b:
                grain = norm(theirs) * np.finfo(np.float16 if own.itemsize == 2 else np.float32).eps
                number = self._told_as.get(weight, weight.number)
                rows.append((weight.last_step, number, moved_a, moved_b, gap, grain))
            if gap or parts[0] is not own:
                changes.append((weight, theirs))
        with np.errstate(over="ignore"):
            self._updates.write(np.array(rows, UPDATE).tobytes())
        return changes

    def set_aside(self, step: int, weights: Sequence[Weight]) -> None:
        for weight in (weight for weight in weights if weight in self._given):
            write_arrays(
                self._plan.file(f"last-{weight.number}"), None, {"value": variables.read([weight])[0]}
            )
            self._set_aside.append(weight)

    def end(self, step: int, weights: Sequence[Weight]) -> None:
        for old in [old for old, replaced in self._replaced_at.items() if old.last_step >= replaced][:1]:
            why = f"B trains with both {old.name} and a copy of it, where A has one weight"
            self._journal.add(events.NotLinedUp(f"{why}. Make the copy in both scripts, or in neither"))
        if self._trace.get(step, "end") is None:
            return
        self._follow_heirs(step, weights, self._read_last)
        for weight in (weight for weight in [*self._set_aside, *weights] if weight in self._given):
            stored = self._plan.file(f"last-{weight.number}")
            own = read_arrays(stored)["value"] if stored.exists() else variables.read([weight])[0]
            self._compare([weight], [own], self._read_last(self._claimed[weight].numbers))
        self._journal.add(events.LastWeightsCompared())

    def _read_last(self, numbers: Iterable[int]) -> dict[str, np.ndarray]:
        files = (_last_value(self._trace, number) for number in numbers)
        return {name: array for file in files for name, array in read_arrays(file).items()}


def _read_state(file: Path, numbers: Iterable[int]) -> dict[str, np.ndarray]:
    return read_arrays(file, {_TURNS, *(name for n in numbers for name in (str(n), f"quiet {n}"))})


def _quiet_in(state: Mapping[str, np.ndarray], source: Source) -> np.ndarray:
    shapes = {number: state[str(number)].shape for number in source.numbers}
    masks = [state.get(f"quiet {n}", np.zeros(shape, bool)).reshape(shape) for n, shape in shapes.items()]
    return source._replace(forget_bias=0).arranged(masks).ravel()


def _is_same_sort(old: WeightMet, new: WeightMet) -> bool:
    return (old.role, old.shape) == (new.role, new.shape)
