"""Resumes an interrupted `fit`."""

import itertools
import numbers
import os
import sys
import warnings
from collections.abc import Sequence

import numpy as np

from ...internals.shapes import Logs, LogValues, Model
from ...runtimes.batches import Batch
from ...runtimes.training import state as training_state
from ...runtimes.training.callback_lists import fellows_of, move_last
from ...runtimes.training.resume import FitControl, fit_control
from ...runtimes.training.variables import assign, from_each_worker, read_across_workers
from ...summaries.dialects import BOOKKEEPING_KEYS
from .. import arguments
from ..counting import CountingCallback, reaches_multiple
from .backup_checks import have_same_forms, why_another_model, why_out_of_reach
from .backup_files import Backup, BackupFiles, slots_in
from .backup_owners import Turn
from .callback_states import Fellows
from .plain_values import decoded, encoded


class BackupAndRestore(CountingCallback):
    """Saves the model, its optimizer, the position and the other callbacks, and resumes a broken `fit`.

    It runs after the other callbacks, wherever it stands in the list. A callback of your own is backed up if
    it has the methods `get_backup_state()` and `set_backup_state(state)`.

    Args:
        backup_dir: A folder on any file system that `tf.io.gfile` knows. It may hold other files. The
            fits of one script may share it, as a loop's folds do: each gets only its own backup.
        save_freq: `"epoch"`, or a number of steps. It always saves after each epoch; a number adds a save
            every so many steps.
        delete_checkpoint: Whether to delete the backup after a successful `fit`. Otherwise call
            `delete_backup()` when you are ready.
        replay_data: Whether a resume reads past the earlier epochs' batches, where the data runs on from
            epoch to epoch. Pass `False` if the data is shuffled anyway, or positions itself.
        accept_changes: Whether to resume although the data or the settings visibly differ from the
            backup's, as when a script splits its data anew in each run. By default that raises `ValueError`.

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
        accept_changes: bool = False,
    ) -> None:
        if not backup_dir:
            raise arguments.refusal("backup_dir", backup_dir, "be a path")
        self.backup_dir = arguments.folder("backup_dir", backup_dir)
        self.save_freq = arguments.step_rate("save_freq", save_freq, "epoch")
        self.delete_checkpoint = delete_checkpoint
        self.replay_data = replay_data
        self.accept_changes = accept_changes
        self._fellows = Fellows()
        self._has_stopped = False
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

    def set_model(self, model: Model) -> None:
        super().set_model(model)
        # So a save follows all that belongs to its step, and no callback resets what a resume has restored.
        move_last(self)
        # An `evaluate` inside the fit may be given the same callbacks.
        if self._control is None or not self._control.is_running():
            self._fellows.release()
            self._fellows = Fellows(fellows_of(self))

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self._release_fit()
        self._control, self._step = fit_control(self._runtime), 0
        self._turn, self._has_stopped = None, False
        self._fellows = Fellows(fellows_of(self), known=self._fellows)
        # The chief may still be deleting the backup of an earlier fit.
        from_each_worker(self._runtime, 0)
        with self._fellows.files_kept_on_refusal(self._runtime):
            turn = self._take_turn()
            backup = self._checked_backup(turn)
        self._begin_turn(turn)
        if backup is not None:
            self._resume(backup, turn)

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
            self._turn.finish(self._files.slot, is_kept=not self.delete_checkpoint)
        if self.delete_checkpoint and self._files.slot in self._used:
            self._delete(self._used.pop(self._files.slot))
        elif self._has_stopped and self._is_a_pause() and self._runtime.is_chief:
            self._files.lift_stop()
        self._fellows.release()
        self._fellows = Fellows()

    def _starting_step(self, resumed_step: int) -> int:
        return self._step

    def _after_steps(self, execution: Batch) -> None:
        is_due = isinstance(self.save_freq, int) and reaches_multiple(
            self._step, execution.steps, self.save_freq
        )
        # A stop ends the epoch, whose own save records it.
        if is_due and not self._is_stopping():
            logs = self._control.epoch_logs(execution.logs) if self._control else execution.logs
            self._save(self._epoch, self._first_batch + execution.steps, logs)

    def _is_stopping(self) -> bool:
        return bool(getattr(self.model, "stop_training", False))

    def _is_a_pause(self) -> bool:
        """Whether the next run goes on from the kept backup of a stopped fit, as after a limit on time."""
        return not self._fellows.have_stopped_early

    def _take_turn(self) -> Turn:
        """Choose this fit's files."""
        stored = {slot: BackupFiles(self.backup_dir, slot) for slot in slots_in(self.backup_dir)}
        owners = {slot: files.read_owner() for slot, files in stored.items()}
        turn = Turn(self.backup_dir, owners, self._runtime, self._epoch_length(), self.accept_changes)
        if turn.slot is None:
            free = next(number for number in itertools.count(1) if number not in stored)
            self._files = BackupFiles(self.backup_dir, free, any(f.created_folder for f in stored.values()))
        else:
            self._files = stored[turn.slot]
        return turn

    def _checked_backup(self, turn: Turn) -> Backup | None:
        """Refuse before anything is changed."""
        runtime = self._runtime
        if runtime.is_chief:
            self._files.prepare()
        backup = None if turn.slot is None else self._files.read()
        if len(from_each_worker(runtime, -1 if backup is None else backup.steps)) > 1:
            raise self._files.refusal("the workers see different backups, but they must share backup_dir")
        if backup is None:
            return None
        if reason := why_another_model(runtime, backup) or why_out_of_reach(
            runtime, backup, self._epoch_length()
        ):
            raise self._files.refusal(reason)
        if turn.changes and not self.accept_changes:
            raise self._files.refusal(
                f"it was made with {' and '.join(turn.changes)}",
                "To resume anyway, pass accept_changes=True. ",
            )
        return backup

    def _resume(self, backup: Backup, turn: Turn) -> None:
        self._resuming, self._step, self._has_stopped = backup, backup.steps, backup.stopped
        self._fellows.pair_with(backup.callbacks)
        is_chief = self._runtime.is_chief
        put_back = self._fellows.resume_files(backup.epoch, self._files.copy_of) if is_chief else []
        self._restore(backup)
        if backup.stopped:
            self.model.stop_training = True
        if self._control is not None:
            self._control.start_at(sys.maxsize if backup.stopped else backup.epoch)
            if self.replay_data and not backup.stopped:
                self._control.pass_earlier_shuffles(backup.epoch)
        if is_chief:
            print(self._announcement(backup, turn, put_back), file=sys.stderr, flush=True)

    def _announcement(self, backup: Backup, turn: Turn, put_back: Sequence[str | None]) -> str:
        place = (
            f"batch {backup.batch} of epoch {backup.epoch + 1}" if backup.batch else f"epoch {backup.epoch}"
        )
        taken = ", ".join(["weights", "optimizer", *self._fellows.restored_names()])
        line = f"BackupAndRestore: resuming from {self.backup_dir!r} after {place}, with its {taken}."
        if fresh := self._fellows.fresh_names():
            line += f" It has no state for {', '.join(fresh)}."
        if put_back:
            line += f" It has put back {', '.join(map(repr, put_back))}."
        if turn.changes:
            line += f" It was made with {' and '.join(turn.changes)}."
        if backup.stopped or 0 < (self.params.get("epochs") or 0) <= backup.epoch:
            line += (
                f" That fit had {'stopped' if backup.stopped else 'finished'}, so nothing is left to train."
            )
        return line

    def _begin_turn(self, turn: Turn) -> None:
        if self._runtime.is_chief and (doubt := turn.doubt()):
            warnings.warn(f"BackupAndRestore({self.backup_dir!r}): {doubt}", stacklevel=2)
        turn.begin(self._files.slot)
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
        arrays: list[np.ndarray] = []
        callbacks = self._fellows.states(runtime, arrays)
        order = encoded(self._control.array_order().state() if self._control else None, arrays)
        self._has_stopped = self._is_stopping()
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
                values={**values, "arrays": arrays},
                callbacks=callbacks,
                order=order,
                stopped=self._has_stopped,
            )
            self._files.write(backup, self._turn.owner, self._fellows.best_sources())

    def _restore(self, backup: Backup) -> None:
        for group, variables in training_state.state_variables(self._runtime).items():
            values = backup.values.get(group, [])
            # Other metrics, or states that format 1 lacks, make no other model: they only start from zero.
            if group in ("model", "optimizer") or have_same_forms(self._runtime, variables, values):
                assign(self._runtime, variables, values)
        arrays = backup.values.get("arrays", [])
        self._fellows.restore(self._runtime, arrays)
        if self._control is not None and backup.order is not None:
            self._control.array_order().restore(decoded(backup.order, arrays))
