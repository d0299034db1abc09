"""Judges two sides, and runs them again where a guess of ours, or A itself, may be to blame."""

import dataclasses
import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..compare.result import Comparison
from ..compare.settings import Settings
from ..internals.progress import Progress
from ..recording import events
from ..recording.lockstep.trace import Trace
from . import written
from .judging import races, second_tries
from .judging.differences import LOADED_WEIGHTS, Findings
from .judging.judges import judges
from .judging.record import Record
from .judging.verdict import findings_of, verdict_on
from .results.ending import fail_alike
from .sides import Side, Starter, run_sides


@dataclass(frozen=True)
class Try:
    a: Side
    b: Side
    records: tuple[Record, Record]
    found: Findings
    comparison: Comparison

    @property
    def progress(self) -> tuple[int, ...]:
        """How far the sides got before they differed."""
        cause = self.comparison.cause
        if cause is None:
            return sys.maxsize, self.comparison.ok
        agreeing = sum(series.status == "agrees" for series in self.comparison.series)
        step = len(self.records[0].steps) if cause.step is None and cause.kind == "ending" else cause.step
        return step or 0, cause.kind not in ("setup", "output", "loss", "batch"), agreeing


class Tries:
    def __init__(
        self, settings: Settings, allow: Sequence[str], progress: Progress | None, start: Starter
    ) -> None:
        self._settings, self._allow, self._progress, self._start = settings, allow, progress, start
        self._numbers = itertools.count()

    def best(self, a: Side, b: Side) -> Try:
        """The pairing of weights, draws and shuffles is a guess, and any one that agrees is a proof."""
        best = self._judged(a, b)
        for improve in (
            self._with_assignments,
            self._with_shared_loops,
            self._with_other_pairings,
            self._with_moved_draws,
            self._with_other_clocks,
        ):
            best = best if best.comparison.ok else improve(best)
        return best

    def unless_a_races(self, tried: Try) -> Try:
        """A runs once more, in B's place."""
        if tried.a.plan.in_place or not races.could_explain(tried.comparison, tried.found):
            return tried
        _say("B differs. Running A again, to see whether it differs from itself.")
        twin = tried.a.changed(name="B", trace=tried.b.plan.trace, scratch=tried.b.plan.scratch)
        again = self._again(dataclasses.replace(tried, b=twin))
        found = races.without_races(tried.found, again.found, again.records[0], is_same_a=again.a is tried.a)
        return self._with(tried, found)

    @judges(events.WeightsAssigned)
    def _with_assignments(self, best: Try) -> Try:
        """A mixture of two random weights looks loaded, unless B has A's values before it is mixed."""
        is_loaded = any(each.kind == LOADED_WEIGHTS for each in best.found.differences)
        if not is_loaded or not best.records[0][events.WeightsAssigned]:
            return best
        _say("Weights are assigned from others before the training. Trying again, with those paired first.")
        again = self._again(best, {"meets_assigned": True})
        return _better(best, again if again.comparison.ok else self._with_other_pairings(again))

    def _with_shared_loops(self, best: Try) -> Try:
        rows = None if best.a.plan.in_place else second_tries.rows_shuffled_by_a_loop(*best.records)
        if rows:
            _say(
                "Only one side leaves the shuffling to a library. Trying again, with the other's shared too."
            )
            best = self._again(best, {"loop_rows": rows})
            if second_tries.may_keep_its_order(*best.records, best.comparison):
                best = _better(best, self._again(best, {"loop_keeps_order": True}))
        return best

    def _with_other_pairings(self, first: Try) -> Try:
        best, trace = first, Trace(first.a.plan.trace or "", is_kept=True)
        for partners, drawn in second_tries.other_pairings(*first.records, first.comparison):
            _say("The first step differs. Trying again, with B's weights paired anew.")
            first_values = {key: str(trace.weight(partners[key].number)) for key in drawn}
            best = _better(best, self._again(first, partners=partners, first_values=first_values))
            if best.comparison.ok:
                break
        return best

    def _with_moved_draws(self, first: Try) -> Try:
        orders, are_all = second_tries.other_orders_of_draws(*first.records, first.comparison)
        if not orders or first.a.plan.in_place:
            return first
        _say("A step draws several arrays of one size. Trying again, to see whether their order matters.")
        alike = self._again(first, {"draws_alike": True})
        alike = alike if alike.comparison.ok else self._with_other_pairings(alike)
        if alike.progress[:2] <= first.progress[:2]:
            return first
        pairing = {"partners": alike.b.plan.partners, "first_values": alike.b.plan.first_values}
        for moved in ({}, *orders) if pairing["partners"] != first.b.plan.partners else orders:
            tried = self._again(first, moved_draws=moved, **pairing)
            if tried.progress[:2] > first.progress[:2]:
                return tried
        if are_all:
            return first
        if alike.comparison.verdict == "differ":
            return alike
        doubt = (
            "a step draws many arrays of one size, and ab cannot tell which of B's goes with which of A's. "
            "Make the draws in the same order in both scripts"
        )
        return self._with(first, dataclasses.replace(first.found, differences=[], doubts=[doubt]))

    def _with_other_clocks(self, first: Try) -> Try:
        """One more reading would shift all later ones, and so every duration that is shown."""
        kinds = {each.kind for each in first.found.differences if not each.allowed_by(self._allow)}
        if first.a.plan.in_place or not kinds or not kinds <= {"prints", "files", "logs"}:
            return first
        best = first
        for lines in second_tries.lone_readings(*first.records):
            _say("One side reads the clock more often. Trying again, with those readings left out.")
            best = min(best, self._again(first, {"lone_readings": lines}), key=_faults)
            if best.comparison.ok:
                break
        return best

    def _again(self, earlier: Try, for_both: dict[str, Any] | None = None, **for_b: Any) -> Try:
        a, suffix = earlier.a, f"-{next(self._numbers)}"
        trace = a.plan.trace or ""
        if for_both or not Trace(trace, a.plan.takes_turns).is_whole:
            a = a.changed(scratch=a.plan.scratch + suffix, trace=trace + suffix, **for_both or {})
        changes = {"scratch": earlier.b.plan.scratch + suffix, "trace": a.plan.trace}
        b = earlier.b.changed(**changes, **for_both or {}, **for_b)
        run_sides([b] if a is earlier.a else [a, b], self._start)
        return self._judged(a, b)

    def _judged(self, a: Side, b: Side) -> Try:
        records = Record(a.plan), Record(b.plan)
        if not fail_alike(*records, self._settings):
            raise (a if records[0][events.Failed] else b).failure(1)
        logs = [side.plan.file(written.LOGS) for side in (a, b)]
        found = findings_of(*records, logs, self._settings, self._progress)
        return Try(a, b, records, found, self._verdict(a, b, records, found))

    def _with(self, tried: Try, found: Findings) -> Try:
        comparison = self._verdict(tried.a, tried.b, tried.records, found)
        return dataclasses.replace(tried, found=found, comparison=comparison)

    def _verdict(self, a: Side, b: Side, records: tuple[Record, Record], found: Findings) -> Comparison:
        return dataclasses.replace(
            verdict_on(*records, found, self._settings, self._allow), a=a.label, b=b.label
        )


def _better(earlier: Try, later: Try) -> Try:
    return later if later.progress > earlier.progress else earlier


def _faults(tried: Try) -> int:
    return len(tried.found.differences)


def _say(words: str) -> None:
    print(words, file=sys.stderr)
