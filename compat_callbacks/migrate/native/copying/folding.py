"""Takes out what cannot happen on Keras 3 in eager mode."""

import ast
import textwrap
from collections.abc import Iterator

from .snippets import Edit, Snippet, bracketed, rewritten

# What each expression is in a copy.
_KNOWN = {
    "self._keras": "keras",
    "self._is_keras_3": "True",
    "cls._keras": "keras",
    "cls._is_keras_3": "True",
    "hasattr(keras, 'ops')": "True",
    "tf.compat.v1.executing_eagerly_outside_functions()": "True",
    "KERAS_PACKAGES": '("keras",)',
    "registry.IS_COPY": "True",
}


def for_keras_3(text: str) -> str:
    return rewritten(
        text, _reasons, _known, _conditions, _branches, _unreachable, _aliases, _merged_dictionaries
    )


def _reasons(snippet: Snippet) -> Iterator[Edit]:
    """A comment above a condition that is about to be decided speaks of the other case."""
    for node in snippet.nodes:
        if isinstance(node, ast.If) and any(
            _KNOWN.get(ast.unparse(part)) == "True" for part in ast.walk(node.test)
        ):
            yield Edit(snippet.extent(node)[0], snippet.span(node)[0] - node.col_offset, "")


def _known(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        match node:
            case ast.Call(ast.Name("private"), [owner, ast.Constant(str(name))]):
                yield snippet.replace(node, f"{snippet.source(owner)}.{name}")
            case ast.Call(ast.Attribute(ast.Name("registry"), "part"), [ast.Constant(name), _]):
                yield snippet.replace(node, str(name))
            case ast.Tuple([_, _, *_, ast.Constant("tf_keras") as last]):
                yield Edit(snippet.span(node.elts[-2])[1], snippet.span(last)[1], "")
            case ast.Name() | ast.Attribute() | ast.Call(ast.Name() | ast.Attribute()):
                if code := _KNOWN.get(ast.unparse(node)):
                    yield snippet.replace(node, code)


def _truth(node: ast.AST) -> bool | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, bool) else None


def _operand(snippet: Snippet, node: ast.expr, *looser: type) -> str:
    code = snippet.source(node)
    return f"({code})" if isinstance(node, (ast.NamedExpr, ast.Lambda, *looser)) else code


def _conditions(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        match node:
            case ast.UnaryOp(ast.Not(), operand) if _truth(operand) is not None:
                yield snippet.replace(node, str(not _truth(operand)))
            case ast.IfExp(test, body, orelse) if _truth(test) is not None:
                yield snippet.replace(node, _operand(snippet, body if _truth(test) else orelse))
            case ast.BoolOp() if (code := _simpler(snippet, node)) is not None:
                yield snippet.replace(node, code)


def _simpler(snippet: Snippet, node: ast.BoolOp) -> str | None:
    """In `x or False` the constant is a value, unless only the truth of the whole counts."""
    deciding = isinstance(node.op, ast.Or)
    is_test = getattr(snippet.parents[node], "test", None) is node
    truths = list(map(_truth, node.values))
    if deciding in truths and (is_test or truths[0] is deciding):
        return str(deciding)
    left = [value for value in node.values if _truth(value) is not (not deciding)]
    if truths[-1] is (not deciding) and not (is_test and left):
        left.append(node.values[-1])
    if left == node.values:
        return None
    operands = (_operand(snippet, value, ast.IfExp, ast.BoolOp) for value in left)
    return (" or " if deciding else " and ").join(operands)


def _branches(snippet: Snippet) -> Iterator[Edit]:
    """One at a time, since a block must not lose all its statements."""
    for node in snippet.nodes:
        if isinstance(node, ast.If) and _truth(node.test) is not None:
            yield _taken(snippet, node, node.body if _truth(node.test) else node.orelse)
            return


def _taken(snippet: Snippet, node: ast.If, branch: list[ast.stmt]) -> Edit:
    is_elif, margin = snippet.source(node).startswith("elif"), " " * node.col_offset
    if not branch:
        return Edit(*snippet.extent(node), "") if is_elif else snippet.remove(node)
    code = snippet.block(branch[0], branch[-1])
    if snippet.source(branch[0]).startswith("elif"):
        code = code if is_elif else code.replace("elif", "if", 1)
    else:
        code = f"{margin}else:\n{code}" if is_elif else textwrap.indent(textwrap.dedent(code), margin)
    return Edit(*snippet.extent(node), code)


def _unreachable(snippet: Snippet) -> Iterator[Edit]:
    for node in snippet.nodes:
        if isinstance(node, ast.Return | ast.Raise):
            siblings = snippet.siblings(node)
            if node is not siblings[-1]:
                yield Edit(snippet.extent(node)[1], snippet.extent(siblings[-1])[1], "")


def _aliases(snippet: Snippet) -> Iterator[Edit]:
    """What is left of `keras = self._keras`."""
    for node in snippet.nodes:
        match node:
            case ast.Assign([ast.Name("keras")], ast.Name("keras")):
                yield snippet.remove(node)


def _merged_dictionaries(snippet: Snippet) -> Iterator[Edit]:
    def items(node: ast.Dict) -> Iterator[str]:
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None and isinstance(value, ast.Dict):
                yield from items(value)
            elif key is None:
                yield f"**{_operand(snippet, value, ast.IfExp, ast.BoolOp)}"
            else:
                yield f"{snippet.source(key)}: {snippet.source(value)}"

    for node in snippet.nodes:
        if isinstance(node, ast.Dict) and any(
            key is None and isinstance(value, ast.Dict)
            for key, value in zip(node.keys, node.values, strict=True)
        ):
            line = snippet.lines[node.lineno - 1]
            yield snippet.replace(node, bracketed("{", [*items(node)], "}", len(line) - len(line.lstrip())))
