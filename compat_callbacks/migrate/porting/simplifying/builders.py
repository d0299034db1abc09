"""Rewrites a function that builds a graph and returns its parts, so that an object holds those parts.

Runs need single statements of such a function, and only an object can keep its weights for them. The program
does what it did, and it is this text that is observed and ported.
"""

import ast
from collections.abc import Iterator, Sequence

from ...editing.splices import Splice, opening, replacing, spliced, surviving
from ..reading.functions import own_nodes
from ..reading.modules import Module

_TRAINING = ("minimize", "apply_gradients")


def with_builders_opened(module: Module, others: Sequence[Module]) -> str:
    """The text with the first such function rewritten. It is the old text if there is none."""
    for function in module.scopes.of_type(ast.FunctionDef):
        results, call = _results(module, function), _only_call(module, function, others)
        statement = module.scopes.parents.get(call) if call else None
        if results and call and isinstance(statement, ast.Assign):
            is_method = isinstance(call.func, ast.Attribute)
            if splices := list(
                (_in_method if is_method else _as_class)(module, function, results, statement)
            ):
                return spliced(module.text, surviving(splices))
    return module.text


def _results(module: Module, function: ast.FunctionDef) -> list[str]:
    nodes = [node for statement in function.body for node in own_nodes(statement)]
    last, calls = function.body[-1], [node for node in nodes if isinstance(node, ast.Call)]
    if not isinstance(last, ast.Return) or sum(isinstance(node, ast.Return) for node in nodes) > 1:
        return []
    results = last.value.elts if isinstance(last.value, ast.Tuple | ast.List) else [last.value]
    has_feeds = any(module.old_name(call) == "placeholder" for call in calls)
    trains = len(results) > 1 and any(getattr(call.func, "attr", "") in _TRAINING for call in calls)
    has_run = any(getattr(call.func, "attr", "") in ("run", "eval") for call in calls)
    names = [each.id for each in results if isinstance(each, ast.Name)]
    has_feeds &= any(module.old_name(call) not in ("", "placeholder") for call in calls)
    return names if (has_feeds or trains) and not has_run and len(names) == len(results) else []


def _only_call(module: Module, function: ast.FunctionDef, others: Sequence[Module]) -> ast.Call | None:
    uses = [
        node
        for each in (module, *others)
        for node in each.scopes.of_type(ast.Name, ast.Attribute, ast.alias)
        if function.name in (getattr(node, field, None) for field in ("id", "attr", "name"))
    ]
    call = module.scopes.parents.get(uses[0]) if len(uses) == 1 else None
    return (
        call if isinstance(call, ast.Call) and call.func is uses[0] and not function.decorator_list else None
    )


def _in_method(
    module: Module, function: ast.FunctionDef, results: list[str], statement: ast.Assign
) -> Iterator[Splice]:
    receiver = getattr(getattr(statement.value, "func", None), "value", None)
    if getattr(receiver, "id", "") != "self":
        return
    taken = {node.attr for node in module.scopes.of_type(ast.Attribute)}
    names = [
        f"self.{name}" if name not in taken else f"self.{function.name.strip('_')}_{name}" for name in results
    ]
    yield replacing(module.layout.extent(function.body[-1]), f"{', '.join(names)} = {', '.join(results)}")
    yield _taken_from(module, statement, module.source(statement.value), names)


def _as_class(
    module: Module, function: ast.FunctionDef, results: list[str], statement: ast.Assign
) -> Iterator[Splice]:
    layout, words = module.layout, module.script.words | {each.name for each in module.scopes.bindings}
    name = "".join(word.capitalize() for word in function.name.split("_")).removeprefix("Build") or "Graph"
    instance = next((each for each in ("model", "network", "built") if each not in words), None)
    has_long_strings = any(
        token.start[0] < token.end[0]
        for token in module.tokens
        if function.lineno < token.start[0] <= (function.end_lineno or 0)
        and token.start[0] != function.body[0].lineno
    )
    if (
        module.scopes.parents[function] is not module.tree
        or name in words
        or not instance
        or has_long_strings
    ):
        return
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
    attributes = ", ".join(f"self.{each}" for each in results)
    yield replacing(layout.extent(function.body[-1]), f"{attributes} = {', '.join(results)}")
    arguments = module.source(statement.value).removeprefix(function.name)
    yield _taken_from(
        module, statement, f"{instance} = {name}{arguments}", [f"{instance}.{each}" for each in results]
    )


def _taken_from(module: Module, statement: ast.Assign, call: str, sources: list[str]) -> Splice:
    targets = " = ".join(map(module.source, statement.targets))
    return replacing(module.layout.extent(statement), f"{call}; {targets} = {', '.join(sources)}")
