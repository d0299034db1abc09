"""An epoch's losses, averaged over its batches in one way on both sides.

Where batches differ in size, some runtimes weigh them by it and some do not, though they train alike.
"""

from collections.abc import Mapping
from typing import Any

from ...internals.private import is_keras
from ...runtimes import runtime_for
from ...runtimes.batches import WeightedMeans
from .places import is_standalone


def _is_loss(key: str) -> bool:
    return key == "loss" or key.endswith("_loss")


class LossMeans:
    def __init__(self, model: Any, by_size: bool) -> None:
        self._model, self._by_size = model, by_size
        self._batches = 0
        self._means = WeightedMeans()
        self._last_sums: dict[str | int, tuple[float, float]] = {}

    def add_batch(self, logs: Mapping[str, Any]) -> None:
        if is_standalone(self._model):  # It always weighs by size, and takes no datasets.
            return
        self._batches += 1
        is_graph = runtime_for(self._model).name == "graph"
        losses, size = self._from_logs(logs) if is_graph else self._from_metrics()
        for key, loss in losses.items():
            self._means.add(key, loss, size if self._by_size else 1)

    def means(self, prefix: str = "") -> dict[str, float]:
        return {prefix + key: mean for key, mean in self._means.result().items()}

    def _from_logs(self, logs: Mapping[str, Any]) -> tuple[dict[str, float], float]:
        # `loss` is the batch's own here, and the loss of each output is a plain running mean.
        outputs = {key: float(logs[key]) for key in logs if _is_loss(key) and key != "loss"}
        own = {key: self._added(key, mean * self._batches, self._batches)[0] for key, mean in outputs.items()}
        return {"loss": float(logs["loss"]), **own}, logs.get("size", 1)

    def _from_metrics(self) -> tuple[dict[str, float], float]:
        losses, size = {}, 0.0
        for metric in self._model.metrics:
            if is_keras(metric, "Mean") and _is_loss(metric.name):
                total, count = self._added(id(metric), *runtime_for(self._model).total_and_count(metric))
                if count > 0:
                    losses[metric.name], size = total / count, max(size, count)
        return losses, size

    def _added(self, key: str | int, total: float, count: float) -> tuple[float, float]:
        last_total, last_count = self._last_sums.get(key, (0.0, 0.0))
        self._last_sums[key] = total, count
        return total - last_total, count - last_count
