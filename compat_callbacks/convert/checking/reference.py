"""Starts the old side, and reads what it found."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...internals.leftovers import temporary_folder
from ...originals import environment
from ...originals.cache import UnavailableError
from ..request import TEMPORARY
from . import old_side

_SCRIPT = "old_side.py"


class CannotCheckError(Exception):
    """The old model did not run. The message says why."""


@dataclass(frozen=True)
class Step:
    """One step of training: its loss, and what it added to each weight."""

    loss: float
    updates: list[np.ndarray]


@dataclass(frozen=True)
class Results:
    outputs: list[np.ndarray]
    # A few values of each output of each call of a layer, in the order of the calls.
    layers: list[tuple[str, list[np.ndarray]]]
    # The standalone Keras that really ran, if any did.
    keras: str | None = None
    step: Step | None = None
    # Why a step that was asked for was not taken.
    failure: str | None = None


def original_launcher(keras: str) -> list[str]:
    try:
        return [str(environment.original_python(keras=keras))]
    except UnavailableError as error:
        raise CannotCheckError(str(error).partition(" If you have an old")[0]) from error


def run_launcher(*options: str) -> list[str]:
    return [sys.executable, "-m", "compat_callbacks", "run", "--quiet", *options]


def keras_2_launcher(tensorflow: str) -> list[str]:
    return run_launcher("--tensorflow", tensorflow, "--mode", "eager")


def write_task(folder: Path, task: dict[str, Any], inputs: Sequence[np.ndarray]) -> None:
    (folder / "task.json").write_text(json.dumps(task), encoding="utf-8")
    np.savez(folder / "inputs.npz", *inputs)


def read_results(folder: Path) -> Results:
    counts = json.loads((folder / "layers.json").read_text(encoding="utf-8"))
    with np.load(folder / "results.npz") as saved:
        arrays = (saved[f"arr_{place}"] for place in range(len(saved.files)))
        outputs = [next(arrays) for _ in range(counts["outputs"])]
        layers = [(name, [next(arrays) for _ in range(count)]) for name, count in counts["layers"]]
        step = None if counts["loss"] is None else Step(counts["loss"], list(arrays))
    return Results(outputs, layers, counts["keras"], step, counts["failure"])


def run_old_side(
    launcher: Sequence[str], task: dict[str, Any], inputs: Sequence[np.ndarray], side: ModuleType = old_side
) -> Results:
    # The old side ends when this pipe closes, however this process ends.
    reading, writing = os.pipe()
    with temporary_folder(TEMPORARY) as folder, open(reading, "rb") as lifeline, open(writing, "wb"):
        # `run` gives the old names to the user's code, and not to ours.
        shutil.copy(str(side.__file__), folder / _SCRIPT)
        write_task(folder, task, inputs)
        variables = dict(os.environ) if launcher[0] == sys.executable else environment.process_environment()
        done = subprocess.run(
            [*launcher, str(folder / _SCRIPT), str(folder)],
            # A GPU's products are less exact, and its memory may be taken by the new side.
            env={**variables, "CUDA_VISIBLE_DEVICES": "-1"},
            stdin=lifeline,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise CannotCheckError(f"the old model did not run ({_cause(done)}).")
        return read_results(folder)


def _cause(done: subprocess.CompletedProcess[str]) -> str:
    lines = done.stderr.rpartition("Traceback (most recent call last):")[2].splitlines()
    errors = [line for line in lines if line[:1].strip() and "Error" in line.partition(": ")[0]]
    return (
        errors[:1] or [line for line in lines[-1:] if done.returncode > 0] or [f"exit {done.returncode}"]
    )[0][:300]
