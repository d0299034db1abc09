"""`compile`, and the step on one batch: where tf-keras's two engines are given Keras 2.2.4's objective."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src import losses as current_losses
from tf_keras.src import metrics as current_metrics
from tf_keras.src.engine import data_adapter, training_v1

from ...internals.frames import called_by_user
from ..errors import GraphOnlyError
from ..tf_keras_1_15.eager.closures import bound_early
from ..tf_keras_1_15.eager.models import refuse_symbolic_tensors
from . import losses, optimizers, sessions
from .batches import Batch
from .objective import Objective


def _as_stock(loss: Any) -> Any:
    """tf-keras checks the targets' shapes only for losses that it knows."""
    is_ours = getattr(loss, "__module__", None) == losses.__name__
    return getattr(current_losses, loss.__name__, loss) if is_ours else loss


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values or None


class Compiling:
    """Part of our Model. It comes before tf-keras's among the bases, whichever that is."""

    _objective: Any = None
    _compile_arguments: Any = None
    _update_weights: Any = None
    _weights_to_train: Any
    optimizer: Any
    train_function: Any

    @property
    def _is_graph_mode(self) -> bool:
        return isinstance(self, training_v1.Model)

    def compile(
        self: Any,
        optimizer: Any,
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        sample_weight_mode: Any = None,
        weighted_metrics: Any = None,
        target_tensors: Any = None,
        **kwargs: Any,
    ) -> None:
        arguments = {
            "loss": bound_early(loss),
            "metrics": bound_early(metrics),
            "loss_weights": loss_weights,
            "sample_weight_mode": sample_weight_mode,
            "weighted_metrics": bound_early(weighted_metrics),
        }
        engine_arguments = {"target_tensors": target_tensors, **kwargs}
        vars(self).update(_compile_arguments=arguments, _engine_arguments=engine_arguments, _objective=None)
        vars(self).update(optimizer=optimizers.get(optimizer), loss=loss or [])
        if self.outputs:
            self._compile_now()

    def _compile_now(self: Any) -> None:
        """A model without an input shape waits for its first data."""
        objective = Objective(self._compile_arguments, self.output_names, self.outputs)
        vars(self).update(
            _objective=objective, _update_weights=None, _names=list(objective.names), metrics_tensors=[]
        )
        vars(self).update(_own_tensor_count=0, _weights_to_train=self.trainable_weights)
        loss = self.loss
        stock_losses = [_as_stock(function) for function in objective.loss_functions]
        if self._is_graph_mode:
            # A placeholder for sample weights always existed, and scripts feed it in their own functions.
            modes = [mode or "samplewise" for mode in objective.weight_modes]
            super().compile(self.optimizer, stock_losses, sample_weight_mode=modes, **self._engine_arguments)  # type: ignore[misc]
        else:
            if set(self._engine_arguments) & {"options", "run_metadata", "fetches", "feed_dict"}:
                raise GraphOnlyError.about("Giving session arguments to `compile`", "remove them")
            super().compile(self.optimizer, **self._engine_arguments)  # type: ignore[misc]
        vars(self).update(loss=loss, loss_weights=self._compile_arguments["loss_weights"])
        vars(self).update(loss_functions=objective.loss_functions)

    def _get_compile_args(self: Any, user_metrics: bool = True) -> dict[str, Any]:
        return dict(self._compile_arguments)

    @property
    def metrics_names(self: Any) -> list[str]:
        return self._names if self._objective else []

    @metrics_names.setter
    def metrics_names(self, names: list[str]) -> None:
        vars(self)["_names"] = names

    @property
    def metrics(self: Any) -> list[Any]:
        """To the script, what it gave to `compile`. To tf-keras, the objects that have state."""
        if called_by_user() and self._compile_arguments:
            return self._compile_arguments["metrics"] or []
        return [
            metric for metric in self.stateful_metric_functions if isinstance(metric, current_metrics.Metric)
        ]

    @property
    def stateful_metric_names(self) -> list[str]:
        return list(self._objective.stateful_metrics) if self._objective else []

    @property
    def stateful_metric_functions(self) -> list[Any]:
        return list(self._objective.stateful_metrics.values()) if self._objective else []

    def reset_metrics(self) -> None:
        """`fit` and `evaluate` reset the stateful metrics themselves."""

    def _step(self: Any, name: str, batch: Batch) -> list[Any]:
        """Run tf-keras's `train_on_batch` or `test_on_batch`, for a value for each of `metrics_names`."""
        step = getattr(super(), name)
        if self._is_graph_mode:
            results = step(self._dense(batch.x) or None, batch.y or None, sample_weight=batch.weights or None)
            return results if isinstance(results, list) else [results]
        logs = step(*self._tensors(batch), return_dict=True)
        return [np.float32(logs[name]) for name in self.metrics_names]

    def _dense(self: Any, arrays: list[Any]) -> list[Any]:
        is_wanted = any(map(current.is_sparse, self.inputs or ()))
        return [array.toarray() if hasattr(array, "toarray") and not is_wanted else array for array in arrays]

    # Graph mode.

    @property
    def targets(self: Any) -> list[Any]:
        if not self._is_graph_mode:
            raise GraphOnlyError.about("`model.targets`", "use `tf.GradientTape`")
        return [endpoint.training_target.target for endpoint in self._training_endpoints]

    @property
    def metrics_updates(self) -> list[Any]:
        return [update for metric in self.stateful_metric_functions for update in metric.updates]

    def _uses_dynamic_learning_phase(self) -> bool:
        """A script that makes its own `train_function` asks whether the last input is the phase."""
        return not isinstance(current.symbolic_learning_phase(), int)

    def _standardize_user_data(self: Any, *args: Any, **kwargs: Any) -> Any:
        """Scripts call this to feed a `K.function`, and count on a weight for every sample."""
        x, y, weights = super()._standardize_user_data(*args, **kwargs)  # type: ignore[misc]
        if called_by_user():
            given = zip(y or (), weights or [None] * len(y or ()), strict=True)
            weights = [np.ones(len(rows), current.floatx()) if each is None else each for rows, each in given]
        return x, y, weights

    def _run_in_session(self: Any, batch: Batch) -> list[Any]:
        """One step of `fit`, which is no call of `train_on_batch` to those who count them."""
        x, y, weights = self._standardize_user_data(
            self._dense(batch.x) or None, batch.y or None, batch.weights or None
        )
        self._update_sample_weight_modes(weights)
        self._make_train_function()
        phase = [True] if self._uses_dynamic_learning_phase() else []
        return self.train_function([*tf.nest.flatten(x), *(y or ()), *(weights or ()), *phase])

    def _prepare_total_loss(self: Any, masks: Any) -> Any:
        objective, endpoints = self._objective, self._training_endpoints
        targets = [endpoints[index].training_target.target for index in objective.trained]
        weights = [endpoints[index].sample_weight for index in objective.trained]
        with current.name_scope("loss"):
            penalties = self.get_losses_for(None) + self.get_losses_for(self.inputs)
            total, *tensors = objective.loss(targets, self.outputs, weights, penalties)
        with current.name_scope("metrics"):
            tensors += objective.metrics(targets, self.outputs, weights)
        # Scripts append tensors of their own to this list, and their names to `metrics_names`.
        self.metrics_tensors[: self._own_tensor_count] = tensors
        vars(self)["_own_tensor_count"] = len(tensors)
        return total

    def _get_training_eval_metrics(self: Any) -> list[Any]:
        with tf.control_dependencies(self.metrics_updates):
            return [SimpleNamespace(_call_result=tf.identity(tensor)) for tensor in self.metrics_tensors]

    def _make_function(self: Any, phase: str) -> None:
        if not self._is_graph_mode:
            getattr(self, f"make_{phase}_function")()
            return
        is_new = getattr(self, f"{phase}_function", None) is None
        getattr(super(), f"_make_{phase}_function")()
        if is_new:
            sessions.track_all_variables()

    def _make_train_function(self) -> None:
        self._make_function("train")

    def _make_test_function(self) -> None:
        self._make_function("test")

    def _make_predict_function(self) -> None:
        self._make_function("predict")

    def _check_trainable_weights_consistency(self) -> None:
        """Freezing a model after compiling it is how a GAN is set up, and the check slows every step."""

    # Eager mode.

    def _validate_compile(self, optimizer: Any, metrics: Any, **kwargs: Any) -> None:
        super()._validate_compile(None, metrics, **kwargs)  # type: ignore[misc]

    def _tensors(self: Any, batch: Batch) -> tuple[Any, Any, Any]:
        types = [tensor.dtype for tensor in self.inputs]
        x = [
            np.asarray(array, dtype.as_numpy_dtype)
            for array, dtype in zip(self._dense(batch.x), types, strict=True)
        ]
        y = [np.asarray(array, current.floatx()) for array in self._dense(batch.y)]
        return _one_or_all(x), _one_or_all(y), _one_or_all(batch.weights)

    def _flat_batch(self: Any, y: Any, sample_weight: Any) -> tuple[list[Any], list[Any]]:
        count = len(self._objective.trained)
        return tf.nest.flatten(y)[:count], [None] * count if sample_weight is None else tf.nest.flatten(
            sample_weight
        )

    def _losses_of(self: Any, y: Any, y_pred: Any, sample_weight: Any) -> list[Any]:
        targets, weights = self._flat_batch(y, sample_weight)
        return self._objective.loss(targets, tf.nest.flatten(y_pred), weights, self.losses)

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None
    ) -> Any:
        return self._losses_of(y, y_pred, sample_weight)[0]

    def _results(self: Any, data: Any, training: bool) -> dict[str, Any]:
        if len(self.metrics_names) != len(self._objective.names):
            raise GraphOnlyError.about(
                "Appending to `model.metrics_tensors`", "compute the value in a metric function"
            )
        x, y, sample_weight = data_adapter.unpack_x_y_sample_weight(data)
        y_pred = self(x, training=training)
        targets, weights = self._flat_batch(y, sample_weight)
        try:
            values = self._losses_of(y, y_pred, sample_weight)
            values += self._objective.metrics(targets, tf.nest.flatten(y_pred), weights)
        except TypeError as error:
            refuse_symbolic_tensors(error)
            raise
        if any(type(value).__name__ == "KerasTensor" for value in values):
            refuse_symbolic_tensors(TypeError("KerasTensor"))
        return dict(zip(self.metrics_names, values, strict=True))

    @tf.autograph.experimental.do_not_convert
    def test_step(self, data: Any) -> dict[str, Any]:
        return self._results(data, training=False)

    @tf.autograph.experimental.do_not_convert
    def train_step(self: Any, data: Any) -> dict[str, Any]:
        with tf.GradientTape() as tape:
            results = self._results(data, training=True)
        self._update_weights(tape.gradient(results["loss"], self._weights_to_train))
        return results

    def get_metrics_result(self) -> dict[str, Any]:
        return {}

    def make_train_function(self: Any, force: bool = False) -> Callable[[Iterator[Any]], Any]:
        """It takes any Python iterator, so that `fit` draws each batch when 2.2.4 did, and not ahead."""
        if self.train_function is not None and not force:
            return self.train_function
        weights, optimizer = self._weights_to_train, self.optimizer
        if self._update_weights is None:
            vars(self)["_update_weights"] = (
                optimizer.eager_updater(weights)
                if isinstance(optimizer, optimizers.Optimizer)
                else lambda gradients: optimizer.apply_gradients(zip(gradients, weights, strict=True))
            )
        step = tf.function(self.train_step, autograph=False, reduce_retracing=True)

        def train_function(iterator: Iterator[Any]) -> Any:
            data = tf.nest.map_structure(
                lambda array: array if array is None else tf.convert_to_tensor(array), next(iterator)
            )
            # One trace serves every batch size, so dropout's stream goes on through a short last batch.
            key = str(tf.nest.map_structure(lambda tensor: tensor is not None and tensor.shape[1:], data))
            if key not in traces:
                traces[key] = step.get_concrete_function(tf.nest.map_structure(_any_batch_size, data))
            return traces[key](data)

        traces: dict[str, Any] = {}
        self.train_function = train_function
        return train_function


def _any_batch_size(tensor: Any) -> Any:
    return None if tensor is None else tf.TensorSpec([None, *tensor.shape.as_list()[1:]], tensor.dtype)
