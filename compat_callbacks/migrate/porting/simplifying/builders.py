"""Rewrites a function that builds a graph and returns its parts, so that an object holds those parts.

Runs need single statements of such a function, and only an object can keep its weights for them. The program
does what it did, and it is this text that is observed and ported.
"""

import ast
from collections.abc import Iterator, Sequence

from ...editing.splices import Splice, opening, replacing
from ..reading.functions import own_nodes
from ..reading.modules import Module

_TRAINING = ("minimize", "apply_gradients")


def evident_builder(module: Module, modules: Sequence[Module]) -> dict[Module, list[Splice]]:
    """The edits for the first function whose source shows that it is one."""
    functions = (each for each in module.scopes.of_type(ast.FunctionDef) if _is_evident(module, each))
    return next(filter(None, (opened(module, each, modules) for each in functions)), {})


def opened(module: Module, function: ast.AST, modules: Sequence[Module]) -> dict[Module, list[Splice]]:
    """The edits, if the function has one `return` and one call, whose results are assigned."""
    if not isinstance(function, ast.FunctionDef) or not _results(function) or function.decorator_list:
        return {}
    uses = [
        (each, node)
        for each in modules
        for node in each.scopes.of_type(ast.Name, ast.Attribute)
        if function.name in (getattr(node, "id", None), getattr(node, "attr", None))
    ]
    versions = [
        f for each in modules for f in each.scopes.of_type(ast.FunctionDef) if f.name == function.name
    ]
    if len(uses) != 1 or len(versions) != 1:
        return {}
    caller, use = uses[0]
    match statement := caller.scopes.statement_of(use):
        case ast.Assign(_, ast.Call(ast.Attribute(ast.Name("self")) as named)) if named is use:
            return _in_method(module, function, caller, statement)
        case ast.Assign(_, ast.Call(named)) if (
            named is use and module.scopes.parents[function] is module.tree
        ):
            return _as_class(module, function, caller, statement, modules)
    return {}


def _nodes(function: ast.FunctionDef) -> list[ast.AST]:
    return [node for statement in function.body for node in own_nodes(statement)]


def _results(function: ast.FunctionDef) -> list[ast.expr]:
    last = function.body[-1]
    if not isinstance(last, ast.Return) or sum(isinstance(node, ast.Return) for node in _nodes(function)) > 1:
        return []
    if isinstance(last.value, ast.Tuple | ast.List) and len(last.value.elts) < 2:
        return []  # it would come back without its brackets
    results = last.value.elts if isinstance(last.value, ast.Tuple | ast.List) else [last.value]
    return (
        []
        if any(each is None or isinstance(each, ast.Starred) for each in results)
        else [*filter(None, results)]
    )


def _is_evident(module: Module, function: ast.FunctionDef) -> bool:
    results, calls = _results(function), [node for node in _nodes(function) if isinstance(node, ast.Call)]
    has_feeds = any(module.old_name(call) == "placeholder" for call in calls)
    has_feeds &= any(module.old_name(call) not in ("", "placeholder") for call in calls)
    trains = len(results) > 1 and any(getattr(call.func, "attr", "") in _TRAINING for call in calls)
    has_run = any(getattr(call.func, "attr", "") in ("run", "eval") for call in calls)
    return (has_feeds or trains) and not has_run and all(isinstance(each, ast.Name) for each in results)


def _names(function: ast.FunctionDef, statement: ast.Assign) -> list[str]:
    """For the results: their own, or else those that the caller gives them."""
    results, target = _results(function), statement.targets[0]
    targets = getattr(target, "elts", [target])
    names: list[str] = []
    for index, result in enumerate(results):
        known = (result, *targets[index : index + 1] * (len(targets) == len(results)))
        words = (getattr(each, "id", None) or getattr(each, "attr", "") for each in known)
        names.append(
            next((word for word in words if word.strip("_") and word not in names), f"result_{index}")
        )
    return names


def _in_method(
    module: Module, function: ast.FunctionDef, caller: Module, statement: ast.Assign
) -> dict[Module, list[Splice]]:
    taken = {node.attr for each in (module, caller) for node in each.scopes.of_type(ast.Attribute)}
    taken |= {each.name for each in module.scopes.of_type(ast.FunctionDef)}
    attributes = [
        f"self.{name}" if name not in taken else f"self.{function.name.strip('_')}_{name}"
        for name in _names(function, statement)
    ]
    edits = {module: [_kept_in(module, function, attributes)]}
    edits.setdefault(caller, []).append(
        _taken_from(caller, statement, caller.source(statement.value), attributes)
    )
    return edits


def _as_class(
    module: Module,
    function: ast.FunctionDef,
    caller: Module,
    statement: ast.Assign,
    modules: Sequence[Module],
) -> dict[Module, list[Splice]]:
    name = "".join(word.capitalize() for word in function.name.split("_")).removeprefix("Build") or "Graph"
    instance = next((each for each in ("model", "network", "built") if caller.is_unused(each)), None)
    has_long_strings = any(
        token.start[0] < token.end[0]
        for token in module.tokens
        if function.lineno < token.start[0] <= (function.end_lineno or 0)
        and token.start[0] != function.body[0].lineno
    )
    imports = [(each, alias) for each in modules for alias in each.scopes.of_type(ast.alias)]
    imports = [(each, alias) for each, alias in imports if alias.name == function.name]
    is_imported_plainly = all(each is caller and not alias.asname for each, alias in imports)
    if (
        not (module.is_unused(name) and caller.is_unused(name) and instance and is_imported_plainly)
        or has_long_strings
    ):
        return {}
    names = _names(function, statement)
    edits = {
        module: [
            *_class_header(module, function, name),
            _kept_in(module, function, [f"self.{n}" for n in names]),
        ]
    }
    assert isinstance(statement.value, ast.Call)
    called = caller.source(statement.value.func)
    made = called.removesuffix(function.name) + name + caller.source(statement.value).removeprefix(called)
    edits.setdefault(caller, []).extend(replacing(caller.layout.extent(alias), name) for _, alias in imports)
    edits[caller].append(
        _taken_from(caller, statement, f"{instance} = {made}", [f"{instance}.{n}" for n in names])
    )
    return edits


def _class_header(module: Module, function: ast.FunctionDef, name: str) -> Iterator[Splice]:
    layout = module.layout
    start = layout.extent(function)[0]
    bracket = module.text.index("(", start) + 1
    has_parameters = bool(ast.unparse(function.args))
    yield replacing(
        (start, bracket), f"class {name}:\n{layout.indentation}def __init__(self{', ' * has_parameters}"
    )
    for line in range(function.lineno + 1, (function.end_lineno or 0) + 1):
        if module.script.lines[line - 1].strip():
            place = layout.line_start(line)
            yield opening(place, layout.indentation, (place, place + 1))


def _kept_in(module: Module, function: ast.FunctionDef, attributes: list[str]) -> Splice:
    results = ", ".join(map(module.script.operand, _results(function)))
    return replacing(module.layout.extent(function.body[-1]), f"{', '.join(attributes)} = {results}")


def _taken_from(module: Module, statement: ast.Assign, call: str, sources: list[str]) -> Splice:
    targets = " = ".join(map(module.source, statement.targets))
    return replacing(module.layout.extent(statement), f"{call}; {targets} = {', '.join(sources)}")
