"""All the variables that a run needs in order to go on."""

import contextlib
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ...internals.private import private
from ...internals.shapes import Variable
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..eager.runtime import EagerRuntime
from ..graph.runtime import GraphRuntime
from ..structure import rnn_states, sublayers
from . import optimizers
from .fit_call import FitCall
from .variables import assign, distinct_variables


def state_variables(runtime: Runtime) -> dict[str, list[Variable]]:
    """By group: "model", "optimizer", "metrics" and "inner_states". No variable is in two groups."""
    model = runtime.model
    metrics = metric_variables(runtime)
    of_optimizers = distinct_variables(
        variable
        for optimizer in optimizers.optimizers_of(model)
        for variable in optimizers.optimizer_variables(optimizer)
    )
    other_state = (
        runtime.mutable_state()
        if isinstance(runtime, EagerRuntime)
        else rnn_states(runtime.layers().values())
    )
    taken = set(map(id, metrics + of_optimizers))
    own = [v for v in distinct_variables([*runtime.model_variables(), *other_state]) if id(v) not in taken]
    # Of RNNs inside other layers, such as Bidirectional. Graph mode's backups of format 1 lack them.
    taken |= set(map(id, own))
    unlisted = [*rnn_states(sublayers(model, recursive=True)), *runtime.hidden_state()]
    inner = [v for v in distinct_variables(unlisted) if id(v) not in taken]
    return {"model": own, "optimizer": of_optimizers, "metrics": metrics, "inner_states": inner}


def metric_variables(runtime: Runtime) -> list[Variable]:
    return distinct_variables(runtime.metric_variables())


def outline(runtime: Runtime) -> dict[str, list[str]]:
    """What tells this model from another with weights of the same shapes. Names change between runs."""
    layers = []
    for layer in runtime.layers().values():
        activation = getattr(getattr(layer, "activation", None), "__name__", None)
        layers.append(type(layer).__name__ + (f"({activation})" if activation else ""))
    names = [optimizers.optimizer_name(optimizer) for optimizer in optimizers.optimizers_of(runtime.model)]
    return {"layers": layers, "optimizers": names}


@contextlib.contextmanager
def values_kept(runtime: Runtime, variables: list[Variable]) -> Iterator[None]:
    """Each replica gets its own value back."""
    parts = [part for variable in variables for part in runtime.local_parts(variable)]
    values = runtime.read(parts)
    try:
        yield
    finally:
        assign(runtime, parts, values)


def create_variables(runtime: Runtime) -> None:
    """Create what Keras leaves to the first training step, without training and without reading data."""
    model, loop = runtime.model, runtime.loop()
    if isinstance(runtime, GraphRuntime):
        if not runtime.is_compiled:
            raise ValueError("the model has no weights before its first batch; give it an input shape")
        if not runtime.is_distributed:
            private(model, "_make_train_function")()
    elif loop is None or (isinstance(runtime, EagerRuntime) and runtime.runs_eagerly and model.built):
        with runtime.strategy.scope():
            optimizers.build_optimizer(model)
    else:

        @tf.function
        def step(data: Any) -> None:
            runtime.strategy.run(model.train_step, (data,))

        step.get_concrete_function(_dataset(runtime).element_spec)


def _dataset(runtime: Runtime) -> Any:
    call = FitCall(runtime)
    if isinstance(runtime, Keras3Runtime):
        return private(call["epoch_iterator"], "_distributed_dataset")
    return private(call["data_handler"], "_dataset")
