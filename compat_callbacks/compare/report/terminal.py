"""The comparison as a table."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..result import Comparison, SeriesResult
from . import wording

_COLOURS = {"agree": "green", "agrees": "green", "differ": "red", "differs": "red"}
_MOST_ROWS, _MOST_NAMES = 60, 40
_WIDTH_IN_FILES = 160


def show(comparison: Comparison) -> None:
    is_terminal = sys.stdout.isatty()
    text = as_text(
        comparison, Console().width if is_terminal else _WIDTH_IN_FILES, Console().color_system is not None
    )
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def as_text(comparison: Comparison, width: int = _WIDTH_IN_FILES, colour: bool = False) -> str:
    buffer = io.StringIO()
    console = Console(
        file=buffer,
        width=width,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
    )
    for part in _parts(comparison):
        console.print(part, soft_wrap=isinstance(part, Text))
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _text(content: str, style: str = "") -> Text:
    return Text(wording.printable(content), style)


def _parts(comparison: Comparison) -> Iterator[Text | Table]:
    colour = _COLOURS.get(comparison.verdict, "yellow")
    yield _text(f"{comparison.verdict.upper()}: {comparison.summary}", f"bold {colour}")
    yield from map(_text, wording.lead(comparison))
    yield from map(_text, ["", f"A: {comparison.a}", f"B: {comparison.b}", *comparison.notes, ""])
    rows = [result for result in comparison.series if result.status in ("differs", "agrees")]
    if rows:
        yield _table(rows[:_MOST_ROWS])
        if len(rows) > _MOST_ROWS:
            yield _text(f"... and {len(rows) - _MOST_ROWS:,} more, which --json and --html list.")
        yield Text()
    unlisted = defaultdict(list)
    for result in comparison.series:
        if result.status not in ("differs", "agrees"):
            heading = (
                result.status[0].upper() + result.status[1:] + (f" ({result.note})" if result.note else "")
            )
            unlisted[heading].append(
                result.name if result.status == "not comparable" else result.name_a or result.name_b or ""
            )
    for heading, names in unlisted.items():
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        yield _text(f"{heading}: {', '.join(names[:_MOST_NAMES])}{more}")
    yield _text(wording.tally(comparison))


def _table(rows: list[SeriesResult]) -> Table:
    table = Table(
        Column("result", no_wrap=True, min_width=7),
        Column("series", overflow="fold", min_width=min(40, max(len(result.name) for result in rows))),
        Column("points", justify="right", no_wrap=True),
        Column("largest gap", justify="right", no_wrap=True),
        Column("", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    for result in rows:
        cells = (
            result.name,
            wording.points(result),
            wording.largest_difference(result),
            wording.remarks(result),
        )
        table.add_row(_text(result.status, _COLOURS[result.status]), *map(_text, cells))
    return table
