"""Keeps arguments lined up under their call's bracket, when an edit moves the bracket."""

import ast
import bisect
import itertools
import tokenize

from ...sources.scopes import start
from ...sources.text import split_lines
from .splices import Layout, Splice


def realigned(layout: Layout, splices: list[Splice], text: str) -> str:
    """`text` is what the splices made of the layout's. Only margins change."""
    lines = split_lines(text)
    moves = _moves_of_brackets(layout, splices, lines)
    if not any(moves.values()):
        return text
    shifts: dict[int, int] = {}
    open_brackets, last_line = [0], 0
    for token in tokenize.generate_tokens((line.rstrip("\r\n") + "\n" for line in lines).__next__):
        line = token.start[0]
        if line > last_line and token.string.strip():
            shifts[line] = open_brackets[-1]
        last_line = token.end[0]
        if token.type == tokenize.OP and token.string in "([{":
            is_known = token.start in moves
            open_brackets.append(moves[token.start] + shifts.get(line, 0) if is_known else open_brackets[-1])
        elif token.type == tokenize.OP and token.string in ")]}":
            open_brackets.pop()
    return "".join(_shifted(line, shifts.get(number, 0)) for number, line in enumerate(lines, 1))


def _shifted(line: str, shift: int) -> str:
    return " " * shift + line if shift > 0 else line.removeprefix(" " * -shift)


def _moves_of_brackets(layout: Layout, splices: list[Splice], lines: list[str]) -> dict[tuple[int, int], int]:
    """How far right each bracket with arguments under it has gone, by its new line and column."""
    ends = [splice.end for splice in splices]
    growth = [0, *itertools.accumulate(len(each.code) - (each.end - each.start) for each in splices)]
    starts = [0, *itertools.accumulate(map(len, lines))]
    moves = {}
    for call in (node for node in layout.script.nodes(ast.Call) if node.end_lineno != node.func.end_lineno):
        place = layout.extent(call.func)[1]
        line, before = layout.line_at(place), bisect.bisect_right(ends, place)
        column = place - layout.line_start(line)
        later = [start(node)[0] for node in (*call.args, *call.keywords) if start(node)[0] > line]
        is_replaced = before < len(splices) and splices[before].start <= place
        is_hanging = layout.text[place : place + 2] in ("(\n", "(\r")
        if later and layout.margin(later[0]) == " " * (column + 1) and not (is_replaced or is_hanging):
            new_line = bisect.bisect_right(starts, place + growth[before])
            new_column = place + growth[before] - starts[new_line - 1]
            moves[new_line, new_column] = new_column - column
    return moves
