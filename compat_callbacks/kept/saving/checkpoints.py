"""`ModelCheckpoint` as Keras 2.2 and tf.keras 1.15 had it."""

import math
import operator
import os
import warnings
from typing import Any

from .. import registry
from .models import save_model
from .weights import save_weights


@registry.subclass_of("callbacks.ModelCheckpoint", is_saved=False)
class ModelCheckpoint:
    """`ModelCheckpoint` that writes HDF5 whatever the file's name, and has a `period`.

    To drop it, use Keras's callback without `period`, and with a name that ends in `.keras` or `.weights.h5`.

    Args:
        filepath: The file, of any name. It may have fields, such as `{epoch:02d}` and `{val_loss:.2f}`.
        monitor: The name of the value that tells which model is the best.
        verbose: Whether to say what it saves.
        save_best_only: Whether to save only a model that is the best so far.
        save_weights_only: Whether to save only the weights.
        mode: `"min"`, `"max"`, or `"auto"` for `"max"` if `monitor` has `acc` in it.
        save_freq: `"epoch"`, or the number of batches between two saves.
        period: The number of epochs between two saves.
        **options: For Keras's callback.

    Example:

    ```python
    saver = kept.ModelCheckpoint("weights.{epoch:02d}.hdf5", period=5)
    ```
    """

    def __init__(
        self: Any,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: str | int = "epoch",
        *,
        period: int = 1,
        **options: Any,
    ) -> None:
        is_rising = mode == "max" or (mode != "min" and ("acc" in monitor or monitor.startswith("fmeasure")))
        accepted_name = "any.weights.h5" if save_weights_only else "any.h5"
        super().__init__(  # type: ignore[call-arg]
            accepted_name, monitor, verbose, save_best_only, save_weights_only, "min", save_freq, **options
        )
        self.filepath, self.period = os.fspath(filepath), period
        self.monitor_op = operator.gt if is_rising else operator.lt
        best = options.get("initial_value_threshold")
        self.best = best if best is not None else -math.inf if is_rising else math.inf
        self._epoch = self._since_saving = 0

    def on_epoch_begin(self: Any, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch + 1

    def on_train_batch_end(self: Any, batch: int, logs: Any = None) -> None:
        if self.save_freq != "epoch":
            self._save_every(self.save_freq, {"batch": batch + 1, **(logs or {})})

    def on_epoch_end(self: Any, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch + 1
        if self.save_freq == "epoch":
            self._save_every(self.period, logs or {})

    def _save_every(self: Any, count: int, logs: dict[str, Any]) -> None:
        self._since_saving += 1
        if self._since_saving < count:
            return
        self._since_saving = 0
        path = self.filepath.format(**{**logs, "epoch": self._epoch})
        if self.save_best_only:
            if self.monitor not in logs:
                warnings.warn(f"No model is saved, since the logs lack {self.monitor}.", stacklevel=2)
                return
            if not self.monitor_op(logs[self.monitor], self.best):
                self._say(f"{self.monitor} did not improve from {self.best:.5f}")
                return
            self.best = float(logs[self.monitor])
        self._say(f"saving model to {path}")
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        (save_weights if self.save_weights_only else save_model)(self.model, path)

    def _say(self: Any, words: str) -> None:
        if self.verbose:
            print(f"\nEpoch {self._epoch:05d}: {words}")
