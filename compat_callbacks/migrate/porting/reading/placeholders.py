"""Finds the placeholders: single ones, lists and dictionaries of them, and the names that pass them on."""

import ast
from collections.abc import Callable
from typing import TypeGuard

from .functions import Function
from .old_calls import PLACEHOLDERS
from .program import Program
from .values import Value

_Test = Callable[[ast.AST, frozenset[Value]], bool]


class Placeholders:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.groups: set[Value] = set()
        # Those that make or fill a group, each with the expressions that name the groups.
        self.statements: dict[ast.AST, list[ast.AST]] = {}
        # The functions that do nothing with a graph but make placeholders and return them.
        self.factories: set[Function] = set()
        while found := {
            each for each in program.functions if each not in self.factories and self._is_a_factory(each)
        }:
            self.factories |= found
        for value in dict.fromkeys(program.values.values()):
            self._find_group(value)

    def _is_a_factory(self, function: Function) -> bool:
        program, nodes = self._program, list(function.nodes())
        results = [node.value for node in nodes if isinstance(node, ast.Return)]
        calls = (node for node in nodes if isinstance(node, ast.Call))
        is_plain = all(program.old_name(call) in ("", *PLACEHOLDERS) for call in calls)
        stores = any(isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) for node in nodes)
        return (
            bool(results)
            and is_plain
            and not stores
            and all(self._is_all_placeholders(each, function) for each in results)
        )

    def _find_group(self, value: Value) -> None:
        program = self._program
        stores = program.real_stores(value)
        if (
            value.home in self.factories
            or not stores
            or not all(each in program.function_of for each in stores)
        ):
            return
        fillings = {load: item for load in value.loads if (item := self._added_to(load))}
        statements = [program.statement_of(store) for store in stores]
        items = [each.value if isinstance(each, ast.Assign) else None for each in statements]
        filled = [each for each in (*items, *fillings.values()) if not _is_empty(each)]
        is_single = not fillings and any(
            each and program.old_name(each) for each in map(program.assigned, stores)
        )
        if filled and not is_single and all(map(self._is_all_placeholders, filled)):
            self.groups.add(value)
            for each in (*stores, *fillings):
                self.statements.setdefault(program.statement_of(each), []).append(each)

    def _added_to(self, container: ast.AST) -> ast.expr | None:
        match self._program.statement_of(container):
            case ast.Expr(ast.Call(ast.Attribute(own, "append"), [item])) | ast.Assign(
                [ast.Subscript(own)], item
            ) if own is container:
                return item
        return None

    def _is_all_placeholders(self, node: ast.AST | None, factory: Function | None = None) -> bool:
        """In a function that may be a factory, its own names are followed."""
        program = self._program
        match node:
            case ast.Call():
                is_made = program.old_name(node) in (*PLACEHOLDERS, "placeholder_with_default")
                return is_made or program.callee(node) in self.factories
            case ast.List(items) | ast.Tuple(items) | ast.Dict(_, items):
                return bool(items) and all(self._is_all_placeholders(each, factory) for each in items)
            case ast.ListComp(item) | ast.DictComp(_, item):
                return self._is_all_placeholders(item, factory)
            case ast.Name() if (value := program.values.get(node)) and value.home is factory:
                return all(self._is_all_placeholders(each) for each in map(program.assigned, value.stores))
        return False

    def root_of(self, node: ast.AST) -> ast.AST:
        """The `group` of `group["support"][0]`."""
        return self.root_of(node.value) if self.is_part(node) else node

    def indices_of(self, node: ast.AST) -> list[ast.expr]:
        return [*self.indices_of(node.value), node.slice] if self.is_part(node) else []

    def is_part(self, node: ast.AST) -> TypeGuard[ast.Subscript]:
        return isinstance(node, ast.Subscript) and node not in self._program.values

    def is_made(self, node: ast.AST) -> bool:
        """Whether it is the very name that a placeholder or a group was given, or a part of that group."""
        program = self._program
        if self.is_part(node):
            return program.values.get(self.root_of(node)) in self.groups
        if (value := program.values.get(node)) is None or value in self.groups:
            return value is not None
        sources = [program.assigned(store) for store in program.real_stores(value)]
        return bool(sources) and all(each and program.old_name(each) in PLACEHOLDERS for each in sources)

    def is_given(self, node: ast.AST, following: frozenset[Value] = frozenset()) -> bool:
        """The same, also through copies and parameters."""
        if self.is_part(node):
            return self.is_group(self.root_of(node), following)
        return self.is_made(node) or self._all_sources(node, self.is_given, following)

    def is_group(self, node: ast.AST, following: frozenset[Value] = frozenset()) -> bool:
        """A part of a group counts too, since it may be a list."""
        value = self._program.values.get(root := self.root_of(node))
        return value in self.groups or self._all_sources(root, self.is_group, following)

    def _all_sources(self, node: ast.AST, test: _Test, following: frozenset[Value]) -> bool:
        if (value := self._program.values.get(node)) is None or value in following:
            return False
        sources = self._program.sources_of(value)
        return bool(sources) and all(each and test(each, following | {value}) for each in sources)


def _is_empty(node: ast.AST | None) -> bool:
    return node is not None and ast.unparse(node) in ("[]", "{}", "list()", "dict()")
