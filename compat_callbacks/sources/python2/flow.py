"""The reach of names, and generators that ended by raising."""

import ast

from ..scopes import end, start
from .draft import Code, Draft


def translate_flow(draft: Draft) -> None:
    for node in draft.scopes.of_type(ast.ListComp):
        _leak_variables(draft, node)
    for node in draft.scopes.of_type(ast.Global):
        if draft.scopes.scope_of(node) is draft.scopes.tree:
            draft.replace(node, "pass")
            draft.note(node, "`global` did nothing outside a function")
    generators = set(map(draft.scopes.scope_of, draft.scopes.of_type(ast.Yield)))
    for node in draft.scopes.of_type(ast.Raise):
        raised = getattr(node.exc, "func", node.exc)
        if draft.builtin(raised) == "StopIteration" and draft.scopes.scope_of(node) in generators:
            draft.replace(node, "return")
            draft.note(node, "`raise StopIteration` ended a generator")


def _leak_variables(draft: Draft, node: ast.ListComp) -> None:
    """A list comprehension set its variables in the function around it."""
    scope = draft.scopes.scope_of(node)
    if not isinstance(scope, ast.Module | ast.FunctionDef) or len(node.generators) > 1:
        return
    (loop,) = node.generators
    for target in ast.walk(loop.target):
        if isinstance(target, ast.Name) and _is_read_afterwards(draft, target.id, node, scope):
            draft.replace(target, f"{target.id}_")
            binding, closing = f"if [{target.id} := {target.id}_]", draft.extent(node)[1] - 1
            place = draft.find("i", draft.extent(loop.iter)[1]) if loop.ifs else closing
            draft.splice(place, place, f"{binding} " if loop.ifs else f" {binding}")
            draft.note(node, f"a list comprehension left `{target.id}` set", is_silent=True)


def _is_read_afterwards(code: Code, name: str, node: ast.ListComp, scope: ast.AST) -> bool:
    statement = code.scopes.statement_of(node)
    uses = [
        other
        for other in code.scopes.of_type(ast.Name)
        if other.id == name and code.scopes.scope_of(other) is scope
    ]
    is_set_at_once = any(
        isinstance(use.ctx, ast.Store) and code.scopes.statement_of(use) is statement for use in uses
    )
    later = sorted((use for use in uses if start(use) >= end(node)), key=start)
    return not is_set_at_once and bool(later) and isinstance(later[0].ctx, ast.Load)
