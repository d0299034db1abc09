"""Tells which statements an object has, where subclasses define a method differently.

If a run's object may have any of several classes, each gets its own version of that method's tensors.
"""

import ast
from collections.abc import Iterable

from ..planning.plan import Plan, Unit
from ..reading.functions import Function
from ..reading.program import Program

Classes = frozenset[ast.ClassDef]


class Variants:
    def __init__(self, program: Program, plan: Plan) -> None:
        self._program, self._plan = program, plan
        self._aligned: set[tuple[Function, ...]] = set()

    def applies(self, function: Function, classes: Iterable[ast.ClassDef]) -> bool:
        """Whether an object of one of these classes may run it. It is true of other families' functions."""
        program = self._program
        related = [cls for cls in classes if function.cls and program.families[cls] is function.family]
        return not related or any(self._is_run_by(function, cls) for cls in related)

    def _is_run_by(self, method: Function, cls: ast.ClassDef) -> bool:
        program = self._program
        for each in (cls, *program.bases_of(cls)):
            if each is method.cls:
                return True
            own = next((other for other in program.rivals(method) if other.cls is each), None)
            if own and "super" not in program.source(own.node) and method.name != "__init__":
                return False
        return False

    def of(self, function: Function, classes: Classes) -> tuple[Function, ...]:
        """The versions of a method that these classes have, or none if they all have the same."""
        rivals = (each for each in self._program.rivals(function) if not _is_abstract(each))
        versions = tuple(each for each in rivals if self.applies(each, classes))
        return versions if len(versions) > 1 and function in versions else ()

    def align(self, classes: Classes) -> None:
        """A run has shown when one version comes among the other statements. That holds for each version."""
        functions = [unit.function for unit in self._plan.units if unit.function.cls]
        own = (
            each for each in functions if any(self._program.families[cls] is each.family for cls in classes)
        )
        for versions in dict.fromkeys(self.of(function, classes) for function in own):
            if versions and versions not in self._aligned:
                self._aligned.add(versions)
                self._align([unit for unit in self._plan.units if unit.function in versions])

    def _align(self, units: list[Unit]) -> None:
        program = self._program
        reached = [unit for unit in units if program.was_reached(unit.function.node)] or units
        method = min(reached, key=lambda unit: unit.time).function
        times = [unit.time for unit in units if unit.function is method]
        others = (
            unit for unit in self._plan.units if unit.function.owner is method.owner and unit not in units
        )
        if any(min(times) < unit.time < max(times) for unit in others):
            raise program.refusal(
                method.node,
                f"subclasses define `{method.name}` differently, and it calls another method between its "
                "tensors. Call that one before or after them",
            )
        for index, unit in enumerate(units):
            unit.time = (*min(times), index)


def _is_abstract(method: Function) -> bool:
    return isinstance(method.node.body[-1], ast.Raise)
