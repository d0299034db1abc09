"""The scripts that `--prove` names, each with the old text that it is compared with."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

from ...dating.options import Asked
from ...errors import BadInputError
from ...originals.choice import is_wanted
from ..history.ledger import Ledger
from ..history.older import Older, at_revision
from ..project.files import File
from ..project.programs import imported_with
from .old_side import OldSide, old_side
from .trial import Trial, has_moved, is_plain_python


@dataclass(frozen=True)
class Subject:
    trial: Trial
    entry: File
    older: Older
    old: OldSide
    is_still_old: bool  # so that it can be observed under `run`


def entries_among(trials: Sequence[Trial], given: list[File]) -> tuple[list[File], list[File]]:
    """The given files with their neighbours, and each trial's script among them."""
    files, entries = given, []
    for trial in trials:
        files, entry = trial.among(files)
        entries.append(entry)
    return files, entries


def subjects_of(
    options: argparse.Namespace, entries: Sequence[File], files: Sequence[File], ledger: Ledger
) -> list[Subject]:
    from ...ab.judging.differences import check_allowed

    check_allowed(options.allow)
    subjects = []
    for trial, entry in zip(options.prove, entries, strict=True):
        older = at_revision(options.against, entry, files) if options.against else ledger.older(entry)
        old = old_side(entry, files, older, options.asked)
        if old.release.python == 2 and is_wanted(options):
            raise BadInputError(
                "the training on Python 2 cannot be watched, so --original proves no rewrite of it. Prove it "
                "without, and compare `run` with the original by `compat-callbacks ab --original SCRIPT`"
            )
        subjects.append(Subject(trial, entry, older, old, _is_still_old(entry, files, older, options.asked)))
    return subjects


def _is_still_old(entry: File, files: Sequence[File], older: Older, asked: Asked) -> bool:
    """One that was edited since its old text may be a port."""
    if is_plain_python(entry, files, asked):
        return False
    edited = [file for file in imported_with([entry], files) if file.real in older.texts]
    return not edited or (entry.context.release.is_version_1 and not any(map(has_moved, edited)))
