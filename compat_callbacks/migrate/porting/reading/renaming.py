"""Gives another name to the few values whose own would mislead, or clash, after the port."""

import ast

from .functions import Function, Role
from .stages import Stages
from .values import Stage, Value


def rename_values(stages: Stages) -> None:
    program = stages.program
    for value in dict.fromkeys(program.values.values()):
        home = value.home
        if isinstance(home, Function):
            is_free = "feeds" not in home.module.script.words and not value.is_parameter
            if value.name == "feed_dict" and is_free:
                value.name = "feeds"
        elif value.stage is Stage.STEP and any(_clashes(stages, value, each) for each in home.methods):
            value.name = f"own_{value.name}"


def _clashes(stages: Stages, attribute: Value, method: Function) -> bool:
    """A helper gets `self.x` as a plain `x`. That does no harm if it starts with `x = f(self.x)`."""
    program = stages.program
    if method.role not in (Role.PURE, Role.MAKER):
        return False
    namesakes = [
        each
        for each in method.module.scopes.bindings
        if (each.scope, each.name) == (method.node, attribute.name)
    ]
    loads = [each for each in attribute.loads if method in program.function_of[each].outward()]
    if not namesakes or not (loads or attribute in stages.free_tensors(method)):
        return False
    if isinstance(first := namesakes[0].node, ast.arg) or not loads:
        return True
    statement = program.statement_of(first)
    return statement not in method.node.body or any(
        program.statement_of(each) is not statement for each in loads
    )
