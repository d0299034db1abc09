"""Runs a model's own steps on NumPy arrays, with no input pipeline."""

import functools
import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import control_flow_util_v2
from tensorflow.python.ops.resource_variable_ops import default_variable_creator_v2

from ...internals.private import KERAS_PACKAGES, private
from ...internals.shapes import Model, Nested, Tensor
from .fused_adam import with_fused_adam

DEFAULT_BATCH_SIZE = 32
_ONE_LOOP_AT_A_TIME = threading.Lock()
_WEIGHTS_WORTH_THREADS = 1_000_000


def keras_of(model: object) -> Any:
    """The package of a model that is simple enough to be called directly, or else None."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__ if kind.__name__ == "Model")
    keras = next((sys.modules[package] for package in packages if package in KERAS_PACKAGES), None)
    if keras is None or not tf.executing_eagerly() or getattr(model, "run_eagerly", True):
        return None
    if hasattr(keras, "ops"):
        return None if private(model, "_distribute_strategy") else keras
    return None if private(model, "_distribution_strategy") else keras


def rows_in(data: Nested) -> int:
    """0 unless all its parts are arrays of numbers, and equally long."""
    arrays = tf.nest.flatten(data)
    if not all(type(array) is np.ndarray and array.ndim and array.dtype.kind in "biuf" for array in arrays):
        return 0
    lengths = {len(array) for array in arrays}
    return lengths.pop() if len(lengths) == 1 else 0


class Batches:
    """The batches of some arrays, and the step that takes them: "train", "test" or "predict"."""

    def __init__(self, keras: Any, model: Model, kind: str, data: Nested, batch_size: int | None) -> None:
        self._arrays, self._size = tf.nest.flatten(data), batch_size or DEFAULT_BATCH_SIZE
        self._rows, floats = len(self._arrays[0]), np.dtype(keras.backend.floatx())
        self._types = [floats if array.dtype.kind == "f" else array.dtype for array in self._arrays]
        # As in Keras's own loops, layers know the size of a batch if it never varies.
        size = None if self._rows % self._size else self._size
        shapes = [(size, *array.shape[1:]) for array in self._arrays]
        layout = [tuple(part) if isinstance(part, dict) else type(part) for part in data]
        key = (*layout, *shapes, *self._types)
        # The traces live on Keras's own function for the step, which `compile` throws away.
        getattr(model, f"make_{kind}_function")()
        traces = vars(getattr(model, f"{kind}_function")).setdefault("kept_traces", {})
        if key not in traces:
            step, layout = _step_of(keras, model, kind), tf.nest.map_structure(lambda array: None, data)
            specs = list(map(tf.TensorSpec, shapes, self._types))
            traces[key] = _Step(model, lambda *flat: step(tf.nest.pack_sequence_as(layout, flat)), specs)
        self.step = traces[key]

    def each(self, shuffle: bool = False, together: int = 1) -> Iterator[list[Tensor]]:
        order, size = np.random.permutation(self._rows) if shuffle else None, self._size * together
        for start in range(0, self._rows, size):
            rows = slice(start, start + size)
            parts = (array[rows] if order is None else array[order[rows]] for array in self._arrays)
            typed = zip(parts, self._types, strict=True)
            yield [tf.constant(part.astype(dtype, copy=False)) for part, dtype in typed]

    def train_on_several(self, arrays: list[Tensor]) -> Nested:
        return self.step.repeated(self._size, arrays)


class _Step:
    def __init__(self, model: Model, step: Callable[..., Nested], specs: list[tf.TensorSpec]) -> None:
        self._model, self._specs = model, specs
        is_on_cpu = len(tf.config.list_logical_devices()) == 1 and not model.jit_compile
        self._function = _traced(step, specs, is_on_cpu, model.jit_compile)
        # Handing a small model's ops to threads costs more than they do. A large op still uses all cores.
        is_small = sum(math.prod(weight.shape) for weight in model.weights) < _WEIGHTS_WORTH_THREADS
        self._suits_one_thread = is_on_cpu and is_small and _is_straight(self._function.graph)

    def __call__(self, batch: list[Tensor]) -> Nested:
        return self._run(self._function, batch)

    def after_reset(self, batch: list[Tensor]) -> Nested:
        """Its logs are those of this batch alone."""
        if self._with_reset is None:
            self._model.reset_metrics()
            return self(batch)
        return self._run(self._with_reset, batch)

    def can_repeat(self) -> bool:
        """The thread that runs a loop waits for a second one, which runs the loop's body."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        chosen = tf.config.threading.get_inter_op_parallelism_threads()
        threads = chosen or int(os.environ.get("TF_NUM_INTEROP_THREADS") or 0) or cores or 1
        calls_python = any(op.type == "EagerPyFunc" for op in self._function.graph.get_operations())
        return self._suits_one_thread and threads > 1 and not calls_python

    def repeated(self, batch_size: int, arrays: list[Tensor]) -> Nested:
        loop = self._loop
        with _ONE_LOOP_AT_A_TIME, tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            return loop(tf.constant(batch_size), *arrays)

    def _run(self, function: Any, batch: list[Tensor]) -> Nested:
        if self._suits_one_thread:
            return call_on_this_thread(function, batch, function.captured_inputs)
        return function(*batch)

    @functools.cached_property
    def _loop(self) -> Any:
        def steps(size: Tensor, *arrays: Tensor) -> Nested:
            def step(start: Tensor) -> list[Tensor]:
                shaped = zip(arrays, (spec.shape for spec in self._specs), strict=True)
                self._function(
                    *(tf.ensure_shape(each[start : start + size], shape) for each, shape in shaped)
                )
                return [start + size]

            rows = tf.shape(arrays[0])[0]
            tf.while_loop(lambda start: start < rows, step, [0], parallel_iterations=1)
            return self._model.get_metrics_result()

        specs = [tf.TensorSpec((None, *spec.shape[1:]), spec.dtype) for spec in self._specs]
        return _traced(steps, [tf.TensorSpec((), tf.int32), *specs], is_on_cpu=True)

    @functools.cached_property
    def _with_reset(self) -> Any:
        """None if a metric is not Keras 3's own, since its reset may need Python."""
        metrics = [part for each in self._model.metrics for part in getattr(each, "metrics", [each])]
        if not all(type(metric).__module__.startswith("keras.src.metrics.") for metric in metrics):
            return None

        def step(*batch: Tensor) -> Nested:
            self._model.reset_metrics()
            return self._function(*batch)

        return _traced(step, self._specs)


def call_on_this_thread(function: Any, batch: list[Tensor], captured_inputs: list[Tensor]) -> Nested:
    """TensorFlow hands a function to another thread, and runs a single op where it is called."""
    types = [output.dtype for output in function.outputs]
    outputs = tf.raw_ops.StatefulPartitionedCall(args=batch + captured_inputs, Tout=types, f=function)
    return tf.nest.pack_sequence_as(function.structured_outputs, outputs or [], expand_composites=True)


def _traced(step: Callable[..., Nested], specs: list[Any], is_on_cpu: bool = False, xla: bool = False) -> Any:
    def traced(*batch: Tensor) -> Nested:
        with tf.variable_creator_scope(_made_eagerly):
            return step(*batch)

    # On a CPU, a recurrent layer's loop is quicker as one op than broken up.
    before = control_flow_util_v2._DISABLE_LOWER_USING_SWITCH_MERGE
    control_flow_util_v2._DISABLE_LOWER_USING_SWITCH_MERGE = is_on_cpu
    try:
        return tf.function(traced, autograph=False, jit_compile=xla or None).get_concrete_function(*specs)
    finally:
        control_flow_util_v2._DISABLE_LOWER_USING_SWITCH_MERGE = before


def _is_straight(graph: tf.Graph) -> bool:
    """With a loop or a condition, the one thread would wait for another, which may never come free."""
    whole = graph.as_graph_def()
    return not whole.library.function and all(node.op != "Switch" for node in whole.node)


def _made_eagerly(make: Callable[..., tf.Variable], **options: Any) -> tf.Variable:
    """A function that makes variables itself, as for an optimizer's moments, would be traced twice."""
    if not callable(options.get("initial_value")):
        return make(**options)
    with tf.init_scope():
        return default_variable_creator_v2(**options)


def _step_of(keras: Any, model: Model, kind: str) -> Callable[[Nested], Nested]:
    if kind != "train":
        return getattr(model, f"{kind}_step")
    if hasattr(keras, "ops"):
        return with_fused_adam(keras, model.optimizer, model.train_step)

    def step(data: Nested) -> Nested:
        """Keras 2 trains the weights that were trainable at `compile`."""
        with private(
            sys.modules[f"{keras.__name__}.src.engine.training_utils"], "RespectCompiledTrainableState"
        )(model):
            return model.train_step(data)

    return step
