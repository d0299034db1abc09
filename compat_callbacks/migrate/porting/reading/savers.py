"""What the source shows of a saver, whether or not a run has reached it."""

import ast
from collections.abc import Iterator

from .old_calls import WEIGHT_LISTS
from .program import Program
from .values import Value


def saved_by_name(program: Program, call: ast.AST) -> ast.expr | None:
    """The `var_list` of a saver, if it is evidently a dictionary."""
    if not isinstance(call, ast.Call) or program.old_name(call) != "train.Saver":
        return None
    given = [*call.args[:1], *(each.value for each in call.keywords if each.arg == "var_list")]
    value = program.values.get(given[0]) if given else None
    sources = program.sources_of(value) if value else given
    return (
        given[0] if sources and all(isinstance(each, ast.Dict | ast.DictComp) for each in sources) else None
    )


def find_saved_lists(program: Program) -> set[ast.AST]:
    """The lists of weights that go into a saver's dictionary, which is made outside of any step."""
    found, seen = set[ast.AST](), set[Value]()
    pending = [given for node in program.function_of if (given := saved_by_name(program, node))]
    for node in (each for source in pending for each in ast.walk(source)):
        if isinstance(node, ast.Call) and program.old_name(node) in WEIGHT_LISTS:
            found.add(node)
        elif (value := program.values.get(node)) and value not in seen and not program.is_self(node):
            seen.add(value)
            pending += filter(None, program.sources_of(value))
    return found


def sessions_of_savers(program: Program) -> Iterator[Value]:
    for node in program.function_of:
        match node:
            case ast.Call(ast.Attribute(saver, "save" | "restore"), [session, *_]):
                if "saver" in program.kinds(saver) and (value := program.values.get(session)):
                    yield value
