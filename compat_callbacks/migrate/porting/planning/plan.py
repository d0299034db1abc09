"""The port as plain data: lines of code in which names are still tokens, and the runs that they serve."""

import ast
import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ..reading.functions import Function
from ..reading.runs import Run
from ..reading.values import Stage, Value
from ..refusal import RefusedPortError

TOKEN = re.compile("\x01(\\d+)\x02")
# A line break inside a string, which no indentation may follow.
BREAK_IN_STRING = "\x03"
# Around the comment of an argument, which goes behind its comma.
COMMENT_START, COMMENT_END = "\x06", "\x07"


@dataclass(frozen=True)
class Member:
    """A tensor of another object, such as `model.loss`."""

    receiver: str
    value: Value


@dataclass(frozen=True)
class Listed:
    """Weights that the old code found through the graph, and that the port names by their holders."""

    node: ast.expr
    with_names: bool = False
    is_own_part: bool = False  # without those of earlier objects


@dataclass(frozen=True)
class Key:
    """A key of a dictionary of feeds, which becomes the name of a step's parameter."""

    fed: Value | Member


@dataclass(frozen=True)
class Passed:
    """The steps that a function takes, as its parameters or as the arguments of a call."""

    function: Function
    as_arguments: bool


@dataclass(eq=False)
class StepCall:
    run: Run
    function: Function
    results: list[str]
    form: str  # how they are returned, as in "[{}]"
    actions: list[str]  # what is fetched only for its effect
    keys: dict[ast.expr, Value | Member]
    arguments: list[str] | None  # for `fed`, unless they come in `dictionary`
    dictionary: str
    needs: "Needs"

    @property
    def fed(self) -> list[Value | Member]:
        return list(dict.fromkeys(self.keys.values()))


Thing = Value | Member | Listed | Key | Passed | StepCall


@dataclass
class Needs:
    """How a line depends on others, beyond the names in its code."""

    after: list[str] = field(default_factory=list)  # code whose tensors come first
    has_effect: bool = False
    uses_tape: bool = False
    trains_all: bool = False  # it is given no list of weights
    is_taped: bool = False  # it also computes what it takes gradients of
    builds_weights: bool = False
    only_looks: bool = False  # at a tensor, as a print of its shape does, when the graph is built
    adds_to: set[str] = field(default_factory=set)  # collections
    reads: set[str] = field(default_factory=set)

    def absorb(self, other: "Needs") -> None:
        self.has_effect |= other.has_effect
        self.uses_tape |= other.uses_tape
        self.trains_all |= other.trains_all
        self.is_taped |= other.uses_tape
        self.builds_weights |= other.builds_weights
        self.adds_to |= other.adds_to
        self.reads |= other.reads


@dataclass(eq=False)
class Line:
    """A statement, or one clause of one. Without code it is only its comments."""

    code: str = ""
    above: list[str] = field(default_factory=list)  # comments and empty lines
    note: str = ""
    body: "list[Line] | None" = None
    next_clause: "Line | None" = None
    node: ast.AST | None = None
    target: str = ""  # the part of the code up to the last `= `
    defines: list[Value] = field(default_factory=list)
    needs: Needs = field(default_factory=Needs)
    problem: RefusedPortError | None = None  # counts only if a run needs the line
    is_changed: bool = False
    is_droppable: bool = False  # if nothing reads what it defines
    is_inline: bool = False  # as in `if done: break`
    gap_below: int = 0
    indentation: str = ""  # of its body

    def clauses(self) -> Iterator["Line"]:
        line: Line | None = self
        while line:
            yield line
            line = line.next_clause

    def walk(self) -> Iterator["Line"]:
        for clause in self.clauses():
            yield clause
            yield from walk(clause.body or ())

    def pruned(self, kept: "Collection[Line]") -> "Line | None":
        """With only some of the lines in it."""
        if self not in kept:
            return None
        body = self.body and [found for line in self.body if (found := line.pruned(kept))]
        return dataclasses.replace(
            self, body=body, next_clause=self.next_clause and self.next_clause.pruned(kept)
        )


def walk(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        yield from line.walk()


def has_code(lines: Iterable[Line]) -> bool:
    return any(line.code for line in lines)


@dataclass(eq=False)
class Unit:
    """A statement that has left its place for the steps."""

    line: Line
    function: Function
    time: tuple[int, ...]
    anchor: Line  # stands where it stood


@dataclass
class Plan:
    things: list[Thing] = field(default_factory=list)
    bodies: dict[Function, list[Line]] = field(default_factory=dict)
    classes: dict[Function, Line] = field(default_factory=dict)  # the `__call__` of one that became a class
    units: list[Unit] = field(default_factory=list)
    borrowed: list[Line] = field(default_factory=list)  # a constructor's, which now open another method
    specs: dict[Value, Value] = field(default_factory=dict)  # by placeholder
    inputs: dict[Value, Value] = field(default_factory=dict)  # the caller's tensor, by parameter
    passed_objects: dict[Value, Value] = field(default_factory=dict)  # by the new parameter that takes one
    classes_of: dict[str, frozenset[ast.ClassDef]] = field(default_factory=dict)  # by a member's receiver
    holders: dict[ast.AST, Value] = field(default_factory=dict)  # by the call that makes weights
    _numbers: dict[Thing, int] = field(default_factory=dict)

    def token(self, thing: Thing) -> str:
        if thing not in self._numbers:
            self._numbers[thing] = len(self.things)
            self.things.append(thing)
        return f"\x01{self._numbers[thing]}\x02"

    def things_in(self, code: str) -> list[Thing]:
        return [self.things[int(number)] for number in TOKEN.findall(code)]

    def replaced(self, code: str, replacement: Callable[[Thing], str]) -> str:
        return TOKEN.sub(lambda found: replacement(self.things[int(found[1])]), code)

    def tensors_in(self, code: str) -> list[Value | Member]:
        return [
            thing
            for thing in self.things_in(code)
            if isinstance(thing, Member) or (isinstance(thing, Value) and thing.stage is Stage.STEP)
        ]

    def values_in(self, code: str) -> list[Value]:
        """Also those through which it reaches another object's tensors."""
        found: list[Value] = []
        for thing in self.things_in(code):
            if isinstance(thing, Member):
                found += self.values_in(thing.receiver)
            elif isinstance(thing, StepCall):
                found += self.values_in(
                    " ".join([*thing.results, *thing.actions, *(thing.arguments or ()), thing.dictionary])
                )
                found += self.values_in(" ".join(map(self.token, thing.fed)))
            elif isinstance(thing, Value):
                found.append(thing)
        return found

    def read_by(self, line: Line) -> list[Value]:
        return self.values_in(line.code.removeprefix(line.target))

    def rename(self, lines: Iterable[Line], twins: dict[Value, Value]) -> None:
        def twin(thing: Thing) -> str:
            if isinstance(thing, Member):
                return self.token(Member(self.replaced(thing.receiver, twin), thing.value))
            return self.token(twins.get(thing, thing) if isinstance(thing, Value) else thing)

        for line in walk(lines):
            line.code, line.target = self.replaced(line.code, twin), self.replaced(line.target, twin)
            line.defines = [twins.get(value, value) for value in line.defines]

    def drop_unread(self, blocks: list[list[Line]], also_read: Collection[Value] = ()) -> None:
        """Takes out what only a scope or a collection read, such as a layer's name."""
        while True:
            lines = [line for block in blocks for line in walk(block)]
            read = {*also_read, *self.holders.values()}
            read |= {value for line in lines for value in self.read_by(line)}
            read |= {value for line in lines for code in line.needs.after for value in self.values_in(code)}
            unread = [
                line
                for line in lines
                if line.code and line.is_droppable and not read.intersection(line.defines)
            ]
            if not unread:
                return
            for line in unread:
                line.code = line.target = ""
