"""The size and the loss of each batch, which every runtime reports in another way."""

import abc
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from ..internals.shapes import LogValues


class Batch(NamedTuple):
    """One execution: a batch, or several under `steps_per_execution`."""

    steps: int
    # Rows of data. Graph mode cannot see into a dataset, and counts 1 for each of its batches.
    size: int
    # `loss` is this batch's own here, and the epoch's running mean in `running_logs`.
    logs: LogValues
    running_logs: LogValues


class WeightedMeans:
    """Means over batches, by name."""

    def __init__(self) -> None:
        self.sums: dict[str, tuple[float, float]] = {}

    def add(self, name: str, value: SupportsFloat, weight: float) -> None:
        total, weights = self.sums.get(name, (0.0, 0))
        self.sums[name] = total + float(value) * weight, weights + weight

    def result(self) -> dict[str, float]:
        return {name: total / weights for name, (total, weights) in self.sums.items() if weights}


class BatchMeter(abc.ABC):
    """Call `begin` and `end` from the batch hooks, and `close` when the loop ends."""

    # The epoch's means so far, where Keras does not keep them.
    means: WeightedMeans | None = None

    @abc.abstractmethod
    def begin(self, batch: int, measure: bool = True) -> None:
        """Without `measure`, which costs a little, only `steps` and `running_logs` are reliable."""

    @abc.abstractmethod
    def end(self, batch: int, logs: Mapping[str, Any] | None) -> Batch: ...

    def close(self) -> None:  # noqa: B027
        """Remove what the meter has put on the model."""


class GraphBatchMeter(BatchMeter):
    means: WeightedMeans

    def __init__(self, own_results: Sequence[str] = ("loss",)) -> None:
        """`own_results` are those that the logs give for the batch alone."""
        self._own_results = own_results
        self.means = WeightedMeans()

    def begin(self, batch: int, measure: bool = True) -> None:
        if batch == 0:
            self.means = WeightedMeans()

    def end(self, batch: int, logs: Mapping[str, Any] | None) -> Batch:
        own, running = dict(logs or {}), dict(logs or {})
        size = own.get("size", 1)
        for name in self._own_results:
            if own.get(name) is not None and size:
                self.means.add(name, np.mean(own[name]), size)
        running |= self.means.result()
        return Batch(1, size, own, running)
