"""The command line that the user gives to `--observe` or `--prove`, and the runs that are made of it."""

import argparse
import dataclasses
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import BadInputError
from ..project.dating import set_ages
from ..project.files import Failure, File, read
from ..project.programs import programs_of, with_neighbours
from ..source.age import CHOICES, Sign
from ..source.script import Observation

if TYPE_CHECKING:
    from ...compare.result import Comparison


@dataclass(frozen=True)
class Trial:
    script: str
    args: tuple[str, ...]

    @classmethod
    def parse(cls, command: str) -> "Trial":
        """For argparse."""
        try:
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{error} in {command!r}") from error
        words = words[1:] if words and words[0].rstrip("0123456789.") == "python" else words
        if not words or not os.path.isfile(words[0]):
            raise argparse.ArgumentTypeError(
                f'expected "SCRIPT ARGS", with a script that exists; got {command!r}'
            )
        return cls(words[0], tuple(words[1:]))

    def among(self, given: Sequence[File]) -> tuple[list[File], File]:
        """The given files with their neighbours, and the script among them."""
        known = {os.path.realpath(file.path): file for file in given}
        if (entry := known.get(os.path.realpath(self.script))) is None:
            found = read(Path(self.script))
            if isinstance(found, Failure):
                raise BadInputError(f"{self.script}: {found.error}")
            entry, found.is_given = found, False
        return with_neighbours(list(dict.fromkeys([*given, entry]))), entry


def is_plain_python(entry: File, files: Sequence[File], assume_old: bool) -> bool:
    """Whether the script runs today without `run`."""
    set_ages(files, assume_old)
    has_moved = entry.survey.mark or entry.survey.signs & {*CHOICES, Sign.GRAPH_MODE}
    is_enabled = {"compat_callbacks", "enable"} <= entry.survey.words
    return bool(has_moved) or is_enabled or entry.context.age.era == "modern"


def observe(trial: Trial, entry: File, files: Sequence[File]) -> None:
    """Run the old script briefly, and give each file what was seen in it. If of unknown age, it is old."""
    from ...ab.experiment import run_briefly

    print("Observing the old script.", file=sys.stderr)
    seen: dict[str, list[Observation]] = {}
    for call in run_briefly(trial.script, trial.args):
        seen.setdefault(call.file, []).append(Observation(call.line, call.method, call.facts))
    if entry.context.age.era == "unknown":
        entry.survey = dataclasses.replace(entry.survey, signs=entry.survey.signs | {Sign.PINNED_OLD})
    for file in files:
        observations = (
            tuple(seen.get(os.path.realpath(file.path), ())) if file.path.suffix != ".ipynb" else ()
        )
        file.context = dataclasses.replace(file.context, observations=observations)


def outside(entry: File, files: Sequence[File]) -> list[File]:
    """The rewritten files that the script does not import."""
    reached = {file for program in programs_of(files, entry) for file in program.files}
    return [file for file in files if file.is_changed and file not in reached]


def prove(trial: Trial, changed: Sequence[File], is_plain: bool, options: argparse.Namespace) -> "Comparison":
    from ...ab.experiment import Experiment, run_experiment
    from ...compare.settings import Settings

    experiment = Experiment(
        trial.script,
        trial.script,
        trial.args,
        plain_old=is_plain and not options.original,
        steps=options.steps,
        original=options.original,
        allow=options.allow,
        replaced={file.path: file.document.encode(file.text) for file in changed},
    )
    return run_experiment(experiment, Settings())
