"""The callbacks that only the trainer uses."""

from collections.abc import Callable

from ..callbacks.base import Callback
from ..callbacks.saving.backup import BackupAndRestore
from ..callbacks.saving.weight_checkpoints import BestCheckpoint
from ..internals.shapes import Logs
from ..runtimes.training import epochs
from .inputs import Input


class ExactEpochs(Callback):
    """Makes each pass as long as its step count, and starts counted data anew."""

    def __init__(self, train: Input, valid: Input | None) -> None:
        self._train = train
        self._steps = {"train": train.steps, "test": valid.steps if valid else None}
        self._batch = 0
        self._lifts: dict[str, Callable[[], None]] = {}

    def on_train_begin(self, logs: Logs = None) -> None:
        if self._train.is_counted:
            epochs.restart_data_each_epoch(self._runtime)
        self._limit("train")

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self._batch = batch

    on_test_batch_begin = on_train_batch_begin

    def on_test_begin(self, logs: Logs = None) -> None:
        self._limit("test")

    def on_test_end(self, logs: Logs = None) -> None:
        self._lift("test")

    def on_train_end(self, logs: Logs = None) -> None:
        self._lift("train")

    # Only Keras 3 needs the batch hooks, and it calls them without asking.
    def _implements_train_batch_hooks(self) -> bool:
        return False

    _implements_test_batch_hooks = _implements_train_batch_hooks

    def _limit(self, phase: str) -> None:
        steps = self._steps[phase]
        if steps is not None:
            self._lifts[phase] = epochs.limit_executions(self._runtime, phase, lambda: steps - self._batch)

    def _lift(self, phase: str) -> None:
        if phase in self._lifts:
            self._lifts.pop(phase)()


class MidEpochValidation(Callback):
    """Runs all but the last of an epoch's `count` validations, evenly spread. Keras runs the last."""

    def __init__(
        self, count: int, steps: int, steps_per_execution: int, valid: Input, best: BestCheckpoint | None
    ) -> None:
        executions = -(-steps // steps_per_execution)
        if count > executions:
            raise ValueError(
                f"Expected validation_per_epoch to be at most {executions}, with steps_per_epoch={steps} and "
                f"steps_per_execution={steps_per_execution}, received validation_per_epoch={count}."
            )
        self._after_batches = {executions * part // count * steps_per_execution for part in range(1, count)}
        self._valid = valid
        self._best = best

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if batch + 1 in self._after_batches:
            loss = epochs.validate_in_mid_epoch(self._runtime, self._valid.data, self._valid.steps)
            if self._best is not None:
                self._best.consider(loss)


class TrainerBackup(BackupAndRestore):
    """The trainer deletes the backup itself, once the best weights are back too."""

    def _is_a_pause(self) -> bool:
        return False
