"""tf-keras in eager mode."""

import functools
from typing import Any

import tensorflow as tf

from . import structure
from .eager import EagerRuntime
from .interception import converted
from .private import private


class Keras2Runtime(EagerRuntime):
    name = "eager"

    @property
    def steps_per_execution(self) -> int:
        variable = private(self.model, "_steps_per_execution")
        return 1 if variable is None else int(self.read([variable])[0])

    def predict(self, x: Any) -> Any:
        return self.model(x, training=False)

    def loss(self, x: Any, y: Any, y_pred: Any, sample_weight: Any) -> Any:
        return converted(self.model.compute_loss)(x, y, y_pred, sample_weight)

    def flat_inputs(self, x: Any) -> list[Any]:
        tensors = private(self.model, "_flatten_to_reference_inputs")(x)
        return list(map(private(self.model, "_conform_to_reference_input"), tensors, self.model.inputs))

    def _random_states(self) -> list[Any]:
        holders = [
            getattr(layer, "_random_generator", None) for layer in structure.sublayers(self.model, True)
        ]
        return [holder._generator.state for holder in holders if getattr(holder, "_generator", None)]

    def replay(self, batches: list[Any], iterator: Any) -> Any:
        parts = [part for batch in batches for part in self.strategy.experimental_local_results(batch)]
        dataset = functools.reduce(tf.data.Dataset.concatenate, map(tf.data.Dataset.from_tensors, parts))
        if isinstance(iterator, tf.distribute.DistributedIterator):
            return iter(self.strategy.distribute_datasets_from_function(lambda _: dataset))
        # With the original's shapes, Keras's traced function serves as it is.
        variant = tf.data.experimental.to_variant(dataset.with_options(_no_optimization()))
        return iter(tf.data.experimental.from_variant(variant, iterator.element_spec))

    def _compiled_loss(self) -> Any:
        return self.model.compiled_loss


@functools.cache
def _no_optimization() -> Any:
    options = tf.data.Options()
    options.autotune.enabled = False
    options.experimental_optimization.apply_default_optimizations = False
    return options
