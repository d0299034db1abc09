"""The verdict, which claims no more than was seen."""

import dataclasses
import typing
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ...compare.facts import SeriesResult, Status, Verdict
from ...compare.judging.outcome import counted
from ...compare.result import Comparison
from ...compare.settings import Settings
from ...internals.private import installed_versions
from ...internals.progress import Progress
from ...recording import events
from ..results import ledger as results
from ..results.ending import ended_by, unreached
from . import callbacks, devices, forward, lengths, lining_up, metrics, own_logs, starts, updates
from .causes import cause_of
from .differences import CHILD_PROCESSES, LONE_AVERAGES, Difference, Findings, name_allowing
from .judges import JUDGES, judges
from .record import Record

_FORWARD = ("batches", "outputs", "loss")
_REPEATED_ORDER = (
    "Outside ab, B's `fit` takes the rows in the same order in every epoch, and A does not. "
    "Call `kept.reshuffle_each_epoch()` before it."
)


def verdict_on(a: Record, b: Record, found: Findings, settings: Settings, allow: Sequence[str]) -> Comparison:
    differences = sorted(
        (d for d in found.differences if d.entry or not _is_ignored(d.series, settings)), key=lambda d: d.rank
    )
    allowed, proved_steps = _allowed(differences, allow)
    failing = [difference for difference in differences if id(difference) not in allowed]
    ledger = tuple(results.settled(found, failing, allowed, allow))
    shared = min(len(a.steps), len(b.steps))
    others = [series for series in found.series if not _is_ignored(series, settings)]
    others += [_accepted(d.series, allowed[id(d)]) for d in differences if id(d) in allowed and not d.entry]
    others.sort(key=lambda series: typing.get_args(Status).index(series.status))
    series = (*(difference.series for difference in failing), *others)
    doubts = [*_doubts(a, b, allow), *devices.doubts(a, b), *found.doubts, *results.doubts_about(ledger)]
    if proved_steps == 0:
        doubts.append(
            "what is allowed changes the very first loss and its updates, so nothing is left to compare"
        )
    matched = results.what_matched(ledger)
    if not (a.steps or b.steps or matched):
        doubts.append("neither side takes a training step, gets a value from TensorFlow, prints or saves")
    if a.steps and not any(r.points_compared and r.name.endswith(("/update", "/batch_loss")) for r in series):
        doubts.append("no loss and no update could be compared")
    overlap = None
    if proved_steps is not None or lengths.is_cut_short(a) or len(a.steps) != len(b.steps):
        overlap = f"the first {min(proved_steps or shared, shared):,} batches"
    verdict, summary = _verdict(failing, series, doubts, settings.strict)
    if verdict == "agree":
        by_name = (name_allowing(entry, allow) for entry in ledger if entry.status == "allowed")
        summary = _what_agrees(a, b, overlap, matched, [*allowed.values(), *filter(None, by_name)])
    if a.plan.mode in ("run", "graph"):
        summary += " A was `run`, not the real TensorFlow 1.15: add `--original` for that."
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
        (*_notes(a, b, doubts if verdict == "differ" else doubts[1:], verdict == "agree"), *found.notes),
        series,
        cause=cause_of(failing, a, b) if failing else None,
        seconds_per_step_a=a.seconds_per_step,
        seconds_per_step_b=b.seconds_per_step,
        overlap=overlap,
        ledger=ledger,
    )


def _what_agrees(a: Record, b: Record, overlap: str | None, matched: list[str], allowed: list[str]) -> str:
    words = f"only {overlap} were compared" if overlap else counted(len(a.steps), "training step")
    words = f"{words}, with {counted(len(b.pairs), 'weight')}" if a.steps else "nothing is trained"
    words += "".join(f"; {part}" for part in matched)
    words += f", apart from {', '.join(dict.fromkeys(allowed))}." if allowed else "."
    if lines := " and ".join(filter(None, dict.fromkeys(map(unreached, (a, b))))):
        words += f" {ended_by(a)} before {lines}, which never ran."
    if starts.only_b_repeats_its_order(a, b):
        words += f" That holds only with ab's orders of the rows. {_REPEATED_ORDER}"
    return words


def findings_of(
    a: Record, b: Record, logs: Sequence[Path], settings: Settings, progress: Progress | None
) -> Findings:
    found = Findings()
    if a[events.Unseen] or b[events.Unseen] or bool(a.steps) != bool(b.steps or b.gave_up):
        return found
    starts.judge_weights(a, b, settings, found)
    if not (b.gave_up and found.differences):
        if a.steps:
            _judge_training(a, b, settings, found)
        known = {part for weight in a.weights for part in weight.name.split("/")}
        known = known.union(*(epoch.logs for epoch in a.epochs))
        own_logs.judge_logs(a, b, logs, settings, known, progress, found)
    if not b.gave_up:
        results.judge_results(a, b, settings, found)
    lining_up.doubt_what_is_not_lined_up(a, b, found)
    return found


def _judge_training(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    starts.judge_shuffling(a, b, found)
    starts.judge_noise(a, b, found)
    lengths.judge_lengths(a, b, found)
    forward.judge_losses(a, b, settings, found)
    updates.judge_updates(a, b, settings, found)
    forward.trace_back(a, b, settings, found)
    metrics.judge_metrics(a, b, settings, found)
    callbacks.judge_callbacks(a, b, settings, found)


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
    for side, other in ((a, b), (b, a)):
        if other.steps and not side.steps and not b.gave_up:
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
    for side, paired in ((a, b.lined_up("A")), (b, b.lined_up("B"))):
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


@judges(events.Pinned)
def _notes(a: Record, b: Record, doubts: list[str], agrees: bool) -> Iterator[str]:
    pinned = [
        "random numbers",
        "first weights",
        "the orders of shuffles",
        *dict.fromkeys(each.what for side in (a, b) for each in side[events.Pinned]),
        *dict.fromkeys(devices.pinned(a, b)),
    ]
    yield f"Pinned: {'; '.join(pinned)}. B took A's weights before each step."
    plan = a.plan
    if limits := " ".join(
        f"--{name} {n}" for name, n in (("epochs", plan.epochs), ("steps", plan.steps)) if n
    ):
        how = "; the script was ended where a loop reached the limit" * bool(a.cuts or b.cuts)
        yield f"Limited by {limits}{how}."
    if not agrees and starts.only_b_repeats_its_order(a, b):
        yield _REPEATED_ORDER
    yield from (f"Also, {doubt}." for doubt in doubts)
