"""Moves a constructor's lines that pick the parts of a tensor to the methods that use those parts."""

import dataclasses

from ..reading.functions import Function
from ..reading.values import Stage, Value
from .plan import Line, Thing, Unit
from .site import Planning


def opening_lines(planning: Planning, method: Function) -> list[Line]:
    program, plan = planning.program, planning.plan
    values = (program.values.get(node) for node in method.nodes())
    origins = {each: origin for each in values if each and (origin := planning.stages.carrying.origin(each))}
    if not origins or not method.cls:
        return []
    classes = [method.cls, *program.bases_of(method.cls)]
    constructors = [each for each in program.functions if each.name == "__init__" and each.cls in classes]
    for constructor in constructors:
        planning.planned(constructor)
    units = [
        unit for unit in plan.units if unit.function in constructors and _defined_by(unit) & set(origins)
    ]
    if missing := set(origins).difference(*map(_defined_by, units)):
        name = min(each.name for each in missing)
        raise program.refusal(
            method.node, f"only a subclass assigns `self.{name}`. Pass it to `{method.name}`"
        )
    return [_as_in_a_helper(planning, unit, origins) for unit in units]


def forget_carried(planning: Planning) -> None:
    """No step needs those lines now, and neither have they been left out."""
    origin = planning.stages.carrying.origin
    planning.plan.units[:] = [unit for unit in planning.plan.units if not any(map(origin, _defined_by(unit)))]


def _defined_by(unit: Unit) -> set[Value]:
    return {value for line in unit.line.walk() for value in line.defines}


def _as_in_a_helper(planning: Planning, unit: Unit, origins: dict[Value, Value]) -> Line:
    plan = planning.plan
    origin = next(origins[each] for each in _defined_by(unit) if each in origins)

    def named(thing: Thing) -> str:
        if not isinstance(thing, Value) or thing.stage is not Stage.STEP:
            return plan.token(thing)
        return origin.name if thing.is_parameter else thing.name

    copy = unit.line.pruned(set(unit.line.walk()))
    assert copy
    for line in copy.walk():
        if line.problem:
            raise line.problem
        line.code, line.target, line.defines = plan.replaced(line.code, named), "", []
        line.needs, line.above = dataclasses.replace(line.needs), list(line.above)
    plan.borrowed.append(copy)
    return copy
