"""What the two eager runtimes share."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from ...errors import Warner
from ...internals.shapes import Graph, Model, Nested, Variable
from .. import structure
from ..batches import BatchMeter
from ..observation import ObservationRequest, Observer
from ..step_summaries import StepSummaries
from .batches import EagerBatchMeter
from .layer_summaries import LayerSummaries, SummaryRecorder
from .model import EagerModel
from .observer import EagerObserver
from .side_pass import SidePass


class EagerRuntime(EagerModel):
    _loss_attribute: ClassVar[str]  # of the model, which each `compile` sets anew

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._passes: dict[tuple[Any, ...], SidePass] = {}
        self._passes_belong_to: Any = None
        self._recorders: dict[str, SummaryRecorder] = {}

    def _compiled_loss(self) -> Any:
        return getattr(self.model, self._loss_attribute, None)

    def batch_meter(self) -> BatchMeter:
        return EagerBatchMeter(self)

    def observer(self, request: ObservationRequest, warner: Warner) -> Observer:
        return EagerObserver(self, self.side_pass, request, warner)

    def observer_identity(self, request: ObservationRequest) -> tuple[Any, ...]:
        return *super().observer_identity(request), self.model.built, self._compiled_loss()

    def layer_summaries(self, phase: str, warner: Warner) -> StepSummaries:
        if phase not in self._recorders:
            self._recorders[phase] = SummaryRecorder(self, phase)
        return LayerSummaries(self._recorders[phase], self.loop(), warner)

    def side_pass(self, layer_paths: Sequence[str], variables: Sequence[Variable] = ()) -> SidePass:
        """A pass is traced once for each `compile`, like Keras's own functions."""
        if self._passes_belong_to is not self._compiled_loss():
            self._passes, self._passes_belong_to = {}, self._compiled_loss()
        key = (*layer_paths, *map(id, variables))
        if key not in self._passes:
            self._passes[key] = SidePass(self, layer_paths, variables)
        return self._passes[key]

    def layer_outputs(self, paths: Sequence[str]) -> Callable[[Nested], dict[str, np.ndarray]]:
        side_pass = self.side_pass(paths)

        def outputs(batch: Nested) -> dict[str, np.ndarray]:
            _, activations = side_pass((tf.nest.map_structure(self.as_tensor, batch),))[0]
            return {path: np.asarray(structure.first_activation(activations, path)) for path in paths}

        return outputs

    def op_graph(self) -> Graph:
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
