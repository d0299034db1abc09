"""An eager model's step functions, forward pass and state."""

import abc
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from ...internals.private import private
from ...internals.shapes import Graph, Nested, Strategy, Tensor, Variable
from .. import structure
from ..base import Runtime


class EagerModel(Runtime):
    """The half of `EagerRuntime` that its meter, observer and recorders build on."""

    # Keras 3.16 reports a full execution of several steps even where the data ran out.
    overstates_last_execution: ClassVar[bool] = False

    @property
    def strategy(self) -> Strategy:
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

    def traced_graphs(self, phase: str) -> list[Graph]:
        return [
            concrete.graph
            for function in _tf_functions_in(self.step_function(phase), depth=3)
            for concrete in private(function, "_list_all_concrete_functions")()
        ]

    def mutable_state(self) -> list[Variable]:
        """The variables that a forward pass or a loss may change."""
        model = self.model
        return [
            *model.non_trainable_variables,
            *(variable for metric in model.metrics for variable in metric.variables),
            *structure.rnn_states(structure.sublayers(model, recursive=True)),
            *self._random_states(),
        ]

    def as_tensor(self, values: ArrayLike) -> Tensor:
        """Floats become Keras's `floatx`, as they do in `fit`."""
        array = np.asarray(values)
        return tf.constant(array, self.backend.floatx() if array.dtype.kind == "f" else None)

    def pack_inputs(self, flat_inputs: list[Tensor]) -> Nested:
        """One value for each of `model.inputs`, in the structure that the model is called with."""
        if structure.is_functional(self.model):
            return tf.nest.pack_sequence_as(self.model.input, flat_inputs)
        return flat_inputs[0] if len(flat_inputs) == 1 else flat_inputs

    def _evaluate(self, groups: list[list[Variable]]) -> list[list[np.ndarray]]:
        # Going through a tensor gives a view, where `numpy()` would copy the whole weight.
        return [[np.asarray(part.read_value()) for part in group] for group in groups]

    @abc.abstractmethod
    def predict(self, x: Nested) -> Nested:
        """Call the model as a validation step does."""

    @abc.abstractmethod
    def loss(self, x: Nested, y: Nested, y_pred: Nested, sample_weight: Nested) -> Tensor: ...

    @abc.abstractmethod
    def flat_inputs(self, x: Nested) -> list[Tensor]:
        """What a functional model makes of `x`: a tensor for each of `model.inputs`."""

    @abc.abstractmethod
    def _random_states(self) -> list[Variable]: ...

    @abc.abstractmethod
    def replay(self, batches: list[Nested], iterator: Any) -> Any:
        """What Keras's step functions accept in place of `iterator`, to yield batches taken from it."""


def _tf_functions_in(function: Any, depth: int) -> list[Any]:
    """Keras 3 keeps its traced functions in the closure of a plain one."""
    if isinstance(function, tf.types.experimental.GenericFunction):
        return [function]
    cells = (getattr(function, "__closure__", None) or ()) if depth else ()
    return [found for cell in cells for found in _tf_functions_in(cell.cell_contents, depth - 1)]
