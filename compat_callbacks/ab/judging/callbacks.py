"""Judges the settings of callbacks, where the updates cannot show what they do."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...compare.reading.meaning import full_metric_name
from ...compare.settings import Settings
from ...recording import events
from ...recording.watching.callback_settings import CHECKPOINT, SCHEDULER
from .differences import Findings
from .judges import judges
from .lengths import is_cut_short
from .record import Record

_SAME_SETTING = 1e-6


@dataclass
class _Fit:
    has_schedule: bool
    has_own_callback: bool = False
    reported: set[str] = field(default_factory=set)
    settings_by_kind: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    later_rates: dict[int, float] = field(default_factory=dict)


@judges(events.CallbackGiven, events.OwnCallbackGiven, events.LaterRates, events.LaterRatesUnknown)
def judge_callbacks(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    if [fit.step for fit in a.fits] != [fit.step for fit in b.fits]:
        return
    first_gaps: dict[str, tuple[str, str]] = {}
    for number, fits in enumerate(zip(_fits_of(a), _fits_of(b), strict=True), start=1):
        for kind, detail in (*_other_settings(*fits), *_other_rates(*fits, settings.rtol)):
            first_gaps.setdefault(kind, (f"the {kind}" + f" of fit {number}" * (len(a.fits) > 1), detail))
    is_cut = is_cut_short(a) or is_cut_short(b)
    for kind, (place, detail) in first_gaps.items():
        if is_cut or kind == CHECKPOINT:
            found.differs("callbacks", place, detail)
        else:
            found.notes.append(f"Another run may differ by {place}: {detail}.")
    for side in (a, b) if is_cut else ():
        found.notes += [
            f"{side.name}'s later rates are unknown: {each.error}." for each in side[events.LaterRatesUnknown]
        ]


def _fits_of(side: Record) -> list[_Fit]:
    fits = [_Fit(fit.has_schedule) for fit in side.fits]
    for own in side[events.OwnCallbackGiven]:
        fits[own.fit].has_own_callback = True
    for epoch in side.epochs:
        fits[epoch.fit].reported.update(epoch.logs)
    for callback in side[events.CallbackGiven]:
        fits[callback.fit].settings_by_kind[callback.kind].append(callback.settings)
    for later in side[events.LaterRates]:
        fits[later.fit].later_rates.update(later.rates)
    return fits


def _other_settings(a: _Fit, b: _Fit) -> Iterator[tuple[str, str]]:
    in_a, in_b = a.settings_by_kind, b.settings_by_kind
    for kind in {**in_a, **in_b}:
        if kind in in_a and kind in in_b:
            for own in in_a[kind]:
                gaps = [_gap(own, other) or _lost_monitor(own, other, a, b) for other in in_b[kind]]
                if all(gaps):
                    yield kind, gaps[0]
            continue
        name, lacking = ("A", b) if kind in in_a else ("B", a)
        may_have_moved = lacking.has_own_callback or (kind == SCHEDULER and lacking.has_schedule)
        if kind != CHECKPOINT and not may_have_moved:
            yield kind, f"only {name} has one"


def _gap(a: dict[str, Any], b: dict[str, Any]) -> str:
    for name in (name for name in a if name in b and not _is_same(a[name], b[name])):
        values = (f"{value:g}" if isinstance(value, float) else value for value in (a[name], b[name]))
        return "its `{}` is {} in A and {} in B".format(name, *values)
    return ""


def _is_same(a: Any, b: Any) -> bool:
    if isinstance(a, str) and isinstance(b, str):
        # The metrics of several outputs have the numbers of automatic layer names in theirs.
        return len({re.sub(r"_\d+", "", full_metric_name(name)) for name in (a, b)}) == 1
    are_numbers = isinstance(a, float) and isinstance(b, float)
    return math.isclose(a, b, rel_tol=_SAME_SETTING) if are_numbers else a == b


def _lost_monitor(in_a: dict[str, Any], in_b: dict[str, Any], a: _Fit, b: _Fit) -> str:
    is_in_a, is_in_b = in_a.get("monitor") in a.reported, in_b.get("monitor") in b.reported
    if is_in_a == is_in_b:
        return ""
    name, own = ("B", in_b) if is_in_a else ("A", in_a)
    return f"in {name} it monitors {own.get('monitor')}, which `fit` does not report"


def _other_rates(a: _Fit, b: _Fit, rtol: float) -> Iterator[tuple[str, str]]:
    for epoch, rate in a.later_rates.items():
        other = b.later_rates.get(epoch, rate)
        if not math.isclose(rate, other, rel_tol=rtol):
            yield SCHEDULER, f"the rate of epoch {epoch} would be {rate:.4g} in A and {other:.4g} in B"
            return
