"""From two paths to a verdict."""

import dataclasses
import os
import typing
from collections.abc import Mapping
from pathlib import Path

from ..errors import BadInputError
from ..internals.progress import Progress
from ..summaries.reader import CorruptRecordError
from .facts import Status
from .judging.findings import Finding, findings_of
from .judging.verdict import overlap_of, verdict_on
from .matching.pairing import is_named, pair_series
from .matching.timeline import Timeline
from .reading.event_files import find_event_files
from .reading.locations import LocalLogs
from .reading.runs import Run, load_runs, pair_runs, run_name
from .result import Comparison
from .settings import Settings

# At one moment of training, a scalar says most, and a weight is the cause of what follows from it.
_KIND_ORDER = ("scalar", "histogram", "projector", "image")
_ROLE_ORDER = ("batch", "epoch", "plain", "weight", "activation", "gradient", "embedding", "evaluation")


def compare(
    a: str | os.PathLike[str], b: str | os.PathLike[str], settings: Settings, progress: Progress | None = None
) -> Comparison:
    progress = progress or Progress()
    with LocalLogs(progress) as logs:
        try:
            found = _compare(logs.path_of(a), logs.path_of(b), settings, progress)
        except BadInputError as error:
            error.args = tuple(map(logs.as_given, error.args))
            raise
        return dataclasses.replace(
            found, a=os.fspath(a), b=os.fspath(b), notes=tuple(map(logs.as_given, found.notes))
        )


def _compare(a: Path, b: Path, settings: Settings, progress: Progress) -> Comparison:
    notes: list[str] = []
    runs_a, runs_b = _load(a, b, notes, progress)
    _check_mapping(settings.mapping, runs_a, runs_b)
    timelines = [Timeline(*runs) for runs in pair_runs(runs_a, runs_b, settings.mapping)]
    pairings = [pair_series(t.a.run.entries, t.b.run.entries, settings) for t in timelines]
    progress.begin("Comparing", sum(len(pairing.pairs) for pairing in pairings))
    findings: list[Finding] = []
    for timeline, pairing in zip(timelines, pairings, strict=True):
        findings += findings_of(pairing, timeline, settings, progress.advance)
        if pairing.renumbered:
            old, new = next(iter(pairing.renumbered.items()))
            notes.append(f"The logs number their layers differently: {old} in A is {new} in B, and so on.")
    findings.sort(key=_rank)
    series = tuple(finding.result for finding in findings)
    # A run whose series are all ignored is not missed.
    paired_runs = [
        bool(timeline.a.run.entries and timeline.b.run.entries)
        for timeline, pairing in zip(timelines, pairings, strict=True)
        if pairing.pairs or pairing.ambiguous or pairing.only_a or pairing.only_b
    ]
    overlap = overlap_of(findings, paired_runs)
    verdict, summary = verdict_on(findings, overlap, settings)
    if verdict == "nothing in common" and runs_a.keys() != runs_b.keys():
        notes.append(
            f"Runs in A: {_run_names(runs_a)}. Runs in B: {_run_names(runs_b)}. Pair two with --map."
        )
    return Comparison(
        verdict,
        summary,
        series[0].first_divergence if series else None,
        _first_layer(findings),
        os.fspath(a),
        os.fspath(b),
        settings.rtol,
        settings.atol,
        settings.strict,
        tuple(dict.fromkeys(notes)),
        series,
        overlap=overlap,
    )


def _load(a: Path, b: Path, notes: list[str], progress: Progress) -> tuple[dict[str, Run], dict[str, Run]]:
    try:
        files_a, files_b = find_event_files(a, notes), find_event_files(b, notes)
        paths = [path for folder in (*files_a.values(), *files_b.values()) for path in folder]
        progress.begin("Reading", sum(path.stat().st_size for path in paths))
        return load_runs(a, files_a, notes, progress.advance), load_runs(b, files_b, notes, progress.advance)
    except (CorruptRecordError, OSError) as error:
        raise BadInputError(str(error)) from error


def _check_mapping(mapping: Mapping[str, str], a: Mapping[str, Run], b: Mapping[str, Run]) -> None:
    for names in mapping.items():
        for side, name, runs in zip("AB", names, (a, b), strict=True):
            entries = (entry for run in runs.values() for entry in run.entries)
            if run_name(name) not in runs and not any(
                is_named(e, name) or name in e.meaning.path for e in entries
            ):
                raise BadInputError(
                    f"cannot map {'='.join(names)}: {side} has no series, layer or run {name!r}"
                )


def _run_names(runs: Mapping[str, Run]) -> str:
    return ", ".join(repr(name or ".") for name in runs) or "none with summaries"


def _rank(finding: Finding) -> tuple[float, ...]:
    status = typing.get_args(Status).index(finding.result.status)
    first, meaning = finding.result.first_divergence, finding.entry.meaning
    if first is None:
        return status, meaning.kind != "scalar"
    return (
        status,
        finding.epoch,
        _KIND_ORDER.index(meaning.kind),
        _ROLE_ORDER.index(meaning.role),
        first.step,
        meaning.validation,
        -first.relative_difference,
    )


def _first_layer(ranked: list[Finding]) -> str | None:
    """Of the layers whose weights differ earliest, the one that is furthest off."""
    moved = [finding for finding in ranked if finding.result.status == "differs" and finding.result.layer]
    by_weights = [finding for finding in moved if finding.entry.meaning.role == "weight"]
    return next((finding.result.layer for finding in by_weights + moved), None)
