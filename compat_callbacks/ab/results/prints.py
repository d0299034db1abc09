"""The ledger's entries for what the scripts print: one for each line of a script that does so."""

import collections
import dataclasses
import os
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ...compare.facts import EntryStatus, LedgerEntry, SeriesResult
from ...compare.judging.outcome import counted, relative_difference
from ...compare.measured import measured_series
from ...compare.settings import Settings
from ...recording.results import printed
from ...recording.results.printed import Printed
from ..judging.lengths import is_cut_short
from ..judging.record import Record
from . import descriptions, text

_Pair = tuple[Printed | None, Printed | None]
# How far to look for the place where the sides meet again, after a line that only one has.
_LOOKAHEAD = 500
_MOST_DRAWN, _LONGEST_DRAWN = 100, 1000
_OF_THE_RUN = re.compile(
    r"(?<![\d.])[123]\.\d\d?\.\d\d?(-tf|-?rc\d)?(?!\.?\d)"  # the version of a library
    r"|^[IWEF]\d{4} [\d:.]+ +\d+ \S+:\d+\] "  # the head of absl's logs
)
# What TensorFlow's compiled code writes to stdout for `log_device_placement`.
_PLACEMENT = re.compile(
    r"\S+: (\(\w+\):? ?)?/job:\w+/replica:\d+/task:\d+/\S+:\d+"
    r"|Device mapping:( no known devices\.)?|/job:\w+/replica:\d+/task:\d+/\S+:\d+ -> device: .*"
)
# A tensor's values take at most this many lines, as NumPy leaves the rest out.
_MOST_LINES_OF_VALUES = 5000
_STREAMS = {1: "stdout", 2: "stderr"}


@dataclasses.dataclass
class _Tally:
    line_a: str | None
    line_b: str | None
    step: int
    count: int = 0
    failures: int = 0
    detail: str = ""
    # For the chart: the lines that came before the first difference, and then it and those after it.
    before: collections.deque[tuple[int, str, str]] = dataclasses.field(
        default_factory=lambda: collections.deque(maxlen=_MOST_DRAWN)
    )
    after: list[tuple[int, str, str]] = dataclasses.field(default_factory=list)


def print_entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    for lane in (printed.MAIN, printed.BESIDE, printed.READERS):
        yield from _Lane(a, b, settings, lane).entries()


class _Lane:
    def __init__(self, a: Record, b: Record, settings: Settings, lane: str) -> None:
        self._a, self._b, self._settings, self._lane = a, b, settings, lane
        self._tallies: dict[tuple[bool, str], _Tally] = {}
        self._shared_steps = min(len(a.steps), len(b.steps))
        shorter = min(a, b, key=lambda side: len(side.steps))
        self._is_cut_unevenly = len(a.steps) != len(b.steps) and is_cut_short(shorter)

    def entries(self) -> Iterator[LedgerEntry]:
        sides = [_Ahead(_whole_lines(_scripts_own(side, self._lane))) for side in (self._a, self._b)]
        for line_a, line_b, detail in self._lined_up(*sides):
            if detail and self._is_past_the_end((line_a, line_b), sides):
                break
            self._count(line_a, line_b, detail)
        for (_, place), tally in self._tallies.items():
            status: EntryStatus = "matched"
            detail = counted(tally.count, "line")
            if tally.failures:
                status = "differs" if self._lane == printed.MAIN else "not compared"
                detail = tally.detail + f" ({tally.failures:,} of {detail})" * (tally.count > 1)
            if status == "not compared":
                detail = f"a thread or a reader of data prints this, in no fixed order, and {detail}"
            facts = tally.count, tally.step, tally.line_a, tally.line_b
            yield LedgerEntry("prints", place, status, detail, *facts, _chart(place, tally, self._settings))

    def _lined_up(self, a: "_Ahead", b: "_Ahead") -> Iterator[tuple[Printed | None, Printed | None, str]]:
        while any(pair := (a.peek(0), b.peek(0))):
            line_a, line_b = pair
            if line_a and line_b and descriptions.describes(line_a.text):
                line_a, line_b = _as_described(a, b)
            detail = self._difference(line_a, line_b)
            if not (detail and line_a and line_b) or text.wording(line_a.text) == text.wording(line_b.text):
                yield a.take(), b.take(), detail
                continue
            more_a, more_b = _until_they_meet(a, b)
            for index in range(max(more_a, more_b)):
                line_a, line_b = a.take() if index < more_a else None, b.take() if index < more_b else None
                yield line_a, line_b, self._difference(line_a, line_b)

    def _difference(self, a: Printed | None, b: Printed | None) -> str:
        if a is None or b is None:
            return text.difference(a and a.text, b and b.text, self._settings, "prints") or ""
        if a.descriptor != b.descriptor and printed.UNKNOWN not in (a.descriptor, b.descriptor):
            return f"A prints {a.text[:80]!r} to {_STREAMS[a.descriptor]}, and B to {_STREAMS[b.descriptor]}"
        detail = text.difference(a.text, b.text, self._settings, "prints")
        if detail and text.difference(_general(a.text, self._a), _general(b.text, self._b), self._settings):
            return detail
        return ""

    def _is_past_the_end(self, pair: _Pair, sides: list["_Ahead"]) -> bool:
        """Whether the lines differ only because a limit, or reading ahead, took one side further."""
        lines = [line for line in pair if line]
        if self._is_cut_unevenly and all(line.step >= self._shared_steps for line in lines):
            return True
        if len(lines) == 2 or sides[pair.index(None)].peek(0):
            return False
        ended, other = (self._a, self._b) if pair[0] is None else (self._b, self._a)
        is_known = any(lines[0].place == (t.line_a if pair[0] else t.line_b) for t in self._tallies.values())
        if self._lane == printed.READERS:
            return is_known
        # An eager step is only counted once the next begins.
        return bool(ended.cuts) and lines[0].step + 1 >= len(ended.steps) and (is_known or not other.cuts)

    def _count(self, a: Printed | None, b: Printed | None, detail: str) -> None:
        line = a or b
        assert line
        tally = self._tallies.get((a is None, line.place))
        if tally is None:
            tally = self._tallies[a is None, line.place] = _Tally(a and a.place, b and b.place, line.step)
        if detail and not tally.failures:
            tally.line_b, tally.step, tally.detail = b.place if b else tally.line_b, line.step, detail
        tally.count += 1
        tally.failures += bool(detail)
        if a and b and len(tally.after) < _MOST_DRAWN and len(a.text) + len(b.text) < _LONGEST_DRAWN:
            (tally.after if tally.failures else tally.before).append((tally.count, a.text, b.text))


def _chart(place: str, tally: _Tally, settings: Settings) -> SeriesResult | None:
    """Of the number that differs first, over the times that the line printed it."""
    rows = [(count, text.numbers(a), text.numbers(b)) for count, a, b in (*tally.before, *tally.after)]
    if not tally.after or text.wording(tally.after[0][1]) != text.wording(tally.after[0][2]):
        return None
    _, first_a, first_b = rows[len(tally.before)]
    rows = [row for row in rows if len(row[1]) == len(row[2]) == len(first_a)]
    if not first_a or len(rows) < 2:
        return None
    column = int(np.nan_to_num(relative_difference(np.array(first_a), np.array(first_b))).argmax())
    counts, in_a, in_b = np.array([(count, a[column], b[column]) for count, a, b in rows]).T
    differs = (abs(in_a - in_b) > settings.rtol * abs(in_a)) & (counts >= tally.after[0][0])
    quantity = f"number {column + 1} of the printed line"
    return measured_series(
        f"prints:{place}", counts, in_a, in_b, differs=differs, quantity=quantity, unit="print"
    )


class _Ahead:
    def __init__(self, lines: Iterator[Printed]) -> None:
        self._lines = lines
        self._waiting: collections.deque[Printed] = collections.deque()

    def peek(self, index: int) -> Printed | None:
        while len(self._waiting) <= index:
            if (line := next(self._lines, None)) is None:
                return None
            self._waiting.append(line)
        return self._waiting[index]

    def join(self, count: int, text: str) -> Printed:
        """Puts one line with this text in place of the next `count`."""
        first, *_ = (self._waiting.popleft() for _ in range(count))
        self._waiting.appendleft(first._replace(text=text))
        return self._waiting[0]

    def take(self) -> Printed | None:
        return self._waiting.popleft() if self.peek(0) else None


def _as_described(a: _Ahead, b: _Ahead) -> tuple[Printed, Printed]:
    """Makes the next lines say no more of a tensor than A's does."""
    (count_a, text_a), (count_b, text_b) = _with_all_values(a), _with_all_values(b)
    text_a, text_b = descriptions.without_names(text_a, text_b)
    return a.join(count_a, text_a), b.join(count_b, text_b)


def _with_all_values(side: _Ahead) -> tuple[int, str]:
    """The next line, with those over which a tensor's values go on, and how many they are."""
    texts: list[str] = []
    while len(texts) < _MOST_LINES_OF_VALUES and (line := side.peek(len(texts))):
        texts.append(line.text)
        may_end = len(texts) == 1 or ">" in line.text or "dtype=" in line.text
        if may_end and not descriptions.is_unfinished(" ".join(texts)):
            return len(texts), " ".join(texts)
    return 1, texts[0]


def _until_they_meet(a: _Ahead, b: _Ahead) -> tuple[int, int]:
    """How many lines of each side come before two with the same words."""
    seen: tuple[dict[str, int], dict[str, int]] = {}, {}
    for index in range(_LOOKAHEAD):
        # The sides' ends meet too.
        words = [text.wording(line.text) if (line := side.peek(index)) else "\n" for side in (a, b)]
        for own, wording in zip(seen, words, strict=True):
            own.setdefault(wording, index)
        if met := [(seen[0][w], seen[1][w]) for w in words if w in seen[0] and w in seen[1]]:
            return min(met, key=sum)
    lengths = [own.get("\n", _LOOKAHEAD) for own in seen]
    return lengths[0], lengths[1]


def _scripts_own(side: Record, lane: str) -> Iterator[Printed]:
    rows = printed.read(side.plan, lane)
    return (row for row in rows if not (row.descriptor == printed.UNKNOWN and _PLACEMENT.fullmatch(row.text)))


def _whole_lines(rows: Iterable[Printed]) -> Iterator[Printed]:
    """Joins the rows that NumPy wrapped a line into."""
    waiting: collections.deque[Printed] = collections.deque()

    def texts() -> Iterator[str]:
        for row in rows:
            waiting.append(row)
            yield row.text

    number = 1
    for line in text.unwrapped(texts()):
        for _ in range(line.number - number):
            waiting.popleft()
        number, first = line.number, waiting[0]
        yield first if first.text == line.text else first._replace(text=line.text)


def _general(line: str, side: Record) -> str:
    """Without what tells two runs apart: their folders, scripts' names and libraries' versions."""
    plan = side.plan
    line = re.sub(re.escape(os.path.join(plan.scratch, "files")) + r"([/\\]tmp\w{8})?", "", line)
    line = line.replace(plan.folder, "FOLDER").replace(os.path.basename(plan.script), "SCRIPT")
    return _OF_THE_RUN.sub("", line)
