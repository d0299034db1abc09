"""The program's functions and classes. A file's top level counts as a function."""

import ast
import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from .modules import Module

Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Role(enum.Enum):
    PLAIN = enum.auto()  # it has no tensor that follows a feed or a weight
    PURE = enum.auto()  # it computes tensors, makes no weights, and stays as it is
    MAKER = enum.auto()  # it computes tensors and makes weights, and becomes a class
    OPEN = enum.auto()  # it builds or runs the graph, and its tensors' statements move into steps


@dataclass(eq=False)
class Family:
    """Classes that are joined by inheritance, and so share their attributes."""

    classes: list[ast.ClassDef] = field(default_factory=list)
    methods: list["Function"] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    node: ast.Module | Definition
    module: Module
    parent: "Function | None"
    cls: ast.ClassDef | None = None  # of a method
    family: Family | None = None  # of a method, and of a function in one
    role: Role = Role.PLAIN
    builds_object: bool = False  # an open method whose tensors are the object's

    @property
    def name(self) -> str:
        return getattr(self.node, "name", self.module.path.stem)

    @property
    def parameters(self) -> list[ast.arg]:
        if isinstance(self.node, ast.Module):
            return []
        given = self.node.args
        return [
            *given.posonlyargs,
            *given.args,
            *given.kwonlyargs,
            *filter(None, (given.vararg, given.kwarg)),
        ]

    @property
    def receiver(self) -> ast.arg | None:
        decorators = {getattr(each, "id", "") for each in getattr(self.node, "decorator_list", ())}
        is_bound = self.cls and self.parameters and not decorators & {"staticmethod", "classmethod"}
        return self.parameters[0] if is_bound else None

    @property
    def owner(self) -> "Function | Family":
        """Whose functions its tensors' statements become."""
        return self.family if self.builds_object and self.family else self

    def default_of(self, parameter: ast.arg) -> ast.expr | None:
        assert not isinstance(self.node, ast.Module)
        given = self.node.args
        positional = [*given.posonlyargs, *given.args]
        defaults: dict[ast.arg, ast.expr | None] = dict(zip(given.kwonlyargs, given.kw_defaults, strict=True))
        defaults |= zip(reversed(positional), reversed(given.defaults), strict=False)
        return defaults.get(parameter)

    def outward(self) -> list["Function"]:
        return [self, *(self.parent.outward() if self.parent else ())]

    def nodes(self) -> Iterator[ast.AST]:
        for statement in self.node.body:
            yield from own_nodes(statement)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all below it, without the bodies of the functions that it defines."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, Definition) and isinstance(child, ast.stmt)):
            yield from own_nodes(child)


def blocks_of(statement: ast.AST) -> list[list[ast.stmt]]:
    """The blocks that run as parts of a statement."""
    if isinstance(statement, Definition | ast.ClassDef):
        return []
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    blocks = [getattr(statement, "body", []), *(clause.body for clause in clauses)]
    return [
        each
        for each in (*blocks, getattr(statement, "orelse", []), getattr(statement, "finalbody", []))
        if each
    ]


def header_of(statement: ast.AST) -> list[ast.expr]:
    """The expressions that a statement evaluates itself, apart from its blocks."""
    if isinstance(statement, ast.With):
        return [item.context_expr for item in statement.items]
    stored = ast.Store | ast.Del
    return [
        child
        for child in ast.iter_child_nodes(statement)
        if isinstance(child, ast.expr) and not isinstance(getattr(child, "ctx", None), stored)
    ]


def leaves_of(statement: ast.stmt) -> Iterator[ast.stmt]:
    if not (blocks := blocks_of(statement)):
        yield statement
    for inner in (each for block in blocks for each in block):
        yield from leaves_of(inner)


def functions_in(module: Module) -> list[Function]:
    found = [Function(module.tree, module, None)]
    for function in found:
        for node in function.nodes():
            if isinstance(node, Definition):
                around = module.scopes.scope_of(node)
                found.append(
                    Function(node, module, function, around if isinstance(around, ast.ClassDef) else None)
                )
    return found
