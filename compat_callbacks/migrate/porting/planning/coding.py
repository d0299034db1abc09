"""How the parts of one statement are spelt: its names, its tensors, and the old text between them."""

import abc
import ast
from collections.abc import Iterable, Iterator
from typing import cast

from ....sources.scopes import start
from ..reading.functions import Function, Role
from ..reading.values import Stage, Value
from .layout import Range
from .plan import Member
from .site import Planning, Site

_ATOMS = (
    ast.Name | ast.Constant | ast.Attribute | ast.Call | ast.Subscript | ast.List | ast.Dict | ast.ListComp
)


class Coder(abc.ABC):
    def __init__(self, planning: Planning, site: Site) -> None:
        self.planning, self.site = planning, site
        self.program, self.stages, self.plan = planning.program, planning.stages, planning.plan
        self._module = site.function.module

    @abc.abstractmethod
    def code(self, node: ast.AST) -> str:
        """The plan of any expression."""

    def at(self, site: Site) -> "Coder":
        return type(self)(self.planning, site)

    def operand(self, node: ast.expr) -> str:
        code = self.code(node)
        is_atom = isinstance(node, _ATOMS) and not (
            isinstance(node, ast.Call) and " " in _outside_brackets(code)
        )
        return code if is_atom else f"({code})"

    def spliced(
        self, node: ast.AST, parts: Iterable[ast.AST], given: Iterable[tuple[ast.AST, str]] = ()
    ) -> str:
        """The old text with these parts planned, and the `given` ones replaced."""
        return self.spliced_range(self._module.layout.extent(node), parts, given)

    def spliced_range(
        self, extent: Range, parts: Iterable[ast.AST], given: Iterable[tuple[ast.AST, str]] = ()
    ) -> str:
        codes = [*given, *((part, self._part(part)) for part in sorted(parts, key=start))]
        ranges = [(self._module.layout.extent(part), code) for part, code in codes]
        return self.planning.texts[self._module].spliced(extent, ranges, self.site.statement)

    def _part(self, part: ast.AST) -> str:
        """A call that has become `a / b` needs brackets where it is an operand."""
        is_operand = isinstance(
            self.program.parent(part), ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript
        )
        return self.operand(part) if is_operand and isinstance(part, ast.Call) else self.code(part)

    def tensor(self, node: ast.AST) -> Value | Member:
        value = self.program.values[node]
        found = self.planning.links.meaning(value)
        if isinstance(node, ast.Attribute) and not self.is_own(node):
            if not isinstance(found, Value) or not value.stores:
                raise self.program.refusal(
                    node, "this tensor only passes through its object. Take it from where it is made"
                )
            is_of_object = found.is_attribute or (
                isinstance(found.home, Function) and found.home.builds_object
            )
            owner = self._as_named_here(node.value)
            self.plan.classes_of[receiver := self._lasting_name(owner)] = self.program.classes_of(owner)
            return Member(receiver, found) if is_of_object else found
        return found

    def _lasting_name(self, owner: ast.expr) -> str:
        """After `self.model = model`, other methods know that object only as `self.model`."""
        program = self.program
        value = program.values.get(owner) if self.site.function.builds_object else None
        for load in value.loads if value and not value.is_attribute and len(value.stores) == 1 else ():
            match program.parent(load):
                case ast.Assign([ast.Attribute(own, name) as target]) if program.is_self(own):
                    if len(program.values[target].stores) == 1:
                        return f"{self.plan.token(program.values[own])}.{name}"
        return self.operand(owner)

    def _as_named_here(self, owner: ast.expr) -> ast.expr:
        """A helper that makes the feeds has its own name for an object that this function passes to it."""
        program, here = self.program, self.site.function
        value, helper = program.values.get(owner), program.function_of[owner]
        parameter = value.stores[0] if value and value.stores else None
        if helper is here:
            return owner
        calls = [call for call in program.calls_of[helper] if program.function_of[call] is here]
        if not calls and here.receiver and program.family_of(owner) is here.family:
            # The feeds came as an argument, so they are those of the object that runs them.
            return next(iter(cast(list[ast.expr], program.values[here.receiver].loads)), owner)
        if not isinstance(parameter, ast.arg):
            return owner
        given = [
            getattr(call.func, "value", None)
            if program.is_self(owner)
            else program.arguments(call, helper).get(parameter)
            for call in calls
        ]
        return (
            given[0]
            if given and given[0] and len({each and ast.dump(each) for each in given}) == 1
            else owner
        )

    def is_own(self, attribute: ast.Attribute) -> bool:
        """Whether the function has this attribute as a name of its own."""
        method = next((each for each in self.site.function.outward() if each.cls), None)
        is_helper = self.site.function.role in (Role.PURE, Role.MAKER)
        return self.program.is_self(attribute.value) and bool(method and (method.builds_object or is_helper))

    def value(self, value: Value) -> str:
        """The code for a value that the function has, or can see."""
        found = self.planning.links.meaning(value) if value.stage is Stage.STEP else value
        function = self.site.function
        if (
            isinstance(value.home, Function)
            and value.home.role in (Role.PLAIN, Role.PURE)
            and value.home.parent
        ):
            return value.name
        if value.stage is Stage.STEP and self._takes_tensors_as_parameters():
            return value.name
        if (
            value.is_attribute
            and value.stage is Stage.STEP
            and function.role is Role.OPEN
            and not function.builds_object
            and function.receiver
        ):
            assert isinstance(found, Value)
            return self.plan.token(Member(self.plan.token(self.program.values[function.receiver]), found))
        return self.plan.token(value if function.role is Role.MAKER else found)

    def _takes_tensors_as_parameters(self) -> bool:
        for function in self.site.function.outward():
            if function.role is not Role.PURE:
                return False
            if self.stages.of_statement(function.node) is not Stage.STEP:
                return True
        return False

    def spec(self, placeholder: ast.expr) -> str:
        program, links = self.program, self.planning.links
        if self.stages.placeholders.is_part(placeholder):
            return f"{self.spec(placeholder.value)}[{self.code(placeholder.slice)}]"
        value = program.values[placeholder]
        found = links.meaning(value)
        if isinstance(found, Member):
            return f"{found.receiver}.{links.spec_of(found.value).name}"
        if not found.is_parameter and not self.stages.placeholders.is_made(found.stores[-1]):
            near = [
                each
                for each in program.sources_of(found)
                if each and program.function_of[each] is self.site.function
            ]
            if len(near) != 1:
                raise program.refusal(
                    placeholder, "it is not evident which placeholder this is. Use its own name"
                )
            return self.spec(near[0])
        spec = links.spec_of(found)
        if isinstance(placeholder, ast.Attribute) and not self.site.function.builds_object:
            return f"{self.operand(placeholder.value)}.{spec.name}"
        return self.plan.token(spec)

    def is_inside_expression_scope(self, node: ast.AST) -> bool:
        return self._module.scopes.scope_of(node) is not self.site.function.node


def parts_of(node: ast.AST) -> Iterator[ast.AST]:
    """The expressions next below a node."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FormattedValue):
            # Before Python 3.12, those of a longer string have no true positions.
            yield from [child.value] * (getattr(node, "lineno", 0) == getattr(node, "end_lineno", 0))
        elif not isinstance(node, ast.JoinedStr):
            yield from [child] if isinstance(child, ast.expr) else parts_of(child)


def _outside_brackets(code: str) -> str:
    depth, outside = 0, []
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        outside += [character] * (depth == 0)
    return "".join(outside)
