"""Converts each run of a log, and checks the result with `compare`."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import tensorflow as tf

from ...compare import compare_logs
from ...compare.reading.event_files import find_event_files
from ...compare.reading.runs import load_runs
from ...compare.report.wording import listed
from ...errors import BadInputError
from ...summaries.reader import CorruptRecordError
from ..request import Outcome, Request, Verdict
from .translation import Naming, Point, translate

_MOST_NAMES = 8


def convert(request: Request, draft: Path) -> Outcome:
    if not all(re.fullmatch("[^=]+=[^=]+", pair) for pair in request.map or ()):
        raise BadInputError("--map takes OLD=NEW, as in acc=accuracy.")
    renames = dict(pair.split("=") for pair in request.map or ())
    naming, notes = Naming(renames, is_keras_3=request.to != "tf-keras"), list[str]()
    try:
        files = find_event_files(request.old, notes)
        runs = load_runs(request.old, files, notes, lambda _: None)
        converted = set()
        for name, run in runs.items():
            points = translate(run, files[name], naming) if name in files else None
            if points is None:
                notes.append(
                    f"Copied as it is: the run {name or '.'}, which shows no epochs of an old callback."
                )
            else:
                _write(points, draft / name)
                converted.update(files[name])
    except CorruptRecordError as error:
        raise BadInputError(str(error)) from error
    if not converted:
        raise BadInputError(
            f"{request.old} holds no log of the v1 or Keras 2.2.4 callback, so it can stay as it is."
        )
    if unknown := renames.keys() - naming.used:
        raise BadInputError(
            f"--map: {request.old} has no metric or layer called {listed(sorted(unknown), most=_MOST_NAMES)}."
        )
    if request.old.is_dir():
        _copy_the_rest(request.old, draft, converted)
    return _checked(request, draft, naming, notes)


def _write(points: list[Point], run: Path) -> None:
    # TensorBoard reads a folder's files in the order of their names, and the run that goes on must be last.
    started = int(min(point.wall_time for point in points))
    for folder in sorted({point.folder for point in points}):
        (run / folder).mkdir(parents=True, exist_ok=True)
        with tf.io.TFRecordWriter(
            str(run / folder / f"events.out.tfevents.{started:010d}.converted")
        ) as file:
            file.write(
                tf.compat.v1.Event(wall_time=started, file_version="brain.Event:2").SerializeToString()
            )
            for point in points:
                if point.folder == folder:
                    event = tf.compat.v1.Event(wall_time=point.wall_time, step=point.step)
                    point.fill(event)
                    file.write(event.SerializeToString())


def _copy_the_rest(old: Path, new: Path, converted: Iterable[Path]) -> None:
    """The projector's files, profiles, and whatever else lies there."""
    skipped = set(converted)
    shutil.copytree(
        old,
        new,
        ignore=lambda folder, names: [name for name in names if Path(folder, name) in skipped],
        copy_function=shutil.copyfile,
        ignore_dangling_symlinks=True,
        dirs_exist_ok=True,
    )
    # The folders got the modes of OLD's, which may be read-only.
    for folder in (new, *filter(Path.is_dir, new.rglob("*"))):
        folder.chmod(folder.stat().st_mode | 0o700)


def _checked(request: Request, draft: Path, naming: Naming, notes: list[str]) -> Outcome:
    comparison = compare_logs(request.old, draft, mapping=naming.for_compare)
    by_status: dict[str, list[str]] = {}
    for series in comparison.series:
        by_status.setdefault(series.status, []).append(series.name)
    gaps = []
    if lost := by_status.get("only in A"):
        gaps.append(
            f"NEW lacks {listed(lost, most=_MOST_NAMES)}, so keep OLD. v2 logs a batch's running mean, which "
            "takes every batch of a v1 log to work out."
        )
    if unchecked := by_status.get("not comparable"):
        gaps.append(f"`compare` cannot judge {listed(unchecked, most=_MOST_NAMES)}.")
    if naming.short_accuracy:
        notes.append(
            'The accuracy is still `acc`. If the script now asks for "accuracy", give --map acc=accuracy.'
        )
    if naming.has_weights:
        notes.append("Histograms and images go on where the weights keep their names. --map renames a layer.")
    if gaps and "differs" not in by_status:
        return Outcome(Verdict.UNCHECKED, " ".join(gaps), notes)
    verdicts = {"agree": Verdict.SAME, "differ": Verdict.DIFFERENT}
    first = (
        f" The first to differ is {comparison.first_divergence.series}."
        if comparison.first_divergence
        else ""
    )
    summary = comparison.summary.rstrip(".")
    return Outcome(
        verdicts.get(comparison.verdict, Verdict.UNCHECKED), f"`compare` says: {summary}.{first}", notes
    )
