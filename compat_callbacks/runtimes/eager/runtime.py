"""What the two eager runtimes share."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import Warner
from ...internals.private import private
from .. import structure
from ..base import Runtime
from ..batches import BatchMeter
from ..observation import Tap, TapRequest
from ..step_summaries import StepSummaries
from .batches import EagerBatchMeter
from .layer_summaries import LayerSummaries, SummaryRecorder
from .observer import EagerTap
from .side_pass import SidePass


class EagerRuntime(Runtime):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._was_unbuilt = not model.built
        self._passes: dict[tuple[Any, ...], SidePass] = {}
        self._passes_belong_to: Any = None
        self._recorders: dict[str, SummaryRecorder] = {}

    @property
    def strategy(self) -> Any:
        return self.model.distribute_strategy

    def batch_meter(self) -> BatchMeter:
        return EagerBatchMeter(self)

    def tap(self, request: TapRequest, warner: Warner) -> Tap:
        return EagerTap(self, request, warner)

    def tap_identity(self, request: TapRequest) -> tuple[Any, ...]:
        return *super().tap_identity(request), self.model.built, self._compiled_loss()

    def layer_summaries(self, phase: str, warner: Warner) -> StepSummaries:
        if phase not in self._recorders:
            self._recorders[phase] = SummaryRecorder(self, phase)
        return LayerSummaries(self._recorders[phase], self.loop(), warner)

    def side_pass(self, layer_paths: Sequence[str], variables: Sequence[Any] = ()) -> SidePass:
        """A pass is traced once for each `compile`, like Keras's own functions."""
        if self._passes_belong_to is not self._compiled_loss():
            self._passes, self._passes_belong_to = {}, self._compiled_loss()
        key = (*layer_paths, *map(id, variables))
        if key not in self._passes:
            self._passes[key] = SidePass(self, layer_paths, variables)
        return self._passes[key]

    def layer_outputs(self, paths: Sequence[str]) -> Callable[[Any], dict[str, np.ndarray]]:
        side_pass = self.side_pass(paths)

        def as_tensor(array: np.ndarray) -> Any:
            return tf.constant(array, self.backend.floatx() if array.dtype.kind == "f" else None)

        def outputs(batch: Any) -> dict[str, np.ndarray]:
            _, activations = side_pass((tf.nest.map_structure(as_tensor, batch),))[0]
            return {path: np.asarray(structure.first_activation(activations, path)) for path in paths}

        return outputs

    def op_graph(self) -> Any:
        traced = self.traced_graphs("train")
        if traced:
            return max(traced, key=lambda graph: len(graph.get_operations()))
        loop = self.loop()
        will_be_traced = loop is not None and loop.entry == "fit" and not self.runs_eagerly
        has_inputs = self.model.built and getattr(self.model, "inputs", None)
        if will_be_traced or not has_inputs:
            return None
        specs = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in self.model.inputs]
        return self.side_pass(()).forward_graph(self.pack_inputs(specs))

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
    def _compiled_loss(self) -> Any: ...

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
