"""tf.keras 1.15's logs and `params`, for the callbacks of an eager `fit`.

Keras hands one dictionary to each callback in turn, so the first can rewrite it for the rest.
"""

from typing import Any

import numpy as np
import tensorflow as tf
from tf_keras.src.callbacks import Callback

from ....old_apis.removals import BATCH_HOOKS
from ....runtimes import runtime_for
from ..callbacks import counts_samples


def as_numpy(value: Any, kind: type) -> Any:
    return kind(value) if type(value) is float else value


def around(callbacks: list[Any], fit_arguments: dict[str, Any]) -> list[Any]:
    old_logs = _OldLogs(fit_arguments, any(map(_reads_batches, callbacks)))
    return [old_logs, *callbacks, _LogsForProgressBar(old_logs)]


def _reads_batches(callback: Any) -> bool:
    """Our own callbacks measure the batches that they need."""
    if counts_samples(callback):
        return True
    homes = (getattr(getattr(callback, hook), "__module__", None) or "" for hook in BATCH_HOOKS)
    return not all(home.startswith(("tf_keras.", "compat_callbacks.")) for home in homes)


class _OldLogs(Callback):
    def __init__(self, fit_arguments: dict[str, Any], measures_batches: bool) -> None:
        super().__init__()
        self._arguments = fit_arguments
        self.measures_batches = measures_batches
        self.running_logs: dict[str, Any] = {}

    def _implements_train_batch_hooks(self) -> bool:
        return self.measures_batches

    def set_params(self, params: dict[str, Any]) -> None:
        arguments = self._arguments
        first = tf.nest.flatten(arguments.get("x"))[0]
        split = arguments.get("validation_split") or 0
        rows = int(len(first) * (1 - split)) if hasattr(first, "__array__") else None
        params.update(
            batch_size=arguments.get("batch_size") or (32 if rows else None),
            samples=rows or params.get("steps"),
            do_validation=bool(split) or arguments.get("validation_data") is not None,
        )
        self.params = params
        self._list_metrics(self.model.metrics_names or ["loss"])

    def _list_metrics(self, names: list[str]) -> None:
        self.params["metrics"] = names + [f"val_{name}" for name in names if self.params["do_validation"]]

    def on_train_begin(self, logs: Any = None) -> None:
        self._meter = runtime_for(self.model).batch_meter()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        if self.measures_batches:
            self._meter.begin(batch)
            logs["batch"] = batch

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self.measures_batches:
            measured = self._meter.end(batch, logs)
            self.running_logs = measured.running_logs
            logs.update({name: as_numpy(value, np.float32) for name, value in measured.logs.items()})
            logs.update(batch=batch, size=measured.size)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        # An eager model learns its metrics' names at its first batch.
        self._list_metrics(self.model.metrics_names)
        logs.update({name: as_numpy(value, np.float64) for name, value in logs.items()})

    def on_train_end(self, logs: Any = None) -> None:
        self._meter.close()


class _LogsForProgressBar(Callback):
    """Keras's bar comes last, and shows whatever it is given as a running mean."""

    def __init__(self, old_logs: _OldLogs) -> None:
        super().__init__()
        self._old_logs = old_logs

    def _implements_train_batch_hooks(self) -> bool:
        return self._old_logs.measures_batches

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self._old_logs.measures_batches:
            del logs["batch"], logs["size"]
            logs.update(self._old_logs.running_logs)
