"""Edits as replacements of ranges of characters, and the text that results."""

import ast
import bisect
import functools
import itertools
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..source.script import Script

Range = tuple[int, int]
LINE_END = re.compile(r"\r\n|\r|\n")
_CLOSES, _OPENS, _REPLACES = range(3)


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    code: str
    owner: Range  # the code that it belongs to, and goes with
    order: tuple[int, int]  # among those that start at one place


def replacing(extent: Range, code: str) -> Splice:
    return Splice(*extent, code, extent, (_REPLACES, 0))


def opening(place: int, code: str, owner: Range) -> Splice:
    """An insertion that belongs with what follows it. Those of larger owners come first."""
    return Splice(place, place, code, owner, (_OPENS, owner[0] - owner[1]))


def closing(place: int, code: str, owner: Range) -> Splice:
    """An insertion that belongs with what precedes it. Those of larger owners come last."""
    return Splice(place, place, code, owner, (_CLOSES, owner[1] - owner[0]))


class Layout:
    """Where things are in a script's text, counted in characters from its start."""

    def __init__(self, script: Script) -> None:
        self.script, self.text = script, script.text
        self._starts = [0, *itertools.accumulate(map(len, script.lines))]
        self.newline = found[0] if (found := LINE_END.search(self.text)) else "\n"

    def extent(self, node: ast.AST) -> Range:
        first, last = (self._starts[line - 1] + column for line, column in self.script.span(node))
        return first, last

    def line_start(self, line: int) -> int:
        return self._starts[line - 1]

    def line_at(self, place: int) -> int:
        return min(bisect.bisect_right(self._starts, place), len(self.script.lines))

    def margin(self, line: int) -> str:
        text = self.script.lines[line - 1]
        return text[: len(text) - len(text.lstrip(" \t"))]

    def comments(self, start: int, end: int) -> list[str]:
        if "#" not in self.text[start:end]:
            return []
        return [comment for place, comment in self._comments if start <= place < end]

    @functools.cached_property
    def _comments(self) -> list[tuple[int, str]]:
        lines = (line.rstrip("\r\n") + "\n" for line in self.script.lines)
        return [
            (self.line_start(token.start[0]) + token.start[1], token.string)
            for token in tokenize.generate_tokens(lines.__next__)
            if token.type == tokenize.COMMENT
        ]

    @functools.cached_property
    def indentation(self) -> str:
        margins = (self.margin(node.lineno) for node in self.script.nodes(ast.stmt))
        return next(filter(None, margins), "    ")


def surviving(splices: Iterable[Splice]) -> list[Splice]:
    """In the order of the text, without those whose code another one replaces."""
    splices = list(splices)
    outermost: list[Splice] = []
    for splice in sorted((s for s in reversed(splices) if s.end > s.start), key=lambda s: (s.start, -s.end)):
        if not outermost or splice.end > outermost[-1].end:
            outermost.append(splice)
    starts = [splice.start for splice in outermost]

    def is_lost(insertion: Splice) -> bool:
        index = bisect.bisect_right(starts, insertion.owner[0]) - 1
        if index < 0 or insertion.owner[1] > outermost[index].end:
            return False
        around = outermost[index]
        return insertion.owner != around.owner or not around.code

    insertions = [splice for splice in splices if splice.start == splice.end and not is_lost(splice)]
    return sorted(insertions + outermost, key=lambda splice: (splice.start, splice.order))


def spliced(text: str, splices: list[Splice]) -> str:
    pieces, done = [], 0
    for splice in splices:
        pieces += [text[done : splice.start], splice.code]
        done = max(done, splice.end)
    return "".join([*pieces, text[done:]])


def moved_lines(layout: Layout, splices: list[Splice], lines: Iterable[int]) -> Iterator[int]:
    """Where lines of the old text are in the new one. A line that went is where its successor is."""
    for line in lines:
        line = min(line, len(layout.script.lines))
        place = layout.line_start(line) + len(layout.margin(line))
        for splice in itertools.takewhile(lambda found: found.start <= place, splices):  # noqa: B023
            line -= len(LINE_END.findall(layout.text, splice.start, min(splice.end, place)))
            line += len(LINE_END.findall(splice.code)) if splice.end <= place else 0
        yield line
