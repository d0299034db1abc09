"""Makes the small edit that a refusal would ask for, where that is plain Python and leaves no doubt.

The program does what it did, and it is this text that is observed anew and ported.
"""

import ast
import itertools
from collections.abc import Iterator, Sequence

from ...editing.splices import Splice, replacing
from ..reading.functions import own_nodes
from ..reading.modules import Module
from ..refusal import Obstacle, RefusedPortError
from .builders import opened


def without_obstacle(refusal: RefusedPortError, modules: Sequence[Module]) -> dict[Module, list[Splice]]:
    """There are none if no such edit is known."""
    node, module = refusal.node, next(each for each in modules if each.path == refusal.path)
    splices: dict[Module, list[Splice]] = {}
    match refusal.obstacle, node:
        case Obstacle.RETURNED_TENSORS, ast.Return():
            splices = opened(module, module.scopes.scope_of(node), modules)
        case Obstacle.PART_OF_A_RESULT, ast.Assign(value=ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            found = [
                (each, f) for each in modules for f in each.scopes.of_type(ast.FunctionDef) if f.name == name
            ]
            splices = opened(*found[0], modules) if found else {}
        case Obstacle.UNNAMED_ARGUMENT, ast.expr():
            splices = {module: list(_named(module, node))}
        case Obstacle.CHOSEN_FUNCTION, ast.Name():
            splices = {module: list(_as_one_function(module, node, modules))}
    return {each: own for each, own in splices.items() if own}


def _named(module: Module, argument: ast.expr) -> Iterator[Splice]:
    """The arguments before it are plain, so it may be computed ahead of the call."""
    scopes, statement = module.scopes, module.scopes.statement_of(argument)
    keyword = scopes.parents[argument]
    call = scopes.parents[keyword] if isinstance(keyword, ast.keyword) else keyword
    if not isinstance(call, ast.Call) or getattr(statement, "value", None) is not call:
        return
    given = [*call.args, *(each.value for each in call.keywords)]
    earlier = (node for each in (call.func, *given[: given.index(argument)]) for node in ast.walk(each))
    is_computed = isinstance(argument, ast.Call | ast.BinOp | ast.UnaryOp)
    if (
        not is_computed
        or any(isinstance(node, ast.Call) for node in earlier)
        or not module.starts_its_line(statement)
    ):
        return
    stem = f"given_{getattr(keyword, 'arg', None) or 'tensor'}"
    name = next(
        filter(module.is_unused, (f"{stem}_{number}".removesuffix("_1") for number in itertools.count(1)))
    )
    place = module.layout.extent(statement)[0]
    code = module.source(argument)
    code = f"({code})" if "\n" in code and not isinstance(argument, ast.Call) else code
    yield replacing((place, place), f"{name} = {code}\n{module.layout.margin(statement.lineno)}")
    yield replacing(module.layout.extent(argument), name)


def _as_one_function(module: Module, chosen: ast.Name, modules: Sequence[Module]) -> Iterator[Splice]:
    """An `if` that gives a name to one of two functions becomes a function that calls one of the two."""
    assignment = module.scopes.statement_of(chosen)
    choice = module.scopes.parents[assignment]
    match assignment, choice:
        case ast.Assign([ast.Name(name)], ast.IfExp(test, ast.Name(first), ast.Name(second))), _:
            choice = assignment
        case _, ast.If(
            test,
            [ast.Assign([ast.Name(name)], ast.Name(first))],
            [ast.Assign([ast.Name(other)], ast.Name(second))],
        ) if other == name and not module.source(choice).startswith("elif"):
            pass
        case _:
            return
    functions = (f for each in modules for f in each.scopes.of_type(ast.FunctionDef))
    parameters = _common_parameters(module, name, [f.args for f in functions if f.name in (first, second)])
    names = [each.arg for each in parameters.args] if parameters else []
    has_comments = module.layout.comments(*module.layout.extent(choice))
    if not parameters or has_comments or not _stays_true(module, test, names):
        return
    margin, step = module.layout.margin(getattr(choice, "lineno", 1)), module.layout.indentation
    lines = [f"def {name}({ast.unparse(parameters)}):"]
    for header, function in ((f"if {module.source(test)}:", first), ("else:", second)):
        lines += [step + header, f"{step * 2}return {function}({', '.join(names)})"]
    yield replacing(module.layout.extent(choice), f"\n{margin}".join(lines))


def _common_parameters(module: Module, name: str, both: list[ast.arguments]) -> ast.arguments | None:
    """They must be plain, and differ only in defaults that no call of `name` leaves to them."""
    calls = [module.scopes.parents[each] for each in module.scopes.of_type(ast.Name) if each.id == name]
    passed = [{each.arg for each in call.keywords} for call in calls if isinstance(call, ast.Call)]

    def relied_on(given: ast.arguments) -> list[tuple[str, str]]:
        defaults = [""] * (len(given.args) - len(given.defaults)) + [*map(ast.unparse, given.defaults)]
        return [
            (each.arg, "" if passed and all(each.arg in own for own in passed) else default)
            for each, default in zip(given.args, defaults, strict=True)
        ]

    is_plain = all(
        not (given.posonlyargs or given.kwonlyargs or given.vararg or given.kwarg)
        and all(isinstance(each, ast.Constant) for each in given.defaults)
        for given in both
    )
    return both[0] if is_plain and len(both) == 2 and relied_on(both[0]) == relied_on(both[1]) else None


def _stays_true(module: Module, test: ast.expr, parameters: list[str]) -> bool:
    """Whether a function with those parameters may ask it later."""
    read = {ast.unparse(each) for each in ast.walk(test) if isinstance(each, ast.Name | ast.Attribute)}
    body = getattr(module.scopes.scope_of(test), "body", [])
    later = (node for each in body for node in own_nodes(each) if getattr(node, "lineno", 0) > test.lineno)
    changed = {ast.unparse(node) for node in later if isinstance(getattr(node, "ctx", None), ast.Store)}
    return not read & {*changed, *parameters} and not any(
        isinstance(each, ast.Call) for each in ast.walk(test)
    )
