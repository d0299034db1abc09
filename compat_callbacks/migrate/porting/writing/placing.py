"""Puts each new function where its statements stood, or into their class."""

import ast
import re
from collections.abc import Iterable, Iterator

from ..planning.plan import Line, Unit, walk
from ..planning.site import Planning
from ..reading.functions import Family, Function
from ..reading.values import Stage
from ..slicing.routines import Routines
from ..slicing.steps import Step, Steps
from .bodies import Bodies
from .emptied import remove_emptied_methods
from .names import Names

_STORED_FUNCTION = re.compile(r"def self\.(\w+)")
_TWICE = re.compile(r"^(self\.\w+ = )\1")


class Placing:
    def __init__(
        self, planning: Planning, steps: Steps, routines: Routines, names: Names, bodies: Bodies
    ) -> None:
        self._planning, self._plan, self._program = planning, planning.plan, planning.program
        self._steps, self._routines, self._names, self._bodies = steps, routines, names, bodies
        self._following: dict[Line, list[Line]] = {}
        self._preceding: dict[Line, list[Line]] = {}

    def place(self) -> None:
        for routine in self._routines.functions:
            for method in routine.versions:
                self._put_after(method, self._bodies.routine(routine.version(method), is_method=True))
            if not routine.versions:
                definition = self._bodies.routine(routine, isinstance(routine.home, Family))
                self._put(definition, routine.home, [piece.unit for piece in routine.pieces], None)
        for step in self._steps.steps:
            units = [
                piece.unit
                for path, piece in step.pieces
                if not path and piece.unit.function.owner is step.home
                if not self._steps.versions(step, path, piece)
            ]
            self._put(self._bodies.step(step), step.home, units, step)
        self._keep_comments()
        for function, body in self._plan.bodies.items():
            self._store_parameters(function, body)
        remove_emptied_methods(self._planning)
        self._spell()
        for module in (function for function in self._program.functions if not function.parent):
            self._insert(self._plan.bodies[module])

    def _put(self, definition: Line, home: Function | Family, units: list[Unit], step: Step | None) -> None:
        is_built = bool(step and step.is_built_at_once)
        if isinstance(home, Family):
            builder = self._last_builder(home, units, step.slice.classes if step else ())
            self._put_after(builder, definition)
            if step and is_built:
                builder = self._whole_construction(builder)
                body = self._plan.bodies[builder]
                self._following.setdefault(self._last_needed(body, builder, units), []).append(
                    Line(f"kept.build(self.{step.name})")
                )
            return
        gap = [""] * (1 if home.parent else 2)
        definition.above[:0], definition.gap_below = gap, len(gap)
        lines = [
            definition,
            *([Line(f"kept.build({step.name})")] if step and is_built else []),
        ]
        if step and (run := self._unsteady_run(step, home)):
            self._preceding.setdefault(run, []).extend(lines)
        elif last := self._last_line(home, units, step):
            self._following.setdefault(last, []).extend(lines)
        else:
            self._preceding.setdefault(
                next(line for line in self._plan.bodies[home] if line.code), []
            ).extend(lines)

    def _put_after(self, method: Function, definition: Line) -> None:
        definition.above.insert(0, "")
        self._following.setdefault(self._planning.definitions[method][-1], []).append(definition)

    def _whole_construction(self, builder: Function) -> Function:
        callers = {self._program.function_of[call] for call in self._program.calls_of[builder]}
        caller = callers.pop() if len(callers) == 1 else None
        return (
            self._whole_construction(caller)
            if caller and caller.owner is builder.owner and caller is not builder
            else builder
        )

    def _last_needed(self, body: list[Line], builder: Function, units: list[Unit]) -> Line:
        """The last line of a method that makes what a step needs. What follows may restore weights."""
        anchors = {unit.anchor for unit in units}

        def builds(line: Line) -> bool:
            calls = (node for node in ast.walk(line.node) if isinstance(node, ast.Call)) if line.node else ()
            callees = map(self._program.callee, calls)
            return line in anchors or any(
                each and each.owner is builder.owner and each.name != "__init__" for each in callees
            )

        return next((line for line in reversed(body) if any(map(builds, line.walk()))), body[-1])

    def _last_builder(self, family: Family, units: list[Unit], classes: Iterable[ast.ClassDef]) -> Function:
        """A step's other statements may be in versions, so it needs a place that all its classes inherit."""
        builders = [unit.function for unit in sorted(units, key=lambda unit: unit.time)]
        applies = self._steps.slicer.variants.applies
        shared = [method for method in family.methods if all(applies(method, [cls]) for cls in classes)]
        builders = builders or [each for each in shared if each.builds_object] or shared[:1] or family.methods
        last = max(
            reversed(builders), key=lambda each: len(self._program.bases_of(each.cls)) if each.cls else 0
        )
        assert last.cls
        if stray := [
            each for each in builders if each.cls not in (last.cls, *self._program.bases_of(last.cls))
        ]:
            raise self._program.refusal(
                stray[0].node, "several subclasses build this part of the graph. Give each its own runs"
            )
        return last

    def _unsteady_run(self, step: Step, home: Function) -> Line | None:
        """A step that reads a variable of a loop is defined anew for each run."""
        for value in self._steps.values_of(step):
            if value.stage is not Stage.ONCE or value.home is not home or value in self._plan.specs.values():
                continue
            stores = [store for store in value.stores if store in self._program.function_of]
            is_looped = any(
                isinstance(each, ast.For | ast.While)
                for store in stores
                for each in self._program.ancestors(store)
            )
            if is_looped or len(value.stores) > 1:
                runs = [
                    line
                    for line in walk(self._plan.bodies[home])
                    if set(step.calls) & set(self._plan.things_in(line.code))
                ]
                if len(step.calls) > 1 or not runs or step.calls[0].function is not home:
                    raise self._program.refusal(
                        step.calls[0].run.call, f"this run depends on `{value.name}`, which changes. Feed it"
                    )
                return runs[0]
        return None

    def _last_line(self, home: Function, units: list[Unit], step: Step | None) -> Line | None:
        values = set(self._steps.values_of(step)) if step else set()
        anchors = {unit.anchor for unit in units}
        found = [
            trail
            for trail in _trails(self._plan.bodies[home], ())
            if trail[-1] in anchors or values & set(trail[-1].defines)
        ]
        if not found:
            return None
        # Out of the conditions that only choose how something is made.
        has_run = self._planning.stages.has_run
        return next(
            line for line in found[-1] if line is found[-1][-1] or not (line.node and has_run(line.node))
        )

    def _keep_comments(self) -> None:
        """Those of the lines that no function has."""
        kept = {line for step in self._steps.steps for _, line in step.slice.lines}
        kept |= {line for routine in self._routines.functions for line in routine.lines}
        for unit in self._plan.units:
            for line in (line for line in unit.line.walk() if line not in kept):
                unit.anchor.above += filter(None, [*line.above, line.note.strip()])

    def _store_parameters(self, function: Function, body: list[Line]) -> None:
        names = self._names
        successors = self._planning.links.successors
        taken = [successors.get(self._program.values[each]) for each in function.parameters]
        values = [
            value
            for value in names.captured
            if (value.home is function or value in taken) and value.is_parameter and names.is_promoted(value)
        ]
        has_docstring = function.builds_object and ast.get_docstring(function.node) is not None
        lines = [
            Line(f"{names.spell(value)} = {value.name}") for value in values if value not in names.stored
        ]
        body[has_docstring:has_docstring] = lines

    def _spell(self) -> None:
        """Inner functions first, since their lines are among those of the outer ones."""
        for line in walk(self._plan.classes.values()):
            line.is_changed |= (
                "self." in (code := self._bodies.spelled(line.code)) and "self." not in line.code
            )
            line.code = code
        for function in reversed(self._program.functions):
            if function.parent and self._planning.stages.of_statement(function.node) is Stage.STEP:
                continue
            for line in walk(self._plan.bodies[function]):
                line.code = _TWICE.sub(r"\1", self._bodies.spelled(line.code, function))
                if found := _STORED_FUNCTION.match(line.code):
                    line.code = line.code.replace("self.", "", 1)
                    self._following.setdefault(line, []).insert(
                        0, Line(f"self.{found[1]} = {found[1]}", [""])
                    )

    def _insert(self, block: list[Line]) -> None:
        for clause in (clause for line in block for clause in line.clauses()):
            self._insert(clause.body or [])
        block[:] = [
            each
            for line in block
            for each in (*self._preceding.get(line, ()), line, *self._following.get(line, ()))
        ]


def _trails(block: list[Line], trail: tuple[Line, ...]) -> Iterator[tuple[Line, ...]]:
    """Each line, after the statements that it is in."""
    for line in block:
        yield (*trail, line)
        for clause in line.clauses() if not isinstance(line.node, ast.FunctionDef | ast.ClassDef) else ():
            yield from _trails(clause.body or [], (*trail, line))
