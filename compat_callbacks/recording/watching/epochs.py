"""The callback that writes down each epoch of a `fit`. It is mixed with each Keras's `Callback`."""

from __future__ import annotations

import collections
from typing import Any, Mapping

import numpy as np

from .. import events
from ..chance.sources import Passes
from ..recorder import Recorder

_NO_RESULTS = ("batch", "size", "num_steps", "lr", "learning_rate")
_LONGEST_HISTORY = 1_000_000  # more epochs are a way to say "for ever"


def numbers_in(logs: Mapping[str, Any]) -> dict[str, float]:
    """The mean of a metric that gives an array stands for it."""
    arrays = {key: np.asarray(value) for key, value in logs.items() if key not in _NO_RESULTS}
    return {
        key: float(array.mean()) for key, array in arrays.items() if array.dtype.kind in "fiu" and array.size
    }


def output_losses(model: Any) -> list[str]:
    """The names under which Keras reports the loss of each of several outputs."""
    names = getattr(model, "output_names", None) or ()
    return [f"{name}_loss" for name in names] if len(names) > 1 else []


class _WeightedLosses:
    """tf.keras in graph mode averages some losses without regard to the batches' sizes, and no other does."""

    def __init__(self) -> None:
        self._batches = self._rows = 0
        self._plain_sums: dict[str, float] = collections.defaultdict(float)
        self._sums: dict[str, float] = collections.defaultdict(float)

    def add(self, logs: Mapping[str, Any], rows: int) -> None:
        self._batches, self._rows = self._batches + 1, self._rows + rows
        for key in (key for key in logs if key == "loss" or key.endswith("_loss")):
            # `loss` is the batch's own, and the loss of each output is a running mean.
            own = (
                float(logs[key])
                if key == "loss"
                else float(logs[key]) * self._batches - self._plain_sums[key]
            )
            self._plain_sums[key] += own
            self._sums[key] += own * rows

    def means(self, prefix: str = "") -> dict[str, float]:
        return {prefix + key: total / max(self._rows, 1) for key, total in self._sums.items()}


class Epochs:
    model: Any

    def watch(self, recorder: Recorder, fit: int, last_step: int | None, passes: Passes | None) -> Epochs:
        self._recorder, self._last_step, self._passes = recorder, last_step, passes
        self._training, self._validation = _WeightedLosses(), _WeightedLosses()
        self._fit, self.count, self._has_stopped_it = fit, 0, False
        return self

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._recorder.orders.begin_epoch()
        self._training, self._validation = _WeightedLosses(), _WeightedLosses()

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        if self._passes:
            self._passes.cursor.used = self._passes.start + batch + 1

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        recorder = self._recorder
        recorder.settle()
        self.count += 1
        weighted = {**self._training.means(), **self._validation.means("val_")}
        results, of_outputs = numbers_in(logs or {}), output_losses(self.model)
        recorder.journal.add(events.EpochEnded(self._fit, recorder.steps, results, weighted, of_outputs))
        if self._passes and "val_loss" in (logs or {}):
            self._passes.start = self._passes.cursor.used = self._passes.start + self._passes.length
        # In mid-epoch, graph mode would skip the validation that other callbacks wait for.
        if self._last_step is not None and recorder.steps >= self._last_step:
            self.model.stop_training = self._has_stopped_it = True

    def fill_in(self, history: Any, allowed: int, asked: int) -> None:
        """Repeats the last results for the epochs that a limit left out, since a script may count on them.

        `allowed` and `asked` are the numbers of epochs with and without --epochs.
        """
        if self.count and (self._has_stopped_it or self.count == allowed):
            lacking = min(asked, _LONGEST_HISTORY) - self.count
            for values in history.history.values():
                values += values[-1:] * lacking
            history.epoch += [last + more for last in history.epoch[-1:] for more in range(1, lacking + 1)]


class GraphModeEpochs(Epochs):
    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._training.add(logs or {}, self._recorder.rows_in_batch)

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        super().on_test_batch_end(batch, logs)
        self._validation.add(logs or {}, self._recorder.rows_in_batch)
