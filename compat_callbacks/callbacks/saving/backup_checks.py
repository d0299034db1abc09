"""Whether a backup fits the model and the fit that would resume from it."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...internals.shapes import Variable
from ...runtimes import Runtime
from ...runtimes.training import state as training_state
from .backup_files import Backup


def why_another_model(runtime: Runtime, backup: Backup) -> str | None:
    """It creates the variables that the model still lacks, and changes none."""
    metrics = training_state.metric_variables(runtime)
    if _difference(runtime, backup) is None and len(metrics) >= len(backup.values.get("metrics", ())):
        return None
    try:
        training_state.create_variables(runtime)
    except Exception as error:
        return f"the model's variables could not be created ({type(error).__name__}: {error})"
    difference = _difference(runtime, backup)
    return difference and f"it belongs to another model: {difference}"


def why_out_of_reach(runtime: Runtime, backup: Backup, epoch_length: int | None) -> str | None:
    per_execution = runtime.steps_per_execution
    if epoch_length and backup.batch >= epoch_length + backup.steps_per_execution:
        return f"it was made after batch {backup.batch}, but an epoch now has {epoch_length}"
    if backup.batch % per_execution and backup.steps_per_execution != per_execution:
        return (
            f"it was made after batch {backup.batch}, which steps_per_execution={per_execution} cannot "
            f"start from; compile with steps_per_execution={backup.steps_per_execution}"
        )
    return None


def have_same_forms(runtime: Runtime, variables: Sequence[Variable], values: Sequence[np.ndarray]) -> bool:
    return _forms(values) == _forms_of(runtime, variables)


def _difference(runtime: Runtime, backup: Backup) -> str | None:
    outline, variables = training_state.outline(runtime), training_state.state_variables(runtime)
    comparisons = {key: (backup.outline[key], present) for key, present in outline.items()}
    for group in ("model", "optimizer"):
        comparisons[f"{group} variables"] = _forms(backup.values[group]), _forms_of(runtime, variables[group])
    for subject, (stored, present) in comparisons.items():
        for index, (old, new) in enumerate(itertools.zip_longest(stored, present, fillvalue="nothing")):
            if old != new:
                return f"number {index + 1} of the {subject} is {old} in the backup, and {new} in this model"
    return None


def _forms_of(runtime: Runtime, variables: Sequence[Variable]) -> list[str]:
    parts = [runtime.local_parts(variable)[0] for variable in variables]
    return [_form(part.dtype.as_numpy_dtype, part.shape) for part in parts]


def _forms(values: Sequence[np.ndarray]) -> list[str]:
    return [_form(value.dtype, value.shape) for value in values]


def _form(dtype: Any, shape: Sequence[int]) -> str:
    dtype = np.dtype(dtype)
    return f"{'string' if dtype.kind in 'OS' else dtype.name}{list(map(int, shape))}"
