"""Tells a race in the old script from a difference in the new one, by what a second run of A differs in."""

import dataclasses

from ...compare.result import Comparison
from .differences import Difference, Findings
from .record import Record
from .whereabouts import line_of_step

# These are written in the scripts' text.
_NEVER_RACING = ("shapes", "initializers", "shuffling", "noise", "callbacks")


def could_explain(comparison: Comparison, found: Findings) -> bool:
    return comparison.verdict == "differ" and all(d.kind not in _NEVER_RACING for d in found.differences)


def without_races(found: Findings, of_a: Findings, a: Record, is_same_a: bool) -> Findings:
    """`of_a` is what differs between two runs of A. `is_same_a`: B followed the first of them."""
    own = sorted(of_a.differences, key=lambda difference: difference.rank)
    in_training = next((difference for difference in own if difference.entry is None), None)

    def is_race(difference: Difference) -> bool:
        if difference.entry and any((d.kind, d.place) == (difference.kind, difference.place) for d in own):
            return True
        if in_training is None:
            return False
        if is_same_a:
            return difference.rank[0] >= in_training.rank[0]
        return difference.entry is not None or any(d.kind == difference.kind for d in own)

    racing = [difference for difference in found.differences if is_race(difference)]
    if not racing:
        return found
    first = in_training or next(d for d in own if any(d.place == other.place for other in racing))
    when = "" if first.step is None else f" at batch {first.step:,}"
    what = first.place or f"their {first.kind}"
    doubt = (
        f"the old script races: two runs of A differ in {what}{when}{_line_of(first, a)}, so B "
        f"is not to blame there. With the second run as B, {first.detail.removesuffix('.')}. Order the ops "
        "or threads that share a variable, or seed what draws from the system, and compare again"
    )
    rest = [difference for difference in found.differences if not is_race(difference)]
    return dataclasses.replace(found, differences=rest, doubts=[doubt, *found.doubts])


def _line_of(difference: Difference, a: Record) -> str:
    line = difference.entry.line_a if difference.entry else line_of_step(a, difference.step)
    return f" ({line})" if line and not difference.place.endswith(line) else ""
