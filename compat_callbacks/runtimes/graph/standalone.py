"""The original standalone Keras, 1.2.2 to 2.3.1, which `run` provides."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Graph, Layer, Model, Nested, Strategy, Tensor, Variable
from ...summaries.dialects import Dialect, clean_tag
from .. import structure
from ..batches import BatchMeter, GraphBatchMeter
from .ops import ancestors
from .runtime import GraphRuntime


def engine_of(model: Model) -> Model:
    """Before Keras 2.2, a Sequential has another model do its work."""
    inner = vars(model).get("model") if structure.is_sequential(model) else None
    return inner if structure.is_model(inner) else model


class StandaloneRuntime(GraphRuntime):
    _backend_module = "backend"
    _loop_entries = (*GraphRuntime._loop_entries, "fit_generator", "evaluate_generator", "predict_generator")
    saves_hdf5_always = True
    remakes_functions = False

    def _find_graph(self) -> Graph:
        outputs = getattr(self.model, "outputs", None)
        return outputs[0].graph if outputs else tf.compat.v1.get_default_graph()

    @property
    def strategy(self) -> Strategy:
        return tf.distribute.get_strategy()

    @property
    def is_distributed(self) -> bool:
        return False

    @property
    def is_compiled(self) -> bool:
        return hasattr(self.model, "total_loss")

    @property
    def channels_last(self) -> bool:
        if hasattr(self.backend, "image_data_format"):
            return super().channels_last
        return bool(self.backend.image_dim_ordering() == "tf")

    def layers(self) -> dict[str, Layer]:
        outer = getattr(self.model, "callback_model", None)
        return structure.named_layers(outer if outer and engine_of(outer) is self.model else self.model)

    def weights(self, dialect: Dialect) -> list[structure.Weight]:
        """Every dialect names a graph's weight as the graph does."""
        owned = {id(weight): weight for layer in self.model.layers for weight in layer.weights}
        trainable = {id(weight) for weight in self.model.trainable_weights}
        return [structure.Weight(clean_tag(w.name), w, key in trainable) for key, w in owned.items()]

    def feeds(self) -> list[list[Tensor]]:
        if hasattr(self.model, "_feed_inputs"):
            return super().feeds()
        return [
            list(getattr(self.model, name, None) or ()) for name in ("inputs", "targets", "sample_weights")
        ]

    def aside(self, fetches: list[Tensor], fed: Sequence[Tensor]) -> Callable[[Sequence[Any]], list[Any]]:
        """Before Keras 2.1.3, the learning phase has no default."""
        with self.graph.as_default():
            phase = self.backend.learning_phase()
        if not tf.is_tensor(phase) or phase.op.type != "Placeholder":
            return super().aside(fetches, fed)
        run = super().aside(fetches, [*fed, phase])
        return lambda values: run([*values, False])

    def add_fetch(self, function: Any, tensor: Tensor, callback: Callable[[Any], None]) -> None:
        """Keras 2.3 has tf-keras's functions. In the earlier ones, `run` makes the callback enough."""
        if type(function).__name__ == "Function":
            function.fetch_callbacks[tensor] = callback
        else:
            super().add_fetch(function, tensor, callback)

    def model_variables(self) -> list[Variable]:
        """Layer by layer, as stored backups list them. Keras itself puts all the trainable ones first."""

        def weights_of(layer: Layer) -> list[Variable]:
            parts = layer.layers if structure.is_model(layer) else ()
            return [*(weight for part in parts for weight in weights_of(part)), *layer.weights]

        return weights_of(self.model)

    def metric_variables(self) -> list[Variable]:
        model = self.model
        if hasattr(model, "_get_training_eval_metrics"):
            return [weight for metric in model._get_training_eval_metrics() for weight in metric.weights]
        return self._variables_behind(getattr(model, "metrics_updates", ()), but=self._shown_state())

    def hidden_state(self) -> list[Variable]:
        """Such as the sums behind batch normalization's averages, and Nadam's schedule."""
        optimizer = getattr(self.model, "optimizer", None)
        held = [value for _, value in sorted(getattr(optimizer, "__dict__", {}).items())]
        return [
            *self._variables_behind(self.model.updates, but=self._shown_state()),
            *(value for value in held if isinstance(value, tf.Variable)),
        ]

    def _shown_state(self) -> list[Variable]:
        return [*self.model.weights, *structure.rnn_states(self.layers().values())]

    def _variables_behind(self, updates: Nested, but: list[Variable]) -> list[Variable]:
        ops = [update for update in tf.nest.flatten(list(updates)) if isinstance(update, tf.Operation)]
        tensors = [*tf.nest.flatten(list(updates)), *(tensor for op in ops for tensor in op.inputs)]
        used = ancestors(tensors) - {variable.op for variable in but}
        return [variable for variable in self.graph.get_collection("variables") if variable.op in used]

    def batch_meter(self) -> BatchMeter:
        """Before Keras 2.3, the logs have each batch's own value of every metric that keeps no state."""
        stateful = getattr(self.model, "stateful_metric_names", ())
        if hasattr(self.model, "reset_metrics"):
            return GraphBatchMeter()
        return GraphBatchMeter(
            [name for name in getattr(self.model, "metrics_names", ()) if name not in stateful]
        )

    def _calls_of(self, layer: Layer) -> list[Nested]:
        nodes = vars(layer).get("_inbound_nodes", vars(layer).get("inbound_nodes", ()))
        return [node.output_tensors if node.output_tensors[1:] else node.output_tensors[0] for node in nodes]

    def _outputs_of_another_call(self, paths: list[str]) -> dict[str, list[Nested]]:
        """It would draw seeds from NumPy, and so change the run."""
        return {}
