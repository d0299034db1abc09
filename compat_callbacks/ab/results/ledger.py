"""The ledger: all that left the sides, each entry matched, different or not compared."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...compare.facts import LedgerEntry, SeriesResult
from ...compare.judging.outcome import counted
from ...compare.settings import Settings
from ..judging.differences import Difference, Findings, name_allowing
from ..judging.record import Record
from .ending import ending_entries
from .files.entries import file_entries
from .prints import print_entries
from .values.matching import value_entries

_NOUNS = {"values": "result", "prints": "printed line", "files": "file"}


def judge_results(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    for entries in (value_entries, print_entries, file_entries, ending_entries):
        found.ledger += entries(a, b, settings)
    for entry in found.ledger:
        if entry.status == "differs":
            plain = SeriesResult(entry.name, "other", "differs", entry.name, entry.name, note=entry.detail)
            series = entry._series if entry._series and entry._series.status == "differs" else plain
            # It follows from the step before it.
            step = None if entry.step is None else max(entry.step - 1, 0)
            place = f"{entry._subject} at {entry.name}" if entry._subject else entry.name
            detail = entry.detail.removeprefix(f"in {entry._subject}, ")
            found.differences.append(Difference(entry.kind, step, place, detail, series, entry=entry))
        elif entry._series and entry.status == "matched":
            found.series.append(entry._series)


def settled(
    found: Findings, failing: Iterable[Difference], allowed: Mapping[int, str], allow: Sequence[str]
) -> Iterator[LedgerEntry]:
    """`allowed` has the name that accepts each difference, by its id."""
    still_differing = {id(difference.entry) for difference in failing}
    accepted = {id(d.entry) for d in found.differences if id(d) in allowed}
    for entry in found.ledger:
        if entry.status == "matched" or id(entry) in still_differing:
            yield entry
        elif id(entry) in accepted or name_allowing(entry, allow):
            yield dataclasses.replace(entry, status="allowed")
        else:
            reason = "the sides could not be compared that far, and " * (entry.status == "differs")
            yield dataclasses.replace(entry, status="not compared", detail=reason + entry.detail)


def doubts_about(ledger: Iterable[LedgerEntry]) -> Iterator[str]:
    for entry in ledger:
        if entry.status == "not compared":
            yield (
                f"{entry.name} was not compared: {entry.detail}. "
                f"If it does not matter, add `--allow {entry.kind}:{entry.name}`"
            )


def what_matched(ledger: Sequence[LedgerEntry]) -> list[str]:
    """Such as "3 results" and "1 file"."""
    counts = dict.fromkeys(_NOUNS, 0)
    for entry in ledger:
        if entry.status == "matched" and entry.kind in counts:
            counts[entry.kind] += 1 if entry.kind == "files" else entry.count
    return [counted(count, _NOUNS[kind]) for kind, count in counts.items() if count]
