"""The words that the terminal and the page share."""

import math
import typing
import unicodedata
from collections.abc import Sequence

from ...old_apis.idioms import IDIOMS
from ..facts import EntryStatus, Facts, LedgerEntry, SeriesResult, percent

# Controls, line breaks, surrogates from undecodable file names, and marks that reorder text.
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
_SLOWDOWN_TO_WARN_OF = 2


def printable(text: str) -> str:
    """Text from a log, with whatever a terminal would act on spelt out."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _HIDDEN_CATEGORIES else c for c in text)


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def lead(comparison: Facts) -> list[str]:
    """What follows the verdict."""
    lines = []
    if cause := comparison.cause:
        lines.append(f"Cause: {cause}.")
        if where := lines_of(cause.line_a, cause.line_b):
            lines.append(f"Where: {where}.")
        if cause.idiom:
            idiom = IDIOMS[cause.idiom]
            lines.append(f"Likely idiom: {idiom.name}. {idiom.summary}. See `{idiom.command}`.")
        return [*lines, f"Next: {cause.advice}"] if cause.advice else lines
    if comparison.first_divergence:
        lines.append(f"First divergence: {comparison.first_divergence}.")
    if comparison.first_layer:
        lines.append(f"First layer to move: {comparison.first_layer}.")
    return lines


def lines_of(line_a: str | None, line_b: str | None) -> str:
    return ", and ".join(f"{line} in {name}" for name, line in (("A", line_a), ("B", line_b)) if line)


def ledger(comparison: Facts) -> list[LedgerEntry]:
    """Failures first."""
    return sorted(comparison.ledger, key=lambda entry: typing.get_args(EntryStatus).index(entry.status))


def ledger_tally(comparison: Facts) -> str:
    statuses = [entry.status for entry in ledger(comparison)]
    return ", ".join(f"{status}: {statuses.count(status):,}" for status in dict.fromkeys(statuses))


def entry_lines(entry: LedgerEntry) -> str:
    """The lines that the entry's name does not give."""
    if (entry.line_a or entry.line_b) == entry.name and not (entry.line_a and entry.line_b):
        return f"only in {'A' if entry.line_a else 'B'}"
    return lines_of(entry.line_a if entry.line_a != entry.name else None, entry.line_b)


def series(comparison: Facts) -> list[SeriesResult]:
    """Without those that only stand for an entry of the ledger."""
    entries = {entry.name for entry in comparison.ledger}
    return [result for result in comparison.series if result.kind != "other" or result.name not in entries]


def tone(comparison: Facts) -> str:
    """What the verdict's colour stands for. Agreement in a part only is no green light."""
    return "partly" if comparison.ok and comparison.overlap else comparison.verdict


def side(comparison: Facts, name: str) -> str:
    """What "A" or "B" is, and how fast it trained."""
    label, seconds = {
        "A": (comparison.a, comparison.seconds_per_step_a),
        "B": (comparison.b, comparison.seconds_per_step_b),
    }[name]
    if seconds is None:
        return label
    time = f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
    return f"{label} ({time} a step)"


def slowdown(comparison: Facts) -> str:
    a, b = comparison.seconds_per_step_a, comparison.seconds_per_step_b
    if not a or not b or b <= _SLOWDOWN_TO_WARN_OF * a:
        return ""
    return f"Warning: a training step takes {b / a:.1f} times as long in B as in A."


def tally(comparison: Facts) -> str:
    statuses = [result.status for result in series(comparison)]
    counts = ", ".join(f"{status}: {statuses.count(status):,}" for status in dict.fromkeys(statuses))
    tolerance = f"rtol {comparison.rtol:g}, atol {comparison.atol:g}"
    return f"Series by result: {counts or 'none'}. Tolerance: {tolerance}."


def largest_difference(result: SeriesResult) -> str:
    if not result.points_compared:
        return ""
    largest = result.largest_relative_difference
    return percent(largest) if math.isfinite(largest) else "no number"


def points(result: SeriesResult) -> str:
    if result.points_differing:
        return f"{result.points_differing:,} of {result.points_compared:,}"
    return f"{result.points_compared:,}" if result.points_compared else ""


def spellings(result: SeriesResult) -> str:
    """The series' names in the logs, where they are not its own."""
    names = {"A": result.name_a, "B": result.name_b}
    others = [f"{name} in {log}" for log, name in names.items() if name not in (None, result.name)]
    return f"({', '.join(others)})" if others else ""


def remarks(result: SeriesResult) -> str:
    parts = [result.note] if result.note else []
    if result.name_a is not None and result.name_b is not None:
        counts = {"A": result.points_only_in_a, "B": result.points_only_in_b}
        parts += [f"{count:,} more only in {side}" for side, count in counts.items() if count]
    if first := result.first_divergence:
        parts.insert(0, "first" + str(first).removeprefix(first.series))
    return "; ".join(parts)
