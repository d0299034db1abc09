"""The planning of a function's blocks, and the two parts into which a statement falls."""

import abc
import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..reading.functions import Function, Role, header_of
from .expressions import Expressions
from .plan import Line, Unit
from .site import Planning, Site


@dataclass
class Parts:
    once: list[Line] = field(default_factory=list)
    stepped: list[Line] = field(default_factory=list)

    def add(self, other: "Parts") -> None:
        self.once += other.once
        self.stepped += other.stepped


class Blocks(abc.ABC):
    def __init__(self, planning: Planning, function: Function) -> None:
        self.planning, self.function = planning, function
        self.program, self.stages, self.plan = planning.program, planning.stages, planning.plan
        self.text = planning.texts[function.module]
        self.is_cut = function.role in (Role.OPEN, Role.MAKER)
        self.scope_defaults: list[tuple[list[str], list[ast.keyword]]] = []
        self.after: list[str] = []  # the control dependencies that are in force
        self._time = (0, 0)
        runs = self.program.seen.first_runs
        self._first_run = min((runs[node] for node in function.nodes() if node in runs), default=0)

    def block(self, statements: Sequence[ast.stmt], keeps_units: bool) -> Parts:
        """With `keeps_units`, the lines for the steps go to the plan, and an anchor to each one's place."""
        parts, seen = Parts(), self.program.seen
        for statement in statements:
            if self.function.role is Role.OPEN:
                nodes = (node for part in header_of(statement) for node in ast.walk(part))
                ticks = (seen.ticks[node] for node in nodes if seen.first_runs.get(node) == self._first_run)
                self._time = max(self._time[0], max(ticks, default=0)), self._time[1] + 1
            found = self.statement(statement, keeps_units)
            parts.add(self.anchored(found) if keeps_units else found)
        return parts

    def anchored(self, parts: Parts) -> Parts:
        for line in parts.stepped:
            self._time = self._time[0], self._time[1] + 1
            parts.once.append(anchor := Line(node=line.node, above=[""] * (line.above[:1] == [""])))
            self.plan.units.append(Unit(line, self.function, self._time, anchor))
        return Parts(parts.once)

    def expressions(self, statement: ast.stmt, is_stepped: bool) -> Expressions:
        site = Site(self.function, statement, is_stepped and self.is_cut, list(self.scope_defaults))
        site.needs.after += self.after
        return Expressions(self.planning, site)

    @abc.abstractmethod
    def statement(self, statement: ast.stmt, keeps_units: bool) -> Parts:
        """The plan of any statement."""
