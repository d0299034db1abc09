"""Judges the results of `evaluate` and `predict`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...compare.facts import SeriesResult
from ...compare.judging.outcome import differ
from ...compare.measured import measured_series
from ...compare.settings import Settings
from ...recording import events
from .differences import Difference, Findings
from .forward import is_same
from .judges import judges
from .record import Record


class _Point(NamedTuple):
    """What stands for a pair of calls: their first value that differs, or else their first."""

    a: float
    b: float
    differs: bool
    quantity: str = "result"


# A "digest" of all values, and a "sample" of them.
_Prediction = dict[str, list[float]]
_Judge = Callable[[list, list, Settings], _Point]


@judges(events.Returned)
def judge_calls(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    for method, kind, judge in (
        ("evaluate", "metrics", _evaluations),
        ("test_on_batch", "metrics", _evaluations),
        ("predict", "predictions", _predictions),
    ):
        calls = {side: [call for call in side[events.Returned] if call.method == method] for side in (a, b)}
        points = list(_paired(calls[a], calls[b], judge, settings))
        for side in (side for side in (a, b) if len(calls[side]) > len(points)):
            name, note = f"{method} in {side.name}", "the other side has no such call at that step"
            found.series.append(
                SeriesResult(name, "other", "only in A" if side is a else "only in B", name, name, note=note)
            )
        if not points:
            continue
        steps, in_a, in_b, differs, quantities = zip(*((step, *point) for step, point in points), strict=True)
        first = int(np.argmax(differs))
        series = measured_series(
            method,
            steps,
            np.array(in_a),
            np.array(in_b),
            differs=np.array(differs),
            quantity=quantities[first],
        )
        if any(differs):
            detail = f"its {quantities[first]} is {in_a[first]:.7g} in A and {in_b[first]:.7g} in B"
            place = f"the result of `{method}`"
            found.differences.append(Difference(kind, max(steps[first] - 1, 0), place, detail, series))
        else:
            found.series.append(series)


def _paired(
    a: list[events.Returned], b: list[events.Returned], judge: _Judge, settings: Settings
) -> Iterator[tuple[int, _Point]]:
    """Calls after the same step are partners. Of those, each on the side with fewer needs one that agrees."""
    in_a, in_b = _by_step(a), _by_step(b)
    for step in (step for step in in_a if step in in_b):
        yield from ((step, point) for point in _matched(in_a[step], in_b[step], judge, settings))


def _matched(a: list[list], b: list[list], judge: _Judge, settings: Settings) -> Iterator[_Point]:
    fewer, free = (a, list(b)) if len(a) <= len(b) else (b, list(a))
    has_differed = False
    for call in fewer:
        # One side may predict in parts what the other predicts at once.
        alike = (
            index for index, other in enumerate(free) if len(a) == len(b) or _sizes(other) == _sizes(call)
        )
        best: tuple[int, _Point] | None = None
        for index in alike:
            point = judge(call, free[index], settings) if fewer is a else judge(free[index], call, settings)
            if best is None or not point.differs:
                best = index, point
            if has_differed or not point.differs:  # a search for each of thousands of calls would take long
                break
        if best:
            del free[best[0]]
            has_differed |= best[1].differs
            yield best[1]


def _by_step(calls: list[events.Returned]) -> dict[int, list[list]]:
    found: dict[int, list[list]] = {}
    for call in calls:
        found.setdefault(call.step, []).append(call.values)
    return found


def _sizes(values: list) -> list[int]:
    return sorted(value["digest"][0] for value in values if isinstance(value, dict))


def _evaluations(a: list[float], b: list[float], settings: Settings) -> _Point:
    """Keras 3 has the results in another order."""
    if not a or not b:
        return _Point(0.0, 0.0, bool(a or b))
    for index, own in enumerate(a):
        if differ(own, np.array(b), settings.allowance(abs(own))).all():
            return _Point(own, b[min(index, len(b) - 1)], True)
    return _Point(a[0], b[0], False)


def _predictions(a: list[_Prediction], b: list[_Prediction], settings: Settings) -> _Point:
    if not a or not b:
        return _Point(0.0, 0.0, bool(a or b))
    for index, own in enumerate(a):
        points = [_outputs(own, other, settings) for other in b]
        if all(point.differs for point in points):
            return points[min(index, len(b) - 1)]
    return _Point(a[0]["digest"][1], b[0]["digest"][1], False, "mean magnitude")


def _outputs(a: _Prediction, b: _Prediction, settings: Settings) -> _Point:
    if a["digest"][0] != b["digest"][0]:
        return _Point(a["digest"][0], b["digest"][0], True, "number of values")
    own, other = np.array(a["sample"]), np.array(b["sample"])
    if own.shape == other.shape:
        wrong = differ(own, other, settings.allowance(np.nan_to_num(abs(own), posinf=0).max(initial=0)))
        if wrong.any():
            return _Point(own[wrong.argmax()], other[wrong.argmax()], True, "first differing value")
    differs = not is_same(a["digest"], b["digest"], settings.rtol)
    return _Point(a["digest"][1], b["digest"][1], differs, "mean magnitude")
