"""How far training has come."""

from dataclasses import dataclass

from ..internals.shapes import Logs
from ..runtimes.batches import Batch
from .counting import CountingCallback


@dataclass
class ModelTrainingStatus:
    """How far training has come. `ModelTrainingStatusTrackerCallback` keeps it true.

    Args:
        nr_epochs_trained: Whole epochs, including those before a resume and those of earlier fits.
        trained_full_last_epoch: False during an epoch, and after one that `stop_training` or an exception
            cut short.

    Example:

    ```python
    status = ModelTrainingStatus()
    model.fit(x, y, epochs=3, callbacks=[ModelTrainingStatusTrackerCallback(status)])
    print(status.nr_epochs_trained)
    ```
    """

    nr_epochs_trained: int = 0
    trained_full_last_epoch: bool = False


class ModelTrainingStatusTrackerCallback(CountingCallback):
    """Keeps `training_status` true. An epoch that is cut short does not count.

    Put it before the callbacks that read the status.

    Args:
        training_status: The `ModelTrainingStatus` to update.

    Example:

    ```python
    status = ModelTrainingStatus()
    model.fit(x, y, epochs=3, callbacks=[ModelTrainingStatusTrackerCallback(status)])
    print(status.nr_epochs_trained)
    ```
    """

    _backed_up = (
        *("training_status.nr_epochs_trained", "training_status.trained_full_last_epoch"),
        *("_is_first_epoch", "_batches_done"),
    )

    def __init__(self, training_status: ModelTrainingStatus) -> None:
        self.training_status = training_status
        self._is_first_epoch = True
        self._batches_done: int | None = None
        self._awaits_batch = False

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self._is_first_epoch = True

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        super().on_epoch_begin(epoch, logs)
        if self._is_first_epoch and epoch:
            self.training_status.nr_epochs_trained = epoch
        self._is_first_epoch, self._batches_done, self._awaits_batch = False, None, False
        self.training_status.trained_full_last_epoch = False

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        super().on_batch_begin(batch, logs)
        self._batches_done, self._awaits_batch = batch, True

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if not self._was_cut_short():
            self.training_status.nr_epochs_trained += 1
            self.training_status.trained_full_last_epoch = True

    def _after_steps(self, execution: Batch) -> None:
        self._batches_done, self._awaits_batch = self._first_batch + execution.steps, False

    def _was_cut_short(self) -> bool:
        if self._batches_done is None:
            return False
        length = self._epoch_length()
        if length:
            return self._batches_done < length
        # Data of unknown length ends with a batch that begins and never comes.
        return not self._awaits_batch and bool(getattr(self.model, "stop_training", False))
