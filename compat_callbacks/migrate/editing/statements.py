"""Inserting, replacing and removing statements, with the blank lines and comments around them."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from . import edits
from .lists import without_items
from .splices import Layout, Splice, closing, opening, replacing

_MODULE = re.compile(r"from[\s\\]+([\w.]+)")


class Statements:
    """The edits of one pass that work on whole statements."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._lines = layout, layout.script.lines

    def can_take_lines(self, statement: ast.stmt) -> bool:
        """False in `if a: b`, which has no line for a neighbour of `b`."""
        first = self._line_of(statement)[0]
        return not self._lines[first.lineno - 1].encode()[: first.col_offset].strip()

    def above(self, statement: ast.stmt, comments: Sequence[str]) -> Splice:
        line = _first_line(statement)
        place = self._layout.line_start(line)
        return opening(place, self._as_lines(line, comments), self._everything)

    def splices(self, changes: Mapping[ast.stmt, Sequence[edits.Edit]]) -> Iterator[Splice]:
        replaced: dict[ast.stmt, list[str]] = {}
        followers: dict[ast.stmt, list[str]] = {}
        for statement, own in changes.items():
            imports = [edit for edit in own if isinstance(edit, edits.ChangeImport)]
            added = [line for edit in imports for line in edit.added]
            dropped = {index for edit in imports for index in edit.dropped}
            if codes := [edit.code for edit in own if isinstance(edit, edits.ReplaceStatement)]:
                replaced[statement] = codes[-1].splitlines()
            elif imports and len(dropped) == len(imports[0].node.names):
                replaced[statement] = added
            elif imports:
                yield from self._changed_import(imports[-1], dropped)
                followers[statement] = added
        removed = {statement for statement, codes in replaced.items() if not codes}
        for statement, codes in replaced.items():
            if codes:
                yield replacing(self._layout.extent(statement), codes[0])
                followers[statement] = codes[1:]
        for statement, own in changes.items():
            yield from self._neighbours(statement, own, followers.get(statement, []))
        padded = {
            statement for statement, own in changes.items() if any(isinstance(e, edits.Insert) for e in own)
        }
        for first in {self._line_of(statement)[0] for statement in removed}:
            yield from self._removal(first, removed, padded)

    @property
    def _everything(self) -> tuple[int, int]:
        return -1, len(self._layout.text) + 1

    def _block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self._layout.script.parent(statement)))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def _line_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """A statement, with those that semicolons join it to."""
        block = self._block_of(statement)
        first = last = block.index(statement)
        while first and block[first - 1].end_lineno == block[first].lineno:
            first -= 1
        while last + 1 < len(block) and block[last].end_lineno == block[last + 1].lineno:
            last += 1
        return block[first : last + 1]

    def _changed_import(self, edit: edits.ChangeImport, dropped: set[int]) -> Iterator[Splice]:
        layout = self._layout
        if edit.module and (module := _MODULE.match(layout.text, layout.extent(edit.node)[0])):
            yield replacing(module.span(1), edit.module)
        yield from without_items(layout, [layout.extent(alias) for alias in edit.node.names], dropped)

    def _neighbours(
        self, statement: ast.stmt, own: Sequence[edits.Edit], followers: list[str]
    ) -> Iterator[Splice]:
        layout, joined = self._layout, self._line_of(statement)
        first, last = _first_line(joined[0]), joined[-1].end_lineno or 0
        if followers and (len(joined) > 1 or not self.can_take_lines(statement)):
            yield closing(
                layout.extent(statement)[1], "".join(f"; {code}" for code in followers), self._everything
            )
            followers = []
        line_end = layout.line_start(last) + len(self._lines[last - 1].rstrip("\r\n"))
        for edit in own:
            if isinstance(edit, edits.Annotate):
                yield closing(line_end, f"  {edit.comment}", self._everything)
        inserts = [edit for edit in own if isinstance(edit, edits.Insert)]
        # Imports come first, for the sake of the code that needs them.
        inserts.sort(key=lambda edit: not edit.code.startswith(("import ", "from ")))
        if above := [edit.code for edit in inserts if edit.before]:
            text = self._as_lines(first, above)
            yield opening(layout.line_start(self._heading(joined[0])), text, self._everything)
        if below := followers + [edit.code for edit in inserts if not edit.before]:
            text = self._as_lines(first, below)
            if re.search(r"^(def|class) ", below[-1], re.MULTILINE) and last < len(self._lines):
                text += layout.newline * max(0, 2 - self._blank_lines(last + 1, 1))
            if line_end == len(layout.text):
                text = layout.newline + text.removesuffix(layout.newline)
            yield closing(layout.line_start(last + 1), text, self._everything)

    def _heading(self, statement: ast.stmt) -> int:
        """The first line of the comments that stand above a statement. Those that open a block stay."""
        block, line = self._block_of(statement), _first_line(statement)
        if not (index := block.index(statement)):
            return line
        between = range((block[index - 1].end_lineno or 0) + 1, line)
        return next((number for number in between if self._lines[number - 1].strip()), line)

    def _removal(self, first: ast.stmt, removed: set[ast.stmt], padded: set[ast.stmt]) -> Iterator[Splice]:
        layout, joined, block = self._layout, self._line_of(first), self._block_of(first)
        extents = [layout.extent(statement) for statement in joined]
        if not removed.issuperset(joined):
            yield from without_items(
                layout, extents, {i for i, found in enumerate(joined) if found in removed}
            )
            return
        empties_block = (
            removed.issuperset(block) and padded.isdisjoint(block) and block is not layout.script.tree.body
        )
        if empties_block and block[-1] in joined:
            yield replacing((extents[0][0], extents[-1][1]), "pass")
            return
        top, bottom = first.lineno, joined[-1].end_lineno or 0
        end = layout.line_start(bottom + 1)
        comments = layout.comments(extents[0][0], end)
        leaves_a_gap = block[-1] in joined or self._blank_lines(bottom + 1, 1)
        if leaves_a_gap and not comments and padded.isdisjoint(joined):
            top -= self._blank_lines(top - 1, -1)  # one gap is enough
        yield replacing((layout.line_start(top), end), self._as_lines(first.lineno, comments))

    def _blank_lines(self, line: int, direction: int) -> int:
        count = 0
        while 0 < line <= len(self._lines) and not self._lines[line - 1].strip(" \t\r\n"):
            line, count = line + direction, count + 1
        return count

    def _as_lines(self, like: int, codes: Sequence[str]) -> str:
        """Code with the margin of a line, and the script's own indentation and line ends."""
        layout = self._layout
        lines = [line for code in codes for line in code.rstrip("\n").split("\n")]
        indented = (
            re.sub("^(    )*", lambda m: layout.indentation * (len(m[0]) // 4), line) for line in lines
        )
        return "".join((line and layout.margin(like) + line) + layout.newline for line in indented)


def _first_line(statement: ast.stmt) -> int:
    return min(found.lineno for found in (statement, *getattr(statement, "decorator_list", ())))
