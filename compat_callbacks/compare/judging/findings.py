"""Compares the series of one pair of runs."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..evidence import Evidence
from ..facts import Divergence, SeriesResult, Status
from ..matching.alignment import Alignment
from ..matching.pairing import Pairing
from ..matching.timeline import Timeline
from ..reading.runs import Entry
from ..report.wording import listed
from ..settings import Settings
from .outcome import NotComparableError, Outcome, counted
from .scalars import ScalarPair
from .stored_values import StoredValues


@dataclass(frozen=True)
class Finding:
    """A series' result, with what it takes to rank it among the others."""

    result: SeriesResult
    entry: Entry
    epoch: float = math.inf
    alignment: Alignment | None = None
    holds_no_number: bool = False


def findings_of(
    pairing: Pairing, timeline: Timeline, settings: Settings, advance: Callable[[int], Any]
) -> Iterator[Finding]:
    run = timeline.a.run.name

    def finding(status: Status, a: Entry | None, b: Entry | None, **details: Any) -> Finding:
        entry = a or b
        assert entry is not None
        result = SeriesResult(
            f"{run}/{entry.meaning.label}" if run else entry.meaning.label,
            entry.series.kind,
            status,
            a.series.name if a else None,
            b.series.name if b else None,
            "/".join(entry.meaning.layers) or None,
            _is_expected=all(each.meaning.is_written_by_any_dialect for each in (a, b) if each),
            **details,
        )
        return Finding(result, entry)

    stored_values = StoredValues(pairing.pairs, timeline, settings)
    for a, b in pairing.pairs:
        advance(1)
        if a.series.kind == "graph":
            yield finding("agrees", a, b, note="both logs have one; its ops are not compared")
            continue
        try:
            if a.series.kind == "other":
                raise NotComparableError("not a scalar, histogram, image or projector tensor")
            if not a.series.steps.size or not b.series.steps.size:
                raise NotComparableError("there is no TensorFlow checkpoint to read it from")
            is_scalar = a.series.kind == "scalar"
            outcome = (
                ScalarPair(a, b, timeline, settings).compare() if is_scalar else stored_values.compare(a, b)
            )
        except NotComparableError as reason:
            yield finding("not comparable", a, b, note=str(reason))
        else:
            yield _judged(finding("not comparable", a, b), outcome)
    for group_a, group_b in pairing.ambiguous:
        note = f"{_names(group_a)} in A could be {_names(group_b)} in B; choose with --map or --ignore"
        yield from (finding("ambiguous", entry, None, note=note) for entry in group_a)
        yield from (finding("ambiguous", None, entry, note=note) for entry in group_b)
    yield from (finding("only in A", e, None, points_only_in_a=len(e.series.steps)) for e in pairing.only_a)
    yield from (finding("only in B", None, e, points_only_in_b=len(e.series.steps)) for e in pairing.only_b)


def _names(entries: list[Entry]) -> str:
    return listed([entry.series.name for entry in entries], most=4)


def _judged(unjudged: Finding, outcome: Outcome) -> Finding:
    alignment, evidence = outcome.alignment, outcome.evidence
    result = dataclasses.replace(
        unjudged.result, points_only_in_a=alignment.only_a, points_only_in_b=alignment.only_b
    )
    if not evidence.steps.size:
        return Finding(
            dataclasses.replace(result, note=f"no {evidence.unit} is in both logs"), unjudged.entry
        )
    has_number = np.isfinite(evidence.a) | evidence.differs
    if not has_number.any():
        result = dataclasses.replace(result, note="both logs hold only NaN or infinity")
        return Finding(result, unjudged.entry, holds_no_number=True)
    notes = [*outcome.notes, *_notes_on_repeats(alignment)]
    if not has_number.all():
        notes.append(f"NaN or infinite in both logs at {counted(int((~has_number).sum()), 'point')}")
    details = details_of(result.name, evidence, outcome.steps_a, outcome.steps_b, outcome.quantities)
    epoch = int(outcome.epochs[evidence.differs.argmax()]) if evidence.differs.any() else math.inf
    result = dataclasses.replace(result, note="; ".join(notes), **details)
    return Finding(result, unjudged.entry, epoch, alignment)


def _notes_on_repeats(alignment: Alignment) -> Iterator[str]:
    if alignment.superseded:
        points = counted(alignment.superseded, "earlier point")
        yield f"steps repeat: {points} gave way to the last one written"
    in_a, in_b = alignment.fits
    if in_a != in_b:
        yield f"A holds {counted(in_a, 'fit')} and B {in_b:,}, which are paired from the end"


def details_of(
    name: str, evidence: Evidence, steps_a: np.ndarray, steps_b: np.ndarray, quantities: Sequence[str]
) -> dict[str, Any]:
    """The fields of a `SeriesResult` that follow from its compared points."""
    details = {
        "status": "agrees",
        "points_compared": len(evidence.steps),
        "points_differing": int(evidence.differs.sum()),
        "largest_relative_difference": float(evidence.relative_differences.max()),
        "_evidence": evidence,
    }
    if not evidence.differs.any():
        return details
    first = int(np.argmax(evidence.differs))
    divergence = Divergence(
        name,
        evidence.unit,
        int(evidence.steps[first]),
        int(steps_a[first]),
        int(steps_b[first]),
        quantities[first] if quantities else "value",
        float(evidence.a[first]),
        float(evidence.b[first]),
        float(evidence.relative_differences[first]),
    )
    return details | {"status": "differs", "first_divergence": divergence}
