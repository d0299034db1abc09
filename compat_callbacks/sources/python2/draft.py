"""A text under translation: what its names refer to, and the edits that are made to it."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..scopes import Scopes
from ..text import parse, split_lines

_COMMENT_OR_CHARACTER = re.compile(r"(?s)#[^\r\n]*|.")
_CLOSING, _OPENING, _REPLACING = range(3)
# What a star import from these brings is known not to hide a built-in name that is translated.
_KNOWN_PACKAGES = ("numpy", "keras", "tensorflow", "math", "random", "time", "pylab", "scipy", "sklearn")


class _Edit(NamedTuple):
    start: int
    kind: int
    rank: tuple[int, int]  # among those that open or close at one place
    end: int
    code: str


@dataclass(frozen=True)
class Change:
    line: int
    message: str
    is_silent: bool  # Python 3 would run the old line, with another result
    is_settled: bool = True  # if not, a helper decides at run time what only a run can show


class Code:
    """A parsed text."""

    def __init__(self, text: str, scopes: Scopes | None = None) -> None:
        self.text, self.scopes = text, scopes or Scopes(parse(text))
        self._stars = [
            node.module or ""
            for node in self.scopes.of_type(ast.ImportFrom)
            if any(alias.name == "*" for alias in node.names)
        ]
        self.has_unknown_names = any(name.partition(".")[0] not in _KNOWN_PACKAGES for name in self._stars)

    def parent(self, node: ast.AST) -> ast.AST:
        return self.scopes.parents[node]

    def call_of(self, node: ast.AST) -> ast.Call | None:
        """The call whose function this is."""
        parent = self.parent(node)
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def builtin(self, node: ast.AST) -> str:
        """The name, if nothing in the file binds it."""
        if not isinstance(node, ast.Name) or "builtins" in self._stars or self.scopes.lookup(node.id, node):
            return ""
        return node.id

    def dotted(self, node: ast.AST) -> str:
        """The imported name that this refers to."""
        if isinstance(node, ast.Attribute):
            return (head := self.dotted(node.value)) and f"{head}.{node.attr}"
        bindings = self.scopes.lookup(node.id, node) if isinstance(node, ast.Name) else []
        has_maths = "math" in self._stars and not {"numpy", "pylab", "scipy"} & {*self._stars}
        if has_maths and self.builtin(node) in ("floor", "ceil"):
            return f"math.{self.builtin(node)}"
        return (bindings[0].imported or "") if bindings else ""

    def taken_by(self, node: ast.AST) -> str:
        """The built-in function whose first argument this is."""
        call = self.parent(node)
        return self.builtin(call.func) if isinstance(call, ast.Call) and call.args[:1] == [node] else ""

    def loads(self) -> Iterator[ast.Name | ast.Attribute]:
        nodes = self.scopes.of_type(ast.Name, ast.Attribute)
        return (node for node in nodes if isinstance(node.ctx, ast.Load))


class Draft(Code):
    """Edits add no line, so that each keeps its number."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._lines = split_lines(text)
        self._starts = [0, *itertools.accumulate(map(len, self._lines))]
        self._edits: list[_Edit] = []
        self.changes: list[Change] = []

    def extent(self, node: ast.AST) -> tuple[int, int]:
        assert isinstance(node, ast.expr | ast.stmt | ast.keyword) and node.end_lineno
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int | None) -> int:
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:column].decode())

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.extent(node))]

    def find(self, character: str, start: int) -> int:
        """Its next place outside comments. No string may come before it."""
        found = _COMMENT_OR_CHARACTER.finditer(self.text, start)
        return next(each.start() for each in found if each[0] == character)

    def note(self, node: ast.AST, message: str, is_silent: bool = False, is_settled: bool = True) -> None:
        self.changes.append(Change(getattr(node, "lineno", 1), message, is_silent, is_settled))

    def splice(self, start: int, end: int, code: str, joint: str = " \\") -> None:
        breaks = re.findall(r"\r\n|\r|\n", self.text[start:end])
        self._edits.append(_Edit(start, _REPLACING, (0, 0), end, code + "".join(joint + n for n in breaks)))

    def replace(self, node: ast.AST, code: str) -> None:
        start, end = self.extent(node)
        ends_line = isinstance(node, ast.stmt) and not self.text[end:].lstrip(" \t").startswith(";")
        self.splice(start, end, code, "" if ends_line else " \\")

    def wrap(self, extent: tuple[int, int], before: str, after: str = ")", is_outer: bool = False) -> None:
        """A wrap `is_outer` if it serves the code around an expression, which may have a wrap of its own."""
        (start, end), count = extent, len(self._edits) - is_outer * 2**30
        self._edits.append(_Edit(start, _OPENING, (-end, count), start, before))
        self._edits.append(_Edit(end, _CLOSING, (-start, -count), end, after))

    def edited(self) -> str:
        pieces, done = [], 0
        for edit in sorted(self._edits):
            pieces += [self.text[done : edit.start], edit.code]
            done = edit.end
        return "".join([*pieces, self.text[done:]])
