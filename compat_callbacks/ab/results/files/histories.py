"""What `fit` reports, in a CSVLogger's file or a saved history, which each Keras names in its own way."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....compare.reading.meaning import full_metric_name
from ...judging.record import Record

_RATE = "learning_rate"
_SAME_NUMBER = 1e-6


class Histories:
    def __init__(self, a: Record, b: Record) -> None:
        reported = [{name for epoch in side.epochs for name in epoch.logs} for side in (a, b)]
        # Keras 3 gives a CSVLogger empty columns for a validation that never comes.
        self._metrics = [{*names, *(f"val_{name}" for name in names)} for names in reported]
        self._means = [
            np.array(
                [(e.logs[n], mean) for e in side.epochs for n, mean in e.weighted.items() if n in e.logs]
            )
            for side in (a, b)
        ]

    def partners(self, a: Sequence[Any], b: Sequence[Any]) -> dict[Any, Any] | None:
        """B's name for each of A's, if both are histories. A name without a partner stands for itself."""
        if not all(
            "loss" in names and "loss" in known for names, known in zip((a, b), self._metrics, strict=True)
        ):
            return None
        in_a, in_b = (
            self._by_meaning(names, known) for names, known in zip((a, b), self._metrics, strict=True)
        )
        # Which callbacks add the rate to the logs has changed.
        meanings = [m for m in {**in_a, **in_b} if m[0] != _RATE or (m in in_a and m in in_b)]
        return {in_a.get(m, in_b.get(m)): in_b.get(m, in_a.get(m)) for m in meanings}

    @staticmethod
    def _by_meaning(names: Sequence[Any], metrics: set[str]) -> dict[tuple[Any, int], Any]:
        """Metrics that differ only in an automatic number are told apart by its order."""
        found: dict[tuple[Any, int], Any] = {}
        for name in sorted(names, key=lambda name: (len(str(name)), str(name))):
            is_metric = name in metrics or name == "lr"
            stem = re.sub(r"_\d+(?=_|$)", "", full_metric_name(name)) if is_metric else name
            found[stem, sum(stem == other for other, _ in found)] = name
        return found

    def weighted(self, a: Any, b: Any) -> tuple[Any, Any]:
        """If graph mode reported one of them as a mean over uneven batches, that mean by their sizes."""
        x, y = (_weighted(value, means) for value, means in zip((a, b), self._means, strict=True))
        return x, y


def _weighted(value: Any, means: np.ndarray) -> Any:
    found = means[np.isclose(means[:, 0], value, _SAME_NUMBER, 0), 1] if len(means) else means
    return float(found[0]) if len(found) else value
