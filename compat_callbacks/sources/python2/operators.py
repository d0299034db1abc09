"""Divisions, and comparisons with None."""

import ast
import re
from collections.abc import Iterator

from ..scopes import end, start
from .draft import Code, Draft
from .spelling import Site, Spelling
from .syntax import has_future

Division = ast.BinOp | ast.AugAssign
_GIVES_FLOATS = re.compile(
    r"(math|numpy)\.(sqrt|exp|log\d*|sin|cos|mean|std|var|linalg\.norm|float\d*|pi|e|ceil|floor)"
    r"|numpy\.random\.(rand|randn|random|normal|uniform)|time\.time|random\.(random|uniform)"
    r"|(tensorflow|keras\.backend)\.(to_float|to_double|sqrt|exp|log|norm|sigmoid|tanh|random_normal)"
)
_CASTS = ("astype", "cast")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def _site(node: ast.expr | ast.stmt) -> Site:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def _operands(node: Division) -> tuple[ast.expr, ast.expr]:
    return (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)


def _is_float(code: Code, node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return isinstance(value, float | complex)
        case ast.UnaryOp(ast.USub(), operand):
            return _is_float(code, operand)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow(), right):
            return _is_float(code, left) or _is_float(code, right)
        case ast.Call(ast.Attribute(_, name), [*_, kind]) if name in _CASTS:
            return bool(re.fullmatch(r"""(\w+\.|['"])?float\d*['"]?""", ast.unparse(kind)))
        case ast.Call(ast.Attribute(owner, "reshape" | "sum" | "max" | "copy")) if not code.dotted(owner):
            return _is_float(code, owner)
        case ast.Call(ast.Attribute(_, "rand" | "randn")):
            return True
        case ast.Call(function):
            return code.builtin(function) == "float" or bool(_GIVES_FLOATS.fullmatch(code.dotted(function)))
        case ast.Name() if source := _assigned(code, node):
            return _is_float(code, source)
    return bool(_GIVES_FLOATS.fullmatch(code.dotted(node)))


def _assigned(code: Code, use: ast.Name) -> ast.expr | None:
    """The one value that can reach this use. `+=` and its like do not count, since they keep a float one."""
    if any(use.id in each.names for each in code.scopes.of_type(ast.Global)):
        return None
    bindings = code.scopes.lookup(use.id, use)
    stores = [each for each in bindings if not isinstance(code.parent(each.node), ast.AugAssign)]
    earlier = [each for each in stores if each.since <= start(use)]
    if not earlier or not isinstance(assignment := code.parent(earlier[-1].node), ast.Assign):
        return None
    if len(stores) == 1:
        return assignment.value
    siblings = next(
        body
        for _, body in ast.iter_fields(code.parent(assignment))
        if type(body) is list and assignment in body
    )
    holder = next((each for each in code.scopes.ancestors(use) if each in siblings), None)
    if holder is None or earlier[-1].scope is not code.scopes.scope_of(use):
        return None
    loops = not isinstance(holder, ast.Assign) and any(
        start(use) < each.since <= end(holder) for each in stores
    )
    return None if loops else assignment.value


def _is_integer(code: Code, node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return isinstance(value, int)
        case ast.UnaryOp(ast.USub(), operand):
            return _is_integer(code, operand)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv() | ast.Mod(), right):
            return _is_integer(code, left) and _is_integer(code, right)
        case ast.Call(function):
            return code.builtin(function) in ("len", "int")
    return False


def doubtful_divisions(code: Code) -> Iterator[Division]:
    """Those that the source does not show to be of floats."""
    if not has_future(code.text, "division"):
        for node in code.scopes.of_type(ast.BinOp, ast.AugAssign):
            if isinstance(node.op, ast.Div) and not any(_is_float(code, each) for each in _operands(node)):
                yield node


def translate_divisions(draft: Draft, spelling: Spelling) -> None:
    for node in doubtful_divisions(draft):
        left, right = _operands(node)
        slash, mattered = draft.find("/", draft.extent(left)[1]), spelling.mattered(_site(node))
        if mattered == {True} or (_is_integer(draft, left) and _is_integer(draft, right)):
            draft.splice(slash, slash + 1, "//")
            draft.note(node, "`/` rounded down between these integers", is_silent=True)
        elif mattered != {False}:
            (_divide if isinstance(node, ast.BinOp) else _divide_in_place)(draft, spelling, node, slash)
            message = "`/` rounded down if these are integers: write `/` or `//`, or let --prove find out"
            draft.note(node, message, is_silent=True, is_settled=bool(mattered))


def _to_comma(draft: Draft, first: int, after: int) -> None:
    """Replaces an operator, and the spaces before it on its line."""
    before = draft.text[:first].rstrip(" \t")
    first = first if before.endswith(("\n", "\r")) else len(before)
    draft.splice(first, after, "," if draft.text[after].isspace() else ", ")


def _divide(draft: Draft, spelling: Spelling, node: Division, slash: int) -> None:
    draft.wrap(draft.extent(node), spelling.helper("divide", _site(node)) + "(")
    _to_comma(draft, slash, slash + 1)


def _divide_in_place(draft: Draft, spelling: Spelling, node: Division, slash: int) -> None:
    target, extent = _operands(node)[0], draft.extent(node)
    can_be_repeated = not any(isinstance(each, ast.Call | ast.Div) for each in ast.walk(target))
    if isinstance(target, ast.Subscript) and not can_be_repeated:
        # The index is worked out once, as it may be drawn at random.
        bracket = draft.find("[", draft.extent(target.value)[1])
        draft.wrap(extent, spelling.helper("divide_item", _site(node)) + "(")
        draft.splice(bracket, bracket + 1, f", {spelling.helper('key')}[")
        _to_comma(draft, slash, slash + 2)
    else:
        call = f"{spelling.helper('divide_in_place', _site(node))}({ast.unparse(target)},"
        draft.splice(slash, slash + 2, f"= {call}")
        draft.wrap(extent, "")


def _is_tested(code: Code, name: str) -> bool:
    """Whether the author provides for its being None."""
    return bool(
        re.search(
            r"\b{0} +(is|[=!]= *None|and|or)\b|\b(not|if) +{0} *[:)]".format(re.escape(name)), code.text
        )
    )


def translate_orderings(draft: Draft, spelling: Spelling) -> None:
    """`best = None` and then `if score > best`."""
    unset = {
        ast.unparse(target)
        for node in draft.scopes.of_type(ast.Assign)
        if isinstance(node.value, ast.Constant) and node.value.value is None
        for target in node.targets
    }
    unset |= {
        parameter.arg
        for node in draft.scopes.of_type(ast.arguments)
        for parameter, default in zip(reversed(node.args), reversed(node.defaults), strict=False)
        if isinstance(default, ast.Constant) and default.value is None
    }
    for node in draft.scopes.of_type(ast.Compare) if unset else ():
        is_ordering = all(isinstance(each, _ORDERINGS) for each in node.ops)
        for operand in (node.left, *node.comparators) if is_ordering else ():
            name, mattered = ast.unparse(operand), spelling.mattered(_site(operand))
            if name in unset and (
                any(mattered) if mattered else spelling.is_exact or not _is_tested(draft, name)
            ):
                draft.wrap(draft.extent(operand), spelling.helper("ordered", _site(operand)) + "(")
                draft.note(node, "None was less than any number")
