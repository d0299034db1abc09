"""Keras 3 on TensorFlow."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .eager import EagerRuntime
from .private import is_keras, private


class Keras3Runtime(EagerRuntime):
    name = "keras3"
    _backend_module = "backend"

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        if self.backend.backend() != "tensorflow":
            raise ValueError(
                f"Expected Keras 3 to run on TensorFlow, but it runs on {self.backend.backend()}."
            )

    @property
    def steps_per_execution(self) -> int:
        return int(self.model.steps_per_execution)

    def logged_learning_rate(self) -> float | None:
        rate = getattr(getattr(self.model, "optimizer", None), "learning_rate", None)
        return None if rate is None else float(np.asarray(rate))

    def local_parts(self, variable: Any) -> Sequence[Any]:
        is_wrapped = is_keras(variable, "Variable") or is_keras(variable, "KerasVariable")
        return super().local_parts(variable.value if is_wrapped else variable)

    def predict(self, x: Any) -> Any:
        return (
            self.model(x, training=False) if private(self.model, "_call_has_training_arg") else self.model(x)
        )

    def loss(self, x: Any, y: Any, y_pred: Any, sample_weight: Any) -> Any:
        return private(self.model, "_compute_loss")(x, y, y_pred, sample_weight, training=False)

    def flat_inputs(self, x: Any) -> list[Any]:
        return private(self.model, "_standardize_inputs")(x)

    def mutable_state(self) -> list[Any]:
        return [*self.model.non_trainable_variables, *self.model.metrics_variables]

    def replay(self, batches: list[Any], iterator: Any) -> Any:
        return iter(batches)

    def _compiled_loss(self) -> Any:
        return getattr(self.model, "_compile_loss", None)
