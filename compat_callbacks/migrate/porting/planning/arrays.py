"""Plans the plain lines that the run shows to need what NumPy no longer does by itself."""

import ast

from ..reading.program import Program
from .coding import Coder


def is_ragged(program: Program, call: ast.AST) -> bool:
    """Whether NumPy made an array of objects here, which it now does only when it is told to."""
    if not isinstance(call, ast.Call) or len(call.args) != 1 or call.keywords:
        return False
    is_array = program.module_of(call).library_name(call.func) in ("numpy.array", "numpy.asarray")
    return is_array and "objects" in program.kinds(call)


def stands_for_a_number(program: Program, node: ast.AST) -> bool:
    """Whether an array of one element was taken for that element here."""
    if "one element" not in program.seen.kinds.get(node, ()):
        return False
    match program.parent(node):
        case ast.Call(ast.Name("int" | "float"), [argument]):
            return argument is node
        case ast.Assign([ast.Subscript(array, index)], source) | ast.AugAssign(
            ast.Subscript(array, index), _, source
        ) if source is node:
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            is_range = any(isinstance(each, ast.Slice) for each in indices)
            return not is_range and f"axes:{len(indices)}" in program.kinds(array)
    return False


def needs_change(program: Program, node: ast.AST) -> bool:
    return is_ragged(program, node) or stands_for_a_number(program, node)


def squeezed(coder: Coder, code: str) -> str:
    """Squeezing does no harm where the value is a number already."""
    imports = coder.site.function.module.scopes.imports
    name = next((each.name for each in imports if each.imported == "numpy"), "np")
    return f"{name}.squeeze({code})"
