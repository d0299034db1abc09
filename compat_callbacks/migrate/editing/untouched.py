"""Hides the statements that no edit touches from LibCST, whose time goes with the number of nodes.

Each run of them becomes one string literal of as many lines, so that everything else keeps its place.
"""

import ast
import bisect
import itertools
import re
import uuid
from collections.abc import Iterable, Iterator

from ..source.script import Script
from .edits import Span


class UntouchedCode:
    def __init__(self, script: Script, touched: Iterable[Span]) -> None:
        self._lines = script.lines
        # LibCST learns the file's indentation from its first indented statement.
        indented = next((node.lineno for node in script.nodes(ast.stmt) if self._is_indented(node)), 0)
        self._kept = sorted({indented, *(line for first, last in touched for line in (first[0], last[0]))})
        self._mark = uuid.uuid4().hex
        self._hidden: list[str] = []
        lines = list(self._lines)
        for first, last in self._runs(script.tree):
            whole = "".join(self._lines[first - 1 : last])
            code = whole.strip("\r\n").lstrip(" \t")
            line_ends = "".join(re.findall(r"[\r\n]", code))
            literal = f'"""{self._mark}:{len(self._hidden)}{line_ends}"""'
            lines[first - 1 : last] = [whole.replace(code, literal, 1), *[""] * (last - first)]
            self._hidden.append(code)
        self.text = "".join(lines)

    def put_back(self, text: str) -> str:
        return re.sub(rf'"""{self._mark}:(\d+)[\r\n]*"""', lambda match: self._hidden[int(match[1])], text)

    def _runs(self, node: ast.AST) -> Iterator[tuple[int, int]]:
        """The first and last line of each run of statements that can be hidden."""
        for _, children in ast.iter_fields(node):
            if not isinstance(children, list):
                continue
            blocks = [child for child in children if isinstance(child, ast.stmt | ast.ExceptHandler)]
            for can_hide, group in itertools.groupby(blocks, self._can_hide):
                run = list(group)
                if can_hide:
                    yield _first_line(run[0]), run[-1].end_lineno or 0
                else:
                    yield from itertools.chain.from_iterable(map(self._runs, run))

    def _can_hide(self, node: ast.stmt | ast.ExceptHandler) -> bool:
        last = node.end_lineno or 0
        is_touched = bisect.bisect_left(self._kept, _first_line(node)) < bisect.bisect_right(self._kept, last)
        before = self._lines[node.lineno - 1].encode()[: node.col_offset]
        after = self._lines[last - 1].encode()[node.end_col_offset :].strip()
        has_own_lines = not before.strip(b" \t") and after[:1] in (b"", b"#")
        is_clause = self._lines[node.lineno - 1].lstrip().startswith(("elif", "except"))
        return has_own_lines and not is_touched and not is_clause

    def _is_indented(self, node: ast.stmt) -> bool:
        return self._lines[node.lineno - 1][: node.col_offset].isspace()


def _first_line(node: ast.stmt | ast.ExceptHandler) -> int:
    return min(found.lineno for found in (node, *getattr(node, "decorator_list", ())))
