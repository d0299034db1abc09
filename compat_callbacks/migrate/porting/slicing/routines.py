"""Gathers the statements that several steps share, or that another object owns, into functions."""

import graphlib
import heapq
from dataclasses import dataclass, field, replace

from ..planning.plan import TOKEN, Line, Listed, Member, Plan, Unit
from ..reading.functions import Family, Function
from ..reading.program import Program
from ..reading.values import Value
from .slices import Path, Piece, Tensor
from .steps import Step, Steps


@dataclass(eq=False)
class Routine:
    """Statements that stay together. Unless it is a function, it is one, which each step repeats."""

    pieces: list[Piece]
    is_function: bool
    is_unused: bool = False
    inputs: list[Value | Member] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    name: str = ""
    versions: tuple[Function, ...] = ()  # the methods that its pieces come from, if subclasses differ

    @property
    def lines(self) -> list[Line]:
        return [line for piece in self.pieces for line in piece.unit.line.walk() if line in piece.lines]

    def version(self, method: Function) -> "Routine":
        return replace(
            self, pieces=[piece for piece in self.pieces if piece.unit.function is method], versions=()
        )

    @property
    def home(self) -> Function | Family:
        return self.pieces[0].unit.function.owner

    @property
    def is_pure(self) -> bool:
        return all(piece.is_pure for piece in self.pieces)

    @property
    def uses_tape(self) -> bool:
        return any(line.needs.uses_tape for line in self.lines)


Call = tuple[Path, Routine]


@dataclass
class Body:
    taped: list[Call]
    after: list[Call]


class Routines:
    def __init__(self, steps: Steps, plan: Plan, program: Program) -> None:
        self._steps, self._slicer, self._plan = steps.steps, steps.slicer, plan
        self._versions, self._program = steps.versions, program
        self._users: dict[Piece, set[tuple[Step, Path]]] = {}
        for step in self._steps:
            for path, piece in step.pieces:
                self._users.setdefault(piece, set()).add((step, path))
        self._routine_of: dict[Piece, Routine] = {}
        groups: dict[object, list[Piece]] = {}
        for piece in sorted(self._users, key=lambda piece: piece.unit.time):
            key = (
                self._versions_of(piece) or piece.unit.function.owner,
                frozenset(self._users[piece]),
                piece.is_pure and not self._only_lists(piece),
                piece if self._gives_a_default(piece) else None,
            )
            groups.setdefault(key, []).append(piece)
        for pieces in groups.values():
            self._gather(pieces)
        while tangled := next(filter(None, map(self._tangled, self._steps)), None):
            if tangled.versions:
                raise self._unlike(tangled, "its tensors depend on others that depend on them")
            half = len(tangled.pieces) // 2
            self._gather(tangled.pieces[:half])
            self._gather(tangled.pieces[half:])
        self.functions = [each for each in dict.fromkeys(self._routine_of.values()) if each.is_function]
        self.dropped: list[Unit] = []
        self.functions += self._unused()
        self.functions.sort(key=lambda routine: routine.pieces[-1].unit.time)
        for routine in self.functions:
            self._find_interface(routine)

    def _versions_of(self, piece: Piece) -> tuple[Function, ...]:
        found = {each for step, path in self._users[piece] for each in self._versions(step, path, piece)}
        return tuple(each for each in self._program.rivals(piece.unit.function) if each in found)

    def _only_lists(self, piece: Piece) -> bool:
        things = [thing for line in piece.lines for thing in self._plan.things_in(line.code)]
        is_list = all(
            line.code.removeprefix(line.target).startswith("kept.weights_of(") for line in piece.lines
        )
        return (
            is_list
            and any(isinstance(each, Listed) for each in things)
            and not any(map(self._slicer.read_by, piece.lines))
        )

    def _gives_a_default(self, piece: Piece) -> bool:
        defined = [value for line in piece.lines for value in line.defines]
        return any(
            self._slicer.tensor(value, path) in set(step.slice.fed) - step.slice.cut
            for step, path in self._users[piece]
            for value in defined
        )

    def _gather(self, pieces: list[Piece]) -> None:
        users = self._users[pieces[0]]
        is_shared = (
            len(users) > 1
            and all(piece.is_pure for piece in pieces)
            and sum(len(piece.lines) for piece in pieces) > 1
        )
        is_copy = all(
            TOKEN.fullmatch(line.code.removeprefix(line.target)) and self._slicer.read_by(line)
            for piece in pieces
            for line in piece.lines
        )
        if versions := self._versions_of(pieces[0]):
            self._routine_of |= dict.fromkeys(pieces, Routine(pieces, True, versions=versions))
        elif not is_copy and (
            any(path for _, path in users) or (is_shared and not self._only_lists(pieces[0]))
        ):
            self._routine_of |= dict.fromkeys(pieces, Routine(pieces, True))
        else:
            self._routine_of |= {piece: Routine([piece], False) for piece in pieces}

    def _graph(self, step: Step) -> dict[Call, set[Call]]:
        """What each part of a step must follow."""
        graph: dict[Call, set[Call]] = {}
        touches: list[tuple[Call, set[Tensor], set[Tensor], set[str]]] = []
        for path, piece in step.pieces:
            call = path, self._routine_of[piece]
            read = {
                self._slicer.tensor(each, path)
                for line in piece.lines
                for each in (*self._slicer.read_by(line), *self._slicer.awaited_by(line))
            }
            written = {self._slicer.tensor(each, path) for line in piece.lines for each in line.defines}
            keys = {key for line in piece.lines for key in line.needs.reads}
            graph.setdefault(call, set())
            for other, its_read, its_written, its_keys in touches:
                if other != call and (its_written & (read | written) or keys & its_keys):
                    graph[call].add(other)
                elif other != call and (overwritten := its_read & written):
                    is_first = not any(overwritten & each[2] for each in touches)
                    graph[other if is_first else call].add(call if is_first else other)
            touches.append((call, read, written, {key for line in piece.lines for key in line.needs.adds_to}))
        return graph

    def _tangled(self, step: Step) -> Routine | None:
        try:
            graphlib.TopologicalSorter(self._graph(step)).prepare()
        except graphlib.CycleError as error:
            largest = max((routine for _, routine in error.args[1]), key=lambda routine: len(routine.pieces))
            if len(largest.pieces) == 1:
                raise
            return largest
        return None

    def body(self, step: Step) -> Body:
        """The forward pass, then all gradients, and then the updates."""
        graph = self._graph(step)
        pending = [each for call in graph if call[1].uses_tape for each in graph[call]]
        if step.needs.uses_tape:
            pending += [call for call in graph if call[1].is_pure]
        watched: set[Call] = set()
        while pending:
            if (call := pending.pop()) not in watched:
                watched.add(call)
                pending += graph[call]
        forward = {call for call in watched if call[1].is_pure and not self._only_lists(call[1].pieces[0])}
        forward |= {call for call in graph if any(map(self._needs_its_own_tape, call[1].pieces))}

        def rank(call: Call) -> int:
            has_effect = any(line.needs.has_effect for line in call[1].lines)
            return 0 if call in forward else 1 if call[1].is_pure else 3 if has_effect else 2

        order = _in_order(graph, {call: (rank(call), index) for index, call in enumerate(graph)})
        last = max((index for index, call in enumerate(order) if call in forward), default=-1)
        return Body(order[: last + 1], order[last + 1 :])

    def _needs_its_own_tape(self, piece: Piece) -> bool:
        """Whether it also computes what it takes gradients of, as an `if` around loss and `minimize` does."""
        own = {
            value
            for line in piece.lines
            if not line.needs.uses_tape and line.body is None
            for value in line.defines
        }
        return any(
            line.needs.is_taped or (line.needs.uses_tape and not own.isdisjoint(self._slicer.read_by(line)))
            for line in piece.lines
        )

    def _unused(self) -> list[Routine]:
        """What no run fetched is still the user's work, and stays as a function if it only computes."""
        used = {piece.unit for piece in self._users}
        by_owner: dict[object, list[Piece]] = {}
        for unit in sorted(
            (unit for unit in self._plan.units if unit not in used), key=lambda unit: unit.time
        ):
            piece = Piece(unit, frozenset(unit.line.walk()))
            has_lists = any(
                isinstance(each, Listed) for line in piece.lines for each in self._plan.things_in(line.code)
            )
            is_idle = any(line.problem or line.needs.reads for line in piece.lines) or has_lists
            if piece.is_pure and not is_idle and any(line.defines for line in piece.lines):
                by_owner.setdefault((unit.function.owner, unit.function.cls), []).append(piece)
            else:
                self.dropped.append(unit)
        return [Routine(pieces, True, is_unused=True) for pieces in by_owner.values()]

    def _unlike(self, routine: Routine, reason: str) -> Exception:
        method = routine.pieces[0].unit.function
        return self._program.refusal(
            method.node,
            f"subclasses define `{method.name}` differently, and {reason}. Give each class its own runs",
        )

    def _find_interface(self, routine: Routine) -> None:
        versions = [routine.version(each) for each in routine.versions] or [routine]
        defined = [self._find_inputs(each) for each in versions]  # they share the routine's list
        self._find_outputs(routine, [value for each in defined for value in each])
        if lacking := [
            value.name
            for value in routine.outputs
            if not all(value in (*each, *routine.inputs) for each in defined)
        ]:
            raise self._unlike(routine, f"only some of them make `{lacking[0]}`")

    def _find_inputs(self, routine: Routine) -> list[Value]:
        """Returns what it defines."""
        defined: list[Value] = []
        for line in routine.lines:
            read = dict.fromkeys(self._slicer.read_by(line))
            routine.inputs += [each for each in read if each not in (*defined, *routine.inputs)]
            is_conditional = line not in (piece.unit.line for piece in routine.pieces)
            for value in line.defines:
                has_earlier = any(
                    self._slicer.unit_of[each].time < routine.pieces[0].unit.time
                    for each in self._slicer.definers[value]
                )
                if is_conditional and has_earlier and value not in (*defined, *routine.inputs):
                    routine.inputs.append(value)
            defined += line.defines
        return defined

    def _find_outputs(self, routine: Routine, defined: list[Value]) -> None:
        if routine.is_unused:
            consumed = {
                each
                for line in routine.lines
                for each in self._slicer.read_by(line)
                if each not in line.defines
            }
            routine.outputs = [
                value for value in dict.fromkeys(defined) if value not in consumed or value.is_attribute
            ]
            return
        wanted: set[Value] = set()
        for step, path in self._users[routine.pieces[0]]:
            others = [
                (its, line)
                for its, piece in step.pieces
                if (its, self._routine_of[piece]) != (path, routine)
                for line in piece.lines
            ]
            others.append(((), Line(" ".join([*step.results, *self.performed(step)]))))
            read_later = {
                self._slicer.tensor(each, its) for its, line in others for each in self._slicer.read_by(line)
            }
            wanted |= {
                value for value in defined if self._slicer.tensor(value, path) in read_later - step.slice.cut
            }
        routine.outputs = [value for value in dict.fromkeys(defined) if value in wanted]

    def performed(self, step: Step) -> list[str]:
        """The fetches for an effect that are expressions. One that only names an op has been done already."""
        return [code for code in step.actions if "(" in code]


def _in_order(graph: dict[Call, set[Call]], ranks: dict[Call, tuple[int, int]]) -> list[Call]:
    sorter, order, ready = graphlib.TopologicalSorter(graph), list[Call](), list[tuple[int, int]]()
    by_rank = {rank: call for call, rank in ranks.items()}
    sorter.prepare()
    while sorter.is_active():
        for call in sorter.get_ready():
            heapq.heappush(ready, ranks[call])
        order.append(by_rank[heapq.heappop(ready)])
        sorter.done(order[-1])
    return order
