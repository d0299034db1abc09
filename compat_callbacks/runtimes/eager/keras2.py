"""tf-keras in eager mode."""

import functools
from typing import Any

import tensorflow as tf

from ...internals.private import private
from ...internals.shapes import Nested, Tensor, Variable
from .. import structure
from ..interception import converted
from .runtime import EagerRuntime


class Keras2Runtime(EagerRuntime):
    _loss_attribute = "compiled_loss"
    # Traced, because building a dataset in Python takes longer than most batches.
    _replayer: tuple[Any, Any] | None = None

    @property
    def steps_per_execution(self) -> int:
        variable = private(self.model, "_steps_per_execution")
        return 1 if variable is None else int(self.read([variable])[0])

    def predict(self, x: Nested) -> Nested:
        return self.model(x, training=False)

    def loss(self, x: Nested, y: Nested, y_pred: Nested, sample_weight: Nested) -> Tensor:
        return converted(self.model.compute_loss)(x, y, y_pred, sample_weight)

    def flat_inputs(self, x: Nested) -> list[Tensor]:
        tensors = private(self.model, "_flatten_to_reference_inputs")(x)
        return list(map(private(self.model, "_conform_to_reference_input"), tensors, self.model.inputs))

    def _random_states(self) -> list[Variable]:
        layers = structure.sublayers(self.model, recursive=True)
        generators = [
            getattr(getattr(layer, "_random_generator", None), "_generator", None) for layer in layers
        ]
        return [generator.state for generator in generators if generator is not None]

    def replay(self, batches: list[Nested], iterator: Any) -> Any:
        parts = [part for batch in batches for part in self.strategy.experimental_local_results(batch)]
        if isinstance(iterator, tf.distribute.DistributedIterator):
            return iter(self.strategy.distribute_datasets_from_function(lambda _: _dataset_of(parts)))
        if self._replayer is None or self._replayer[0] != iterator.element_spec:
            replay = functools.partial(_iterator_over, iterator.element_spec)
            self._replayer = (
                iterator.element_spec,
                tf.function(replay, autograph=False, reduce_retracing=True),
            )
        return self._replayer[1](parts)


def _dataset_of(batches: list[Nested]) -> Any:
    return functools.reduce(tf.data.Dataset.concatenate, map(tf.data.Dataset.from_tensors, batches))


def _iterator_over(element_spec: Any, batches: list[Nested]) -> Any:
    """With the original iterator's shapes, Keras's traced function serves as it is."""
    options = tf.data.Options()
    options.autotune.enabled = False
    options.experimental_optimization.apply_default_optimizations = False
    variant = tf.data.experimental.to_variant(_dataset_of(batches).with_options(options))
    return iter(tf.data.experimental.from_variant(variant, element_spec))
