"""An extra pass through an eager model that shows its insides and changes nothing."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow as tf

from ...internals.private import is_keras
from ...internals.shapes import Graph, Nested, Variable
from .. import structure
from ..interception import unconverted
from ..layer_calls import seeds_kept, watched
from ..loss_scaling import scales_loss, training_gradients
from .model import EagerModel

# Gradients by the index of their variable, and activations by name.
Insides = tuple[dict[int, Any], dict[str, Any]]


class SidePass:
    def __init__(
        self, runtime: EagerModel, layer_paths: Sequence[str], variables: Sequence[Variable]
    ) -> None:
        self._runtime = runtime
        layers = runtime.layers()
        self._layers = {path: layers[path] for path in layer_paths}
        self._variables = variables
        # TensorFlow counts traces by code object, and would warn of many models as of one that retraces.
        self._traced = tf.function(functools.partial(self._on_replicas), reduce_retracing=True)

    def __call__(self, data: Any) -> list[Insides]:
        """Each local replica's result for a batch of `x`, or of `(x, y, sample_weight)`."""
        return self._on_replicas(data) if self._runtime.runs_eagerly else self._traced(data)

    def forward_graph(self, specs: Any) -> Graph:
        forward = tf.function(unconverted(lambda x: self._runtime.predict(x)))
        with seeds_kept(self._runtime.model):
            return forward.get_concrete_function(specs).graph

    @unconverted
    def _on_replicas(self, data: Any) -> list[Insides]:
        runtime, results = self._runtime, []
        # Replicas take turns in threads of their own, and share the layer objects.
        calls: dict[int, dict[str, list[Nested]]] = {}

        def on_replica(data: Any) -> None:
            outputs = calls.setdefault(_replica(), {path: [] for path in self._layers})
            results.append(self._on_replica(data, outputs))

        with (
            seeds_kept(runtime.model),
            self._state_restored(),
            self._recording(calls),
            tf.summary.record_if(False),
        ):
            runtime.strategy.run(unconverted(on_replica), args=(data,))
        return results

    def _on_replica(self, data: Any, outputs: dict[str, list[Nested]]) -> Insides:
        runtime = self._runtime
        # Keras 3.16 passes a missing input or target as an empty Optional.
        data = tf.nest.map_structure(lambda t: None if isinstance(t, tf.experimental.Optional) else t, data)
        x, y, sample_weight = (
            (*data, None, None)[:3] if isinstance(data, tuple | list) else (data, None, None)
        )
        variables, optimizer = list(self._variables), getattr(runtime.model, "optimizer", None)
        with tf.GradientTape(scales_loss(optimizer), watch_accessed_variables=bool(variables)) as tape:
            y_pred = runtime.predict(x)
            loss = runtime.loss(x, y, y_pred, sample_weight) if variables else None
        backward = functools.partial(tape.gradient, loss, variables)
        gradients = training_gradients(optimizer, backward, loss) if variables else []
        found = {index: gradient for index, gradient in enumerate(gradients) if gradient is not None}
        return found, structure.named_activations(outputs)

    @contextlib.contextmanager
    def _state_restored(self) -> Iterator[None]:
        """Covers metrics, moving statistics, RNN states and seed generators."""
        parts = [
            part for variable in self._runtime.mutable_state() for part in self._runtime.local_parts(variable)
        ]
        saved = [part.read_value() for part in parts]
        try:
            yield
        finally:
            for part, value in zip(parts, saved, strict=True):
                part.assign(value, read_value=False)

    @contextlib.contextmanager
    def _recording(self, calls: dict[int, dict[str, list[Nested]]]) -> Iterator[None]:
        model = self._runtime.model
        paths = {id(layer): path for path, layer in self._layers.items()}

        def record_output(path: str, _: Any, output: Nested) -> None:
            # A tensor from inside a loop or a branch does not exist outside it.
            graphs = {t.graph for t in tf.nest.flatten(output, True) if tf.is_symbolic_tensor(t)}
            if graphs <= {graph}:
                calls[_replica()][path].append(output)

        def record_inputs(x: Nested, _: Any) -> None:
            for symbol, tensor in zip(model.inputs, self._runtime.flat_inputs(x), strict=True):
                path = paths.get(id(symbol._keras_history[0]))
                if path is not None:
                    record_output(path, None, tensor)

        graph = tf.compat.v1.get_default_graph()
        with contextlib.ExitStack() as patches:
            for path, layer in self._layers.items():
                patches.enter_context(watched(layer, functools.partial(record_output, path)))
            if any(is_keras(layer, "InputLayer") for layer in self._layers.values()):
                patches.enter_context(watched(model, record_inputs))
            yield


def _replica() -> int:
    return id(tf.distribute.get_replica_context())
