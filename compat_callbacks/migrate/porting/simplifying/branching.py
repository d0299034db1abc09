"""Gives each branch a run of its own, where a condition chooses what one run fetches.

A step does all of its ops, so it cannot leave one out for some calls. The program does what it did, and it is
this text that is observed and ported.
"""

import ast

from ....sources.scopes import start
from ...editing.splices import Splice, replacing
from ..reading.modules import Module


def branched_run(module: Module) -> dict[Module, list[Splice]]:
    """The edits for the first such run."""
    for call in sorted(module.scopes.of_type(ast.Call), key=start):
        is_run = getattr(call.func, "attr", "") == "run" and call.args and not module.library_name(call.func)
        statement = module.scopes.statement_of(call)
        is_whole = isinstance(statement, ast.Assign | ast.Expr | ast.Return)
        is_whole &= module.scopes.scope_of(call) is module.scopes.scope_of(statement)
        if (
            is_run
            and is_whole
            and module.starts_its_line(statement)
            and (choice := _choice(module, call, statement))
        ):
            return {module: _branched(module, call, statement, *choice)}
    return {}


def _choice(
    module: Module, call: ast.Call, run: ast.stmt
) -> tuple[ast.expr, str, str, list[ast.stmt]] | None:
    """The condition, the fetches if it holds and if not, and the statements that made those."""
    fetches, source = call.args[0], module.source
    for node in (fetches, *getattr(fetches, "elts", ())):
        if isinstance(node, ast.IfExp):
            (first, last), (left, right) = map(module.layout.extent, (fetches, node))
            if_so, if_not = (
                module.text[first:left] + source(each) + module.text[right:last]
                for each in (node.body, node.orelse)
            )
            return node.test, if_so, if_not, []
    if not isinstance(fetches, ast.Name):
        return None
    scope = module.scopes.scope_of(fetches)
    uses = [
        each for each in ast.walk(scope) if getattr(each, "id", None) == fetches.id and each is not fetches
    ]
    tops = [_beside(module, each, run) for each in sorted(uses, key=start)]
    found: tuple[ast.expr, str, str, list[ast.stmt]]
    match list(dict.fromkeys(tops)):
        case [ast.Assign([ast.Name()], ast.IfExp(test, chosen, other)) as made]:
            found = test, source(chosen), source(other), [made]
        case [
            ast.If(test, [ast.Assign([ast.Name()], chosen)], [ast.Assign([ast.Name()], other)]) as made
        ] if len(uses) == 2:
            found = test, source(chosen), source(other), [made]
        case [
            ast.Assign([ast.Name()], ast.List() | ast.Dict() as plain) as made,
            ast.If(test, [addition], []) as adding,
        ]:
            if not (longer := _with_addition(module, plain, addition)) or len(uses) != 2:
                return None
            found = test, longer, source(plain), [made, adding]
        case _:
            return None
    return found if _still_holds(module, found[3], fetches) else None


def _beside(module: Module, node: ast.AST, run: ast.stmt) -> ast.AST | None:
    """The statement around a node that comes before the run, in a block that the run is in."""
    around = set(module.scopes.ancestors(run))
    found = next(each for each in module.scopes.ancestors(node) if module.scopes.parents[each] in around)
    return found if start(found) < start(run) else None


def _with_addition(module: Module, plain: ast.List | ast.Dict, addition: ast.stmt) -> str | None:
    match plain, addition:
        case ast.List(), ast.Expr(ast.Call(ast.Attribute(ast.Name(), "append"), [item])):
            added = [module.source(item)]
        case (ast.List(), ast.AugAssign(ast.Name(), ast.Add(), ast.List(items))) | (
            ast.List(),
            ast.Expr(ast.Call(ast.Attribute(ast.Name(), "extend"), [ast.List(items)])),
        ):
            added = list(map(module.source, items))
        case ast.Dict(), ast.Assign([ast.Subscript(ast.Name(), key)], item):
            added = [f"{module.source(key)}: {module.source(item)}"]
        case _:
            return None
    if isinstance(plain, ast.List):
        return f"[{', '.join([*map(module.source, plain.elts), *added])}]"
    pairs = zip(plain.keys, plain.values, strict=True)
    entries = [
        f"{module.source(key)}: {module.source(value)}" if key else f"**{module.source(value)}"
        for key, value in pairs
    ]
    return f"{{{', '.join([*entries, *added])}}}"


def _still_holds(module: Module, making: list[ast.stmt], fetches: ast.Name) -> bool:
    """Whether those statements would give the same at the run. Their comments would have no place there."""
    nodes = [node for statement in making for node in ast.walk(statement)]
    read = {ast.unparse(each) for each in nodes if isinstance(each, ast.Name | ast.Attribute)} - {fetches.id}
    later = (each for each in ast.walk(module.scopes.scope_of(fetches)) if start(each) > start(making[0]))
    changed = {ast.unparse(each) for each in later if isinstance(getattr(each, "ctx", None), ast.Store)}
    calls = [
        each
        for each in nodes
        if isinstance(each, ast.Call) and getattr(each.func, "attr", "") not in ("append", "extend", "no_op")
    ]
    return not calls and not read & changed and not any("#" in module.source(each) for each in making)


def _branched(
    module: Module,
    call: ast.Call,
    run: ast.stmt,
    test: ast.expr,
    chosen: str,
    other: str,
    making: list[ast.stmt],
) -> list[Splice]:
    layout = module.layout
    (first, last), (left, right) = layout.extent(run), layout.extent(call.args[0])
    margin, indentation = layout.margin(run.lineno), layout.indentation
    versions = (
        f"\n{margin}{module.text[first:left]}{fetches}{module.text[right:last]}".replace(
            "\n", f"\n{indentation}"
        )
        for fetches in (chosen, other)
    )
    text = f"if {module.source(test)}:" + f"\n{margin}else:".join(versions)

    def is_alone(statement: ast.stmt) -> bool:
        return module.text[layout.extent(statement)[1]] == "\n"

    gone = [
        replacing((layout.line_start(each.lineno), layout.extent(each)[1] + is_alone(each)), "")
        for each in making
    ]
    return [replacing((first, last), text), *gone]
