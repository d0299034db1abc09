"""Resumes an interrupted `fit`."""

import itertools
import numbers
import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...internals.shapes import Logs, LogValues, Variable
from ...runtimes.batches import Batch
from ...runtimes.training import state as training_state
from ...runtimes.training.resume import FitControl, fit_control
from ...runtimes.training.variables import assign, from_each_worker, read_across_workers
from ...summaries.dialects import BOOKKEEPING_KEYS
from .. import arguments
from ..counting import CountingCallback, reaches_multiple
from .backup_files import Backup, BackupFiles, slots_in
from .backup_owners import Turn


class BackupAndRestore(CountingCallback):
    """Saves the weights, the optimizer's state and the position, and resumes an interrupted `fit`.

    Put it last, so that the other callbacks have finished a step or an epoch before the backup records it.

    Args:
        backup_dir: A folder on any file system that `tf.io.gfile` knows. It may hold other files. The
            fits of one script may share it, as a loop's folds do: each gets only its own backup.
        save_freq: `"epoch"`, or a number of steps. It always saves after each epoch; a number adds a save
            every so many steps.
        delete_checkpoint: Whether to delete the backup after a successful `fit`. Otherwise call
            `delete_backup()` when you are ready.
        replay_data: Whether a resume reads past the earlier epochs' batches, where the data runs on from
            epoch to epoch. Pass `False` if the data is shuffled anyway, or positions itself.

    Example:

    ```python
    backup = BackupAndRestore("logs/backup", save_freq=1000)
    model.fit(x, y, epochs=50, callbacks=[*other_callbacks, backup])
    ```
    """

    def __init__(
        self,
        backup_dir: str | os.PathLike[str],
        save_freq: int | str = "epoch",
        delete_checkpoint: bool = True,
        *,
        replay_data: bool = True,
    ) -> None:
        if not backup_dir:
            raise ValueError(f"Expected backup_dir to be a path, received backup_dir={backup_dir!r}.")
        self.backup_dir = arguments.folder("backup_dir", backup_dir)
        self.save_freq = step_rate("save_freq", save_freq, "epoch")
        self.delete_checkpoint = delete_checkpoint
        self.replay_data = replay_data
        self._files = BackupFiles(self.backup_dir)
        self._turn: Turn | None = None
        self._used: dict[int, BackupFiles] = {}
        self._control: FitControl | None = None
        self._resuming: Backup | None = None

    def delete_backup(self) -> None:
        """Delete the backups of this callback's fits, or if it has had none, all in the folder.

        No other file is deleted.
        """
        if self._turn is None:
            for slot in slots_in(self.backup_dir, whole=False):
                self._delete(BackupFiles(self.backup_dir, slot, self._files.created_folder))
        while self._used:
            self._delete(self._used.popitem()[1])

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self._release_fit()
        self._control, self._step = fit_control(self._runtime), 0
        self._turn = None
        # The chief may still be deleting the backup of an earlier fit.
        from_each_worker(self._runtime, 0)
        turn = self._take_turn()
        if self._runtime.is_chief:
            self._files.prepare()
        backup = self._resuming = None if turn.slot is None else self._files.read()
        if len(from_each_worker(self._runtime, -1 if backup is None else backup.steps)) > 1:
            raise self._files.refusal("the workers see different backups, but they must share backup_dir")
        if backup is not None:
            self._check_model(backup)
            self._check_position(backup)
        self._begin_turn(turn)
        if backup is None:
            return
        self._restore(backup)
        self._restore_extras(backup.extras)
        self._step = backup.steps
        if self._control is not None:
            self._control.start_at(backup.epoch)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        super().on_epoch_begin(epoch, logs)
        backup, self._resuming = self._resuming, None
        if backup is None or self._control is None:
            return
        self._control.undo()
        if self.replay_data:
            self._control.pass_earlier_epochs(backup.steps - backup.batch)
        if backup.batch:
            # Starting the epoch again has reset the metrics, and a scheduler may have cut the rate twice.
            self._control.pass_batches(backup.batch, backup.logs, then=lambda: self._restore(backup))

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._save(epoch + 1, 0, {})

    def on_train_end(self, logs: Logs = None) -> None:
        super().on_train_end(logs)
        self._release_fit()
        if self._turn is not None:
            self._turn.finish()
        if self.delete_checkpoint and self._files.slot in self._used:
            self._delete(self._used.pop(self._files.slot))

    def _starting_step(self, resumed_step: int) -> int:
        return self._step

    def _after_steps(self, execution: Batch) -> None:
        if isinstance(self.save_freq, int) and reaches_multiple(self._step, execution.steps, self.save_freq):
            logs = self._control.epoch_logs(execution.logs) if self._control else execution.logs
            self._save(self._epoch, self._first_batch + execution.steps, logs)

    def _extras(self) -> dict[str, Any]:
        """What a subclass wants back after a resume, in a form that JSON can hold."""
        return {}

    def _restore_extras(self, extras: dict[str, Any]) -> None: ...

    def _take_turn(self) -> Turn:
        """Choose this fit's files."""
        stored = {slot: BackupFiles(self.backup_dir, slot) for slot in slots_in(self.backup_dir)}
        owners = {slot: files.read_owner() for slot, files in stored.items()}
        turn = Turn(self.backup_dir, owners, self._runtime, self.params.get("epochs") or 0)
        if turn.slot is None:
            free = next(number for number in itertools.count(1) if number not in stored)
            self._files = BackupFiles(self.backup_dir, free, any(f.created_folder for f in stored.values()))
        else:
            self._files = stored[turn.slot]
        return turn

    def _begin_turn(self, turn: Turn) -> None:
        if self._runtime.is_chief and (doubt := turn.doubt()):
            warnings.warn(f"BackupAndRestore({self.backup_dir!r}): {doubt}", stacklevel=2)
        turn.begin()
        self._turn, self._used[self._files.slot] = turn, self._files

    def _delete(self, files: BackupFiles) -> None:
        if self.model is None or self._runtime.is_chief:
            files.delete()

    def _release_fit(self) -> None:
        if self._control is not None:
            self._control.undo()
        self._control = self._resuming = None

    def _save(self, epoch: int, batch: int, logs: LogValues) -> None:
        runtime = self._runtime
        # A loop written by hand may skip `on_train_begin`.
        if self._turn is None:
            self._begin_turn(self._take_turn())
        assert self._turn is not None
        groups = training_state.state_variables(runtime)
        if not batch:
            del groups["metrics"]
        values = {group: read_across_workers(runtime, variables) for group, variables in groups.items()}
        if runtime.is_chief:
            backup = Backup(
                epoch=epoch,
                batch=batch,
                steps=self._step,
                steps_per_execution=runtime.steps_per_execution,
                logs={
                    key: float(value)
                    for key, value in logs.items()
                    if key not in BOOKKEEPING_KEYS and isinstance(value, numbers.Real)
                },
                outline=training_state.outline(runtime),
                extras=self._extras(),
                values=values,
            )
            self._files.write(backup, self._turn.owner)

    def _check_model(self, backup: Backup) -> None:
        """Refuse before any variable is changed."""
        metrics = training_state.metric_variables(self._runtime)
        if self._difference(backup) is None and len(metrics) >= len(backup.values.get("metrics", ())):
            return
        try:
            training_state.create_variables(self._runtime)
        except Exception as error:
            raise self._files.refusal(f"the model's variables could not be created ({error})") from error
        if difference := self._difference(backup):
            raise self._files.refusal(f"it belongs to another model: {difference}")

    def _difference(self, backup: Backup) -> str | None:
        outline, variables = (
            training_state.outline(self._runtime),
            training_state.state_variables(self._runtime),
        )
        comparisons = {key: (backup.outline[key], present) for key, present in outline.items()}
        for group in ("model", "optimizer"):
            comparisons[f"{group} variables"] = _forms(backup.values[group]), self._forms_of(variables[group])
        for subject, (stored, present) in comparisons.items():
            for index, (old, new) in enumerate(itertools.zip_longest(stored, present, fillvalue="nothing")):
                if old != new:
                    return (
                        f"number {index + 1} of the {subject} is {old} in the backup, and {new} in this model"
                    )
        return None

    def _check_position(self, backup: Backup) -> None:
        runtime = self._runtime
        per_execution = runtime.steps_per_execution
        length = self._epoch_length()
        if length and backup.batch >= length + backup.steps_per_execution:
            raise self._files.refusal(
                f"it was made after batch {backup.batch}, but an epoch now has {length}"
            )
        if backup.batch % per_execution and backup.steps_per_execution != per_execution:
            raise self._files.refusal(
                f"it was made after batch {backup.batch}, which steps_per_execution={per_execution} cannot "
                f"start from; compile with steps_per_execution={backup.steps_per_execution}"
            )

    def _restore(self, backup: Backup) -> None:
        for group, variables in training_state.state_variables(self._runtime).items():
            values = backup.values.get(group, [])
            # Other metrics, or states that format 1 lacks, make no other model: they only start from zero.
            if group in ("model", "optimizer") or _forms(values) == self._forms_of(variables):
                assign(self._runtime, variables, values)

    def _forms_of(self, variables: Sequence[Variable]) -> list[str]:
        parts = [self._runtime.local_parts(variable)[0] for variable in variables]
        return [_form(part.dtype.as_numpy_dtype, part.shape) for part in parts]


def step_rate(name: str, value: Any, *words: str) -> int | str:
    """A number of steps, or one of `words`."""
    if isinstance(value, str) and value in words:
        return value
    if isinstance(value, str | bool):
        choices = ", ".join(map(repr, words))
        raise ValueError(f"Expected {name} to be {choices} or a number of steps, received {name}={value!r}.")
    return arguments.whole_number(name, value, 1)


def _forms(values: Sequence[np.ndarray]) -> list[str]:
    return [_form(value.dtype, value.shape) for value in values]


def _form(dtype: Any, shape: Sequence[int]) -> str:
    dtype = np.dtype(dtype)
    return f"{'string' if dtype.kind in 'OS' else dtype.name}{list(map(int, shape))}"
