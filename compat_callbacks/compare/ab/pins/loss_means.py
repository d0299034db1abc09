"""An epoch's losses as plain means over its batches.

Where batches differ in size, some runtimes weigh them by it and some do not, though they train alike.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ....runtimes import runtime_for
from ....runtimes.private import is_keras


class LossMeans:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._losses: dict[str, list[float]] = defaultdict(list)
        self._sums: dict[int, tuple[float, float]] = {}

    def add_batch(self, logs: Mapping[str, Any]) -> None:
        if runtime_for(self._model).name == "graph":
            # Here `loss` is the batch's own, and the loss of each output is a plain mean already.
            self._losses["loss"].append(float(logs["loss"]))
            return
        for metric in self._model.metrics:
            if is_keras(metric, "Mean") and (metric.name == "loss" or metric.name.endswith("_loss")):
                total, count = float(metric.total.numpy()), float(metric.count.numpy())
                earlier_total, earlier_count = self._sums.get(id(metric), (0.0, 0.0))
                self._sums[id(metric)] = total, count
                if count > earlier_count:
                    self._losses[metric.name].append((total - earlier_total) / (count - earlier_count))

    def means(self, prefix: str = "") -> dict[str, float]:
        return {prefix + name: sum(losses) / len(losses) for name, losses in self._losses.items()}
