"""The old text around and inside a statement: its comments, its margin and its unchanged code."""

import ast
import tokenize
from collections.abc import Iterable

from ..reading.modules import Module
from .plan import BREAK_IN_STRING, COMMENT_END, COMMENT_START, Line

Range = tuple[int, int]
_LAYOUT = (
    tokenize.COMMENT,
    tokenize.NL,
    tokenize.NEWLINE,
    tokenize.INDENT,
    tokenize.DEDENT,
    tokenize.ENDMARKER,
)


class OldText:
    def __init__(self, module: Module) -> None:
        self._module, self._layout = module, module.layout
        self._comments = {token.start[0]: token for token in module.tokens if token.type == tokenize.COMMENT}
        self._code_lines: set[int] = set()
        characters = list(module.text)
        # A string that is a whole statement is prose, and moves with its margin.
        prose = {
            node.lineno for node in module.scopes.of_type(ast.Expr) if isinstance(node.value, ast.Constant)
        }
        for token in (token for token in module.tokens if token.type not in _LAYOUT):
            self._code_lines.update(range(token.start[0], token.end[0] + 1))
            is_prose = token.start[0] in prose and self._keeps_margin(token)
            for line in () if is_prose else range(token.start[0], token.end[0]):
                characters[self._layout.line_start(line + 1) - 1] = BREAK_IN_STRING
        self._text = "".join(characters)

    def _keeps_margin(self, string: tokenize.TokenInfo) -> bool:
        margin = self._layout.margin(string.start[0])
        return all(
            not line or (line.startswith(margin) and line.strip()) for line in string.string.split("\n")[1:]
        )

    def spliced(self, extent: Range, parts: Iterable[tuple[Range, str]], statement: ast.AST) -> str:
        """The old code with some parts replaced. Its later lines lose the statement's margin."""
        margin = self._layout.margin(getattr(statement, "lineno", 1))
        pieces, done = [], extent[0]
        for (start, end), code in [*sorted(parts), ((extent[1], extent[1]), "")]:
            pieces += [self._text[done:start].replace(f"\n{margin}", "\n"), code]
            done = end
        return "".join(pieces)

    def above(self, line: int) -> list[str]:
        """The comments and empty lines directly above a line."""
        first = line
        while first > 1 and first - 1 not in self._code_lines:
            first -= 1
        lines = self._module.script.lines
        margin = self._layout.margin(line) if line <= len(lines) else ""
        texts = (text.rstrip() for text in lines[first - 1 : line - 1])
        return [text.removeprefix(margin) if text.startswith(margin) else text.lstrip() for text in texts]

    def at_the_end(self) -> Line:
        return Line(above=self.above(len(self._module.script.lines) + 1))

    def give_comments(self, line: Line, extent: Range, others: Iterable[Line] = ()) -> None:
        """Those of the old code in `extent`. One from inside it that the new code has lost goes above."""
        first, last = self._layout.line_at(extent[0]), self._layout.line_at(extent[1] - 1)
        if not self._text[self._layout.line_start(first) : extent[0]].strip():
            line.above = [*self.above(first), *line.above]
        codes = " ".join(each.code for each in (line, *others))
        inside = (self._comments[number].string for number in range(first, last) if number in self._comments)
        line.above += [comment for comment in inside if comment not in codes]
        if comment := self._comments.get(last):
            gap = self._text[extent[1] : self._module.offset(comment.start)]
            if not gap.strip(" \t;"):
                line.note = gap.lstrip(";") + comment.string

    def comment_after(self, node: ast.expr) -> str:
        """The mark for a comment that follows an argument, inside its call."""
        comment, end = self._comments.get(node.end_lineno or 0), self._layout.extent(node)[1]
        if comment is None or self._text[end : self._module.offset(comment.start)].strip() not in ("", ","):
            return ""
        return f"{COMMENT_START}{comment.string}{COMMENT_END}"

    def clause_extent(self, block: list[ast.stmt], start: int | None) -> Range:
        """Of the header of a block. Without a start, it is a bare keyword such as `else`."""
        colon = self._module.colon_before(block[0])
        if start is None:
            line = self._layout.line_at(colon)
            start = self._layout.line_start(line) + len(self._layout.margin(line))
        return start, colon + 1

    def shape(self, clause: Line, extent: Range, block: list[ast.stmt]) -> None:
        """Gives a clause the indentation that its block had."""
        outer = self._layout.margin(self._layout.line_at(extent[0]))
        clause.is_inline = self._layout.line_at(extent[1] - 1) == block[0].lineno
        inner = self._layout.margin(block[0].lineno)
        clause.indentation = inner.removeprefix(outer) or self._layout.indentation
