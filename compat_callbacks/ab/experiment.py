"""Runs A and B in lockstep, and has them judged."""

import dataclasses
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..compare.result import Comparison
from ..compare.settings import Settings
from ..dating.options import Asked
from ..dating.programs import date_script
from ..dating.release import Release
from ..errors import BadInputError
from ..internals.leftovers import temporary_folder
from ..internals.progress import Progress
from ..old_apis.versions import original_name
from ..originals.choice import NO_NOTEBOOKS_ON_PYTHON_2, python_for
from ..recording import events
from ..recording.journal import JournalReader
from ..recording.plan import Plan
from ..sources.notebooks import as_script, is_notebook
from ..trials import guarding
from ..trials.scratch import NETWORK, Scratch
from . import written
from .judging.differences import LOADED_WEIGHTS, check_allowed
from .judging.judges import judges
from .judging.record import Record
from .judging.starts import only_b_repeats_its_order
from .results.ending import unreached
from .sides import Side, SideFailedError, Starter, TooLongError, run_sides, run_together, start_process
from .tries import Tries
from .unwatched import compare_unwatched

__all__ = ["Experiment", "SideFailedError", "run_briefly", "run_experiment"]
Replaced = Mapping[str | Path, bytes | None]
_Result = TypeVar("_Result")
_SCRATCH = "ab-"
# The limits for a script that takes too long. The first is enough for all of the tolerances' rules.
_FEWER_STEPS = (50, 25, 10, 5)
# B has more to do than A, and is often slower.
_MORE_PATIENCE_WITH_B = 3
_WAYS = {"plain": "plain Python", "run": "run"}


@dataclass(frozen=True)
class Experiment:
    old: str
    new: str | None = None
    args: Sequence[str] = ()
    plain_old: bool = False
    include: Sequence[str] = ()
    tensorflow: str | None = None
    keras: str | None = None
    python: str | None = None
    release: Release | None = None  # of the old script, if the caller has dated it
    epochs: int | None = None
    steps: int | None = None
    # Without a limit: a script that trains for more seconds than this is run again, with a limit of steps.
    patience: float | None = None
    # An error after some training, if both sides raise it, is an ending and no crash.
    outlives_errors: bool = False
    keep: str | None = None
    original: bool = False
    original_with: Sequence[str] = ()
    original_python: str | None = None
    allow: Sequence[str] = ()
    in_place: bool = False
    unguarded: bool = False
    migrator: str = ""  # for `run --mode eager`
    # Each side's working folder, against which its script's path is resolved.
    old_folder: str = "."
    new_folder: str = "."
    # Files that A and B see with another content, or not at all.
    old_replaced: Replaced = field(default_factory=dict)
    replaced: Replaced = field(default_factory=dict)

    @property
    def uses_original(self) -> bool:
        return bool(self.original or self.original_with or self.original_python)


class Outcome(NamedTuple):
    comparison: Comparison
    files_run: set[str]  # by B, with their real paths
    has_trained: bool
    unreached: str = ""  # the lines of B that never ran, since a limit or an error ended it
    repeats_its_order: bool = False  # of the rows in each epoch, as B alone would outside ab


class BriefRun(NamedTuple):
    """The files have their real paths."""

    calls: list[events.ModelCalled]
    operands: list[events.OperandsSeen]  # what the divisions of Python 2 were given
    error: str  # that the script raised after it had trained


def run_experiment(
    experiment: Experiment,
    settings: Settings,
    progress: Progress | None = None,
    start: Starter = start_process,
) -> Comparison:
    return compared_and_run(experiment, settings, progress, start, lists_files=False)[0]


@judges(events.FileRun)
def compared_and_run(
    experiment: Experiment,
    settings: Settings,
    progress: Progress | None = None,
    start: Starter = start_process,
    lists_files: bool = True,
) -> Outcome:
    def compared(experiment: Experiment, scratch: Path) -> Outcome:
        a, b = sides_of(experiment, settings, scratch)
        b.plan = dataclasses.replace(b.plan, lists_files=lists_files)
        run_sides([a, b], start)
        if not a.plan.is_watched:
            comparison = compare_unwatched(a, b, settings, experiment.allow, progress, start)
            _keep(experiment, [(side, Record(side.plan)) for side in (a, b)])
            return Outcome(comparison, set(), has_trained=False)
        tries = Tries(settings, experiment.allow, progress, start)
        best = tries.unless_a_races(tries.best(a, b))
        files_run = {best.b.scratch.real_path(each.path) for each in best.records[1][events.FileRun]}
        _keep(experiment, list(zip((best.a, best.b), best.records, strict=True)))
        in_a, in_b = best.records
        return Outcome(
            best.comparison,
            files_run,
            bool(in_a.steps),
            unreached(in_b),
            only_b_repeats_its_order(in_a, in_b),
        )

    return _patiently(compared, experiment)


@judges(*events.OF_THE_GRAPH)
def watch_graph(experiment: Experiment, start: Starter = start_process) -> list[events.Event]:
    """Runs the old script alone. Its text must show the recorder its expressions."""

    def watched(experiment: Experiment, scratch: Path) -> list[events.Event]:
        side, _ = sides_of(experiment, Settings(), scratch)
        side.plan = dataclasses.replace(side.plan, trace=None, watches_graph=True)
        run_together([side], start)
        seen = JournalReader(side.plan.journal_file).new_events()
        return [event for event in seen if isinstance(event, events.OF_THE_GRAPH)]

    return _patiently(watched, experiment)


def _patiently(run: Callable[[Experiment, Path], _Result], experiment: Experiment) -> _Result:
    """`run` gets a scratch folder. It is called again, with a limit, if the script trains for too long."""
    _check(experiment)
    try:
        with temporary_folder(_SCRATCH) as scratch:
            return run(experiment, scratch)
    except TooLongError as error:
        fitting = (experiment.patience or 0) / error.seconds_per_step
    steps = next((count for count in _FEWER_STEPS if count <= fitting), _FEWER_STEPS[-1])
    print(f"The training is long. Starting again with --steps {steps}.", file=sys.stderr)
    return _patiently(run, dataclasses.replace(experiment, steps=steps))


def _keep(experiment: Experiment, sides: list[tuple[Side, Record]]) -> None:
    for side, record in sides if experiment.keep else ():
        try:
            written.keep(side.plan, side.scratch, record, Path(experiment.keep or ""))
        except OSError as error:
            raise BadInputError(f"cannot keep the files in {experiment.keep}: {error}") from error


@judges(events.ModelCalled, events.OperandsSeen)
def run_briefly(
    script: str,
    args: Sequence[str] = (),
    *,
    steps: int | None = 3,
    start: Starter = start_process,
    **options: Any,
) -> BriefRun:
    """Runs one script under `run`, in a scratch view. `options` are further fields of `Experiment`."""

    def observed(experiment: Experiment, scratch: Path) -> BriefRun:
        side, _ = sides_of(experiment, Settings(), scratch)
        side.plan = dataclasses.replace(side.plan, trace=None, observes=True)
        run_together([side], start)
        record, real_path = Record(side.plan), side.scratch.real_path
        return BriefRun(
            [dataclasses.replace(call, file=real_path(call.file)) for call in record[events.ModelCalled]],
            [dataclasses.replace(seen, file=real_path(seen.file)) for seen in record[events.OperandsSeen]],
            next((failed.error for failed in record[events.Failed]), ""),
        )

    return _patiently(
        observed, Experiment(script, script, args, steps=steps, outlives_errors=True, **options)
    )


def _check(experiment: Experiment) -> None:
    for folder, script in ((experiment.old_folder, experiment.old), (experiment.new_folder, experiment.new)):
        if script is not None and not os.path.isfile(os.path.join(folder, script)):
            raise BadInputError(f"{script}: no such script")
    if experiment.plain_old and experiment.new is None:
        raise BadInputError("--plain-old needs a second script to compare with")
    if experiment.plain_old and experiment.uses_original:
        raise BadInputError("--plain-old and --original both say how to run the first script; choose one")
    keep = experiment.keep
    if keep and os.path.exists(keep) and (not os.path.isdir(keep) or os.listdir(keep)):
        raise BadInputError(f"--keep needs a new or empty folder, and {keep} is not one")
    check_allowed(experiment.allow)
    if not experiment.in_place:
        guarding.require(experiment.unguarded)


def _release_of(experiment: Experiment) -> Release:
    """Both sides get the one release. Your own old environment needs none, unless B is under `run`."""
    asked = Asked(
        experiment.tensorflow, experiment.keras, tuple(experiment.include), python=experiment.python
    )
    release = experiment.release or date_script(os.path.join(experiment.old_folder, experiment.old), asked)
    is_unused = experiment.plain_old or (experiment.original_python and experiment.new)
    return release if is_unused else release.settled()


def sides_of(experiment: Experiment, settings: Settings, scratch: Path) -> tuple[Side, Side]:
    release = _release_of(experiment)
    is_watched = not (experiment.uses_original and release.python == 2)
    if not is_watched and (experiment.epochs or experiment.steps):
        raise BadInputError("--epochs and --steps cannot end a run on Python 2: use the script's own options")
    if not is_watched and is_notebook(experiment.old):
        raise BadInputError(NO_NOTEBOOKS_ON_PYTHON_2)
    patience = None if experiment.epochs or experiment.steps else experiment.patience

    def side(name: str, script: str, folder: str, mode: str, replaced: Replaced) -> Side:
        folder = os.path.realpath(folder)
        texts = {os.path.realpath(os.path.join(folder, path)): text for path, text in replaced.items()}
        label, python = f"{script} ({_WAYS.get(mode, f'run --mode {mode}')})", None
        (scratch / name).mkdir()
        if is_notebook(script) and mode == "eager":  # the migration needs its cells
            folder, script = os.path.split(os.path.realpath(os.path.join(folder, script)))
        elif is_notebook(script):
            script, folder = _notebook_as_script(
                Path(folder, script), texts, scratch / name, experiment.in_place
            )
        if mode == "original":
            python = python_for(release, experiment.original_with, experiment.original_python)
            built = f"{original_name(release.python)}, Keras {release.keras}"
            label = f"{experiment.old} ({experiment.original_python or built})"
        files: dict[str, str | None] = dict.fromkeys(texts)
        for number, (path, text) in enumerate(texts.items()):
            if text is not None:
                (file := scratch / name / f"text-{number}").write_bytes(text)
                files[path] = str(file)
        plan = Plan(
            name,
            script,
            mode,
            list(experiment.args),
            folder,
            str(scratch / name),
            str(scratch / "trace"),
            include=list(experiment.include),
            tensorflow=release.tensorflow,
            keras=release.keras,
            python=str(release.python),
            is_watched=is_watched,
            migrator=experiment.migrator,
            epochs=experiment.epochs,
            steps=experiment.steps,
            patience=patience and patience * (1 if name == "A" else _MORE_PATIENCE_WITH_B),
            outlives_errors=experiment.outlives_errors,
            in_place=experiment.in_place,
            takes_turns=experiment.in_place,
            overwrites_loaded=LOADED_WEIGHTS in experiment.allow,
            shuffles="shuffling" not in experiment.allow,
            layer_names=dict(settings.mapping),
        )
        shared = [str(scratch), *guarding.our_folders()]
        view = Scratch(plan.scratch, shared, files, experiment.unguarded, NETWORK in experiment.allow)
        return Side(plan, view, label, python)

    if experiment.uses_original:
        old_mode, new_mode = "original", "plain" if experiment.new else "run"
    elif experiment.new:
        old_mode, new_mode = "plain" if experiment.plain_old else "run", "plain"
    else:
        old_mode, new_mode = "graph", "eager"
    new_folder = experiment.new_folder if experiment.new else experiment.old_folder
    b = side("B", experiment.new or experiment.old, new_folder, new_mode, experiment.replaced)
    a = side("A", experiment.old, experiment.old_folder, old_mode, experiment.old_replaced)
    if not (experiment.release or experiment.plain_old or release.question):
        print(f"{experiment.old}: written for {release}. {release.python_doubt}".strip(), file=sys.stderr)
    return a, b


def _notebook_as_script(
    notebook: Path, texts: dict[str, bytes | None], scratch: Path, in_place: bool
) -> tuple[str, str]:
    """The script, and the folder that a notebook runs in. Beside the notebook, it finds the same modules."""
    source = notebook
    if (content := texts.get(str(notebook.resolve()))) is not None:
        source = scratch / notebook.name
        source.write_bytes(content)
    folder, text = notebook.parent.resolve(), as_script(source).encode()
    if in_place:
        (scratch / "notebook.py").write_bytes(b"import sys; sys.path[0] = ''\n" + text)
        return str(scratch / "notebook.py"), str(folder)
    texts[str(folder / f"{notebook.name}.py")] = text
    return f"{notebook.name}.py", str(folder)
