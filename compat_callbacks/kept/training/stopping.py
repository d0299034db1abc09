"""Early stopping as Keras 2.2 and tf.keras 1.15 did it."""

import math
from typing import Any

from .. import registry


@registry.subclass_of("callbacks.EarlyStopping", is_saved=False)
class EarlyStopping:
    """`EarlyStopping` that restores the best weights only if it stops, and starts from `baseline`.

    To drop it, use Keras's callback. A run that reaches its last epoch then ends on the best weights too.

    Args:
        monitor: The name of the value to watch.
        min_delta: The least change that counts as better.
        patience: The number of epochs that are no better, after which it stops.
        verbose: Whether to say that it stopped.
        mode: `"min"`, `"max"`, or `"auto"` for `"max"` if `monitor` has `acc` in it.
        baseline: The value to beat at first.
        restore_best_weights: Whether stopping goes back to the best epoch's weights.

    Example:

    ```python
    stop = kept.EarlyStopping(patience=3, restore_best_weights=True)
    ```
    """

    def __init__(
        self: Any,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        mode = mode if mode in ("min", "max") else "max" if "acc" in monitor else "min"
        super().__init__(monitor, min_delta, patience, verbose, mode, baseline, restore_best_weights)  # type: ignore[call-arg]
        self._sign, self._margin = 1 if mode == "max" else -1, min_delta

    def on_train_begin(self: Any, logs: Any = None) -> None:
        self.wait = self.stopped_epoch = 0
        self.best = -self._sign * math.inf if self.baseline is None else self.baseline

    def _is_better(self: Any, value: float) -> bool:
        # In the original's order of operations, which decides a gain of exactly `min_delta`.
        return self._sign * value - self._margin > self._sign * self.best

    def on_epoch_end(self: Any, epoch: int, logs: Any = None) -> None:
        if (value := self.get_monitor_value(logs)) is None:
            return
        if self._is_better(value):
            self.best, self.wait = value, 0
            self.best_weights = self.model.get_weights() if self.restore_best_weights else None
            return
        self.wait += 1
        if self.wait >= self.patience:
            self.stopped_epoch, self.model.stop_training = epoch, True
            if self.best_weights is not None:
                self.model.set_weights(self.best_weights)

    def on_train_end(self: Any, logs: Any = None) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch + 1:05d}: early stopping")
