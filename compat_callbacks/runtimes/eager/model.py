"""An eager model's step functions, forward pass and state."""

import abc
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.private import private
from .. import structure
from ..base import Runtime


class EagerModel(Runtime):
    """The half of `EagerRuntime` that its meter, observer and recorders build on."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._was_unbuilt = not model.built

    @property
    def strategy(self) -> Any:
        return self.model.distribute_strategy

    @property
    def runs_eagerly(self) -> bool:
        return bool(self.model.run_eagerly or tf.config.functions_run_eagerly())

    def step_function(self, phase: str) -> Any:
        """Keras's own train or test function, without our wrappers."""
        with self.intercepted(f"{phase}_function").lifted():
            return getattr(self.model, f"{phase}_function", None)

    def make_step_function(self, phase: str, force: bool = False) -> None:
        with self.intercepted(f"{phase}_function").lifted():
            getattr(self.model, f"make_{phase}_function")(force=force)

    def traced_graphs(self, phase: str) -> list[Any]:
        return [
            concrete.graph
            for function in _tf_functions_in(self.step_function(phase), depth=3)
            for concrete in private(function, "_list_all_concrete_functions")()
        ]

    def mutable_state(self) -> list[Any]:
        """The variables that a forward pass or a loss may change."""
        model = self.model
        recurrent = [layer for layer in structure.sublayers(model, True) if getattr(layer, "stateful", False)]
        rnn_states = tf.nest.flatten([getattr(layer, "states", None) for layer in recurrent])
        return [
            *model.non_trainable_variables,
            *(variable for metric in model.metrics for variable in metric.variables),
            *(state for state in rnn_states if hasattr(state, "assign")),
            *self._random_states(),
        ]

    def pack_inputs(self, flat_inputs: list[Any]) -> Any:
        """One value for each of `model.inputs`, in the structure that the model is called with."""
        if structure.is_functional(self.model):
            return tf.nest.pack_sequence_as(self.model.input, flat_inputs)
        return flat_inputs[0] if len(flat_inputs) == 1 else flat_inputs

    def _evaluate(self, groups: list[list[Any]]) -> list[list[np.ndarray]]:
        # Going through a tensor gives a view, where `numpy()` would copy the whole weight.
        return [[np.asarray(part.read_value()) for part in group] for group in groups]

    def _was_built_by_a_call(self) -> bool:
        return self._was_unbuilt

    @abc.abstractmethod
    def predict(self, x: Any) -> Any:
        """Call the model as a validation step does."""

    @abc.abstractmethod
    def loss(self, x: Any, y: Any, y_pred: Any, sample_weight: Any) -> Any: ...

    @abc.abstractmethod
    def flat_inputs(self, x: Any) -> list[Any]:
        """What a functional model makes of `x`: a tensor for each of `model.inputs`."""

    @abc.abstractmethod
    def _random_states(self) -> list[Any]: ...

    @abc.abstractmethod
    def replay(self, batches: list[Any], iterator: Any) -> Any:
        """What Keras's step functions accept in place of `iterator`, to yield batches taken from it."""


def _tf_functions_in(function: Any, depth: int) -> list[Any]:
    """Keras 3 keeps its traced functions in the closure of a plain one."""
    if isinstance(function, tf.types.experimental.GenericFunction):
        return [function]
    cells = (getattr(function, "__closure__", None) or ()) if depth else ()
    return [found for cell in cells for found in _tf_functions_in(cell.cell_contents, depth - 1)]
