"""The comparison as a table."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ..facts import Facts, SeriesResult
from . import wording

_COLOURS = {"agree": "green", "agrees": "green", "differ": "red", "differs": "red"}
_COLOURS.update({"matched": "green", "not compared": "yellow", "allowed": "yellow"})
_MOST_ENTRIES, _MOST_MATCHED = 20, 8
_MOST_ROWS, _MOST_AGREEING_ROWS, _MOST_NAMES, _WIDEST_NAME = 60, 12, 40, 56


def show(comparison: Facts) -> None:
    text = as_text(comparison, colour=Console().color_system is not None)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def as_text(comparison: Facts, colour: bool = False) -> str:
    buffer = io.StringIO()
    console = Console(file=buffer, force_jupyter=False, color_system="standard" if colour else None)
    for line in _lines(comparison):
        console.print(line, soft_wrap=True)  # Nothing is cropped, and long lines stay whole for grep.
    return buffer.getvalue().rstrip("\n")


def _text(content: str, style: str = "") -> Text:
    return Text(wording.printable(content), style)


def _lines(comparison: Facts) -> Iterator[Text]:
    colour = _COLOURS.get(wording.tone(comparison), "yellow")
    yield _text(f"{comparison.verdict.upper()}: {comparison.summary}", f"bold {colour}")
    yield from map(_text, wording.lead(comparison))
    if slowdown := wording.slowdown(comparison):
        yield _text(slowdown, "yellow")
    sides = [f"{name}: {wording.side(comparison, name)}" for name in "AB"]
    yield from map(_text, ["", *sides, *comparison.notes, ""])
    yield from _ledger(comparison)
    series = wording.series(comparison)
    # What agrees takes little room, so that the verdict stays on the screen.
    has_differences = any(result.status == "differs" for result in series)
    has_differences |= any(entry.status == "differs" for entry in comparison.ledger)
    status, most = ("differs", _MOST_ROWS) if has_differences else ("agrees", _MOST_AGREEING_ROWS)
    rows = [result for result in series if result.status == status]
    if rows:
        yield from _table(rows[:most])
        if len(rows) > most:
            yield _text(f"... and {len(rows) - most:,} more, which --json and --html list.")
        yield Text()
    yield from _lists([result for result in series if result.status != status])
    yield _text(wording.tally(comparison))


def _ledger(comparison: Facts) -> Iterator[Text]:
    if not comparison.ledger:
        return
    yield _text(f"What the scripts show and save ({wording.ledger_tally(comparison)})", "bold")
    others = [entry for entry in wording.ledger(comparison) if entry.status != "matched"]
    for entry in others[:_MOST_ENTRIES]:
        lines = wording.entry_lines(entry)
        status = _text(f"{entry.status:13}", _COLOURS[entry.status])
        yield Text.assemble(status, _text(f"{entry.kind}:{entry.name}" + f" ({lines})" * bool(lines)))
        yield _text(f"{'':14} {entry.detail}", "dim")
    if len(others) > _MOST_ENTRIES:
        yield _text(f"... and {len(others) - _MOST_ENTRIES:,} more, which --json and --html list.")
    matched = defaultdict(list)
    for entry in comparison.ledger:
        if entry.status == "matched":
            matched[entry.kind].append(entry.name)
    for kind, names in matched.items():
        status = _text(f"{'matched':13}", _COLOURS["matched"])
        yield Text.assemble(status, _text(f"{kind}: {wording.listed(names, _MOST_MATCHED)}"))
    yield Text()


def _table(rows: Sequence[SeriesResult]) -> Iterator[Text]:
    width = min(_WIDEST_NAME, max(len("series"), *(len(result.name) for result in rows)))
    yield _text(f"{'result':8} {'series':{width}} {'points':>12} {'largest gap':>12}", "bold")
    for result in rows:
        numbers = f"{wording.points(result):>12} {wording.largest_difference(result):>12}"
        status = _text(f"{result.status:8} ", _COLOURS[result.status])
        yield Text.assemble(status, _text(f"{result.name:{width}} {numbers}".rstrip()))
        if remarks := wording.remarks(result):
            yield _text(f"{'':10} {remarks}", "dim")


def _lists(results: Sequence[SeriesResult]) -> Iterator[Text]:
    names = defaultdict(list)
    for result in results:
        heading = result.status[0].upper() + result.status[1:]
        if result.note and result.status != "agrees":
            heading += f" ({result.note})"
        is_paired = result.status in ("not comparable", "agrees")
        names[heading].append(result.name if is_paired else result.name_a or result.name_b or result.name)
    for heading, listed in names.items():
        yield _text(f"{heading}: {wording.listed(listed, _MOST_NAMES)}")
