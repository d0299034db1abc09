"""The words that the terminal and the page share."""

import math
import unicodedata
from collections.abc import Sequence

from ..facts import Facts, SeriesResult, percent

# Controls, line breaks, surrogates from undecodable file names, and marks that reorder text.
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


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
    if comparison.first_divergence:
        lines.append(f"First divergence: {comparison.first_divergence}.")
    if comparison.first_layer:
        lines.append(f"First layer to move: {comparison.first_layer}.")
    return lines


def tally(comparison: Facts) -> str:
    statuses = [result.status for result in comparison.series]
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


def remarks(result: SeriesResult) -> str:
    parts = [result.note] if result.note else []
    if result.name_a is not None and result.name_b is not None:
        counts = {"A": result.points_only_in_a, "B": result.points_only_in_b}
        parts += [f"{count:,} more only in {side}" for side, count in counts.items() if count]
    if first := result.first_divergence:
        parts.insert(0, "first" + str(first).removeprefix(first.series))
    return "; ".join(parts)
