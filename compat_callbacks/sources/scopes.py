"""Which assignment, import or definition each name in a module refers to."""

import ast
import collections
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Import = ast.Import | ast.ImportFrom
Position = tuple[int, int]
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Definition = Function | ast.ClassDef
_WITHOUT_CHILDREN = ("ctx", "op", "ops", "id", "attr", "arg", "type_comment")


@dataclass(frozen=True, eq=False)
class Binding:
    name: str
    node: ast.AST  # an import's alias, an assignment's target, a parameter or a definition
    scope: ast.AST
    since: Position
    imported: str | None = None  # the dotted name that an import binds


def start(node: ast.AST) -> Position:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end(node: ast.AST) -> Position:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def imported_name(statement: Import, alias: ast.alias) -> str:
    """The whole dotted name that one part of an import statement loads."""
    if isinstance(statement, ast.Import):
        return alias.name
    module = "." * statement.level + (statement.module or "")
    return module if alias.name == "*" else f"{module}.{alias.name}"


@functools.cache
def _child_fields(kind: Any) -> tuple[str, ...]:
    return (
        () if kind is ast.Constant else tuple(name for name in kind._fields if name not in _WITHOUT_CHILDREN)
    )


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.nodes: list[ast.AST] = [tree]
        self.parents: dict[ast.AST, ast.AST] = {}
        self._by_type: dict[type, list[Any]] = collections.defaultdict(list)
        self._scopes: dict[ast.AST, ast.AST] = {}
        self._index()
        self._globals = {
            (self.scope_of(node), name) for node in self.of_type(ast.Global) for name in node.names
        }
        binders = self.of_type(ast.alias, ast.arg, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        binders += self.of_type(ast.ExceptHandler)
        binders += [node for node in self.of_type(ast.Name) if isinstance(node.ctx, ast.Store)]
        self.bindings = sorted(filter(None, map(self._binding, binders)), key=lambda found: found.since)
        self.imports = [binding for binding in self.bindings if binding.imported]
        self._by_scope: dict[tuple[ast.AST, str], list[Binding]] = {}
        self._imports_by_scope: dict[tuple[ast.AST, str], list[Binding]] = {}
        for table, bindings in ((self._by_scope, self.bindings), (self._imports_by_scope, self.imports)):
            for binding in bindings:
                table.setdefault((binding.scope, binding.name), []).append(binding)

    def _index(self) -> None:
        """One walk by hand: this runs after every rule's edits, and `ast.walk` takes four times as long."""
        for node in self.nodes:
            kind: Any = type(node)
            self._by_type[kind].append(node)
            for name in _child_fields(kind):
                value = getattr(node, name)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        self.parents[child] = node
                        self.nodes.append(child)

    def of_type(self, *kinds: type) -> list[Any]:
        return [node for kind, nodes in self._by_type.items() if issubclass(kind, kinds) for node in nodes]

    def imported_names(self) -> dict[ast.AST, str]:
        """The whole dotted name that each part of each import statement loads."""
        statements = self.of_type(ast.Import, ast.ImportFrom)
        return {
            alias: imported_name(statement, alias) for statement in statements for alias in statement.names
        }

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(found for found in (node, *self.ancestors(node)) if isinstance(found, ast.stmt))

    def scope_of(self, node: ast.AST) -> ast.AST:
        if node not in self._scopes:
            self._scopes[node] = self._find_scope(node)
        return self._scopes[node]

    def _find_scope(self, node: ast.AST) -> ast.AST:
        child = node
        for parent in self.ancestors(node):
            if isinstance(parent, _Comprehension):
                return parent
            if isinstance(parent, _Definition):
                body = parent.body if isinstance(parent.body, list) else [parent.body]
                # Bases, decorators and defaults belong to the scope around the definition.
                if isinstance(node, ast.arg) or start(child) >= start(body[0]) or child in body:
                    return parent
            child = parent
        return self.tree

    def lookup(self, name: str, place: ast.AST) -> list[Binding]:
        """The bindings that `name` may refer to at `place`."""
        scope = innermost = self.scope_of(place)
        while True:
            found = self._by_scope.get((scope, name), [])
            if found and (scope is innermost or not isinstance(scope, ast.ClassDef)):
                break
            if scope is self.tree:
                return []
            scope = self.scope_of(scope)
        imports = self._imports_by_scope.get((scope, name), [])
        if len(imports) in (0, len(found)):
            return found
        # `adam = adam(lr=0.1)`: an import holds until its name is given to something else.
        earlier = [binding for binding in found if scope is not innermost or binding.since <= start(place)]
        return imports if not earlier or earlier[-1].imported else [b for b in found if not b.imported]

    def _binding(self, node: ast.AST) -> Binding | None:
        imported, since = None, start(node)
        if isinstance(node, ast.alias) and node.name != "*":
            statement = self.parents[node]
            assert isinstance(statement, Import)
            name = node.asname or node.name.partition(".")[0]
            binds_package = isinstance(statement, ast.Import) and not node.asname
            imported = name if binds_package else imported_name(statement, node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            name = node.id
            if isinstance(self.parents[node], ast.Assign | ast.AnnAssign):
                since = end(self.parents[node])
        elif isinstance(node, ast.arg):
            name = node.arg
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            name, since = node.name, end(node)
        elif isinstance(node, ast.ExceptHandler) and node.name:
            name = node.name
        else:
            return None
        scope = self.scope_of(node)
        return Binding(name, node, self.tree if (scope, name) in self._globals else scope, since, imported)
