"""Sees through a dictionary that only hands tensors to other functions, as `ops = {"loss": loss}` does."""

import ast

from .program import TENSORS, Program
from .values import Value


class Bundles:
    """Each `ops["loss"]` becomes a use of `loss` in the program, and nothing is left of the dictionary."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.values: set[Value] = set()
        self.displays: set[ast.AST] = set()
        for value in list(dict.fromkeys(program.values.values())):
            display = program.assigned(value.stores[0]) if len(value.stores) == 1 else None
            if display and not value.is_attribute and (items := self._items(display)):
                self._dissolve(value, display, items)

    def _items(self, display: ast.expr) -> dict[object, ast.expr]:
        match display:
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                items = {getattr(key, "value", None): value for key, value in zip(keys, values, strict=True)}
            case ast.Call(ast.Name("dict"), [], keywords):
                items = {each.arg: each.value for each in keywords}
            case _:
                return {}
        kinds = [
            self._program.kinds(each) if isinstance(each, ast.Name) else set() for each in items.values()
        ]
        is_of_the_graph = all(each & {*TENSORS, "variable"} for each in kinds)
        return items if is_of_the_graph and any(each & TENSORS for each in kinds) else {}

    def _dissolve(self, bundle: Value, display: ast.expr, items: dict[object, ast.expr]) -> None:
        program, names, uses = self._program, [bundle], dict[ast.AST, Value]()
        for load in (load for name in names for load in name.loads):
            match parent := program.parent(load):
                case ast.Subscript(_, ast.Constant(key), ast.Load()) if key in items and self._is_in_a_run(
                    parent
                ):
                    uses[parent] = program.values[items[key]]
                case _ if parameter := self._taken_by(load):
                    names += [parameter] * (parameter not in names)
                case _:
                    return
        sources = [source for name in names[1:] for source in program.sources_of(name)]
        if not uses or not all(source and program.values.get(source) in names for source in sources):
            return
        for use, value in uses.items():
            program.values[use] = value
            value.loads.append(use)
        self.values.update(names)
        self.displays.add(display)

    def _is_in_a_run(self, use: ast.AST) -> bool:
        """As a fetch or as a key. What else is done with it might not be done where the tensor is."""
        program = self._program
        calls = (each.func for each in program.ancestors(use) if isinstance(each, ast.Call))
        is_key = use in getattr(program.parent(use), "keys", ()) or use is getattr(
            program.parent(use), "slice", None
        )
        return is_key or any(getattr(each, "attr", "") in ("run", "eval") for each in calls)

    def _taken_by(self, argument: ast.AST) -> Value | None:
        program = self._program
        call = next((each for each in program.ancestors(argument) if isinstance(each, ast.Call)), None)
        callee = program.callee(call) if call else None
        given = program.arguments(call, callee) if call and callee else {}
        return next((program.values[each] for each, node in given.items() if node is argument), None)
