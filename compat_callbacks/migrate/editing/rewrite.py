"""Carries edits out, and keeps all that they do not touch."""

import ast
import collections
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from ..source.facts import Observation
from ..source.script import Script
from . import edits
from .alignment import realigned
from .findings import Finding
from .lists import argument_splices
from .splices import Layout, Splice, closing, moved_lines, opening, replacing, spliced, surviving
from .statements import Statements

_AtLine = TypeVar("_AtLine", Finding, Observation)


class Rewriter:
    """One pass of edits over one text."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._layout = Layout(script)
        self._statements = Statements(self._layout)
        self._edits: dict[ast.AST, list[edits.Edit]] = collections.defaultdict(list)
        self._reasons: dict[str, ast.stmt] = {}
        self._splices: list[Splice] = []

    def accept(self, changes: Iterable[edits.Edit]) -> bool:
        """Take on all of the edits, or none if one cannot be made."""
        changes = list(changes)
        if not all(map(self._is_possible, changes)):
            return False
        for edit in changes:
            if isinstance(edit, edits.Explain):
                if edit.comment not in self._script.text and self._statements.can_take_lines(edit.node):
                    self._reasons.setdefault(edit.comment, edit.node)
            elif edit not in self._edits[edit.node]:
                self._edits[edit.node].append(edit)
        return True

    def rewrite(self) -> str:
        statements = {node: own for node, own in self._edits.items() if isinstance(node, ast.stmt)}
        splices = list(self._statements.splices(statements))
        for node, own in self._edits.items():
            splices += () if node in statements else self._expression(node, own)
        splices += (self._statements.above(node, [comment]) for comment, node in self._reasons.items())
        splices = surviving(splices)
        self._splices = surviving([*splices, *self._saved_comments(splices)])
        return realigned(self._layout, self._splices, spliced(self._script.text, self._splices))

    def moved(self, items: Sequence[_AtLine]) -> list[_AtLine]:
        """What was at lines of the old text, at their places in the rewritten one."""
        lines = moved_lines(self._layout, self._splices, (item.line for item in items))
        return [dataclasses.replace(item, line=line) for item, line in zip(items, lines, strict=True)]

    def _is_possible(self, edit: edits.Edit) -> bool:
        if isinstance(edit, edits.Insert | edits.Annotate):
            return self._statements.can_take_lines(edit.node)
        strings = [
            node for node in self._script.scopes.ancestors(edit.node) if isinstance(node, ast.JoinedStr)
        ]
        if not strings:
            return True
        # Before Python 3.12 an f-string cannot hold its own quotes, and places in a long one are wrong.
        codes = [getattr(edit, field.name) for field in dataclasses.fields(edit)]
        mark = self._script.source(strings[-1])[-1]
        is_in_place = "".join(self._script.source(edit.node).split()).replace('"', "'") == "".join(
            ast.unparse(edit.node).split()
        )
        return is_in_place and not any(isinstance(code, str) and mark in code for code in codes)

    def _expression(self, node: ast.AST, own: list[edits.Edit]) -> Iterator[Splice]:
        start, end = extent = self._layout.extent(node)
        changes = [edit for edit in own if isinstance(edit, edits.ChangeArgument)]
        additions = [edit for edit in own if isinstance(edit, edits.AddArgument)]
        if isinstance(node, ast.Call) and (changes or additions):
            yield from argument_splices(self._layout, node, changes, additions)
        wraps = [edit for edit in own if isinstance(edit, edits.Wrap)]
        yield from (opening(start, wrap.before, extent) for wrap in reversed(wraps))
        yield from (closing(end, wrap.after, extent) for wrap in wraps)
        for edit in own:
            if isinstance(edit, edits.Replace):
                yield replacing(extent, edit.code)
            elif isinstance(edit, edits.Rename) and isinstance(node, ast.Attribute):
                yield replacing((end - len(node.attr), end), edit.name)

    def _saved_comments(self, splices: list[Splice]) -> Iterator[Splice]:
        """A comment inside a part that is removed goes above its statement."""
        for splice in splices:
            lost = [
                text for text in self._layout.comments(splice.start, splice.end) if text not in splice.code
            ]
            if lost:
                line = self._layout.line_at(splice.start)
                earlier = [
                    statement
                    for statement in self._script.nodes(ast.stmt)
                    if statement.lineno <= line and self._statements.can_take_lines(statement)
                ]
                yield self._statements.above(earlier[-1] if earlier else self._script.tree.body[0], lost)
