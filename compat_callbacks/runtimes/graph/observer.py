"""Graph mode's summaries: extra fetches, with fetch callbacks, on the functions that Keras runs anyway."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import Warner
from ...internals.private import private
from ...internals.shapes import Graph, Tensor
from .. import structure
from ..observation import Observation, ObservationRequest, Observer, as_optimizer_sees
from ..step_summaries import StepSummaries
from .model import GraphModel
from .ops import ancestors, runs_along
from .own_ops import is_ours, own_ops

_SUMMARIES = tf.compat.v1.GraphKeys.SUMMARIES


def all_user_summaries(graph: Graph) -> list[Tensor]:
    return [summary for summary in graph.get_collection(_SUMMARIES) if not is_ours(summary.name)]


def _user_summaries(runtime: GraphModel) -> list[Tensor]:
    """The user's summary ops that this model's batches can feed."""
    summaries = all_user_summaries(runtime.graph)
    if not summaries or not runtime.model.outputs:
        return []
    fed = [tensor for group in runtime.feeds() for tensor in group]
    running = ancestors(runtime.model.outputs, fed)
    return [summary for summary in summaries if runs_along(summary, fed, running)]


def _merge(summaries: list[Tensor]) -> Tensor:
    # Joined protocol buffers parse as one, and unlike the merge op this cannot fail on a repeated tag.
    return tf.strings.join(summaries) if summaries else None


class _Fetch:
    """Keeps a fetch on the model's train or test function, which Keras may replace at any batch."""

    def __init__(self, runtime: GraphModel, phase: str) -> None:
        self._runtime = runtime
        self._function_name = f"{phase}_function"
        self._maker_name = f"_make_{phase}_function"
        self._hooked: tuple[Any, Any] | None = None

    def attach(self, tensor: Callable[[], Any], callback: Callable[[bytes], None]) -> None:
        loop = self._runtime.loop()

        def receive(value: bytes) -> None:
            if loop is None or loop.is_running():
                callback(value)
            else:
                self.detach()

        def keep_hooked(make_function: Callable[[], None]) -> None:
            self._unhook()
            make_function()
            if loop is None or loop.is_running():
                self._hook(tensor(), callback if self._runtime.remakes_functions else receive)
            else:
                self.detach()

        make_function = private(self._runtime.model, self._maker_name)
        self._runtime.intercepted(self._maker_name).add(self, keep_hooked, loop=None)
        # A validation pass makes its function first, so an exception before that leaves no fetch behind.
        if loop is None or self._function_name == "train_function" or not self._runtime.remakes_functions:
            keep_hooked(make_function)

    def detach(self) -> None:
        self._runtime.intercepted(self._maker_name).remove(self)
        self._unhook()

    def _hook(self, tensor: Tensor, callback: Callable[[bytes], None]) -> None:
        function = getattr(self._runtime.model, self._function_name)
        if tensor is not None and tensor not in function.fetch_callbacks:
            self._runtime.add_fetch(function, tensor, callback)
            self._hooked = function, tensor

    def _unhook(self) -> None:
        if self._hooked is not None:
            (function, tensor), self._hooked = self._hooked, None
            fetches = getattr(function, "fetches", [])
            fetches[:] = [fetch for fetch in fetches if fetch is not tensor]
            function.fetch_callbacks.pop(tensor, None)


class GraphObserver(Observer):
    def __init__(self, runtime: GraphModel, request: ObservationRequest, warner: Warner) -> None:
        self._runtime = runtime
        self._request = request
        self._warner = warner
        self._fetch = _Fetch(runtime, "test")
        self._loss: Any = None
        self._merged: Any = None
        self._run_aside: Callable[[list[Any]], list[Any]] | None = None
        self._build()

    @property
    def merged(self) -> Any:
        # tf-keras 2.22 builds a new loss when sample weights come or go.
        if getattr(self._runtime.model, "total_loss", None) is not self._loss:
            self._build()
        return self._merged

    def attach(self, deliver: Callable[[bytes], None], merged: Any = None) -> None:
        if not self._runtime.is_distributed and self._runtime.is_compiled:
            self._fetch.attach(lambda: self.merged if merged is None else merged, deliver)

    def detach(self) -> None:
        self._fetch.detach()
        self._run_aside = None

    def observe(self, x: list[Any], y: list[Any], sample_weights: list[Any], merged: Any = None) -> bytes:
        inputs, targets, weight_feeds = self._runtime.feeds()
        pairs = [*zip(inputs, x, strict=True), *zip(targets, y, strict=True)]
        pairs += zip(weight_feeds, sample_weights, strict=False)
        if self._run_aside is None:
            fetch = self.merged if merged is None else merged
            self._run_aside = self._runtime.aside([fetch], [tensor for tensor, _ in pairs])
        return self._run_aside([value for _, value in pairs])[0]

    def _build(self) -> None:
        runtime, request = self._runtime, self._request
        self._loss = getattr(runtime.model, "total_loss", None)
        if runtime.is_distributed:
            return
        with own_ops(runtime.graph):
            own = [self._summary_op()] if request.weights or request.gradients or request.activations else []
            if not request.shares_summary_ops:
                self._merged = _merge(own)
                return
            self._merged = _merge(own + _user_summaries(runtime))
            if own:
                # Subclasses call merge_all() to get these too. An earlier callback's would repeat the tags.
                collection = runtime.graph.get_collection_ref(_SUMMARIES)
                collection[:] = [*(summary for summary in collection if not is_ours(summary.name)), *own]

    def _summary_op(self) -> Tensor:
        runtime, request = self._runtime, self._request
        gradients: dict[str, Tensor] = {}
        activations: dict[str, Tensor] = {}
        if request.gradients:
            with self._warner.instead_of_failing("gradients"):
                tensors = runtime.gradients([weight.variable for weight in request.gradients])
                for weight, tensor in zip(request.gradients, tensors, strict=True):
                    if tensor is not None:
                        gradients[weight.name] = tensor
        if request.activations:
            with self._warner.instead_of_failing("activations"):
                activations = structure.named_activations(runtime.outputs_by_layer())
        weights = [
            structure.numeric_values(runtime.graph.as_graph_element(weight.variable))
            for weight in request.weights
        ]
        optimizer = runtime.model.optimizer

        def summarize(*arrays: np.ndarray) -> np.ndarray:
            rest = iter(arrays[len(weights) :])
            observation = Observation(
                lambda: arrays[: len(weights)],
                {name: as_optimizer_sees(next(rest), optimizer) for name in gradients},
                {name: next(rest) for name in activations},
            )
            return np.array(request.summarize(observation), dtype=object)

        inputs = [*weights, *gradients.values(), *activations.values()]
        return tf.ensure_shape(tf.numpy_function(summarize, inputs, tf.string), ())


class GraphSummaryOps(StepSummaries):
    """Changing a function's fetches makes TensorFlow plan it again, so the fetch stays on until `rest`."""

    def __init__(self, runtime: GraphModel) -> None:
        with own_ops(runtime.graph):
            self._merged = _merge(_user_summaries(runtime))
        self._fetch = _Fetch(runtime, "train")
        self._is_attached = False
        self._step: int | None = None
        self._recorded: list[tuple[int, int, Any]] = []

    def request(self, first_step: int) -> None:
        self._step = first_step
        if self._merged is not None and not self._is_attached:
            self._fetch.attach(lambda: self._merged, self._receive)
            self._is_attached = True

    def take(self, steps: int) -> list[tuple[int, int, Any]]:
        recorded, self._recorded, self._step = self._recorded, [], None
        return recorded

    def rest(self) -> None:
        self._fetch.detach()
        self._is_attached = False

    def _receive(self, summary: bytes) -> None:
        if self._step is not None:
            self._recorded = [(self._step, self._step, tf.compat.v1.Summary.FromString(summary))]
