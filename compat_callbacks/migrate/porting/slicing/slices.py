"""Finds the lines that a run needs, from its fetches back to its feeds."""

import ast
import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..planning.plan import TOKEN, Line, Member, Unit
from ..planning.site import Planning
from ..reading.functions import Definition, Family, Function
from ..reading.values import Value
from ..refusal import Obstacle
from .variants import Classes, Variants

# The code of each object through which a step reaches another's tensors.
Path = tuple[str, ...]
Tensor = tuple[Path, Value]


@dataclass(frozen=True)
class Piece:
    """What a run needs of one statement."""

    unit: Unit
    lines: frozenset[Line]

    @property
    def is_pure(self) -> bool:
        return not any(line.needs.has_effect or line.needs.uses_tape for line in self.lines)


@dataclass
class Slice:
    fed: list[Tensor]
    optional: list[Tensor] = field(default_factory=list)  # of those; where one is not fed, it is computed
    passing: list[Tensor] = field(default_factory=list)  # of those; a gradient passes through them
    classes: Classes = frozenset()  # that the step's own object may have
    is_constant: bool = False  # as a cell's zero state, though that cell may have a fed dropout
    feeds_all: bool = False  # whatever placeholder it meets
    lines: dict[tuple[Path, Line], None] = field(default_factory=dict)
    unfed: list[Tensor] = field(default_factory=list)  # which only a branch needs
    used: set[Tensor] = field(default_factory=set)

    @property
    def cut(self) -> set[Tensor]:
        """The feeds whose own statements are not needed."""
        return set(self.fed) - {*self.optional, *self.passing}


class Slicer:
    def __init__(self, planning: Planning) -> None:
        self._planning, self._plan, self._program = planning, planning.plan, planning.program
        self.variants = Variants(self._program, self._plan)
        self.unit_of: dict[Line, Unit] = {}
        self._parents: dict[Line, Line] = {}
        self.definers: dict[Value, list[Line]] = collections.defaultdict(list)
        for unit in self._plan.units:
            self._index(unit, unit.line, None)

    def _index(self, unit: Unit, line: Line, parent: Line | None) -> None:
        for clause in line.clauses():
            self.unit_of[clause] = unit
            if parent:
                self._parents[clause] = parent
            for value in clause.defines:
                self.definers[value].append(clause)
            for inner in clause.body or ():
                self._index(unit, inner, clause)
            parent = clause

    def tensor(self, thing: Value | Member, path: Path) -> Tensor:
        if isinstance(thing, Member):
            return self.tensor(thing.value, self._followed(path, thing.receiver))
        if path and thing in self._plan.inputs:
            return self.tensor(self._planning.links.meaning(self._plan.inputs[thing]), ())
        return (path if isinstance(thing.owner, Family) else ()), thing

    def _followed(self, path: Path, receiver: str) -> Path:
        """Each method has its own `self`, but `self.model` is one object in all of them."""
        first, dot, rest = receiver.partition(".")
        named = self._plan.things_in(first) if TOKEN.fullmatch(first) else []
        is_self = first == "self" or any(isinstance(each, Value) and each.is_self for each in named)
        if not is_self or not dot:
            return *path, receiver
        followed = (*path[:-1], f"{path[-1] if path else 'self'}.{rest}")
        known = self._plan.classes_of
        known[followed[-1]] = known.get(followed[-1], frozenset()) | known.get(receiver, frozenset())
        return followed

    def classes_at(self, found: Slice, path: Path) -> Classes:
        """They are none if it is not known."""
        return self._plan.classes_of.get(path[-1], frozenset()) if path else found.classes

    def _of_its_class(self, found: Slice, path: Path, lines: Iterable[Line]) -> list[Line]:
        self.variants.align(classes := self.classes_at(found, path))
        return [line for line in lines if self.variants.applies(self.unit_of[line].function, classes)]

    def read_by(self, line: Line) -> list[Value | Member]:
        found = self._plan.tensors_in(line.code.removeprefix(line.target))
        return [each for each in found if line.body is None or each not in line.defines]

    def awaited_by(self, line: Line) -> list[Value | Member]:
        return self._plan.tensors_in(" ".join(line.needs.after))

    def pieces(self, found: Slice) -> list[tuple[Path, Piece]]:
        by_unit: dict[tuple[Path, Unit], set[Line]] = {}
        for path, line in found.lines:
            by_unit.setdefault((path, self.unit_of[line]), set()).add(line)
        pieces = [(path, Piece(unit, frozenset(lines))) for (path, unit), lines in by_unit.items()]
        return sorted(pieces, key=lambda each: each[1].unit.time)

    def fetch(self, found: Slice, fetches: Line, function: Function) -> None:
        """`fetches` stands for a run in `function`."""
        self._complete(found, list(self._needs(found, (), fetches, function, None)))

    def include(self, found: Slice, lines: Iterable[Line]) -> None:
        self._complete(found, [((), line) for line in lines])

    def _complete(self, found: Slice, pending: list[tuple[Path, Line]]) -> None:
        for each in pending:
            path, line = each
            if each in found.lines:
                continue
            if line.problem:
                raise line.problem
            if len(set(path)) < len(path):
                raise self._refusal(line, "this tensor's objects refer to each other. Pass the tensor itself")
            found.lines[each] = None
            unit = self.unit_of[line]
            pending += self._needs(found, path, line, unit.function, unit)
            pending += [(path, other) for other in self._goes_with(line)]

    def _goes_with(self, line: Line) -> Iterator[Line]:
        if line in self._parents:
            yield self._parents[line]
        for inner in line.walk() if line.body is not None else ():
            is_jump = isinstance(inner.node, ast.Break | ast.Continue | ast.Raise)
            if is_jump or isinstance(line.node, Definition):
                yield inner

    def _needs(
        self, found: Slice, path: Path, line: Line, function: Function, unit: Unit | None
    ) -> Iterator[tuple[Path, Line]]:
        for thing in (*self.read_by(line), *self.awaited_by(line)):
            tensor = its_path, value = self.tensor(thing, path)
            found.used.add(tensor)
            if tensor in found.cut or (tensor in found.fed and value in self._plan.specs):
                continue
            if value in self._plan.specs:
                self._placeholder(found, tensor, line)
                continue
            definers = self._of_its_class(found, its_path, self.definers[value])
            earlier = [each for each in definers if unit is None or self.unit_of[each].time <= unit.time]
            if not definers:
                raise self._refusal(
                    line, f"the source does not show where `{value.name}` is made. Assign it plainly"
                )
            self._check_branches(line, value, definers)
            self._check_choice(line, value, definers)
            yield from ((its_path, each) for each in earlier or definers)
        for key in line.needs.reads:
            adders = self.adders(key, path, function, unit)
            yield from (each for each in adders if self._of_its_class(found, each[0], each[1:]))

    def _placeholder(self, found: Slice, tensor: Tensor, line: Line) -> None:
        if found.feeds_all:
            found.fed.append(tensor)
        elif (
            found.is_constant
            or line in self._parents
            or isinstance(getattr(line.node, "value", None), ast.IfExp)
        ):
            found.unfed += [tensor] * (tensor not in found.unfed)
        else:
            raise self._refusal(
                line,
                f"a run needs a part of this statement, and does not feed `{tensor[1].name}`, "
                "which the rest needs. Compute the two parts in separate statements or functions",
                Obstacle.PART_OF_A_RESULT,
            )

    def _check_branches(self, line: Line, value: Value, definers: list[Line]) -> None:
        """A block with runs stays where it is, so no step could choose between its statements and others."""
        units = [self.unit_of[each].line.node for each in definers]
        if len({self._branch_of(node) for node in units if node}) > 1 and not value.is_attribute:
            raise self._refusal(
                line, f"`{value.name}` is made in several blocks that also hold runs. Use one name in each"
            )

    def _check_choice(self, line: Line, value: Value, definers: list[Line]) -> None:
        """An op is done where it is made, so a branch that only names it cannot decide whether it is."""
        is_chosen = line in self._parents and any(
            isinstance(each.node, ast.If) for each in self._around(line)
        )
        choices = (
            [each for each in ast.walk(line.node) if isinstance(each, ast.IfExp)]
            if line.node and line.body is None
            else []
        )
        is_chosen |= any(
            self._program.values.get(node) is value for each in choices for node in ast.walk(each)
        )
        ops = (each for each in definers if each.needs.has_effect)
        if is_chosen and any(self.unit_of[each] is not self.unit_of.get(line) for each in ops):
            raise self._refusal(
                line, f"only a branch fetches `{value.name}`. Give each branch a run of its own"
            )

    def _around(self, line: Line) -> Iterator[Line]:
        while line in self._parents:
            yield (line := self._parents[line])

    def _branch_of(self, node: ast.AST) -> object:
        child = node
        for parent in self._program.ancestors(node):
            if isinstance(parent, ast.If | ast.For | ast.While):
                return parent, child in parent.body
            child = parent
        return None

    def adders(
        self, key: str, path: Path, function: Function, unit: Unit | None
    ) -> Iterator[tuple[Path, Line]]:
        """The earlier lines that add to a collection."""
        for line, its in self.unit_of.items():
            if key not in line.needs.adds_to or line.body is not None or (unit and its.time > unit.time):
                continue
            if its.function.owner is function.owner or its.function in function.outward():
                yield (path if its.function.builds_object else ()), line
            elif its.function.builds_object:
                yield from (
                    ((*path, receiver), line) for receiver in self._objects(its.function, function, line)
                )

    def _objects(self, builder: Function, viewer: Function, line: Line) -> list[str]:
        program = self._program
        found = [
            self._plan.token(holder)
            for call, holder in self._plan.holders.items()
            if isinstance(call, ast.Call)
            and (cls := program.constructed(call))
            and program.families[cls] is builder.family
            if holder.home in viewer.outward() or holder.owner is viewer.owner
        ]
        if not found:
            raise self._refusal(
                line, "a collection takes this from an object that it cannot name. Merge or sum by name"
            )
        return list(dict.fromkeys(found))

    def _refusal(self, line: Line, message: str, obstacle: Obstacle | None = None) -> Exception:
        assert line.node
        return self._program.refusal(line.node, message, obstacle)
