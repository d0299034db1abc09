"""Compares what the scripts logged themselves."""

import dataclasses
from collections.abc import Collection, Sequence
from pathlib import Path

from ...compare.facts import SeriesResult
from ...compare.judging.outcome import counted
from ...compare.settings import Settings
from ...errors import BadInputError
from ...internals.progress import Progress
from ..results.files.listing import Listing
from .differences import Difference, Findings
from .lengths import is_cut_short
from .record import Record

_TIMINGS = ("*steps_per_second", "*global_step/sec")


def judge_logs(
    a: Record,
    b: Record,
    logs: Sequence[Path],
    settings: Settings,
    known: Collection[str],
    progress: Progress | None,
    found: Findings,
) -> None:
    """`known` are the names of layers and metrics, which --map may pair without any log."""
    writers = [name for name, folder in zip("AB", logs, strict=True) if folder.exists()]
    if len(writers) < 2:
        if unknown := [name for name in settings.mapping if name not in known]:
            raise BadInputError(f"cannot map {unknown[0]}: A has no layer, metric or series of that name")
        is_lost = writers == ["A"] and not settings.partial and not b.cuts and not _logs_unasked(a)
        if is_lost or (writers and settings.strict):
            found.differs("logs", "the TensorBoard logs", f"only {writers[0]} writes any")
        elif writers:
            found.notes.append(f"Only {writers[0]} writes TensorBoard logs.")
        return
    from ...compare.comparison import compare

    settings = dataclasses.replace(settings, ignore=(*settings.ignore, *_TIMINGS))
    try:
        comparison = compare(logs[0], logs[1], settings, progress)
    except BadInputError:
        mapping = {old: new for old, new in settings.mapping.items() if old not in known}
        if mapping == settings.mapping:
            raise
        comparison = compare(logs[0], logs[1], dataclasses.replace(settings, mapping=mapping), progress)
    found.notes += [note for note in comparison.notes if str(logs[0].parent.parent) not in note]
    for series in comparison.series:
        if series.status == "differs":
            detail = str(series.first_divergence or series.note).removeprefix(series.name).strip()
            found.differences.append(Difference("logs", None, f"the logged {series.name}", detail, series))
        elif _is_lost(series, a, b) and not settings.partial:
            lost = counted(series.points_only_in_a, "point")
            found.differs("logs", f"the logged {series.name}", f"B lacks {lost} of it")
        else:
            found.series.append(series)


def _logs_unasked(side: Record) -> bool:
    """As an Estimator does."""
    return any(file.model_dir for file in Listing(side.plan).saved)


def _is_lost(series: SeriesResult, a: Record, b: Record) -> bool:
    """Whether B left out a scalar that A logged, though it trained as long and no limit stopped it."""
    if not (series._is_expected and series.points_only_in_a) or len(a.steps) != len(b.steps):
        return False
    # A limit may fall between a step and its logging, or before a series' first point.
    is_cut = is_cut_short(a) or is_cut_short(b)
    return not is_cut or series.points_only_in_a > 1
