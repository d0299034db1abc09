"""Compares with the original on Python 2, where the recorder cannot run: only prints and files are seen."""

import dataclasses
import re
import sys
from collections.abc import Sequence

from ..compare.result import Comparison
from ..compare.settings import Settings
from ..internals.progress import Progress
from ..recording import events
from ..recording.journal import Journal
from ..recording.results import printed
from . import written
from .judging.record import Record
from .judging.verdict import findings_of, verdict_on
from .results.ledger import what_matched
from .sides import Side, Starter, run_sides

_ONLY = (
    "Only what the scripts print to stdout and what they save was compared: on Python 2, ab cannot watch the "
    "training steps."
)
_CHANCE = (
    "Python's and NumPy's generators were seeded alike, but the sides shared no weights and none of "
    "TensorFlow's random numbers, and their rounding errors can grow."
)
_UNREPEATABLE = (
    "no proof, since A differs from itself in a second run. Seed it with `tf.set_random_seed`, and let it "
    "print no dates."
)
_NO_NUMBERS = "no proof, since the scripts save nothing and print no number such as a loss."


def compare_unwatched(
    a: Side, b: Side, settings: Settings, allow: Sequence[str], progress: Progress | None, start: Starter
) -> Comparison:
    """For sides that have run."""

    def compared(other: Side) -> Comparison:
        records = Record(a.plan), Record(other.plan)
        logs = [side.plan.file(written.LOGS) for side in (a, other)]
        return verdict_on(*records, findings_of(*records, logs, settings, progress), settings, allow)

    _note_endings(a, b)
    found = compared(b)
    verdict, summary = found.verdict, found.summary
    if verdict == "agree" and not _shows_results(a, found):
        verdict, summary = "nothing in common", _NO_NUMBERS
    elif verdict == "agree":
        allowed = [entry.name for entry in found.ledger if entry.status == "allowed"]
        summary = "; ".join(what_matched(found.ledger)) + f", apart from {', '.join(allowed)}" * bool(allowed)
        summary = f"{summary or 'the TensorBoard logs'}."
    elif verdict == "differ" and not a.plan.in_place:
        print("B differs. Running A again, to see whether it differs from itself.", file=sys.stderr)
        twin = a.changed(scratch=f"{a.plan.scratch}-again")
        run_sides([twin], start)
        _note_endings(twin)
        if compared(twin).verdict == "differ":
            verdict, summary = "nothing in common", _UNREPEATABLE
    notes = (_CHANCE, *(note for note in found.notes if not note.startswith("Pinned")))
    cause = found.cause if verdict == "differ" else None
    return dataclasses.replace(
        found, verdict=verdict, summary=f"{summary} {_ONLY}", notes=notes, cause=cause, a=a.label, b=b.label
    )


def _note_endings(*sides: Side) -> None:
    """A side that failed has stopped the experiment already."""
    for side in sides:
        Journal(side.plan.journal_file).add(events.Ended())


def _shows_results(a: Side, found: Comparison) -> bool:
    has_files = any(entry.kind == "files" and entry.status == "matched" for entry in found.ledger)
    has_numbers = any(re.search(r"\d\.\d", line.text) for line in printed.read(a.plan, printed.MAIN))
    return has_files or has_numbers or any(series.points_compared for series in found.series)
