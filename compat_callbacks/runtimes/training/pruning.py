"""Drives the layers that tensorflow-model-optimization has wrapped for pruning."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.private import private
from .. import structure
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..graph.runtime import GraphRuntime
from .keras_callbacks import is_a
from .variables import assign


class Pruner:
    """In eager mode each layer counts its steps and updates its masks by itself."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.model = runtime.model
        layers = structure.sublayers(self.model, recursive=True)
        self.layers = [layer for layer in layers if is_a(layer, "PruneLowMagnitude")]

    def start(self) -> None:
        if not all(layer.built for layer in self.layers):
            raise ValueError("Cannot prune a model that has no weights yet. Give it an input shape.")
        self._raise_steps_to(0)

    def before_batch(self) -> None:
        pass

    def apply_masks(self) -> None:
        """The last update has moved the pruned weights off zero."""
        for layer in self.layers:
            layer.pruning_obj.weight_mask_op()

    def stop(self) -> None:
        pass

    def measurements(self) -> dict[str, float]:
        """Each mask's sparsity and threshold, under the tags that the library's own summaries have."""
        triples = [triple for layer in self.layers for triple in layer.pruning_vars]
        masks, thresholds = ([triple[index] for triple in triples] for index in (1, 2))
        tags = [f"{mask.name}/sparsity" for mask in masks] + [f"{t.name}/threshold" for t in thresholds]
        values = [1 - np.mean(mask) for mask in self._runtime.read(masks)] + self._runtime.read(thresholds)
        # An RNN's two masks have one name.
        return dict(zip(structure.numbered(tags), map(float, values), strict=True))

    def _raise_steps_to(self, minimum: int) -> None:
        steps = [layer.pruning_step for layer in self.layers]
        assign(self._runtime, steps, [max(int(step), minimum) for step in self._runtime.read(steps)])


class _GraphPruner(Pruner):
    """Version 0.8.1 leaves a layer's updates unordered: counting and masking race with the optimizer.

    So they are taken out of the train function, and run before each batch in eager mode's order.
    """

    _runtime: GraphRuntime
    _changed: tuple[Any, Any] | None = None

    def start(self) -> None:
        super().start()
        if self._runtime.is_distributed:
            # The replicas' updates are out of reach, and one of them checks the step before it is counted.
            self._raise_steps_to(1)

    def before_batch(self) -> None:
        if not self._runtime.is_distributed:
            self._take_updates_out()
            self._runtime.session().run(self._prepare_batch)

    def apply_masks(self) -> None:
        self._runtime.session().run(self._mask_weights)

    def stop(self) -> None:
        if self._changed is not None:
            _set_updates(*self._changed)
            self._changed = None

    def _take_updates_out(self) -> None:
        if self._changed is not None and self._changed[0] is self.model.train_function:
            return
        self.stop()
        private(self.model, "_make_train_function")()
        function = self.model.train_function
        self._changed = function, function.updates_op
        ours = {
            getattr(update, "op", update) for layer in self.layers for update in private(layer, "_updates")
        }
        _set_updates(function, tf.group([op for op in _members(function.updates_op) if op not in ours]))

    @functools.cached_property
    def _mask_weights(self) -> list[Any]:
        return [layer.pruning_obj.weight_mask_op() for layer in self.layers]

    @functools.cached_property
    def _prepare_batch(self) -> list[Any]:
        ops = []
        for layer in self.layers:
            with tf.control_dependencies([layer.pruning_step.assign_add(1)]):
                mask_update = layer.pruning_obj.conditional_mask_update()
            with tf.control_dependencies([mask_update]):
                ops.append(layer.pruning_obj.weight_mask_op())
        return ops


def pruner_for(runtime: Runtime) -> Pruner:
    if isinstance(runtime, Keras3Runtime):
        raise ValueError(
            "Cannot prune a Keras 3 model: tensorflow-model-optimization supports tf-keras models only. "
            "Build the model with `tf_keras`, or leave pruning_method out."
        )
    return _GraphPruner(runtime) if isinstance(runtime, GraphRuntime) else Pruner(runtime)


def _members(group: Any) -> list[Any]:
    """`tf.group` nests a group for each device where there are several."""
    is_nested = all(op.type == "NoOp" and op.name.startswith(group.name) for op in group.control_inputs)
    return [op for part in group.control_inputs for op in (part.control_inputs if is_nested else [part])]


def _set_updates(function: Any, updates: Any) -> None:
    function.updates_op, function._callable_fn = updates, None
