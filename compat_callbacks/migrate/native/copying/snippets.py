"""The text of one definition, edited in place so that its comments and layout stay."""

import ast
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

WIDTH = 110


class Edit(NamedTuple):
    start: int
    end: int
    code: str


class Snippet:
    def __init__(self, text: str) -> None:
        self.text, self.tree = text, ast.parse(text)
        self.lines = text.splitlines(keepends=True)
        self._starts = [0, *itertools.accumulate(map(len, self.lines))]
        self.nodes = list(ast.walk(self.tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def _offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def span(self, node: ast.AST) -> tuple[int, int]:
        place = vars(node)
        return (
            self._offset(place["lineno"], place["col_offset"]),
            self._offset(place["end_lineno"], place["end_col_offset"]),
        )

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def replace(self, node: ast.AST, code: str) -> Edit:
        return Edit(*self.span(node), code)

    def extent(self, first: ast.stmt, last: ast.stmt | None = None) -> tuple[int, int]:
        """The whole lines of some statements, with the decorators and comments above them."""
        line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ()))) - 1
        while line and self.lines[line - 1].lstrip().startswith("#"):
            line -= 1
        return self._starts[line], self._starts[(last or first).end_lineno or 0]

    def block(self, first: ast.stmt, last: ast.stmt | None = None) -> str:
        return self.text[slice(*self.extent(first, last))]

    def siblings(self, statement: ast.stmt) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self.parents[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def remove(self, first: ast.stmt, last: ast.stmt | None = None) -> Edit:
        siblings = self.siblings(first)
        start, end = self.extent(first, last)
        if (siblings[0], siblings[-1]) == (first, last or first):
            return Edit(start, end, f"{' ' * first.col_offset}pass\n")
        is_spaced = self.text[:start].endswith("\n\n") and self.text[end : end + 1] in ("\n", "")
        is_first = first is siblings[0] and self.text[end : end + 1] == "\n"
        return Edit(start - is_spaced, end + is_first, "")

    def edited(self, edits: Iterable[Edit]) -> str:
        """Of edits that overlap, only the outermost is made."""
        pieces, done = [], 0
        for start, end, code in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if start >= done:
                pieces += [self.text[done:start], code]
                done = end
        return "".join([*pieces, self.text[done:]])


Rewrite = Callable[[Snippet], Iterator[Edit]]


def rewritten(text: str, *rewrites: Rewrite) -> str:
    """Apply them until none changes anything. Each waits until those before it are done."""
    while True:
        snippet = Snippet(text)
        results = (snippet.edited(rewrite(snippet)) for rewrite in rewrites)
        text = next((result for result in results if result != snippet.text), text)
        if text == snippet.text:
            return text


def bracketed(opening: str, items: list[str], closing: str, indent: int) -> str:
    """On one line if they fit. `opening` starts at the column `indent`."""
    line, margin = ", ".join(items), " " * indent
    if indent + len(opening + line + closing) <= WIDTH:
        return opening + line + closing
    rows = [line] if indent + 4 + len(line) <= WIDTH else [f"{item}," for item in items]
    return "".join([opening, *(f"\n{margin}    {row}" for row in rows), f"\n{margin}{closing}"])


def literal(value: object) -> str:
    text = repr(value)
    return text if '"' in text else text.replace("'", '"')
