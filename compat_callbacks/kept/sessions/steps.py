"""Traced functions that take and give NumPy values, as `Session.run` did."""

import functools
import inspect
import re
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ...internals.shapes import Nested, Tensor, Variable
from .. import registry
from .collecting import fresh_collections
from .ops import with_own_noise

# Two threads must not both make a lazy weight.
_tracing = threading.RLock()
# Handing ops to other threads costs a small step more than it gains, unless it has these or many ops.
_WORTH_THREADS = re.compile(r"Conv|While|If$|Case|PartitionedCall|EagerPyFunc|IteratorGetNext")
_MOST_OPS_IN_ONE_THREAD = 400


class SparseTensorValue(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class IndexedSlicesValue(NamedTuple):
    values: Any
    indices: Any
    dense_shape: Any


@registry.helper
class DefaultSpec:
    """The spec of a part of a step's list or dictionary that has a value even if it is not given.

    To drop it, give that part in every call.

    Args:
        default: That value. It also gives the dtype.
        shape: The shape of what may be given.

    Example:

    ```python
    specs = {"x": tf.TensorSpec([None, 3]), "dropout": kept.DefaultSpec(0.0, [])}
    ```
    """

    def __init__(self, default: Any, shape: Any) -> None:
        self.default = tf.convert_to_tensor(default)
        self.shape, self.dtype = tf.TensorShape(shape), self.default.dtype


@registry.helper
def nested(values: dict[Any, Any]) -> dict[Any, Any]:
    """A step's lists and dictionaries, from a dictionary in which a tuple is the way to one of their parts.

    To drop it, make those lists and dictionaries yourself.

    Args:
        values: Such as `{("support", 0): first, "labels": labels}`.

    Example:

    ```python
    train_step(**kept.nested({("inputs", 0): first, ("inputs", 1): second, "labels": labels}))
    ```
    """
    found: dict[Any, Any] = {}
    for key, value in values.items():
        *way, last = key if isinstance(key, tuple) else [key]
        functools.reduce(lambda outer, name: outer.setdefault(name, {}), way, found)[last] = value
    return found


def _fed_array(value: Any, dtype: tf.DType) -> Tensor:
    # A copy, since a variable may take over its buffer. `tf.constant` would copy it again, and run an op.
    array = np.array(value, dtype.as_numpy_dtype, order="C")
    return tf.__internal__.EagerTensor(array, "/device:CPU:0", dtype.as_datatype_enum)


@functools.lru_cache(1024)
def _check_fed_shape(shape: tuple[int, ...], wanted: tf.TensorShape, name: str) -> None:
    if not wanted.is_compatible_with(shape):
        raise ValueError(f"Expected the shape {wanted} for `{name}`, but received {shape}.")


def _fed(spec: Any, value: Any, name: str) -> Nested:
    if value is None and isinstance(spec, DefaultSpec):
        return spec.default
    if value is None:
        return None
    if isinstance(spec, (tf.TensorSpec, DefaultSpec)):
        array = np.asarray(value, spec.dtype.as_numpy_dtype)
        _check_fed_shape(array.shape, spec.shape, name)
        return _fed_array(array, spec.dtype)
    if isinstance(spec, tf.SparseTensorSpec):
        is_tensor = isinstance(value, tf.SparseTensor)
        indices, values, shape = (value.indices, value.values, value.dense_shape) if is_tensor else value
        _check_fed_shape(tuple(map(int, shape)), spec.shape, name)
        indices = _fed_array(np.reshape(indices, (-1, len(shape))), tf.int64)
        return tf.SparseTensor(indices, _fed_array(values, spec.dtype), _fed_array(shape, tf.int64))
    if isinstance(spec, tf.DType):
        if not isinstance(value, tuple):
            return _fed_array(value, spec)
        parts = [_fed(spec, part, name) for part in value]
        return getattr(value, "_make", tuple)(parts)
    if isinstance(value, dict):  # which may leave out the parts that the step does not use
        parts_of_spec = spec if isinstance(spec, dict) else dict(enumerate(spec))
        if unknown := [key for key in value if key not in parts_of_spec]:
            raise ValueError(f"Expected some of {list(parts_of_spec)} for `{name}`, but received {unknown}.")
        fed = {key: _fed(part, value.get(key), f"{name}[{key!r}]") for key, part in parts_of_spec.items()}
        return fed if isinstance(spec, dict) else list(fed.values())
    if len(spec) != len(value):
        raise ValueError(f"Expected {len(spec)} values for `{name}`, but received {len(value)}.")
    return [_fed(part, its_value, name) for part, its_value in zip(spec, value, strict=True)]


def _fed_layout(spec: Any, fed: Nested) -> Hashable:
    """What a trace depends on: which parts are given, and for a bare dtype their shapes."""
    if isinstance(fed, dict):
        return tuple(_fed_layout(spec[key], part) for key, part in fed.items())
    if isinstance(fed, list):
        return tuple(map(_fed_layout, spec, fed))
    if fed is None or not isinstance(spec, tf.DType):
        return fed is None
    if isinstance(fed, tuple):
        return (type(fed), *(_fed_layout(spec, part) for part in fed))
    return fed.shape.rank, *fed.shape[1:]


def _step_signature(spec: Any, fed: Nested) -> Nested:
    if fed is None:
        return None
    if isinstance(spec, dict):
        return {key: _step_signature(part, fed[key]) for key, part in spec.items()}
    if isinstance(spec, (list, tuple)):
        return list(map(_step_signature, spec, fed))
    if isinstance(spec, DefaultSpec):
        return tf.TensorSpec(spec.shape, spec.dtype)
    return tf.nest.map_structure(_with_free_rows, fed) if isinstance(spec, tf.DType) else spec


def _with_free_rows(tensor: Tensor) -> tf.TensorSpec:
    return tf.TensorSpec([None, *tensor.shape[1:]] if tensor.shape.rank else [], tensor.dtype)


def _fetched(result: Any) -> Nested:
    if isinstance(result, tf.SparseTensor):
        return SparseTensorValue(result.indices, result.values, result.dense_shape)
    if isinstance(result, tf.IndexedSlices):
        return IndexedSlicesValue(result.values, result.indices, result.dense_shape)
    return None if result is None or isinstance(result, tf.Operation) else tf.convert_to_tensor(result)


def _made_at_once(make: Callable[..., Variable], **options: Any) -> Variable:
    """Keras's weights would get their values only after the trace, too late for a copy of them."""
    if not callable(options["initial_value"]):
        return make(**options)
    with tf.init_scope():
        return make(**options)


class _StepTrace:
    def __init__(self, body: Callable[..., Nested], signature: Sequence[Nested]) -> None:
        def traced(*args: Nested) -> list[Tensor]:
            with fresh_collections(), tf.variable_creator_scope(_made_at_once):
                results = tf.nest.map_structure(_fetched, with_own_noise(body, *args))
            self.structure = tf.nest.map_structure(lambda _: None, results)
            self.is_tensor = [result is not None for result in tf.nest.flatten(results)]
            return [result for result in tf.nest.flatten(results) if result is not None]

        self.function = tf.function(traced, autograph=False).get_concrete_function(*signature)
        self.captured, ops = self.function.captured_inputs, self.function.graph.get_operations()
        is_small = len(ops) <= _MOST_OPS_IN_ONE_THREAD and not any(
            _WORTH_THREADS.search(op.type) for op in ops
        )
        has_one_device = len(tf.config.list_logical_devices()) == 1
        self.executor = "SINGLE_THREADED_EXECUTOR" if is_small and has_one_device else ""

    def run(self, fed: Sequence[Nested]) -> Nested:
        inputs = [tensor for tensor in tf.nest.flatten(fed, expand_composites=True) if tensor is not None]
        with tf.experimental.function_executor_type(self.executor):
            # The public call checks the inputs again, which takes as long as a small step.
            outputs = iter(self.function._call_flat(inputs, self.captured))
        values = [next(outputs).numpy() if is_tensor else None for is_tensor in self.is_tensor]
        return values[0] if self.structure is None else tf.nest.pack_sequence_as(self.structure, values)


class _StepTraces:
    """Those of one function, or of one method on one object. They do not keep that object alive."""

    def __init__(self, function: Callable[..., Nested], specs: Sequence[Any], names: Sequence[str]) -> None:
        if len(specs) != len(names):
            raise TypeError(
                f"Expected a spec for each of {names} in `{function.__name__}`, not {len(specs)}."
            )
        self.function, self.specs, self.names = function, specs, names
        self.traces: dict[Hashable, _StepTrace] = {}
        tf.constant(0)  # starts TensorFlow's eager context, which `_fed_array` takes for granted

    def run(self, owner: Sequence[object], values: Sequence[Any]) -> Nested:
        fed = list(map(_fed, self.specs, values, self.names))
        return self.trace(owner, fed).run(fed)

    def trace(self, owner: Sequence[object], fed: Sequence[Nested]) -> _StepTrace:
        key = tuple(map(_fed_layout, self.specs, fed))
        if key not in self.traces:
            signature = list(map(_step_signature, self.specs, fed))
            with _tracing:
                self.traces[key] = _StepTrace(functools.partial(self.function, *owner), signature)
        return self.traces[key]


@registry.helper
def step(*specs: Any) -> Callable[[Callable[..., Nested]], Callable[..., Nested]]:
    """Decorate a function or a method as one call of `Session.run`: traced, with NumPy values in and out.

    Arguments are cast to their specs. Variables that it returns are read after its updates. As when a graph
    was built, Python's `if` and `for` run only during the trace. To drop it, use `tf.function` with an
    `input_signature`, cast the arguments yourself, and call `.numpy()` on the results.

    Args:
        specs: For each parameter a `tf.TensorSpec`, a `tf.SparseTensorSpec`, or a list or dictionary of them,
            whose parts that are not given are None, or the default of a `DefaultSpec`.
            A bare dtype takes an array of any shape, or tuples of arrays such as an LSTM's state. A method
            may instead have one function, which gets the object and returns the specs.

    Example:

    ```python
    @kept.step(tf.TensorSpec([None, 784], tf.float32))
    def predict(x):
        return tf.argmax(compute_logits(x), 1)
    ```
    """

    def decorate(function: Callable[..., Nested]) -> Callable[..., Nested]:
        signature = inspect.signature(function)
        names = list(signature.parameters)
        owners = 1 if names[:1] == ["self"] else 0
        known: dict[tuple[int, ...], _StepTraces] = {}

        def traces_of(owner: Sequence[object]) -> _StepTraces:
            key = tuple(map(id, owner))
            if key not in known:
                its_specs = specs[0](*owner) if specs and inspect.isfunction(specs[0]) else specs
                known[key] = _StepTraces(function, list(its_specs), names[owners:])
                for each in owner:
                    weakref.finalize(each, known.pop, key, None)
            return known[key]

        @functools.wraps(function)
        def run(*args: Any, **kwargs: Any) -> Nested:
            if not tf.executing_eagerly():  # as a part of another step
                return function(*args, **kwargs)
            if kwargs or len(args) != len(names):
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                args = bound.args
            return traces_of(args[:owners]).run(args[:owners], args[owners:])

        vars(run)["traces_of"] = traces_of
        return run

    return decorate


@registry.helper
def build(*steps: Any) -> None:
    """Trace steps without running them, so that their weights and their optimizers' slots exist.

    A step with a bare dtype is skipped. To drop it, build each layer before you copy or restore its weights.

    Args:
        steps: Functions or bound methods that are decorated with `step`.

    Example:

    ```python
    kept.build(model.train, model.predict)
    ```
    """
    for each in steps:
        owner = [each.__self__] if inspect.ismethod(each) else []
        traces = each.traces_of(owner)
        if not any(isinstance(spec, tf.DType) for spec in traces.specs):
            traces.trace(owner, traces.specs)


@registry.helper
class Batches:
    """An iterator over a dataset that steps read, and that can start again without a new trace.

    At the end of the data, the step raises `tf.errors.OutOfRangeError`. To drop it, loop over the dataset and
    pass each batch to the step.

    Args:
        dataset: A `tf.data.Dataset`. Without one, the first `restart` must be given one.

    Example:

    ```python
    batches = kept.Batches(dataset)
    images, labels = batches.get_next()  # inside a step
    ```
    """

    def __init__(self, dataset: tf.data.Dataset | None = None) -> None:
        self.dataset, self.iterator = dataset, None if dataset is None else iter(dataset)

    def get_next(self) -> Nested:
        if self.iterator is None:
            raise ValueError("There is no dataset yet. Call `restart` with one first.")
        return self.iterator.get_next()

    def restart(self, dataset: tf.data.Dataset | None = None) -> None:
        """Go to the start of the first dataset, or of another with the same types and shapes."""
        if self.iterator is None:
            with tf.init_scope():
                signature = tf.data.DatasetSpec.from_value(dataset).element_spec
                self.iterator = iter(tf.data.Dataset.from_generator(tuple, output_signature=signature))
        variant = tf.data.experimental.to_variant(self.dataset if dataset is None else dataset)
        tf.raw_ops.MakeIterator(dataset=variant, iterator=self.iterator._iterator_resource)
