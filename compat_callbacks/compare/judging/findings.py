"""Compares the series of one pair of runs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..facts import Divergence, SeriesResult, Status
from ..matching.pairing import Pairing
from ..matching.timeline import Timeline
from ..reading.runs import Entry
from ..report.wording import listed
from ..settings import Settings
from .outcome import NotComparableError, Outcome, counted
from .scalars import compare_scalars
from .stored_values import StoredValues


@dataclass(frozen=True)
class Finding:
    """A series' result, with what it takes to rank it among the others."""

    result: SeriesResult
    entry: Entry
    epoch: float = math.inf


def findings_of(
    pairing: Pairing, timeline: Timeline, settings: Settings, advance: Callable[[int], Any]
) -> Iterator[Finding]:
    run = timeline.a.run.name

    def finding(
        status: Status, a: Entry | None, b: Entry | None, epoch: float = math.inf, **details: Any
    ) -> Finding:
        entry = a or b
        assert entry is not None
        result = SeriesResult(
            _name(run, entry),
            entry.series.kind,
            status,
            a.series.name if a else None,
            b.series.name if b else None,
            "/".join(entry.meaning.layers) or None,
            **details,
        )
        return Finding(result, entry, epoch)

    stored_values = StoredValues(pairing.pairs, timeline, settings)
    for a, b in pairing.pairs:
        advance(1)
        if a.series.kind == "graph":
            yield finding("agrees", a, b)
            continue
        try:
            if a.series.kind == "other":
                raise NotComparableError("not a scalar, histogram, image or projector tensor")
            if not a.series.steps.size or not b.series.steps.size:
                raise NotComparableError("there is no TensorFlow checkpoint to read it from")
            is_scalar = a.series.kind == "scalar"
            outcome = compare_scalars(a, b, timeline, settings) if is_scalar else stored_values.compare(a, b)
        except NotComparableError as reason:
            yield finding("not comparable", a, b, note=str(reason))
        else:
            yield finding(a=a, b=b, **_details(_name(run, a), outcome))
    for group_a, group_b in pairing.ambiguous:
        note = f"{_names(group_a)} in A could be {_names(group_b)} in B; choose with --map or --ignore"
        yield from (finding("ambiguous", entry, None, note=note) for entry in group_a)
        yield from (finding("ambiguous", None, entry, note=note) for entry in group_b)
    yield from (finding("only in A", e, None, points_only_in_a=len(e.series.steps)) for e in pairing.only_a)
    yield from (finding("only in B", None, e, points_only_in_b=len(e.series.steps)) for e in pairing.only_b)


def _name(run: str, entry: Entry) -> str:
    return f"{run}/{entry.meaning.label}" if run else entry.meaning.label


def _names(entries: list[Entry]) -> str:
    return listed([entry.series.name for entry in entries], most=4)


def _details(name: str, outcome: Outcome) -> dict[str, Any]:
    alignment, evidence, notes = outcome.alignment, outcome.evidence, list(outcome.notes)
    if alignment.superseded:
        notes.append(
            f"steps repeat: {counted(alignment.superseded, 'earlier point')} gave way to the last one written"
        )
    details: dict[str, Any] = {"points_only_in_a": alignment.only_a, "points_only_in_b": alignment.only_b}
    if not evidence.steps.size:
        return details | {"status": "not comparable", "note": f"no {evidence.unit} is in both logs"}
    details |= {
        "status": "agrees",
        "note": "; ".join(notes),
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
        int(outcome.steps_a[first]),
        int(outcome.steps_b[first]),
        outcome.quantities[first] if outcome.quantities else "value",
        float(evidence.a[first]),
        float(evidence.b[first]),
        float(evidence.relative_differences[first]),
    )
    return details | {
        "status": "differs",
        "first_divergence": divergence,
        "epoch": int(outcome.epochs[first]),
    }
