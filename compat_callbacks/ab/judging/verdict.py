"""The verdict, which claims no more than was seen."""

import dataclasses
import typing
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ...compare.facts import Cause, SeriesResult, Status, Verdict
from ...compare.judging.outcome import counted
from ...compare.result import Comparison
from ...compare.settings import Settings
from ...internals.private import installed_versions
from ...internals.progress import Progress
from ...recording import events
from ..results.ledger import entries
from . import callbacks, calls, forward, lengths, metrics, own_logs, starts, updates
from .differences import CHILD_PROCESSES, KINDS, LONE_AVERAGES, Difference, Findings
from .judges import JUDGES, judges
from .record import Record

_FORWARD = ("batches", "outputs", "loss")


def judge(
    a: Record,
    b: Record,
    logs: Sequence[Path],
    settings: Settings,
    allow: Sequence[str],
    progress: Progress | None,
) -> Comparison:
    found = _findings(a, b, logs, settings, progress)
    ledger = tuple(entries(a, b, settings))
    for entry in ledger:
        if entry.status == "differs":
            found.differs(entry.kind, entry.name, entry.detail, step=entry.step)
        elif entry.status == "not compared":
            found.doubts.append(f"{entry.name} was not compared: {entry.detail}")
    differences = sorted(
        (d for d in found.differences if not _is_ignored(d.series, settings)), key=lambda d: d.rank
    )
    allowed, proved_steps = _allowed(differences, allow)
    failing = [difference for difference in differences if id(difference) not in allowed]
    shared = min(len(a.steps), len(b.steps))
    others = [series for series in found.series if not _is_ignored(series, settings)]
    others += [_accepted(d.series, allowed[id(d)]) for d in differences if id(d) in allowed]
    others.sort(key=lambda series: typing.get_args(Status).index(series.status))
    series = (*(difference.series for difference in failing), *others)
    doubts = [*_doubts(a, b, allow), *found.doubts]
    if proved_steps == 0:
        doubts.append(
            "what is allowed changes the very first loss and its updates, so nothing is left to compare"
        )
    if not any(
        result.points_compared and result.name.endswith(("/update", "/batch_loss")) for result in series
    ):
        doubts.append("no loss and no update could be compared")
    overlap = None
    if proved_steps is not None or lengths.is_cut_short(a) or len(a.steps) != len(b.steps):
        overlap = f"the first {min(proved_steps or shared, shared):,} batches"
    verdict, summary = _verdict(failing, series, doubts, settings.strict)
    if verdict == "agree":
        weights = counted(len(b.pairs), "weight")
        extent = f"only {overlap} were compared" if overlap else counted(shared, "training step")
        summary = f"{extent}, with {weights}"
        summary += f", apart from {', '.join(dict.fromkeys(allowed.values()))}." if allowed else "."
    if a.plan.mode in ("run", "graph"):
        summary += " A was `run`, not the real TensorFlow 1.15: add `--original` for that."
    lead = failing[0] if failing else None
    return Comparison(
        verdict,
        summary,
        next((d.series.first_divergence for d in failing if d.series.first_divergence), None),
        next((d.place if d.kind == "outputs" else d.series.layer for d in failing if _has_layer(d)), None),
        "A",
        "B",
        settings.rtol,
        settings.atol,
        settings.strict,
        (*_notes(a, b, doubts if verdict == "differ" else doubts[1:]), *found.notes),
        series,
        cause=_cause(lead) if lead else None,
        seconds_per_step_a=a.seconds_per_step,
        seconds_per_step_b=b.seconds_per_step,
        overlap=overlap,
        ledger=ledger,
    )


def _findings(
    a: Record, b: Record, logs: Sequence[Path], settings: Settings, progress: Progress | None
) -> Findings:
    found = Findings()
    if a[events.Unseen] or b[events.Unseen] or not (a.steps and (b.steps or b.gave_up)):
        return found
    starts.judge_weights(a, b, settings, found)
    if b.gave_up and found.differences:
        return found
    starts.judge_shuffling(a, b, found)
    starts.judge_noise(a, b, found)
    lengths.judge_lengths(a, b, found)
    forward.judge_losses(a, b, settings, found)
    updates.judge_updates(a, b, settings, found)
    forward.trace_back(a, b, settings, found)
    metrics.judge_metrics(a, b, settings, found)
    calls.judge_calls(a, b, settings, found)
    callbacks.judge_callbacks(a, b, settings, found)
    known = {part for weight in a.weights for part in weight.name.split("/")}
    own_logs.judge_logs(
        a, b, logs, settings, known.union(*(epoch.logs for epoch in a.epochs)), progress, found
    )
    return found


def _is_ignored(series: SeriesResult, settings: Settings) -> bool:
    names = (series.name, series.name.partition("/")[2])
    return any(fnmatchcase(name, pattern) for pattern in settings.ignore for name in names)


def _allowed(differences: list[Difference], allow: Sequence[str]) -> tuple[dict[int, str], int | None]:
    """The name that accepts each difference, by its id, and how many steps come before all is accepted."""
    allowed = {id(d): name for d in differences if (name := d.allowed_by(allow))}
    cause = next((d for d in differences if d.kind in _FORWARD and id(d) in allowed), None)
    if cause is None:
        return allowed, None
    later = [d for d in differences if d.rank > cause.rank and d.kind not in ("steps", "noise", "callbacks")]
    if not any(d.kind == "updates" for d in later):
        return allowed, None
    return {**{id(d): allowed[id(cause)] for d in later}, **allowed}, cause.step


def _accepted(series: SeriesResult, name: str) -> SeriesResult:
    note = f"differs, as --allow {name} accepts"
    return dataclasses.replace(series, status="not comparable", note=note, first_divergence=None)


@judges(events.Unseen, events.ChildPython, events.Ended, events.LastWeightsCompared)
def _doubts(a: Record, b: Record, allow: Sequence[str]) -> Iterator[str]:
    for side in (a, b):
        for unseen in side[events.Unseen]:
            yield f"ab cannot watch {side.name}: {unseen.what} (installed: {installed_versions()})"
        for kind in (kind for kind in events.KINDS.values() if side[kind] and kind not in JUDGES):
            yield f"nothing judges {side.name}'s events of the kind {kind.__name__}"
    for side in (a, b):
        if not side.steps and not b.gave_up:
            yield f"no training step of TensorFlow was seen in {side.name}'s own process"
    for side in (a, b):
        if side[events.ChildPython] and CHILD_PROCESSES not in allow:
            place = side[events.ChildPython][0].place
            yield (
                f"{side.name} starts another Python at {place}, which ab cannot watch. "
                f"If that trains nothing, add `--allow {CHILD_PROCESSES}`"
            )
        if not side[events.Ended] and not b.gave_up:
            yield f"{side.name} ended before its last weights could be read"
    for side, paired in ((a, set(b.partners.values())), (b, set(b.partners))):
        lone = [w.name for w in side.weights if w.role.startswith("moving_") and w.number not in paired]
        if lone and LONE_AVERAGES not in allow and not b.gave_up:
            yield (
                f"the moving average {lone[0]} of {side.name} has no partner. "
                f"To compare all else, add `--allow {LONE_AVERAGES}`"
            )
    if len(a.steps) == len(b.steps) > 0 and not b[events.LastWeightsCompared] and not b.gave_up:
        yield "the last weights were not compared"


def _verdict(
    failing: list[Difference], series: Sequence[SeriesResult], doubts: list[str], strict: bool
) -> tuple[Verdict, str]:
    if failing:
        return "differ", f"in {', '.join(dict.fromkeys(difference.kind for difference in failing))}."
    if doubts:
        return "nothing in common", f"no proof, since {doubts[0]}."
    if strict and (one_sided := sum(result.is_one_sided for result in series)):
        return (
            "differ",
            f"{one_sided:,} series wholly or partly on one side only; all that was compared agrees.",
        )
    return "agree", ""


def _has_layer(difference: Difference) -> bool:
    return difference.kind == "outputs" or bool(difference.series.layer)


def _cause(difference: Difference) -> Cause:
    idiom = difference.idioms[0].name if difference.idioms and difference.is_likely else None
    series = difference.series.name if difference.series.points_compared else None
    return Cause(KINDS[difference.kind], difference.step, difference.place, difference.detail, idiom, series)


@judges(events.Pinned)
def _notes(a: Record, b: Record, doubts: list[str]) -> Iterator[str]:
    pinned = [
        "random numbers",
        "first weights",
        "the order of batches",
        *dict.fromkeys(each.what for side in (a, b) for each in side[events.Pinned]),
    ]
    yield f"Pinned: {'; '.join(pinned)}. B took A's weights before each step."
    plan = a.plan
    if limits := " ".join(
        f"--{name} {n}" for name, n in (("epochs", plan.epochs), ("steps", plan.steps)) if n
    ):
        yield "; ".join([f"Limited by {limits}", *dict.fromkeys(cut.how for cut in a.cuts + b.cuts)]) + "."
    if a.steps and b.steps and not (a.fits and b.fits):
        yield "What a script evaluates by itself, outside its training steps, is compared only if it logs it."
    yield from (f"Also, {doubt}." for doubt in doubts)
