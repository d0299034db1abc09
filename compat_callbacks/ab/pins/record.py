"""`ab`'s own log of a model's training, written alike on both sides, whatever the script itself logs."""

import atexit
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...callbacks.base import Callback
from ...compare.reading.meaning import DISTANCE_MOVED
from ...internals.shapes import Logs
from ...runtimes import runtime_for
from ...summaries.dialects import BOOKKEEPING_KEYS, V1, VALIDATION_PREFIX
from ...summaries.writer import EventWriter, Summary
from ..plan import Journal
from .first_weights import FirstWeights
from .loss_means import LossMeans

# Reading all weights is slow beside one small step, so after the first steps it is done ever more rarely.
_GROWTH_OF_GAPS = 1.05
_ROUNDING = 1e-4


class Record:
    """Steps and epochs count on from one call to the next."""

    def __init__(self, model: Any, logs: str, name: str, first_weights: FirstWeights) -> None:
        self._model, self.name, self._first_weights = model, name, first_weights
        self._writer = EventWriter(os.path.join(logs, name))
        self.steps = self.epochs = 0
        self._chances = self._next_reading = 0
        atexit.register(self._writer.close)

    def add_batch(self, loss: Any, steps: int = 1) -> None:
        # The mean loss of several steps has no partner on a side that runs them one by one.
        if steps == 1 and loss is not None:
            self._write({V1.batch_tag("loss"): loss}, self.steps)
        self.steps += steps

    def add_epoch(self, logs: Mapping[str, Any]) -> None:
        self.add_distances(self.epochs)
        metrics = {key: value for key, value in logs.items() if key not in BOOKKEEPING_KEYS}
        names = self.layer_names()
        self._write({V1.epoch_scalar(_as_in_a(k, names))[1]: v for k, v in metrics.items()}, self.epochs)
        self.epochs += 1

    def layer_names(self) -> dict[str, str]:
        """What A calls each of this side's layers."""
        return {weight.layer: weight.layer_in_a for weight in self._first_weights.of(self._model)}

    def add_distances(self, step: int) -> None:
        """How far each layer is from its first weights. A changed rate shows here before any loss does."""
        self._chances += 1
        if self._chances < self._next_reading:
            return
        self._next_reading = int(self._chances * _GROWTH_OF_GAPS)
        weights = self._first_weights.of(self._model)
        # Biases are left out: before a normalization their gradient is rounding noise, which Adam blows up.
        with_kernel = {weight.layer for weight in weights if weight.value.ndim > 1}
        weights = [weight for weight in weights if weight.value.ndim > 1 or weight.layer not in with_kernel]
        squares: dict[str, float] = defaultdict(float)
        for weight, value in zip(
            weights, runtime_for(self._model).read([w.variable for w in weights]), strict=True
        ):
            squares[weight.layer_in_a] += float(np.square(value - weight.value, dtype=np.float64).sum())
        self._write({f"{layer}/{DISTANCE_MOVED}": total**0.5 for layer, total in squares.items()}, step)

    def _write(self, scalars: Mapping[str, Any], step: int) -> None:
        summary = Summary()
        for tag, value in scalars.items():
            if np.ndim(value) == 0 and np.asarray(value).dtype.kind in "fiu":
                summary.value.add(tag=tag, simple_value=float(value))
        self._writer.add_summary(summary, step)


def _as_in_a(key: str, names: Mapping[str, str]) -> str:
    """The metrics of a model with several outputs start with the output layer's name."""
    prefix = VALIDATION_PREFIX if key.startswith(VALIDATION_PREFIX) else ""
    metric = key.removeprefix(prefix)
    layer = max((name for name in names if metric.startswith(name + "_")), key=len, default="")
    return prefix + names.get(layer, "") + metric.removeprefix(layer)


class FitRecorder(Callback):
    def __init__(
        self,
        record: Record,
        journal: Journal,
        *,
        before_training: Callable[[], None],
        most_steps: int | None,
        by_size: bool,
    ) -> None:
        self._record, self._journal = record, journal
        self._before_training, self._by_size = before_training, by_size
        self._last_step = None if most_steps is None else record.steps + most_steps
        self.has_begun = False

    def on_train_begin(self, logs: Logs = None) -> None:
        self.has_begun = True
        self._before_training()
        self._meter = self._runtime.batch_meter()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._training, self._validation = (LossMeans(self.model, self._by_size) for _ in range(2))

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self._meter.begin(batch)

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        ended = self._meter.end(batch, logs)
        self._record.add_batch(ended.logs.get("loss"), ended.steps)
        self._training.add_batch(logs or {})

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None:
        self._validation.add_batch(logs or {})

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        logs = logs or {}
        means = self._training.means() | self._validation.means(VALIDATION_PREFIX)
        means = {key: mean for key, mean in means.items() if key in logs}
        for key, mean in means.items():
            if not np.isclose(mean, logs[key], rtol=_ROUNDING, equal_nan=True):
                self._journal.add("averaged anew", _as_in_a(key, self._record.layer_names()))
        self._record.add_epoch(logs | means)
        # In mid-epoch, graph mode would skip the validation that other callbacks wait for.
        if self._last_step is not None and self._record.steps >= self._last_step:
            self.model.stop_training = True

    def on_train_end(self, logs: Logs = None) -> None:
        self._meter.close()
