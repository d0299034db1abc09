"""Compares the files as they would be with their old text, and says which of them that proves."""

import argparse
import dataclasses
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from ...compare.facts import Cause
from ...old_apis.idioms import REPEATED_ORDER
from ...sources.imports import shown
from ..history.git import digest
from ..history.stores import has_digest
from ..project.files import File
from ..project.writing import content_of
from .subjects import Subject
from .trial import PATIENCE

# scikit-learn has a `fit` too, but nothing to compile.
_TRAINING = re.compile(
    rb"\.(minimize|apply_gradients|train_on_batch|fit_generator|train_and_evaluate)\(|\.compile\(.*\.fit\(",
    re.DOTALL,
)


@dataclass(frozen=True)
class Proof:
    code: int
    verdict: str
    report: Sequence[str] = ()
    # The old side's text of each file that is proved: the new script ran it, or has replaced it.
    covered: Mapping[Path, bytes] = field(default_factory=dict)
    training: Set[Path] = frozenset()  # the rewritten files that ran, and can train
    has_trained: bool = False
    cause: Cause | None = None  # of a difference


def prove_all(
    options: argparse.Namespace,
    subjects: Sequence[Subject],
    files: Sequence[File],
    added: Mapping[Path, bytes],
) -> Proof:
    """It is a proof only if each script gives one. One of them must reach each file's training.

    `added` has further files that the new side sees.
    """
    proofs = []
    for subject in subjects:
        proofs.append(proof := _prove(options, subject, files, added))
        if proof.code:
            break
    report = [part for proof in proofs for part in proof.report]
    trained = {path for proof in proofs if proof.has_trained for path in proof.covered}
    if proofs[-1].code:
        return dataclasses.replace(proofs[-1], report=report)
    if idle := {path for proof in proofs for path in proof.training} - trained:
        return Proof(2, f"Nothing was proved: this run never reached the training in {_names(idle)}.", report)
    names = [f" For {subject.trial.script}: " * (len(subjects) > 1) for subject in subjects]
    verdicts = (
        name + proof.verdict.removeprefix("Proved: " if name else "")
        for name, proof in zip(names, proofs, strict=True)
    )
    covered = {path: text for proof in proofs for path, text in proof.covered.items()}
    return Proof(0, "Proved." * (len(subjects) > 1) + "".join(verdicts), report, covered)


def _prove(
    options: argparse.Namespace, subject: Subject, files: Sequence[File], added: Mapping[Path, bytes]
) -> Proof:
    from ...ab.experiment import Experiment, SideFailedError, compared_and_run
    from ...compare.settings import Settings

    trial, entry, older, old = subject.trial, subject.entry, subject.older, subject.old
    before = {file.real: file.content for file in files} | older.texts
    differing = [file for file in files if not has_digest(before[file.real], digest(file.new_content))]
    if not differing:
        advice = "" if options.against else " To compare with a commit, add --against REVISION."
        since = f"{older.title} has the same code" if options.against else "there is no older text"
        return Proof(2, f"Nothing was proved: no file is rewritten, and {since}.{advice}")
    new = {file.real: file.new_content for file in files if file in differing or file.is_changed}
    experiment = Experiment(
        trial.script,
        trial.script,
        trial.args,
        plain_old=old.is_plain and not options.original,
        steps=options.steps,
        patience=PATIENCE,
        outlives_errors=True,
        original=options.original,
        original_with=options.original_with,
        original_python=options.original_python,
        include=options.include,
        release=old.release,
        allow=options.allow,
        replaced={str(path): text for path, text in {**new, **added}.items()},
        old_replaced={str(path): text for path, text in older.texts.items()},
        unguarded=options.unguarded,
    )
    try:
        comparison, files_run, has_trained, unreached, repeats_its_order = compared_and_run(
            experiment, Settings()
        )
    except SideFailedError as error:
        if not error.args[0].startswith("B"):
            return Proof(2, "Unproved: the old script fails.", error.args)
        return Proof(1, "Unproved: the new script fails.", error.args)
    report = [
        str(comparison),
        *(f"{shown(path)} has changed, and both sides ran with its new text." for path in older.unknown),
    ]
    if comparison.verdict == "differ":
        return Proof(1, "Unproved: old and new DIFFER.", report, cause=comparison.cause)
    if not comparison.ok:
        return Proof(2, "Unproved: the comparison gives no proof.", report)
    if repeats_its_order and REPEATED_ORDER.name not in options.allow:
        verdict = "Unproved: the new script would take its rows in the same order in every epoch."
        return Proof(1, verdict, report, cause=Cause("setup", idiom=REPEATED_ORDER.name))
    ran = {entry.real, *map(Path, files_run)}
    if edited := {file.real for file in files if file.real in ran and content_of(file.real) != file.on_disk}:
        return Proof(2, f"Unproved: {_names(edited)} changed during the proof. Run it again.", report)
    if not any(file.real in ran for file in differing):
        return Proof(2, f"Nothing was proved: the script ran none of {_names(set(new))}.", report)
    training = {file.real for file in differing if file.real in ran and _TRAINING.search(file.new_content)}
    ran |= {path for path in old.program if not path.exists()}
    extent = f"in {comparison.overlap}" if comparison.overlap else "in this run"
    against = f", against {older.title}" if older.texts else ""
    covered = {path: before.get(path) or b"" for path in ran}
    never_ran = f" These lines of the new text never ran: {unreached}." if unreached else ""
    return Proof(
        0, f"Proved: old and new AGREE {extent}{against}.{never_ran}", report, covered, training, has_trained
    )


def _names(paths: set[Path]) -> str:
    return ", ".join(str(shown(path)) for path in sorted(paths))
