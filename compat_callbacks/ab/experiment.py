"""Runs A, then B, and compares what they logged."""

import dataclasses
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..compare.comparison import compare
from ..compare.facts import SeriesResult
from ..compare.progress import Progress
from ..compare.report.wording import printable
from ..compare.result import Comparison
from ..compare.settings import Settings
from ..errors import BadInputError
from .notes import notes_on
from .plan import Journal, Mode, Plan
from .shapes import differing_layers

# Runs `python ARGUMENTS` with all of its output going to the file, and gives its exit code.
Starter = Callable[[list[str], Path], int]

_SIDE_MODULE = f"{__package__}.side"
_TIMINGS = ("*steps_per_second",)
_ERROR_LINES, _ERROR_BYTES = 60, 1 << 16
_OUR_FRAMES = re.compile(rf'  File "{re.escape(os.path.dirname(__file__))}.*\n(    .*\n)*')


class SideFailedError(BadInputError):
    """Its arguments are what happened, and then the last lines that the script printed."""

    def __str__(self) -> str:
        return "\n".join(self.args)


@dataclass(frozen=True)
class Experiment:
    old: str
    new: str | None = None
    args: Sequence[str] = ()
    plain_old: bool = False
    include: Sequence[str] = ()
    epochs: int | None = None
    steps: int | None = None
    keep: str | None = None


def start_python(arguments: list[str], output: Path) -> int:
    # A fixed hash seed fixes the order of sets, from which scripts build vocabularies.
    environment = {"PYTHONHASHSEED": "0", **os.environ, "PYTHONUNBUFFERED": "1"}
    with output.open("wb") as file:
        command = [sys.executable, *arguments]
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment)


def run_experiment(
    experiment: Experiment,
    settings: Settings,
    progress: Progress | None = None,
    start: Starter = start_python,
) -> Comparison:
    _check(experiment)
    with tempfile.TemporaryDirectory(prefix="compat-callbacks-ab-") as scratch:
        a, b = _plans(experiment, scratch)
        for plan in (a, b):
            _run_side(plan, start)
        if mismatch := Journal(b).read("shapes"):
            layers = differing_layers(*mismatch[0])
            return _difference(a, b, settings, "the models differ in shape.", layers)
        for plan in (a, b):
            if not any(Path(plan.logs).rglob("*tfevents*")):
                raise BadInputError(
                    f"{plan.label} logged nothing, and trained no Keras model by fit, fit_generator or "
                    "train_on_batch in its own process"
                )
        settings = dataclasses.replace(settings, ignore=(*settings.ignore, *_TIMINGS))
        comparison = compare(a.logs, b.logs, settings, progress, notes_on(a, b))
        return dataclasses.replace(_with_model_count(comparison, a, b), a=a.label, b=b.label)


def _check(experiment: Experiment) -> None:
    for script in filter(None, (experiment.old, experiment.new)):
        if not os.path.isfile(script):
            raise BadInputError(f"{script}: no such script")
        if script.endswith(".ipynb"):
            raise BadInputError(f"{script} is a notebook; export it as a script first")
    if experiment.plain_old and experiment.new is None:
        raise BadInputError("--plain-old needs a second script to compare with")
    keep = experiment.keep
    if keep and os.path.exists(keep) and (not os.path.isdir(keep) or os.listdir(keep)):
        raise BadInputError(f"--keep needs a new or empty folder, and {keep} is not one")


def _plans(experiment: Experiment, scratch: str) -> tuple[Plan, Plan]:
    logs = os.path.abspath(experiment.keep or scratch)
    old_mode: Mode = "plain" if experiment.plain_old else "graph"
    shared = list(experiment.args), list(experiment.include), experiment.epochs, experiment.steps
    a = Plan("A", experiment.old, old_mode, *shared, os.path.join(logs, "A"), scratch)
    new_mode: Mode = "plain" if experiment.new else "eager"
    return a, Plan("B", experiment.new or experiment.old, new_mode, *shared, os.path.join(logs, "B"), scratch)


def _run_side(plan: Plan, start: Starter) -> None:
    print(f"Running {plan.name}: {printable(plan.label)}", file=sys.stderr, flush=True)
    output = plan.scratch_file(".output")
    code = start(["-m", _SIDE_MODULE, str(plan.save())], output)
    if code:
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _ERROR_BYTES))
            text = file.read().decode(errors="replace")
        lines = _OUR_FRAMES.sub("", text).replace("\b", "").expandtabs().splitlines()
        ending = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
        raise SideFailedError(
            f"{plan.name}, {plan.label}, {ending}. Its last output:", *lines[-_ERROR_LINES:]
        )


def _difference(
    a: Plan, b: Plan, settings: Settings, summary: str, layers: tuple[SeriesResult, ...]
) -> Comparison:
    tolerances = settings.rtol, settings.atol, settings.strict
    return Comparison("differ", summary, None, None, a.label, b.label, *tolerances, (), layers)


def _with_model_count(comparison: Comparison, a: Plan, b: Plan) -> Comparison:
    """A model that one side forgot to train is more than a series on one side only."""
    in_a, in_b = (len(Journal(plan).read("trained")) for plan in (a, b))
    if comparison.ok and in_a and in_b and in_a != in_b:
        summary = f"the number of models trained is {in_a} in A and {in_b} in B."
        return dataclasses.replace(comparison, verdict="differ", summary=summary)
    return comparison
