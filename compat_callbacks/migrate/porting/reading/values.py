"""Joins each use of a name with the assignments that can reach it.

`x = f(x)` makes two values of one name, so that one can be a weight and the other a tensor.
"""

import ast
import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ....sources.scopes import start
from .functions import Definition, Family, Function, blocks_of

_Reaching = dict[str, frozenset[ast.AST]]


class Stage(enum.IntEnum):
    ONCE = enum.auto()  # plain Python, constants and weights: it stays where it is
    STEP = enum.auto()  # a tensor that each run computes anew
    GONE = enum.auto()  # a session, a scope or an initializer op, which TensorFlow 2 has no use for


@dataclass(eq=False)
class Value:
    name: str
    home: Function | Family  # an attribute's is a family
    stores: list[ast.AST] = field(default_factory=list)
    loads: list[ast.AST] = field(default_factory=list)
    stage: Stage = Stage.ONCE

    @property
    def is_attribute(self) -> bool:
        return isinstance(self.home, Family)

    @property
    def owner(self) -> Function | Family:
        return self.home if isinstance(self.home, Family) else self.home.owner

    @property
    def is_self(self) -> bool:
        return isinstance(self.home, Function) and self.home.receiver in self.stores

    @property
    def is_parameter(self) -> bool:
        return any(isinstance(store, ast.arg) for store in self.stores)

    def __repr__(self) -> str:
        return f"<{self.name} {self.stage.name}>"


class Names:
    """`is_tensor` says what a run showed of a use or an assignment, or None if it showed nothing."""

    def __init__(self, functions: list[Function], is_tensor: Callable[[ast.AST], bool | None]) -> None:
        self._by_node: dict[ast.AST, Function] = {function.node: function for function in functions}
        self._is_tensor = is_tensor
        self._joined: dict[ast.AST, ast.AST] = {}
        self._stores: dict[tuple[Function, str], list[ast.AST]] = {}
        self._at_definition: dict[ast.AST, _Reaching] = {}
        self._homes: dict[ast.AST, tuple[Function, str]] = {}
        self._from_outside: list[tuple[ast.Name, Function, Function]] = []
        self._at_jumps: list[list[_Reaching]] = []
        for self._function in functions:
            reaching: _Reaching = {}
            for parameter in self._function.parameters:
                self._store(parameter, parameter.arg, reaching)
            self._block(self._function.node.body, reaching)
        for node, function, home in self._from_outside:
            self._close_over(node, function, home)

    def values(self) -> dict[ast.AST, Value]:
        by_root: dict[ast.AST, Value] = {}
        found = {}
        for node in sorted(self._homes, key=start):
            home, name = self._homes[node]
            found[node] = value = by_root.setdefault(self._root(node), Value(name, home))
            is_load = isinstance(getattr(node, "ctx", None), ast.Load | ast.Del)
            (value.loads if is_load else value.stores).append(node)
        return found

    def _root(self, node: ast.AST) -> ast.AST:
        while node in self._joined:
            node = self._joined[node]
        return node

    def _join(self, node: ast.AST, others: Iterable[ast.AST]) -> None:
        for other in others:
            if (first := self._root(node)) is not (second := self._root(other)):
                self._joined[first] = second

    def _store(self, node: ast.AST, name: str, reaching: _Reaching) -> None:
        if node not in self._homes:
            self._stores.setdefault((self._function, name), []).append(node)
        self._homes[node], reaching[name] = (self._function, name), frozenset([node])

    def _name(self, node: ast.Name, reaching: _Reaching, is_update: bool = False) -> None:
        bindings = self._function.module.scopes.lookup(node.id, node)
        home = self._by_node.get(bindings[0].scope) if bindings else None
        if home is None or self._function.module.library_name(node):
            return
        if home is not self._function:
            self._homes[node] = home, node.id
            self._from_outside.append((node, self._function, home))
            return
        if is_update or not isinstance(node.ctx, ast.Store):
            self._join(node, reaching.get(node.id, ()))
        if isinstance(node.ctx, ast.Store):
            self._store(node, node.id, reaching)
        else:
            self._homes[node] = home, node.id

    def _close_over(self, node: ast.Name, function: Function, home: Function) -> None:
        """A function sees what reached its definition and all that follows. A run may show which it got."""
        definition = next(each for each in function.outward() if each.parent is home).node
        stores = self._stores.get((home, node.id), [])
        stores = [
            *self._at_definition.get(definition, {}).get(node.id, ()),
            *(store for store in stores if start(store) >= start(definition)),
            *(other for other, _, its in self._from_outside if its is home and _assigns(other, node.id)),
        ]
        seen = self._is_tensor(node)
        alike = [store for store in stores if seen is None or self._is_tensor(store) in (seen, None)]
        self._join(node, alike or stores)

    def _expression(self, node: ast.AST, reaching: _Reaching) -> None:
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        for name in sorted(names, key=lambda each: isinstance(each.ctx, ast.Store)):
            self._name(name, reaching)

    def _block(self, statements: list[ast.stmt], reaching: _Reaching) -> _Reaching:
        for statement in statements:
            self._statement(statement, reaching)
        return reaching

    def _statement(self, statement: ast.stmt, reaching: _Reaching) -> None:
        if isinstance(statement, Definition | ast.ClassDef):
            self._definition(statement, reaching)
        elif isinstance(statement, ast.For | ast.While):
            self._at_jumps.append([])
            for _ in range(2):  # the second pass brings the first one's assignments round
                self._header(statement, inside := dict(reaching))
                _merge(reaching, [dict(inside), self._block(statement.body, inside), *self._at_jumps[-1]])
            self._at_jumps.pop()
            _merge(reaching, [self._block(statement.orelse, dict(reaching))])
        elif isinstance(statement, ast.If):
            self._header(statement, reaching)
            first = self._block(statement.body, dict(reaching))
            _merge(self._block(statement.orelse, reaching), [first])
        elif isinstance(statement, ast.With):
            self._header(statement, reaching)
            self._block(statement.body, reaching)
        elif blocks := blocks_of(statement):
            self._header(statement, reaching)
            for inner in (each for block in blocks for each in block):
                _merge(reaching, [self._block([inner], dict(reaching))])
        elif isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
            self._expression(statement.value, reaching)
            self._name(statement.target, reaching, is_update=True)
        elif isinstance(statement, ast.Break | ast.Continue) and self._at_jumps:
            self._at_jumps[-1].append(dict(reaching))
        else:
            self._expression(statement, reaching)

    def _header(self, statement: ast.stmt, reaching: _Reaching) -> None:
        parts = [
            each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr | ast.withitem)
        ]
        for part in sorted(parts, key=lambda each: each is getattr(statement, "target", None)):
            self._expression(part, reaching)

    def _definition(self, statement: Definition | ast.ClassDef, reaching: _Reaching) -> None:
        for part in ast.iter_child_nodes(statement):
            if not isinstance(part, ast.stmt):
                self._expression(part, reaching)
        if isinstance(statement, ast.ClassDef):
            self._block(statement.body, dict(reaching))
        if self._function.module.scopes.scope_of(statement) is self._function.node:
            self._store(statement, statement.name, reaching)
        self._at_definition[statement] = dict(reaching)


def _assigns(node: ast.Name, name: str) -> bool:
    return node.id == name and isinstance(node.ctx, ast.Store)


def _merge(reaching: _Reaching, others: Iterable[_Reaching]) -> None:
    for other in others:
        for name, stores in other.items():
            reaching[name] = reaching.get(name, frozenset()) | stores
