"""Keras 2.2.4's logs, `params` and progress bar.

Keras hands one dictionary to each callback in turn, so the first can rewrite it for the rest.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from tf_keras.src import callbacks
from tf_keras.src.utils.generic_utils import Progbar


class Averages:
    """Each metric's mean over batches, by their size. A stateful metric keeps its own, so its last counts."""

    def __init__(self, stateful: Collection[str]) -> None:
        self._stateful = stateful
        self._totals: dict[str, Any] = {}
        self._samples = 0

    def add(self, values: Mapping[str, Any], size: int) -> None:
        self._samples += size
        for name, value in values.items():
            value = np.asarray(value, np.float64)[()]
            self._totals[name] = value if name in self._stateful else self._totals.get(name, 0) + value * size

    def result(self) -> dict[str, Any]:
        return {
            name: total if name in self._stateful else total / self._samples
            for name, total in self._totals.items()
        }


class OldLogs(callbacks.Callback):
    def __init__(
        self, model: Any, params: dict[str, Any], validate: Callable[[int, int], dict[str, Any]]
    ) -> None:
        """`validate` takes the epoch and the size of its last batch."""
        super().__init__()
        self._trained = model
        self._old_params = params
        self._validate = validate
        self._size = 1
        self._last_epoch_logs: dict[str, Any] = {}

    def set_params(self, params: dict[str, Any]) -> None:
        params.clear()
        params.update(self._old_params)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._trained._objective.reset_stateful_metrics()
        self.averages = Averages(self._trained.stateful_metric_names)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        logs.update(batch=batch, size=self._trained._batch_size_ahead())

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        values = {name: np.float32(logs[name]) for name in self._trained.metrics_names}
        self._size = self._trained._batch_size_ahead()
        logs.clear()
        logs.update(batch=batch, size=self._size, **values)
        self.averages.add(values, self._size)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs.clear()
        if "samples" not in self._old_params:
            # `fit_generator` kept one dictionary, so a callback saw what later ones had added an epoch ago.
            logs.update(self._last_epoch_logs)
        self._last_epoch_logs = logs
        if not self._trained.stop_training:
            logs.update({f"val_{name}": value for name, value in self._validate(epoch, self._size).items()})
        logs.update(self.averages.result())


class ProgbarLogger(callbacks.Callback):
    def __init__(self, count_mode: str = "samples", stateful_metrics: Collection[str] | None = None) -> None:
        super().__init__()
        if count_mode not in ("samples", "steps"):
            raise ValueError(f"count_mode must be 'samples' or 'steps', not {count_mode!r}")
        self.use_steps = count_mode == "steps"
        self.stateful_metrics = set(stateful_metrics or ())

    def _shown(self, logs: Any) -> list[tuple[str, Any]]:
        return [(name, logs[name]) for name in self.params["metrics"] if name in (logs or {})]

    def on_train_begin(self, logs: Any = None) -> None:
        self.verbose, self.epochs = self.params["verbose"], self.params["epochs"]

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.seen, self.target = 0, self.params["steps" if self.use_steps else "samples"]
        if self.verbose:
            print(f"Epoch {epoch + 1}/{self.epochs}")
            self.progbar = Progbar(self.target, verbose=self.verbose, stateful_metrics=self.stateful_metrics)

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        self.seen += 1 if self.use_steps else (logs or {}).get("size", 0)
        if self.verbose and self.seen < self.target:
            self.progbar.update(self.seen, self._shown(logs))

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.verbose:
            # The epoch's values are means already.
            self.progbar._update_stateful_metrics(self.params["metrics"])
            self.progbar.update(self.seen, self._shown(logs), finalize=True)
