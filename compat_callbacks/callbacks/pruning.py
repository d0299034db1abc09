"""Pruning with tensorflow-model-optimization, whose own callbacks work in eager mode only."""

import importlib.util
import os
import warnings

from ..internals.shapes import Logs
from ..runtimes.training.pruning import Pruner, pruner_for
from .base import Callback
from .scalar_log import ScalarLog


class UpdatePruningStep(Callback):
    """Advances the pruning schedule, and leaves the pruned weights at zero after each epoch."""

    _pruner: Pruner

    def __init__(self) -> None:
        if importlib.util.find_spec("tensorflow_model_optimization") is None:
            raise ImportError(
                "pruning_method needs the `pruning` extra: pip install tensorflow-model-optimization"
            )

    def on_train_begin(self, logs: Logs = None) -> None:
        if not hasattr(self, "_pruner") or self._pruner.model is not self.model:
            self._pruner = pruner_for(self._runtime)
        if not self._pruner.layers:
            warnings.warn("Nothing is pruned: no layer is wrapped by prune_low_magnitude.", stacklevel=2)
        self._pruner.start()

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self._pruner.before_batch()

    def on_test_begin(self, logs: Logs = None) -> None:
        # Graph mode's validation would otherwise score the weights that the last update has revived.
        if hasattr(self, "_pruner"):
            self._pruner.apply_masks()

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._pruner.apply_masks()

    def on_train_end(self, logs: Logs = None) -> None:
        self._pruner.stop()


class PruningSummaries(Callback):
    """Writes each mask's sparsity and threshold before each epoch, and after the last."""

    def __init__(self, log_dir: str) -> None:
        self.log_dir = log_dir

    def on_train_begin(self, logs: Logs = None) -> None:
        self._pruner = pruner_for(self._runtime)
        self._scalars = ScalarLog(os.path.join(self.log_dir, "metrics"), "model_dir", self._runtime.is_chief)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._write()

    def on_train_end(self, logs: Logs = None) -> None:
        self._write()
        self._scalars.writer.close()

    def _write(self) -> None:
        self._scalars.write(self._pruner.measurements(), self._runtime.iterations() or 0)
        self._scalars.writer.flush()
