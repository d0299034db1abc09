"""A tf-keras model's graph, session and tensors."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from ...internals.private import private
from ...internals.shapes import Graph, Layer, Model, Nested, Session, Strategy, Tensor, Variable
from .. import structure
from ..base import Runtime
from ..layer_calls import bookkeeping_kept, seeds_kept, watched
from ..loss_scaling import training_gradients
from .ops import ancestors, dense_tensors, run_aside
from .own_ops import own_ops


class GraphModel(Runtime):
    """The half of `GraphRuntime` that its observers build on."""

    # Whether each validation pass asks the model for its function anew.
    remakes_functions: ClassVar[bool] = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.graph = self._find_graph()
        self._gradients: dict[tuple[Any, ...], list[Any]] = {}
        self._rate: Any = None
        self._another_call: dict[str, list[Any]] | None = None

    def _find_graph(self) -> Graph:
        return self.backend.get_graph()

    @property
    def is_compiled(self) -> bool:
        """Whether it has its loss, which a model without an input shape gets in its first batch."""
        return bool(private(self.model, "_is_compiled"))

    @property
    def strategy(self) -> Strategy:
        return private(self.model, "_distribution_strategy") or tf.distribute.get_strategy()

    @property
    def is_distributed(self) -> bool:
        return private(self.model, "_distribution_strategy") is not None

    def session(self) -> Session:
        with self.graph.as_default():
            return self.backend.get_session()

    def why_unobservable(self) -> str | None:
        return "graph mode hides its replicas' tensors under a strategy" if self.is_distributed else None

    def op_graph(self) -> Graph:
        return self.graph

    def feeds(self) -> list[list[Tensor]]:
        """The placeholders that Keras feeds: inputs, targets and sample weights."""
        names = ("_feed_inputs", "_feed_targets", "_feed_sample_weights")
        return [list(getattr(self.model, name, ())) for name in names]

    def aside(self, fetches: list[Tensor], fed: Sequence[Tensor]) -> Callable[[Sequence[Any]], list[Any]]:
        return run_aside(self.session(), fetches, fed)

    def add_fetch(self, function: Any, tensor: Tensor, callback: Callable[[Any], None]) -> None:
        function.fetches.append(tensor)
        function.fetch_callbacks[tensor] = callback

    def gradients(self, variables: Sequence[Variable]) -> list[Tensor]:
        """One backward pass serves every weight, and every callback."""
        key = (self.model.total_loss.ref(), *map(id, variables))
        if key not in self._gradients:
            loss = self.model.total_loss
            backward = functools.partial(tf.compat.v1.gradients, loss, list(variables))
            self._gradients[key] = training_gradients(self.model.optimizer, backward, loss)
        return self._gradients[key]

    def outputs_by_layer(self) -> dict[str, list[Nested]]:
        """The output of each call that this model makes. A layer may also be part of other models."""
        loss = getattr(self.model, "total_loss", None)
        used = ancestors([*self.model.outputs, *([loss] if tf.is_tensor(loss) else [])])

        def is_used(output: Nested) -> bool:
            if any(output is tensor for tensor in self.model.inputs):
                return True
            return self._is_fetchable(output) and any(tensor.op in used for tensor in dense_tensors([output]))

        calls = {path: list(filter(is_used, self._calls_of(layer))) for path, layer in self.layers().items()}
        unrecorded = [path for path, outputs in calls.items() if not outputs]
        return calls | self._outputs_of_another_call(unrecorded) if unrecorded else calls

    def _calls_of(self, layer: Layer) -> list[Nested]:
        return [node.outputs for node in private(layer, "_inbound_nodes")]

    def _outputs_of_another_call(self, paths: list[str]) -> dict[str, list[Nested]]:
        """Keras keeps no record of the calls inside a subclassed model, or a Sequential without inputs."""
        if self._another_call is None or list(self._another_call) != paths:
            model, layers = self.model, self.layers()
            calls: dict[str, list[Nested]] = {path: [] for path in paths}

            def record(path: str, _: Any, output: Nested) -> None:
                if self._is_fetchable(output):
                    calls[path].append(output)

            layout = (
                model.input if structure.is_functional(model) else private(model, "_saved_model_inputs_spec")
            )
            with (
                self.graph.as_default(),
                seeds_kept(model),
                bookkeeping_kept(model),
                contextlib.ExitStack() as patches,
            ):
                for path in paths:
                    patches.enter_context(watched(layers[path], functools.partial(record, path)))
                model(tf.nest.pack_sequence_as(layout, tf.nest.flatten(model.inputs)), training=False)
            self._another_call = calls
        return self._another_call

    def _is_fetchable(self, output: Nested) -> bool:
        """A tensor from inside a loop or a branch is not."""
        return all(t.graph is self.graph and self.graph.is_fetchable(t.op) for t in dense_tensors([output]))

    def layer_outputs(self, paths: Sequence[str]) -> Callable[[Nested], dict[str, np.ndarray]]:
        with own_ops(self.graph):
            calls = self.outputs_by_layer()
            activations = structure.named_activations({path: calls[path] for path in paths})
        fetches = {path: structure.first_activation(activations, path) for path in paths}
        inputs = self.feeds()[0] or tf.nest.flatten(self.model.inputs)
        run = self.aside(list(fetches.values()), inputs)

        def outputs(batch: Nested) -> dict[str, np.ndarray]:
            is_named = isinstance(batch, dict) and set(self.model.input_names) <= set(batch)
            arrays = [batch[name] for name in self.model.input_names] if is_named else tf.nest.flatten(batch)
            return dict(zip(fetches, run(arrays), strict=True))

        return outputs

    def _evaluate(self, groups: list[list[Variable]]) -> list[list[np.ndarray]]:
        return self.session().run(groups) if groups else []

    def _rate_of(self, schedule: Any) -> float:
        # Built once: a graph never shrinks.
        if self._rate is None or self._rate[0] is not schedule:
            with own_ops(self.graph):
                self._rate = schedule, schedule(self.local_parts(self.model.optimizer.iterations)[0])
        return float(self.session().run(self._rate[1]))

    def _was_built_by_a_call(self) -> bool:
        prefix = self.model.name + "/"
        is_scoped = self.model.built and any(weight.name.startswith(prefix) for weight in self.model.weights)
        return structure.is_sequential(self.model) and is_scoped
