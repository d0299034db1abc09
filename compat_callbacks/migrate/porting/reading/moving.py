"""A plain statement that serves only tensors goes with them, so that no block is cut without need."""

import ast
from collections.abc import Iterable

from .functions import Definition, Function, Role, header_of, leaves_of
from .stages import Stages
from .values import Stage, Value


def move_plain_statements(stages: Stages) -> None:
    for function in stages.program.functions:
        _move_in(stages, function)


def _move_in(stages: Stages, function: Function) -> None:
    if function.role is Role.MAKER:
        _move_all_but_makers(
            stages, [each for top in function.node.body for each in leaves_of(top)], function
        )
    for statement in function.nodes() if function.role is Role.OPEN else ():
        is_block = isinstance(statement, ast.For | ast.While | ast.If) and not stages.has_run(statement)
        if is_block and isinstance(statement, ast.stmt) and stages.has_steps(statement):
            inside = set(ast.walk(statement))
            local = [
                leaf
                for leaf in leaves_of(statement)
                if (values := list(stages.written(leaf)))
                and all(not each.is_attribute and inside >= {*each.stores, *each.loads} for each in values)
            ]
            plain = [leaf for leaf in leaves_of(statement) if stages.of_statement(leaf) is Stage.ONCE]
            if not any(map(stages.makes, inside)) and all(
                each in local or isinstance(each, ast.Break | ast.Continue | ast.Pass) for each in plain
            ):
                stages.move(plain)


def _move_all_but_makers(stages: Stages, leaves: list[ast.stmt], function: Function) -> None:
    def read(nodes: Iterable[ast.AST]) -> set[Value]:
        found = (stages.program.values.get(each) for node in nodes for each in ast.walk(node))
        return {value for value in found if value}

    def conditions(node: ast.AST) -> list[ast.expr]:
        around = stages.program.ancestors(node)
        return [
            part
            for each in around
            if isinstance(each, ast.If | ast.For | ast.While)
            for part in header_of(each)
        ]

    makers = [node for node in function.nodes() if stages.makes(node)]
    needed = read([*makers, *(part for maker in makers for part in conditions(maker))])
    plain = [leaf for leaf in leaves if stages.of_statement(leaf) is Stage.ONCE]
    staying = {stages.program.statement_of(maker) for maker in makers}
    staying |= {leaf for leaf in plain if isinstance(leaf, Definition) or _is_docstring(leaf)}
    while more := [
        leaf
        for leaf in plain
        if leaf not in staying and any(each in needed or each.is_attribute for each in stages.written(leaf))
    ]:
        staying.update(more)
        needed |= read([*more, *(part for leaf in more for part in conditions(leaf))])
    stages.move(leaf for leaf in plain if leaf not in staying or isinstance(leaf, ast.Return))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
