"""Takes out the methods whose statements have all gone to the steps, and the calls of them."""

import ast

from ..planning.plan import has_code, walk
from ..planning.site import Planning
from ..reading.functions import Function


def remove_emptied_methods(planning: Planning) -> None:
    program = planning.program
    for method in program.functions:
        versions = program.rivals(method)
        calls = [call for version in versions for call in program.calls_of[version]]
        if method.builds_object and not method.name.startswith("__") and _can_go(planning, versions, calls):
            statements = set(map(program.parent, calls))
            for line in (line for body in planning.plan.bodies.values() for line in walk(body)):
                line.code = "" if line.node in statements and line.body is None else line.code
            for version in versions:
                definition = planning.definitions[version][-1]
                comments = [
                    text
                    for line in walk(definition.body or ())
                    for text in (*line.above, line.note.strip())
                    if text
                ]
                definition.code, definition.body = "", None
                definition.above += comments


def _can_go(planning: Planning, versions: list[Function], calls: list[ast.Call]) -> bool:
    program, name = planning.program, versions[0].name
    uses = [node for node in program.function_of if isinstance(node, ast.Attribute) and node.attr == name]
    is_own = all(program.is_self(use.value) for use in uses) and set(uses) == {call.func for call in calls}
    is_bare = all(
        isinstance(program.parent(call), ast.Expr)
        and sum(isinstance(node, ast.Call) for node in ast.walk(call)) == 1
        for call in calls
    )
    is_empty = all(
        not has_code(
            line for line in planning.plan.bodies[each] if not isinstance(line.node, ast.Raise | ast.Pass)
        )
        for each in versions
    )
    return bool(calls) and is_own and is_bare and is_empty
