"""Lets an eager model train with a `tf.train` optimizer."""

from typing import Any

from tf_keras.src.optimizers.legacy import optimizer_v2

from ...internals.shapes import Optimizer


class TrainOptimizer(optimizer_v2.OptimizerV2):
    def __init__(self, optimizer: Optimizer) -> None:
        super().__init__("TFOptimizer")
        self.optimizer = optimizer

    def apply_gradients(self, grads_and_vars: Any, name: str | None = None, **kwargs: Any) -> Any:
        return self.optimizer.apply_gradients(list(grads_and_vars), global_step=self.iterations)

    def get_config(self) -> dict[str, Any]:
        raise NotImplementedError("A tf.train optimizer cannot be saved with a Keras model.")
