"""Which of two places in a script runs first, as far as the calls of its own functions show."""

import ast
from collections.abc import Iterator

from ...sources.scopes import Position, start
from .script import Script

# One way to reach a place: where the run is, in each function that is open at that time.
Route = dict[ast.AST, Position]
_DEEPEST = 3


def routes_to(script: Script, node: ast.AST, depth: int = 0) -> Iterator[Route]:
    scope = script.scopes.scope_of(node)
    callers = script.values.calls_of(scope) if depth < _DEEPEST else []
    if not callers:
        yield {scope: start(node)}
    for caller in callers:
        yield from ({**route, scope: start(node)} for route in routes_to(script, caller, depth + 1))


def is_before(first: Route, second: Route) -> bool:
    parted = (scope for scope in first if second.get(scope, first[scope]) != first[scope])
    return next((first[scope] < second[scope] for scope in parted), False)


def may_follow(script: Script, node: ast.AST, route: Route) -> bool:
    return any(is_before(route, own) for own in routes_to(script, node))


def may_precede(script: Script, node: ast.AST, route: Route) -> bool:
    return any(is_before(own, route) for own in routes_to(script, node))
