"""What callbacks may ask of a runtime."""

import abc
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from ..errors import Warner
from ..internals.private import keras_module
from ..internals.shapes import Graph, Layer, Metric, Model, Nested, Session, Strategy, Variable
from ..summaries.dialects import Dialect
from . import structure
from .batches import BatchMeter
from .interception import Intercepted
from .loop import Loop
from .observation import ObservationRequest, Observer
from .step_summaries import StepSummaries


class Runtime(abc.ABC):
    """One model, on one of the ways in which Keras runs."""

    # Where this Keras's own TensorBoard callback puts a profile: in the train run, or in `log_dir` itself.
    profiles_in_train_run: ClassVar[bool] = False
    _backend_module: ClassVar[str] = "src.backend"
    _loop_entries: ClassVar[tuple[str, ...]] = ("fit", "evaluate", "predict")
    # Whether a weight file is HDF5 whatever its name.
    saves_hdf5_always: ClassVar[bool] = False

    def __init__(self, model: Model) -> None:
        self.model = model
        self.backend = keras_module(model, self._backend_module)
        self._intercepted: dict[str, Intercepted] = {}
        self._loop: Loop | None = None
        self._was_unbuilt = not model.built

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        # A copied or pickled model gets a runtime of its own.
        return type(None), ()

    def loop(self) -> Loop | None:
        # Each look at a frame's locals keeps their present values alive, an epoch's iterator among them.
        if self._loop is None or not self._loop.is_running():
            self._loop = Loop.of(self.model, self._loop_entries)
        return self._loop

    def intercepted(self, function_name: str) -> Intercepted:
        if function_name not in self._intercepted:
            self._intercepted[function_name] = Intercepted(self.model, function_name)
        return self._intercepted[function_name]

    @property
    @abc.abstractmethod
    def strategy(self) -> Strategy: ...

    @property
    def is_chief(self) -> bool:
        return bool(getattr(self.strategy.extended, "should_save_summary", True))

    @property
    def worker_count(self) -> int:
        replicas = self.strategy.num_replicas_in_sync
        return 1 if replicas == 1 else replicas // len(self.strategy.extended.worker_devices)

    @property
    def channels_last(self) -> bool:
        return bool(self.backend.image_data_format() == "channels_last")

    @property
    def steps_per_execution(self) -> int:
        return 1

    def iterations(self) -> int | None:
        """The optimizer's step count, if it keeps one."""
        variable = getattr(getattr(self.model, "optimizer", None), "iterations", None)
        return None if variable is None else int(self.read([variable])[0])

    def logged_learning_rate(self) -> float | None:
        """The rate, where this Keras's own TensorBoard callback would log it."""
        optimizer = getattr(self.model, "optimizer", None)
        schedule = getattr(optimizer, "_learning_rate", None)
        if schedule is None:
            schedule = getattr(optimizer, "_hyper", {}).get("learning_rate")
        return self._rate_of(schedule) if hasattr(schedule, "get_config") else None

    def _rate_of(self, schedule: Any) -> float:
        return float(schedule(self.iterations()))

    def layers(self) -> dict[str, Layer]:
        return structure.named_layers(self.model)

    @property
    def _is_declared(self) -> bool:
        return structure.is_functional(self.model) or structure.is_sequential(self.model)

    def weights(self, dialect: Dialect) -> list[structure.Weight]:
        return structure.named_weights(
            self.model, dialect, not self._is_declared or self._was_built_by_a_call()
        )

    def model_variables(self) -> list[Variable]:
        """In the order that backups have."""
        return list(self.model.weights)

    def metric_variables(self) -> list[Variable]:
        return [variable for metric in self.model.metrics for variable in metric.variables]

    def hidden_state(self) -> list[Variable]:
        """Variables that training changes, and that neither the model nor its optimizer lists."""
        return []

    def input_shapes(self) -> dict[str, tuple[int | None, ...]] | None:
        """By input name, for a model that declares its inputs."""
        inputs = getattr(self.model, "inputs", None) if self._is_declared and self.model.built else None
        if not inputs or not all(hasattr(tensor, "_keras_history") for tensor in inputs):
            return None
        return {
            tensor._keras_history[0].name: tuple(tf.TensorShape(tensor.shape).as_list()) for tensor in inputs
        }

    def session(self) -> Session:
        """Keras's session, which only graph mode has."""
        return None

    def why_unobservable(self) -> str | None:
        """Why validation batches cannot be seen, if they cannot."""
        return "the model is trained by several workers" if self.worker_count > 1 else None

    def observer_identity(self, request: ObservationRequest) -> tuple[Any, ...]:
        """An observer can be reused while this stays the same."""
        weights = [
            [(w.name, id(w.variable)) for w in group] for group in (request.weights, request.gradients)
        ]
        return self, weights, request.activations

    def model_json(self) -> str | None:
        """The architecture, for TensorBoard's conceptual graph. A subclassed model has none."""
        return self.model.to_json() if self._is_declared else None

    def local_parts(self, variable: Variable) -> Sequence[Variable]:
        """The variable's copies in this process. Reading them never waits for another worker."""
        return getattr(variable, "values", [variable])

    def read(self, variables: Sequence[Variable]) -> list[np.ndarray]:
        groups = []
        for variable in variables:
            parts = self.local_parts(variable)
            groups.append(list(parts if structure.differs_by_replica(variable) else parts[:1]))
        return [
            values[0] if len(values) == 1 else np.mean(values, axis=0) for values in self._evaluate(groups)
        ]

    def local_sum(self, variable: Variable) -> float:
        """An eager scalar, added up over this process's replicas."""
        return sum(float(part.numpy()) for part in self.local_parts(variable))

    def total_and_count(self, mean: Metric) -> tuple[float, float]:
        """What an eager `Mean` metric has gathered in this process."""
        return self.local_sum(mean.total), self.local_sum(mean.count)

    @abc.abstractmethod
    def _evaluate(self, groups: list[list[Variable]]) -> list[list[np.ndarray]]: ...

    def _was_built_by_a_call(self) -> bool:
        """Whether this is a Sequential that learned its input shape from data."""
        return self._was_unbuilt

    @abc.abstractmethod
    def op_graph(self) -> Graph:
        """The Graph that shows the model, or None if there is none yet."""

    @abc.abstractmethod
    def batch_meter(self) -> BatchMeter: ...

    @abc.abstractmethod
    def observer(self, request: ObservationRequest, warner: Warner) -> Observer: ...

    @abc.abstractmethod
    def layer_outputs(self, paths: Sequence[str]) -> Callable[[Nested], dict[str, np.ndarray]]:
        """A function from a batch of inputs to those layers' first outputs. Training is not affected."""

    def layer_summaries(self, phase: str, warner: Warner) -> StepSummaries:
        """The `tf.summary` calls inside layers, in the "train" or the "test" phase."""
        return StepSummaries()

    def summary_ops(self) -> StepSummaries:
        """The user's `tf.compat.v1.summary` ops, on training batches."""
        return StepSummaries()
