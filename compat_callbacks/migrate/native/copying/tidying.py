"""Takes out what only serves this package: types, examples and remarks for its checkers."""

import ast
import re
from collections.abc import Iterator

from .snippets import WIDTH, Edit, Snippet, bracketed, rewritten

_FOR_CHECKERS = re.compile(r" +# (type: ignore(\[.*?\])?|noqa(: \w+(, \w+)*)?)")
_EXAMPLE = re.compile(r"\n\s+Example:\n.*```\n( *)", re.DOTALL)


def tidied(text: str) -> str:
    return rewritten(_FOR_CHECKERS.sub("", text), _signatures, _variables, _examples, _brackets)


def _signatures(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        if not isinstance(node, ast.FunctionDef):
            continue
        arguments = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
        if node.returns or any(argument.annotation for argument in arguments):
            start = snippet.span(node)[0]
            end = snippet.text.rindex(":", start, snippet.extent(node.body[0])[0]) + 1
            parameters = list(_parameters(snippet, node.args))
            yield Edit(start, end, bracketed(f"def {node.name}(", parameters, "):", node.col_offset))


def _parameters(snippet: Snippet, node: ast.arguments) -> Iterator[str]:
    def spelled(argument: ast.arg, default: ast.expr | None) -> str:
        return f"{argument.arg}={snippet.source(default)}" if default else argument.arg

    positional = [*node.posonlyargs, *node.args]
    defaults = [*[None] * (len(positional) - len(node.defaults)), *node.defaults]
    for argument, default in zip(positional, defaults, strict=True):
        yield spelled(argument, default)
        if [argument] == node.posonlyargs[-1:]:
            yield "/"
    if node.vararg or node.kwonlyargs:
        yield f"*{node.vararg.arg if node.vararg else ''}"
    yield from map(spelled, node.kwonlyargs, node.kw_defaults)
    if node.kwarg:
        yield f"**{node.kwarg.arg}"


def _variables(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        if not isinstance(node, ast.AnnAssign) or _has_fields(snippet.parents[node]):
            continue
        if not node.value:
            yield snippet.remove(node)
            return
        start, end = snippet.span(node.target)[1], snippet.span(node.annotation)[1]
        yield Edit(start, snippet.text.index("=", end), " ")


def _has_fields(node: ast.AST) -> bool:
    """There the annotations are the definition."""
    heading = [*node.bases, *node.decorator_list] if isinstance(node, ast.ClassDef) else []
    return any(re.search("NamedTuple|TypedDict|dataclass", ast.unparse(each)) for each in heading)


def _examples(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            yield snippet.replace(node, _EXAMPLE.sub(r"\n\1", snippet.source(node)))


def _brackets(snippet: Snippet) -> Iterator[Edit]:
    """Those around a value that has become short enough for one line."""
    for node in snippet.nodes:
        if not isinstance(node, ast.Assign | ast.Return) or not node.value:
            continue
        code, value = snippet.source(node), snippet.source(node.value)
        found = re.fullmatch(rf"(.*)\(\n\s*{re.escape(value)}\s*\)", code)
        line = found and found[1] + re.sub(r"\n +", " ", value)
        is_plain = not re.search(r'#|"""|[(\[{]\n', value)
        if line and is_plain and node.col_offset + len(line) <= WIDTH:
            yield snippet.replace(node, line)
