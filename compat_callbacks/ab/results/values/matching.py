"""The ledger's entries for values: one for each line of A that gets some from TensorFlow.

Calls of one method of a model are compared part by part, as the script sees them. Any other value of A
needs an equal one in B, near the same step.
"""

import collections
import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from ....compare.facts import EntryStatus, LedgerEntry
from ....compare.judging.outcome import counted
from ....compare.measured import measured_series
from ....compare.reading.meaning import full_metric_name
from ....compare.settings import Settings
from ....recording import events
from ....recording.results.value_file import Value, value_of
from ...judging.judges import judges
from ...judging.lengths import is_cut_short
from ...judging.record import Record
from .equality import Point, compared, together
from .shown import Shown
from .supply import Supply

_HISTORY = "History"
# The methods whose calls are compared as wholes, and the names by which --allow accepts their differences.
_METHODS = {
    "predict": "predictions",
    "evaluate": "metrics",
    "test_on_batch": "metrics",
    "train_on_batch": "metrics",
    "Estimator.predict": "predictions",
    "Estimator.evaluate": "metrics",
}
_WORDS = {"run": "a session's result", "tensor": "a tensor's value", _HISTORY: "the `History` of `fit`"}
# A search that fails takes long, and a few failures settle an entry.
_LONGEST_SEARCH, _MOST_SEARCHES_OF_SHOWN, _MOST_POINTS = 500, 2000, 5000
_LONGEST_SEARCH_OF_RIVALS = 50
# The partner of a source whose values B works out in Python, and prints now and then.
_SHOWN = -2
_Call = list[Value]


@dataclasses.dataclass
class _Tally:
    method: str
    calls: set[int] = dataclasses.field(default_factory=set)
    points: dict[int, tuple[int, Point]] = dataclasses.field(default_factory=dict)  # by call
    line_b: str | None = None
    # The first of the worst kind.
    status: EntryStatus = "matched"
    step: int | None = None
    detail: str = ""
    remarks: dict[str, None] = dataclasses.field(default_factory=dict)

    def fail(self, status: EntryStatus, step: int, detail: str) -> bool:
        is_first = self.status == "matched" or (status == "differs" and self.status != status)
        if is_first:
            self.status, self.step, self.detail = status, step, detail
        return is_first


@judges(events.ValueSource, events.FedBack, events.HistoryRead)
def value_entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    return _Matching(Supply(a), Supply(b), settings).entries()


class _Matching:
    def __init__(self, a: Supply, b: Supply, settings: Settings) -> None:
        self._a, self._b, self._settings = a, b, settings
        self._tallies: dict[tuple[str, str], _Tally] = {}
        # For each source of A, those of B that gave its values.
        self._partners: dict[int, set[int]] = collections.defaultdict(set)
        self._claimed: set[tuple[int, int]] = set()
        self._shown, self._searches = Shown(b.record, settings), 0

    def entries(self) -> Iterator[LedgerEntry]:
        self._add_histories()
        alone = [
            run for step in sorted(self._a.by_step) if self._is_shared(step) for run in self._match(step)
        ]
        claiming = {source for source, _ in self._claimed}
        for run in (run for run in alone if self._a.sources[run[0].source].with_step):
            if not self._partners[run[0].source] and self._is_shown(run):
                self._partners[run[0].source].add(_SHOWN)
        for run in alone:
            self._account_for(run, claiming)
        for (line, _), tally in self._tallies.items():
            yield _entry(line, tally)

    def _is_shared(self, step: int) -> bool:
        """What A gets after B has stopped, or after a limit took it further, has no partner."""
        a, b = self._a.record, self._b.record
        shared = min(len(a.steps), len(b.steps))
        if b.cuts and not a.cuts:
            return step < shared
        return len(a.steps) == len(b.steps) or step < shared or not (is_cut_short(a) or is_cut_short(b))

    def _add_histories(self) -> None:
        """The epochs that B has too are judged with the training."""
        in_b = set(itertools.pairwise([0, *(epoch.step for epoch in self._b.record.epochs)]))
        numbers = itertools.count(-1, -1)
        sources: dict[tuple[str, str], int] = {}
        ends = [epoch.step for epoch in self._a.record.epochs]
        for history in self._a.record[events.HistoryRead]:
            own = ends[np.searchsorted(ends, history.first_step, "right") :][: _length_of(history)]
            for number, span in enumerate(
                itertools.pairwise([history.first_step, *(own or [history.last_step])])
            ):
                call = next(numbers)
                for key, values in history.logs.items():
                    if span in in_b or key == "loss" or number >= len(values):
                        self._tally(history.line, _HISTORY).calls.add(call)
                        self._tally(history.line, _HISTORY).remarks["compared with the training"] = None
                        continue
                    if (history.line, key) not in sources:
                        sources[history.line, key] = len(self._a.sources)
                        self._a.sources.append(events.ValueSource(_HISTORY, history.line, [key], True, False))
                    self._a.add(value_of(values[number], sources[history.line, key], call, span[1]))

    def _tally(self, line: str, method: str) -> _Tally:
        return self._tallies.setdefault((line, method), _Tally(method))

    def _tally_of(self, value: Value) -> _Tally:
        source = self._a.sources[value.source]
        tally = self._tally(source.line, source.method)
        tally.calls.add(value.call)
        return tally

    def _match(self, step: int) -> Iterator[list[Value]]:
        """Gives each source's values for which B has no equal."""
        done: set[int] = set()
        for method in {self._a.sources[source].method for source in self._a.by_step[step]} & set(_METHODS):
            done.update(self._match_calls(self._a.calls(step, method), self._b.calls(step, method)))
        for source, values in self._a.by_step[step].items():
            run = [value for value in values if value.call not in done]
            if run and (alone := self._match_run(run)) and self._a.sources[source].is_seen:
                yield alone

    def _match_calls(self, in_a: list[_Call], in_b: list[_Call]) -> Iterator[int]:
        """Gives the calls that it has judged. One side may predict in parts what the other does at once."""
        if len(in_a) != len(in_b):
            in_a, in_b = _joined(in_a), _joined(in_b)
        has_differed = False
        for index, call in enumerate(in_a):
            order = itertools.chain(in_b[index : index + 1], () if has_differed else in_b[:_LONGEST_SEARCH])
            fitting = ((other, pairs) for other in order if (pairs := self._paired(call, other)) is not None)
            first = next(fitting, None)
            if first is None:
                continue
            equal = (each for each in itertools.chain([first], fitting) if self._agree(each[1]))
            other, pairs = next(equal, None) or first
            if not self._agree(pairs):
                is_alike = all(theirs and own.size == theirs.size for own, theirs in pairs)
                is_partner = len(in_a) == len(in_b) and self._is_as_called(call, other)
                if not (is_alike or is_partner) or self._are_all_taken(in_a, in_b):
                    continue
                has_differed = True
            for own, theirs in pairs:
                self._note(own, theirs, other[0])
            yield from self._calls_behind(self._a, call[0])

    def _are_all_taken(self, in_a: list[_Call], in_b: list[_Call]) -> bool:
        """Whether B merely makes fewer calls, each of which stands for one of A's."""

        def is_taken(other: _Call) -> bool:
            paired = (self._paired(call, other) for call in in_a[:_LONGEST_SEARCH])
            return any(pairs is not None and self._agree(pairs) for pairs in paired)

        return len(in_a) > len(in_b) and all(map(is_taken, in_b))

    def _is_as_called(self, call: _Call, other: _Call) -> bool:
        return all(len(self._calls_behind(*pair)) == 1 for pair in ((self._a, call[0]), (self._b, other[0])))

    @staticmethod
    def _calls_behind(side: Supply, value: Value) -> list[int]:
        if value.rows >= 0:
            return [value.call]
        return [each.call for each in side.by_step[value.step][value.source]]

    def _paired(self, call: _Call, other: _Call) -> list[tuple[Value, Value | None]] | None:
        """By position or by name. None if one side has a list where the other has a dictionary."""

        def place(side: Supply, value: Value) -> tuple[object, ...]:
            path = side.sources[value.source].path or [0]
            return tuple(full_metric_name(part) if isinstance(part, str) else part for part in path)

        theirs = {place(self._b, value): value for value in other}
        if type(next(iter(theirs))[0]) is not type(place(self._a, call[0])[0]):
            return None
        pairs = []
        for value in call:
            partner = theirs.get(place(self._a, value))
            if not self._a.sources[value.source].is_seen:  # so its place is of no account, nor its absence
                equal = (each for each in other if not compared(value, each, self._settings).differs)
                partner = next(equal, partner)
            if partner or self._a.sources[value.source].is_seen:
                pairs.append((value, partner))
        return pairs

    def _agree(self, pairs: list[tuple[Value, Value | None]]) -> bool:
        return all(theirs and not compared(own, theirs, self._settings).differs for own, theirs in pairs)

    def _match_run(self, run: list[Value]) -> list[Value]:
        candidates: dict[int, list[Value]] = {}
        start = 0
        for index, value in enumerate(run):
            if value.size not in candidates:
                candidates[value.size] = self._b.candidates(value.step, value.size)
            found = self._find(value, candidates[value.size], start)
            if found is not None:
                start = found + 1
                continue
            for joined in together(run) if len(run) > 1 else ():
                if self._find(joined, self._b.candidates(value.step, joined.size), 0) is not None:
                    self._tally_of(value).calls.update(each.call for each in run)
                    return []
            return run[index:]
        return []

    def _find(self, value: Value, candidates: list[Value], start: int) -> int | None:
        places = itertools.chain(range(start, len(candidates)), range(min(start, len(candidates))))
        for index in places:
            if not compared(value, candidates[index], self._settings).differs:
                self._note(value, candidates[index], candidates[index])
                return index
        return None

    def _note(self, own: Value, theirs: Value | None, in_call: Value) -> None:
        tally, source = self._tally_of(own), self._a.sources[own.source]
        line_b = self._b.sources[in_call.source].line if in_call.source >= 0 else ""
        tally.line_b = tally.line_b or line_b or None
        if theirs is None:
            tally.fail("differs", own.step, f"B's result has no {_part(source)}")
            return
        point = compared(own, theirs, self._settings)
        if len(tally.points) < _MOST_POINTS or (point.differs and tally.status != "differs"):
            known = tally.points.get(own.call)
            tally.points[own.call] = (
                known if known and known[1].differs >= point.differs else (own.step, point)
            )
        if point.differs:
            what = " of ".join(filter(None, [point.quantity * (own.size > 1), _part(source)])) or "it"
            what = f"the {what}" if own.size > 1 and not what.startswith("element") else what
            if tally.fail("differs", own.step, f"{what} is {point.a:.7g} in A and {point.b:.7g} in B"):
                tally.line_b = line_b
        else:
            self._partners[own.source].add(theirs.source)
            self._claimed.add((theirs.source, theirs.call))

    def _account_for(self, run: list[Value], claiming: set[int]) -> None:
        value = run[0]
        source, tally = self._a.sources[value.source], self._tally_of(value)
        if tally.status == "differs":
            return
        partners = self._partners[value.source]
        rival = self._rival(run, partners, claiming)
        if rival and partners:
            self._note(*rival, rival[1])
        elif partners and source.with_step:
            tally.remarks["compared in the steps in which B asks for it"] = None
        elif self._is_shown(run):
            tally.remarks["found in what B prints or saves"] = None
        elif rival:
            self._note(*rival, rival[1])
        elif events.FedBack(value.source) in self._a.record[events.FedBack]:
            tally.remarks["fed to TensorFlow again, where what follows from it is compared"] = None
        else:
            what = _part(source) or "it"
            amount = f"{value.folded[0].real:.7g}" if value.size == 1 else counted(value.size, "number")
            tally.fail("not compared", value.step, f"B gets nothing like {what} ({amount}) near that step")

    def _rival(self, run: list[Value], partners: set[int], claiming: set[int]) -> tuple[Value, Value] | None:
        """A value of the same size that B's script gets instead, and that stands for none of A's."""
        for others in self._b.runs_near(run[0].step):
            number = others[0].source
            is_possible = number in partners if partners else number not in claiming
            is_seen = is_possible and self._b.sources[number].is_seen
            if not (free := list(filter(self._is_free, others if is_seen else ()))):
                continue
            forms = [[each[0], *(list(together(each))[-1:] if len(each) > 1 else ())] for each in (run, free)]
            for own, theirs in itertools.product(*forms):
                if own.size == theirs.size and compared(own, theirs, self._settings).differs:
                    return own, theirs
        return None

    def _is_free(self, theirs: Value) -> bool:
        """A's loss may have found its equal in B's training, and B's script may still get it too."""
        if (theirs.source, theirs.call) in self._claimed:
            return False
        near = self._a.candidates(theirs.step, theirs.size)[:_LONGEST_SEARCH_OF_RIVALS]
        return all(compared(own, theirs, self._settings).differs for own in near)

    def _is_shown(self, run: list[Value]) -> bool:
        def has(value: Value) -> bool:
            self._searches += 1
            return self._searches <= _MOST_SEARCHES_OF_SHOWN and self._shown.has(value)

        return all(map(has, run)) or (len(run) > 1 and any(map(has, together(run))))


def _length_of(history: events.HistoryRead) -> int:
    return max(map(len, history.logs.values()), default=0)


def _joined(calls: list[_Call]) -> list[_Call]:
    """The calls of each line as one, whose values have -1 `rows`."""
    by_line: dict[tuple[int, ...], list[_Call]] = collections.defaultdict(list)
    for call in calls:
        by_line[tuple(value.source for value in call)].append(call)
    return [
        own[0]
        if len(own) == 1
        else [[*together(part)][-1]._replace(rows=-1) for part in zip(*own, strict=True)]
        for own in by_line.values()
    ]


def _part(source: events.ValueSource) -> str:
    return "result" + "".join(f"[{part!r}]" for part in source.path) if source.path else ""


def _entry(line: str, tally: _Tally) -> LedgerEntry:
    what = _WORDS.get(tally.method, f"the result of `{tally.method}`")
    detail = "; ".join([f"{what}, {counted(len(tally.calls), 'time')}", *tally.remarks])
    series = None
    if tally.points:
        steps, points = zip(*tally.points.values(), strict=True)
        in_a, in_b, differs, quantities = zip(*points, strict=True)
        name, quantity = f"{tally.method} at {line}", quantities[int(np.argmax(differs))]
        is_timed = len(set(steps)) == len(steps)
        axis, unit = (steps, "batch") if is_timed else (range(len(steps)), "call")
        series = measured_series(name, axis, in_a, in_b, differs=differs, quantity=quantity, unit=unit)
    if tally.status != "matched":
        detail = f"in {what}, {tally.detail}"
    return LedgerEntry(
        "values",
        line,
        tally.status,
        detail,
        len(tally.calls),
        tally.step,
        line,
        tally.line_b,
        series,
        _METHODS.get(tally.method),
        what,
    )
