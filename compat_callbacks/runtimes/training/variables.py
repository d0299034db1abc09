"""Reading and writing whole variables, whatever the mode and the strategy."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Strategy, Variable
from ..base import Runtime
from ..graph.runtime import GraphRuntime
from ..structure import differs_by_replica, is_keras3_variable


def is_variable(value: Any) -> bool:
    return isinstance(value, tf.Variable) or is_keras3_variable(value)


def distinct_variables(candidates: Iterable[Any]) -> list[Variable]:
    """Keras also lists what is no variable, such as a lookup table."""
    return list({id(candidate): candidate for candidate in candidates if is_variable(candidate)}.values())


def assign(runtime: Runtime, variables: Sequence[Variable], values: Sequence[Any]) -> None:
    """Give each copy of a variable its value, with no communication between workers."""
    pairs = [
        (part, value)
        for variable, value in zip(variables, values, strict=True)
        for part in runtime.local_parts(variable)
    ]
    if isinstance(runtime, GraphRuntime):
        runtime.backend.batch_set_value(pairs)
        return
    for part, value in pairs:
        part.assign(np.asarray(value, part.dtype.as_numpy_dtype if part.dtype != tf.string else object))


def read_across_workers(runtime: Runtime, variables: Sequence[Variable]) -> list[np.ndarray]:
    """Where replicas differ, as BatchNorm's statistics do, their mean. Every worker must call this."""
    values = runtime.read(variables)
    for index, variable in enumerate(variables):
        dtype = runtime.local_parts(variable)[0].dtype
        if differs_by_replica(variable) and runtime.worker_count > 1:
            values[index] = gather(runtime.strategy, np.asarray(values[index], np.float64)).mean(axis=0)
        if dtype != tf.string:
            values[index] = np.asarray(values[index], dtype.as_numpy_dtype)
    return values


def gather(strategy: Strategy, value: Any) -> np.ndarray:
    """Each replica's `value`, stacked. It waits for every worker."""
    local = strategy.experimental_distribute_values_from_function(lambda _: tf.constant(np.array([value])))
    return np.asarray(strategy.gather(local, axis=0))


def from_each_worker(runtime: Runtime, number: int) -> set[int]:
    """The values that the workers have for `number`. It waits for all of them."""
    return {number} if runtime.worker_count == 1 else set(gather(runtime.strategy, number).tolist())
