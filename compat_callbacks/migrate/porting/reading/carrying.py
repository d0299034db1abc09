"""Finds the layers of the program's own that keep a tensor from their constructor, for their later calls.

Such an object outlives each step, so after the port its methods are given that tensor when they are called.
"""

import ast

from .functions import Family, Function
from .program import Program
from .values import Stage, Value


class Carrying:
    def __init__(self, program: Program) -> None:
        self._program = program

    def origin(self, value: Value) -> Value | None:
        """The tensor that all constructions pass, if an attribute is only that, or a part of it."""
        program, family = self._program, value.home
        if value.stage is not Stage.STEP or not self.is_a_layer(family):
            return None
        sources = [program.assigned(store) for store in value.stores]
        if not all(sources) or any(program.function_of[each].name != "__init__" for each in value.stores):
            return None
        nodes = [node for source in sources if source for node in ast.walk(source)]
        read = {found for node in nodes if (found := program.values.get(node)) and found.stage is Stage.STEP}
        if any(isinstance(node, ast.Call) for node in nodes) or not all(each.is_parameter for each in read):
            return None
        given = {
            program.values.get(node) if node else None for each in read for node in program.sources_of(each)
        }
        return given.pop() if len(given) == 1 else None

    def is_a_layer(self, family: Function | Family) -> bool:
        """Whether others hand it tensors to compute with, and only its constructors store any."""
        if isinstance(family, Function):
            return False
        program = self._program
        is_called = any(
            program.function_of[call].family is not family
            for method in family.methods
            if method.name != "__init__" and self._takes_a_tensor(method)
            for call in program.calls_of[method]
        )
        return is_called and not any(
            each.builds_object and each.name != "__init__" for each in family.methods
        )

    def _takes_a_tensor(self, method: Function) -> bool:
        return any(self._program.values[each].stage is Stage.STEP for each in method.parameters)
