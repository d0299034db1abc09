"""The eager twin of a fetch callback: a wrapper of `test_function` that sees each batch on its way in."""

import dataclasses
import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from ...errors import Warner
from ...internals.shapes import Nested, Tensor, Variable
from ..observation import Observation, ObservationRequest, Observer, as_optimizer_sees
from .model import EagerModel
from .side_pass import Insides, SidePass

# Fewer are counted in less time than handing them to a thread takes.
_VALUES_WORTH_A_THREAD = 1 << 17


class EagerObserver(Observer):
    """Keras's own function still does the validation, so its results cannot change."""

    def __init__(
        self,
        runtime: EagerModel,
        side_pass_for: Callable[..., SidePass],
        request: ObservationRequest,
        warner: Warner,
    ) -> None:
        self._runtime = runtime
        self._request = request
        self._warner = warner
        self._lagging: tuple[Future[bytes], Callable[[bytes], None]] | None = None
        paths = list(runtime.layers()) if request.activations else []
        variables = [weight.variable for weight in request.gradients]
        # A model with its own `test_step` may have no loss that we can call, and still show activations.
        self._passes = [("gradients", side_pass_for(paths, variables))] if variables else []
        self._passes += [("activations", side_pass_for(paths))] if paths else []

    @property
    def merged(self) -> Any:
        return self._summarize

    def attach(self, deliver: Callable[[bytes], None], merged: Any = None) -> None:
        runtime = self._runtime
        may_lag = self._request.may_lag and runtime.loop() is not None

        def intercept(test_function: Callable[[Any], Any], iterator: Any) -> Any:
            batches = list(itertools.islice(iterator, runtime.steps_per_execution))
            if not batches:
                return test_function(iterator)
            for batch in batches:
                observation = self._observe(batch)
                self.catch_up()
                arrays = (*observation.gradients.values(), *observation.activations.values())
                if may_lag and sum(array.size for array in arrays) >= _VALUES_WORTH_A_THREAD:
                    self._lagging = self._summarize_aside(observation), deliver
                else:
                    deliver(self._request.summarize(observation))
            return test_function(runtime.replay(batches, iterator))

        if not runtime.why_unobservable() and getattr(runtime.model, "optimizer", None) is not None:
            runtime.make_step_function("test")
            runtime.intercepted("test_function").add(self, intercept, runtime.loop())

    def catch_up(self) -> None:
        if self._lagging is not None:
            (summary, deliver), self._lagging = self._lagging, None
            deliver(summary.result())

    def detach(self) -> None:
        self._runtime.intercepted("test_function").remove(self)
        self.catch_up()

    def observe(self, x: list[Any], y: list[Any], sample_weights: list[Any], merged: Any = None) -> bytes:
        def tensors(arrays: list[Any]) -> Any:
            found = list(map(self._runtime.as_tensor, arrays))
            return found[0] if len(found) == 1 else found or None

        return self._summarize((tensors(x), tensors(y), tensors(sample_weights)))

    def _summarize(self, batch: Nested) -> bytes:
        self.catch_up()
        return self._request.summarize(self._observe(batch))

    def _summarize_aside(self, observation: Observation) -> Future[bytes]:
        """Keras validates meanwhile. Eager tensors never change, so their arrays need no copy."""
        weights = observation.read_weights()
        thread = ThreadPoolExecutor(1)
        observation = dataclasses.replace(observation, read_weights=lambda: weights)
        summary = thread.submit(self._request.summarize, observation)
        thread.shutdown(wait=False)
        return summary

    def _observe(self, batch: Nested) -> Observation:
        runtime, request = self._runtime, self._request
        replicas = self._insides(batch)
        gradients, activations = replicas[0]
        return Observation(
            lambda: runtime.read([weight.variable for weight in request.weights]),
            {
                weight.name: as_optimizer_sees(
                    _total([found[index] for found, _ in replicas], weight.variable), runtime.model.optimizer
                )
                for index, weight in enumerate(request.gradients)
                if index in gradients
            },
            {name: _joined([found[name] for _, found in replicas]) for name in activations},
        )

    def _insides(self, batch: Nested) -> list[Insides]:
        while self._passes:
            subject, side_pass = self._passes[0]
            with self._warner.instead_of_failing(subject):
                return side_pass(batch)
            del self._passes[0]
        return [({}, {})]


def _joined(tensors: list[Tensor]) -> np.ndarray:
    return np.asarray(tensors[0]) if len(tensors) == 1 else np.concatenate([np.ravel(t) for t in tensors])


def _total(gradients: list[Tensor], variable: Variable) -> np.ndarray:
    """Replicas' dense gradients add up. A sparse one has a row for each look-up, and those are joined."""
    is_dense = len(gradients) > 1 and all(tuple(part.shape) == tuple(variable.shape) for part in gradients)
    return np.sum(gradients, axis=0) if is_dense else _joined(gradients)
