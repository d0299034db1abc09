"""The port as a part of `migrate`: which programs it takes, how they are observed, and what it reports."""

import argparse
import dataclasses
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...dating.marks import Mark, without_mark
from ...old_apis import idioms
from ...old_apis.idioms import Step
from ...recording.events import Event
from ...sources.imports import shown
from ...sources.text import line_before
from ..editing.findings import Finding
from ..editing.splices import LINE_END
from ..migration import rewrite_plain_python
from ..project.files import File
from ..project.programs import imported_with
from ..proving.subjects import Subject
from ..proving.trial import PATIENCE
from ..python2 import translate_files
from ..source.script import Script
from .refusal import RefusedPortError

_SESSIONS = {"Session", "InteractiveSession", "MonitoredTrainingSession", "MonitoredSession", "Supervisor"}
_WITHOUT_MODELS = ("datasets", "utils", "preprocessing")


@dataclass(frozen=True)
class Ported:
    files: list[File]
    remarks: list[str]


def needs_port(step: Step, subjects: Sequence[Subject], files: Sequence[File]) -> bool:
    """Whether the scripts run a graph of their own. Where Keras does the training, the rules take over."""
    if step not in ("keras3", "native") or any(subject.older.texts for subject in subjects):
        return False
    program = imported_with([subject.entry for subject in subjects], files)
    references = [
        found for file in program if file.survey.uses_frameworks for found in file.as_script().references
    ]
    has_session = any(found.dotted.rpartition(".")[2] in _SESSIONS for found in references)
    has_models = any(found.keras and not found.name.startswith(_WITHOUT_MODELS) for found in references)
    return has_session and not has_models


def port(subjects: Sequence[Subject], files: Sequence[File], options: argparse.Namespace) -> Ported:
    """Leave the port in the `text` of the files that the scripts run.

    Raises:
        RefusedPortError: With the place, the reason and the edit.
    """
    from .port import OldProgram

    reached = imported_with([subject.entry for subject in subjects], files)
    program = {file.real: file for file in files if file in reached and not file.is_copy}
    if notebooks := [path for path in program if path.suffix == ".ipynb"]:
        raise RefusedPortError(notebooks[0], 1, "a notebook is not ported. Export it as a script")
    for failure in translate_files(files, options.asked):
        raise RefusedPortError(failure.path.resolve(), 1, str(failure.error))
    old = OldProgram({path: without_mark(LINE_END.sub("\n", file.text)) for path, file in program.items()})

    def observe(texts: dict[Path, str]) -> list[list[Event]]:
        marked = {str(path): program[path].document.encode(text) for path, text in texts.items()}
        return [_observe(subject, marked, options) for subject in subjects]

    new = old.port(observe, Mark.of(subjects[0].entry.origin, "keras3").comment)
    _check_others([program[path] for path in new.texts], reached, files)
    for path, text in new.texts.items():
        file = program[path]
        before = Script(file.text)
        file.text = text.replace("\n", found[0] if (found := LINE_END.search(file.text)) else "\n")
        rewrite_plain_python(file, before)
    remarks = [
        f"{_listed(places)}: {remark}"
        for places, remark in (
            (new.unreached, "ported from the source alone, and unproved, since no run reached it."),
            (new.dropped, "left out, since no run fetches it."),
        )
        if places
    ]
    return Ported([program[path] for path in new.texts], remarks)


def note_refusal(refusal: RefusedPortError, files: Sequence[File], entry: File) -> None:
    """As a finding of the file, which has been rewritten since."""
    file = next((each for each in files if each.real == refusal.path and each.is_given), entry)
    is_there = file.real == refusal.path
    line = (line_before(file.text, file.document.text, refusal.line) or 1) if is_there else 1
    place = "" if is_there else f"in {shown(refusal.path)}, "
    message = f"the program stays at `compat`: {place}{str(refusal).rstrip('.')}"
    file.findings = [*file.findings, Finding(idioms.GRAPH_ONLY, line, message, step="keras3")]


def _observe(subject: Subject, texts: dict[str, bytes], options: argparse.Namespace) -> list[Event]:
    from ...ab.experiment import Experiment, watch_graph

    print("Watching the old script build its graph.", file=sys.stderr)
    return watch_graph(
        Experiment(
            subject.trial.script,
            subject.trial.script,
            subject.trial.args,
            plain_old=subject.old.is_plain,
            steps=options.steps,
            patience=PATIENCE,
            outlives_errors=True,
            include=options.include,
            release=dataclasses.replace(subject.old.release, python=3),
            allow=options.allow,
            old_replaced=dict(texts.items()),
            unguarded=options.unguarded,
        )
    )


def _check_others(changed: Sequence[File], reached: set[File], files: Sequence[File]) -> None:
    """All or nothing: no file may be left with the old tensors of a ported one."""
    for file in (file for file in changed if not file.is_given):
        raise RefusedPortError(
            file.real, 1, "this file is part of it, and is not among the paths. Name it too"
        )
    for file in (file for file in files if file not in reached):
        imported = imported_with([file], files)
        if shared := [each for each in changed if each in imported]:
            raise RefusedPortError(
                file.real, 1, f"this file imports {shared[0].path.name} too. Add a --prove that runs it"
            )


def _listed(places: Sequence[tuple[Path, int]]) -> str:
    lines: dict[Path, list[str]] = {}
    for path, line in places:
        lines.setdefault(path, []).append(str(line))
    return "; ".join(
        f"{shown(path)}, old line{'s' * (len(each) > 1)} {', '.join(each)}" for path, each in lines.items()
    )
