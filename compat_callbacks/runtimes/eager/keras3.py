"""Keras 3 on TensorFlow."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ...internals.private import keras_module, private
from ...internals.shapes import Model, Nested, Tensor, Variable
from ..structure import is_keras3_variable
from .runtime import EagerRuntime


class Keras3Runtime(EagerRuntime):
    _loss_attribute = "_compile_loss"
    profiles_in_train_run = True
    overstates_last_execution = True
    _backend_module = "backend"

    def __init__(self, model: Model) -> None:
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
        return None if rate is None else float(tf.convert_to_tensor(rate))

    def local_parts(self, variable: Variable) -> Sequence[Variable]:
        return super().local_parts(variable.value if is_keras3_variable(variable) else variable)

    def predict(self, x: Nested) -> Nested:
        return (
            self.model(x, training=False) if private(self.model, "_call_has_training_arg") else self.model(x)
        )

    def loss(self, x: Nested, y: Nested, y_pred: Nested, sample_weight: Nested) -> Tensor:
        return private(self.model, "_compute_loss")(x, y, y_pred, sample_weight, training=False)

    def flat_inputs(self, x: Nested) -> list[Tensor]:
        return private(self.model, "_standardize_inputs")(x)

    def _random_states(self) -> list[Variable]:
        # Layers' own generators are among their variables.
        shared = keras_module(self.model, "src.backend.common.global_state")
        generator = shared.get_global_attribute("global_seed_generator")
        return [] if generator is None else [generator.state]

    def replay(self, batches: list[Nested], iterator: Any) -> Any:
        return iter(batches)
