"""The command line that the user gives to `--observe` or `--prove`, and the runs that are made of it."""

import argparse
import dataclasses
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...dating.options import Asked
from ...dating.signs import CHOICES, Sign
from ...errors import BadInputError
from ...old_apis.behaviours import KERAS_2
from ..project.files import Failure, File, read
from ..project.programs import imported_with, with_neighbours
from ..project.standing import set_contexts
from ..reporting import tell
from ..source.facts import Observation

# The seconds for which a script may train, and still be run to its end.
PATIENCE = 30.0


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


def has_moved(file: File) -> bool:
    """Whether it was migrated, by `migrate` or by hand."""
    is_enabled = {"compat_callbacks", "enable"} <= file.survey.words
    return bool(file.survey.signs.mark or file.survey.signs.kinds & {*CHOICES, Sign.GRAPH_MODE}) or is_enabled


def is_modern(file: File) -> bool:
    return not file.context.release.had(KERAS_2) and not file.context.doubt


def needs_run(file: File) -> bool:
    """Whether a dated file is old itself, and not only by the company that it keeps."""
    packages = {dotted.partition(".")[0] for dotted in file.survey.imports}
    is_involved = packages & {"keras", "tensorflow"} or file.survey.signs.kinds & {Sign.TF1, Sign.KERAS_2}
    return bool(is_involved) and file.context.release.is_version_1 and not has_moved(file)


def is_plain_python(entry: File, files: Sequence[File], asked: Asked) -> bool:
    """Whether the script runs today without `run`. One that needed no change follows its modules."""
    set_contexts(files, asked)
    program = imported_with([entry], files)
    follows = any(file.survey.signs.mark or file.survey.signs.kinds & CHOICES for file in program)
    follows = follows and not any(map(needs_run, program))
    is_translated = entry.origin.python == 3 or entry.survey.signs.python.is_translated
    return has_moved(entry) or (is_translated and (is_modern(entry) or follows))


def observe(trial: Trial, entry: File, files: Sequence[File], options: argparse.Namespace) -> None:
    """Run the old script briefly, and give each file what was seen in it. If of unknown age, it is old."""
    from ...ab.experiment import run_briefly

    print("Observing the old script.", file=sys.stderr)
    seen: dict[str, list[Observation]] = {}
    how = {"allow": options.allow, "unguarded": options.unguarded, "include": options.include}
    if entry.origin.python == 2 and "steps" in options:  # to meet each division that the proof will
        how |= {"steps": options.steps, "patience": PATIENCE}
    calls, operands, error = run_briefly(trial.script, trial.args, release=entry.origin, **how)
    if error:
        tell([f"The script trained briefly, and then raised `{error}`. What it showed until then is used."])
    for call in calls:
        seen.setdefault(call.file, []).append(Observation(call.line, call.method, call.facts))
    entry.ran_as_old = not entry.context.release.had(KERAS_2)
    for file in files:
        observations = (
            tuple(seen.get(os.path.realpath(file.path), ())) if file.path.suffix != ".ipynb" else ()
        )
        mattered: dict[Any, frozenset[bool]] = dict(file.context.operands)
        for each in (each for each in operands if each.file == str(file.real)):
            mattered[tuple(each.site)] = mattered.get(tuple(each.site), frozenset()) | {each.mattered}
        file.context = dataclasses.replace(
            file.context,
            observations=(*file.context.observations, *observations),
            operands=mattered,
            was_observed=True,
        )
