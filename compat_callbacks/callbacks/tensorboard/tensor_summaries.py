"""Turns a model's weights, gradients and activations into summaries."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...errors import Warner
from ...runtimes import Runtime
from ...runtimes.observation import Observation
from ...runtimes.structure import Weight
from ...summaries.dialects import Dialect, gradient_name
from ...summaries.encodings import Encoding
from ...summaries.histograms import finite_values
from ...summaries.images import weight_pictures
from ...summaries.writer import Summary


class TensorSummaries:
    def __init__(
        self, runtime: Runtime, dialect: Dialect, encoding: Encoding, warner: Warner, step: Callable[[], int]
    ) -> None:
        self.runtime = runtime
        self.weights: Sequence[Weight] = runtime.weights(dialect)
        self._encoding = encoding
        self._warner = warner
        self._step = step

    def of_weights(self, images: bool, arrays: Sequence[np.ndarray] | None = None) -> Any:
        """Without `arrays`, the weights are read now."""
        summary = Summary()
        if arrays is None:
            arrays = self.runtime.read([weight.variable for weight in self.weights])
        named = {weight.name: array for weight, array in zip(self.weights, arrays, strict=True)}
        self._encoding.histograms(summary, self._finite(named))
        if images:
            for name, array in named.items():
                self._encoding.pictures(summary, name, weight_pictures(array, self.runtime.channels_last))
        return summary

    def batch_values(self, observation: Observation) -> dict[str, np.ndarray]:
        """The finite values of each gradient and activation."""
        gradients = {gradient_name(name): array for name, array in observation.gradients.items()}
        return self._finite({**gradients, **observation.activations})

    def _finite(self, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        finite = {}
        for name, array in arrays.items():
            finite[name], had_others = finite_values(array)
            if had_others:
                self._warner.once(
                    ("not finite", name),
                    f"{name} has NaN or infinite values at step {self._step()}; they are left out.",
                )
        return finite
